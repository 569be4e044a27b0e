"""Correcting a field, from a model's own words to the text on the phone."""

import json

import pytest

from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS
from mobile_explorer_core._record.request import Turn
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.tree import Node
from tests.support.engine_run import Phone, play
from tests.support.models.model_requests import a_request
from tests.support.phones.trees import button, page, screen_of, window

TOOL_CALLERS = ("qwen3-vl", "mai-ui", "qwen2.5-vl", "gui-owl", "gui-owl-1.5")
CURSOR_ONLY = (*TOOL_CALLERS, "ui-tars", "ui-tars-1.0", "gelab")


def types(dialect, text):
    if dialect in TOOL_CALLERS:
        return json.dumps({"action": "type", "text": text})
    return {
        "gelab": f"action:TYPE\tvalue:{text}\tsummary:Typed",
        "indexed": f'Action: replace "{text}"',
        "autoglm": f'do(action="Type", text="{text}")',
    }.get(dialect, f"Action: type(content='{text}')")


def holds(dialect):
    if dialect in TOOL_CALLERS:
        return '{"action": "long_press", "coordinate": [POINT]}'
    return "action:LONGPRESS\tpoint:POINT" if dialect == "gelab" else "long_press(point='POINT')"


def field_after(dialect, *replies):
    """What a search field holds after the replies. It starts with a wrong text."""
    speaker, phone = DIALECTS[dialect](), Phone("Notes", "Search")

    def field(elements):
        return next(each for each in elements if each.role == "input")

    def move(raw):
        def read(request):
            point = speaker.space(request).written(field(request.elements).centre).strip("()")
            reply = speaker.parse(raw.replace("POINT", point), request)
            assert reply.action, reply.problem
            return reply.action

        return read

    wrong = Action("type", field(phone.screen().elements).centre, text="wrong")
    run = play("Search", [wrong, *map(move, replies)], phone, agent="sequential")
    assert run.summary.outcome == "done", run.summary.error
    return field(phone.screen().elements).value


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_can_correct_a_field(dialect):
    first = [holds(dialect)] if dialect in CURSOR_ONLY else []
    assert field_after(dialect, *first, types(dialect, "right")) == "right"


@pytest.mark.parametrize(
    ("dialect", "emptying"),
    [
        *((each, types(each, "")) for each in ("mai-ui", "ui-tars", "gelab")),
        ("qwen2.5-vl", '{"action": "key", "text": "clear"}'),
    ],
)
def test_a_field_can_be_emptied(dialect, emptying):
    assert field_after(dialect, emptying, types(dialect, "right")) == "right"


def test_typing_alone_loses_nothing():
    assert field_after("qwen3-vl", types("qwen3-vl", " turn")) == "wrong turn"


@pytest.mark.parametrize(
    ("state", "pressed", "replaces"),
    [
        ({"value": "••••", "password": True}, None, True),
        ({"value": "A first line\nand a second"}, (50, 50), False),
        ({"value": "Short"}, (50, 500), False),
    ],
    ids=["password", "a word of a note", "something else"],
)
def test_what_typing_replaces(state, pressed, replaces):
    field = Element(0, "input", "Field", (0, 0, 100, 100), focused=True, **state)
    history = (Turn(Action("long_press", pressed)),) if pressed else ()
    request = a_request(elements=(field,), history=history)
    assert DIALECTS["mai-ui"]().parse(types("mai-ui", "new"), request).action.clear == replaces


def test_typing_taps_no_button_while_a_field_has_the_focus():
    request = a_request(elements=(Element(0, "input", "To", (0, 0, 100, 100), focused=True),))
    action = DIALECTS["gelab"]().parse("action:TYPE\tvalue:hi\tpoint:900,900", request).action
    assert action == Action("type", text="hi")


COPY = button("Copy", (90, 440, 300, 580), resource_id="android:id/floating_toolbar_menu_item_text")


@pytest.mark.parametrize(
    ("focused", "above"),
    [(True, [window("app", (50, 400, 1000, 620), COPY)]), (False, [])],
    ids=["beneath the toolbar that a long press brings up", "in a tree that names no focus"],
)
def test_a_held_field_is_replaced(focused, above):
    field = Node("android.widget.EditText", (0, 600, 1080, 750), "two words", focused=focused)
    screen = screen_of(*page(field).windows, *above)
    request = a_request(elements=screen.elements, history=(Turn(Action("long_press", (99, 700))),))
    assert DIALECTS["mai-ui"]().parse(types("mai-ui", "new"), request).action.clear


def test_a_model_that_presses_delete_is_told_how_to_correct_a_field():
    reply = DIALECTS["gui-owl-1.5"]().parse('{"action": "key", "text": "KEYCODE_DEL"}', a_request())
    assert "long-press it and then type" in reply.problem
