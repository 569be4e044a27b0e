"""Whole runs on the recordings of real apps, with the navigator."""

import pytest

from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._reasoners.navigator import Navigator
from mobile_explorer_sessions import Session
from tests.support.scripted_run import record
from tests.support.shared_data import DATA, RECORDINGS, needs_data

pytestmark = [pytest.mark.slow, needs_data]


def run_on(folder, goal, path, **settings):
    """Returns the phone as the run left it, and the run as its session file has it."""
    clock = VirtualClock()
    phone = open_device(f"recording:{folder}", clock)
    goal = goal.format(app=phone.apps()[0].name)
    record(path, Navigator(6, 0, 0), goal, phone, clock, **settings)
    with Session(path) as session:
        return phone, session.state()


@pytest.mark.parametrize("agent", ["explorer", "paper"])
@pytest.mark.parametrize("folder", RECORDINGS, ids=lambda folder: folder.name)
def test_a_run_goes_through(folder, agent, tmp_path):
    goal = "Open {app} and find its settings"
    _, state = run_on(folder, goal, tmp_path / "run.mxs", agent=agent, max_steps=10)
    summary = summarise(state)
    assert summary.outcome in ("done", "gave_up", "step_limit"), summary.error
    assert len({step.started.screen.package for step in state.steps}) > 1
    assert state.started.device.note.startswith("recorded screens")


@pytest.mark.parametrize("agent", ["explorer", "sequential"])
def test_acrylic_paint_opens_its_about_page(agent, tmp_path):
    folder = DATA / "recordings" / "anupam.acrylic"
    phone, state = run_on(folder, "Open the About page", tmp_path / "run.mxs", agent=agent)
    assert summarise(state).outcome == "done"
    assert phone.capture().activity.endswith("AboutActivity")
