"""Several actions in one reply, and the notes that a model keeps."""

from dataclasses import replace

import pytest

from mobile_explorer_core import Action, Node, Reply
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from tests.support.engine_run import Phone, play
from tests.support.phones.trees import PagedPhone, StillPhone, button, page, screen_of, text, window

FINISH = Action("finish")


def plan(*moves, **more):
    """A move is a label on the screen to tap, a label with text to type into it, or an action."""

    def reply(request):
        def action(move):
            if isinstance(move, Action):
                return move
            label, text = (move, "") if isinstance(move, str) else move
            tap = next(e for e in request.elements if e.tappable and e.label == label).tap()
            return replace(tap, kind="type", text=text) if text else tap

        first, *then = map(action, moves)
        return Reply(first, then=tuple(then), **more)

    return reply


def new_note(**options):
    phone = Phone("Notes", "New note", real=options.pop("real", False))
    form = plan(("Title", "Milk"), ("Note", "Two litres"), "Save", FINISH)
    return play("Make a note", [form], phone, depth=0, **options)


def test_a_form_is_filled_saved_and_finished_in_one_call():
    run = new_note()
    saved = [each for each in run.phone.truth.app("notes")["notes"] if each["title"] == "Milk"]
    assert "Two litres" in str(saved)
    summary = run.summary
    assert (summary.outcome, summary.model_calls, summary.calls_saved) == ("done", 1, 3)


def test_sequential_takes_one_action_a_call():
    run = new_note(agent="sequential")
    assert (run.summary.model_calls, run.events(ev.ActionPlanned)) == (2, [])
    assert not run.model.requests[0].plans


def test_each_action_can_be_stepped_through_and_skipping_one_ends_the_plan():
    control, pending = RunControl(), []
    control.step()

    def hear(event):
        if isinstance(event, ev.Paused):
            pending.append(event.pending.describe())
            if event.pending.label == "Save":
                control.skip_action()
            control.step()

    run = new_note(control=control, hear=hear)
    assert pending[:3] == [
        "type 'Milk' into 'Title'",
        "type 'Two litres' into 'Note'",
        "tap 'Save'",
    ]
    assert run.summary.model_calls == 2


@pytest.mark.parametrize(
    ("moves", "surprise"),
    [
        (("Nothing", FINISH), "did not go as planned"),
        (("Options", "Save"), "'Save' was not there"),
        (("Options", Action("tap", label="Missing")), "'Missing' was not there"),
        (("Loud", "Loud"), "not as it had been"),
        ((Action("wait"), FINISH), "no visible effect"),
    ],
)
def test_a_plan_is_handed_back_at_the_first_surprise(moves, surprise):
    phone = PagedPhone({"App": ["Options", "Nothing", "Save", "?Loud"], "Options": ["Save"]})
    run = play("Do it", [plan(*moves)], phone, depth=0)
    assert len(phone.sent) <= 1
    assert surprise in run.model.requests[1].history[-1].result


def test_a_control_that_is_yet_to_appear_is_tapped_by_its_label():
    phone = PagedPhone({"App": ["Options"], "Options": ["?Loud"]})
    run = play("Be loud", [plan("Options", Action("tap", label="loud"), FINISH)], phone, depth=0)
    assert (phone.on, run.summary.model_calls) == ({"?Loud"}, 1)


def test_a_planned_payment_needs_approval():
    phone = PagedPhone({"App": ["?Gift wrap", "Buy now"]})
    run = play("Wrap it", [plan("Gift wrap", "Buy now", FINISH)], phone, depth=0)
    assert (run.summary.outcome, len(phone.sent)) == ("stopped", 1)


def test_finish_does_not_count_while_a_dialog_asks():
    phone = Phone("Notes", "Bike lock", "More options")
    run = play("Delete the note", [plan("Delete", FINISH)], phone, depth=0)
    assert "dialog" in run.notes("plan_left")[0]


def test_a_note_is_in_every_later_prompt():
    moves = [plan(Action("home"), note="The code is 4821"), Action("wait")]
    run = play("Copy the code", moves, Phone("Messages"), depth=0)
    last = run.model.requests[-1]
    assert last.notes == ("The code is 4821",)
    assert "The code is 4821" in str(run.model.prompt(last).messages[1].parts[0])


def test_a_note_that_is_made_again_is_the_latest():
    moves = [plan(Action("wait"), note=f"It is {state}") for state in ("on", "off", "on")]
    run = play("Watch it", moves, PagedPhone({"App": ["Light"]}), depth=0)
    assert run.model.requests[-1].notes == ("It is off", "It is on")


class Changing(StillPhone):
    """Shows one screen until the first input, and another ever after."""

    def __init__(self, before, after):
        super().__init__(before)
        self._after = after

    def perform(self, action):
        super().perform(action)
        self.screen = self._after


def line(words, top=120):
    return text(words, (40, top, 900, top + 60))


NAME = Node("android.widget.EditText", (0, 400, 1080, 570), "Al", hint="Name")
SAVE, FULL = button("Save", 1200), (0, 0, 1080, 2400)
SHEET = button("", FULL, resource_id="touch_outside"), line("Where to?", 1700), button("SIM", 1900)
UNSAVED = {
    "button disabled": page(line("Contact"), NAME, replace(SAVE, enabled=False)),
    "spinner": page(line("Contact"), NAME),
    "banner": page(line("No connection", 60), line("Contact"), NAME, SAVE),
    "many errors": page(line("Contact"), NAME, *(line(e, 600) for e in "ABCDE"), SAVE),
    "a sheet asks": page(*SHEET),
    "crash": screen_of(window("a.launcher", FULL, button("Clock", 900))),
}


@pytest.mark.parametrize("after", UNSAVED.values(), ids=UNSAVED)
def test_finish_does_not_count_after_a_save_that_did_not_go_through(after):
    phone = Changing(page(line("Contact"), NAME, SAVE), after)
    assert play("Add Al", [plan("Save", FINISH)], phone, depth=0).summary.model_calls == 2


def files(*names):
    tops = [400 + 200 * at for at in range(len(names))]
    rows = [
        (button(name, (0, top, 700, top + 170)), button("Hide", (800, top, 1080, top + 170)))
        for name, top in zip(names, tops, strict=True)
    ]
    return page(line("Files"), *(each for row in rows for each in row))


def order(item, offer="Get 1 refill"):
    return page(line("Order"), line(item, 250), button("Next", 400), button(offer, 800))


@pytest.mark.parametrize(
    ("before", "after", "indices"),
    [
        (files("A", "B", "C"), files("B", "C", "D"), (2, 4)),
        (order("Lamp"), order("Desk"), (2, 3)),
        (order("Lamp"), order("Lamp", "Get 9 refill"), (2, 3)),
    ],
    ids=["rows moved up", "another item's page", "another amount"],
)
def test_a_look_alike_does_not_stand_in_for_the_control_that_was_meant(before, after, indices):
    moves = plan(*(before.elements[index].tap() for index in indices))
    run = play("Tidy up", [moves], Changing(before, after), depth=0)
    assert (len(run.phone.sent), len(run.notes("plan_left"))) == (1, 1)
