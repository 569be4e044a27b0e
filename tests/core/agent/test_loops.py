"""Cycles of actions, told apart from repeated work."""

import pytest

from mobile_explorer_core._analysis.cycles import cycles
from mobile_explorer_core._analysis.views import Views
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._run.loops import LoopWatch
from mobile_explorer_core._screens.actions import Action
from tests.core.safety.test_gate import screen
from tests.support.engine_run import Phone, play

BACK = Action("back")


@pytest.mark.parametrize(
    ("start", "cycle"),
    [
        ((), ["Settings", BACK]),
        ((), [Action("open_app", text="Settings"), Action("home")]),
        (("Settings",), ["Network & internet", "Wi-Fi", BACK, BACK, "Battery", BACK]),
        (("Settings", "Display"), ["Dark theme", "Dark theme"]),
        (("Settings",), ["Battery", Action("wait"), BACK]),
    ],
)
def test_the_model_is_told_of_a_cycle_after_its_second_round(start, cycle):
    run = play("Look around", cycle * 2, Phone(*start), agent="sequential")
    *earlier, last = run.model.requests[-1].history
    assert len(run.notes("loop")) == 1 and "loop" in last.result
    assert not any("loop" in turn.result for turn in earlier)


def loops(*walk):
    """Screens, as lists of labels, and between them the label tapped or an action."""
    sink, screens = MemorySink(), [screen(*labels) for labels in walk[::2]]
    journal = Journal(sink, lambda: 0.0)
    watch, found = LoopWatch(journal, sink), []
    for before, move, after in zip(screens, walk[1::2], screens[1:], strict=False):
        action = next((each.tap() for each in before.elements if each.label == move), move)
        journal.step += 1
        journal.emit(ev.StepStarted(screen=journal.screen(before)))
        journal.emit(ev.InputStarted(role="action", action=action, frame=""))
        found.append(watch.check(after))
    state = fold(sink.events)
    assert any(found) == bool(cycles(state, Views(state, sink))), "a diagnosis says otherwise"
    return any(found)


@pytest.mark.parametrize("way_out", [BACK, "Navigate up"])
def test_going_in_and_out_is_a_loop_though_the_screens_change(way_out):
    def once(n):
        page = ["Navigate up", "Usage", "Saver", "Health", f"{90 - n}%", f"Tip {'ABC'[n]}"]
        return ["Battery", f"Updated {n} s ago"], "Battery", page, way_out

    assert loops(*once(0), *once(1), once(2)[0])


@pytest.mark.parametrize(
    "once",
    [
        lambda n: ([f"Mail {n}", f"Mail {n + 1}"], f"Mail {n}", ["Delete"], "Delete"),
        lambda n: (["Remove", f"{9 - n} items"], "Remove", ["OK"], "OK"),
        lambda n: ([f"Mail {n}", f"Mail {n + 1}"], f"Mail {n}", ["Reply"], BACK),
        lambda n: (["Yes", f"Question {n}"], "Yes", ["Right", "Next"], "Next"),
        lambda n: (["+", f"Guests: {n}"], "+"),
        lambda n: (["+", f"7:0{n}"], "+"),
        lambda n: (["Files", f"Level {9 - n}"], BACK),
        lambda n: (["Loading"], Action("wait")),
    ],
    ids=[
        "deleting",
        "counting down",
        "reading",
        "a quiz",
        "counting up",
        "a time",
        "leaving",
        "waiting",
    ],
)
def test_repeated_work_is_no_loop(once):
    assert not loops(*(part for n in range(6) for part in once(n)), once(6)[0])
