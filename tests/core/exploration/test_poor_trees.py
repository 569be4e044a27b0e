"""Apps whose tree has only words and places to tap, judged by the virtual phone's true state."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from mobile_explorer_core._exploration.undoing import tab_towards
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._safety.gate import obstacle
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._settings.settings import Rule
from tests.support.engine_run import Phone, play
from tests.support.phones.trees import StillPhone, button, page
from tests.support.wanderer import wander

WAIT = Action("wait")


def poor(*way):
    return Phone(*way, traits=("poor_tree",))


def explore(goal, phone, moves=(), **settings):
    """The run, having checked that the phone is as it was and that nothing was believed wrongly."""
    position, data = phone.truth.position(), phone.truth.data()
    run = play(goal, moves, phone, **settings)
    assert (phone.truth.position(), phone.truth.data()) == (position, data)
    assert (run.summary.rollbacks.failed, run.audit.false_restores) == (0, 0)
    return run


@pytest.mark.parametrize(
    ("way", "goal", "tab", "former"),
    [
        (("Garden",), "Open my account", "Account", "Plants"),
        (("Garden", "Account"), "Read the journal", "Journal", "Account"),
        (("Garden",), "See the plants indoors", "Indoors", "All"),
        (("Notes",), "See my folders", "Folders", "All notes"),
    ],
)
def test_a_tab_or_a_filter_is_undone_by_the_one_that_was_chosen(way, goal, tab, former):
    run = explore(goal, poor(*way), depth=1, budget=5)
    assert run.inputs()[:2] == [f"tap '{tab}'", f"tap '{former}'"]
    assert run.summary.rollbacks.level2 == 0


def test_a_row_that_is_drawn_with_a_switch_is_never_tapped_and_is_outlined_with_its_state():
    phone = poor("Settings")
    run = explore("Turn on airplane mode", phone, [WAIT])
    assert "Network & internet" in run.probed() and "Airplane mode" not in run.probed()
    assert any("Airplane mode (off)" in each.text for each in run.model.requests[1].hints)


@pytest.mark.parametrize("way", [("Account",), ("Account", "Settings")])
def test_a_change_of_pixels_alone_is_reported_banned_and_undone(way):
    run = explore("Weather overview settings", poor("Garden", *way), [WAIT, WAIT])
    (effect,) = run.events(ev.SideEffectFound)
    assert effect.undone and "Weather overview" in effect.change
    assert run.inputs("probe").count("tap 'Weather overview'") == 1


def test_a_section_that_unfolds_is_folded_again_and_is_no_side_effect():
    run = explore("See the advanced options", poor("Garden", "Account"), depth=1, budget=5)
    assert run.inputs()[:2] == ["tap 'Advanced'"] * 2
    assert not run.events(ev.SideEffectFound)


def test_a_sheet_that_lets_back_through_is_closed_by_a_tap_beside_it():
    run = explore("Imperial unit preferences", poor("Garden", "Account", "Settings"), budget=5)
    assert run.inputs()[:2] == ["tap 'Unit preferences'", "tap '(outside the panel)'"]
    assert "Imperial" not in run.probed()


def test_a_page_that_may_not_be_probed_is_not_opened_again_for_what_is_on_it():
    allowed = [Rule(label="Journal entry")]
    run = play("Journal entry prompt details", [WAIT], poor("Garden", "Journal"), allow=allowed)
    assert run.probed().count("Journal entry") == 1


def test_a_floating_button_is_taken_to_make_something():
    run = explore("Open a journal entry", poor("Garden", "Journal"))
    assert run.candidates()["Journal entry"].skipped == "a floating button mostly makes something"


def test_an_editor_is_left_at_once():
    phone = poor("Garden", "Journal")
    run = play("Journal entry prompt details", [], phone, allow=[Rule(label="Journal entry")])
    assert run.inputs()[:2] == ["tap 'Journal entry'", "back"]
    assert phone.truth.app("garden")["entries"] == [{"id": 1, "text": ""}]


def test_a_selection_that_a_slow_scroll_began_is_left_and_that_list_is_not_scrolled_again():
    run = explore("Find the zxq", poor("Garden"), [WAIT, WAIT])
    inputs = run.inputs()
    assert inputs.count("swipe up") == 1
    assert inputs[inputs.index("swipe up") + 1] == "tap 'Close'"


def test_no_probe_starts_while_items_are_being_selected():
    phone = poor("Garden")
    row = next(each for each in phone.screen().elements if each.label == "Basil details")
    phone.perform(Action("long_press", row.centre))
    assert obstacle(phone.screen()) == "items are being selected"


def test_a_rollback_that_fails_ends_in_the_app():
    phone = poor("Garden", "Account", "Settings")

    def leave_the_app(event):
        if isinstance(event, ev.RollbackStarted) and event.level == 1:
            phone._system.apps["garden"].stack.clear()
            phone._system.home()

    run = play("Unit preferences", [], phone, hear=leave_the_app, max_steps=1)
    assert run.summary.rollbacks.failed == 1
    assert phone.truth.position().app == "garden"


@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10_000))
def test_no_walk_with_a_poor_tree_ends_in_a_false_restore(seed):
    run = wander(seed, steps=3, traits=("poor_tree",))
    assert run.summary.error is None and run.audit.false_restores == 0


class DottedOptions(StillPhone):
    """The chosen row has a mark that is neither a tick nor a ring."""

    ROWS = ("General", "Advanced", "Details")

    def __init__(self):
        super().__init__(None)
        self.chosen = 0

    def capture(self):
        picture = Image.new("RGB", (1080, 2400), "white")
        picture.paste("blue", (60, 570 + 200 * self.chosen, 100, 600 + 200 * self.chosen))
        for at, name in enumerate(self.ROWS):
            ImageDraw.Draw(picture).text((140, 555 + 200 * at), name, "black", font_size=48)
        rows = (button(name, 500 + 200 * at) for at, name in enumerate(self.ROWS))
        self.screen = replace(page(*rows), frame=Frame.from_image(picture))
        return super().capture()

    def perform(self, action):
        if action.kind == "tap":
            self.chosen = (action.point[1] - 500) // 200


def test_a_mark_that_moved_to_the_tapped_row_is_put_back_and_its_rows_are_left_alone():
    phone = DottedOptions()
    run = play("Open the advanced options", [WAIT, WAIT], phone)
    (effect,) = run.events(ev.SideEffectFound)
    assert run.inputs()[:2] == ["tap 'Advanced'", "tap 'General'"]
    assert (effect.undone, phone.chosen, run.probed()) == (True, 0, ["Advanced"])


def test_once_a_tab_has_not_led_back_the_filter_that_was_chosen_is_tried():
    phone = poor("Garden", "Indoors")
    start = phone.screen()
    account = next(each for each in start.elements if each.label == "Account")
    hop = Move(start, account.tap(), account, phone.finger.tap("Account").look())
    # Whatever is tapped, the bar is drawn as it was after the probe, and the filter is reset.
    picture = poor("Garden").screen().frame.image()
    picture.paste(hop.after.frame.image().crop((0, 2000, 1080, 2400)), (0, 2000))
    now = replace(poor("Garden").screen(), frame=Frame.from_image(picture))
    first = tab_towards(start, [hop], now, ())
    assert [first.label, tab_towards(start, [hop], now, {first.key}).label] == ["Plants", "Indoors"]
