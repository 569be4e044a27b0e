"""Our agents behind AndroidWorld's agent interface."""

import sys
from contextlib import closing

import pytest

from mobile_explorer_app.android_world import create_agent
from mobile_explorer_core import Action, Settings, UsageError
from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._settings.switches import AGENTS
from mobile_explorer_sessions import Session
from tests.support.scripted_run import DARK_THEME, SETTINGS, Script

GOAL = "Turn on dark theme"
SEQUENTIAL = Settings(agent="sequential")


def play(agent, budget=10):
    """As the harness does. Returns the result of each step."""
    agent.reset(True)
    agent.set_max_steps(budget)
    results = [agent.step(GOAL)]
    while not results[-1].done and len(results) < budget:
        results.append(agent.step(GOAL))
    return results


def recorded(result):
    with Session(result.data["session"]) as session:
        return summarise(session.state())


@pytest.mark.slow
def test_each_step_is_one_of_ours_and_the_episode_is_a_session(env, emulator, tmp_path):
    folder = tmp_path / "épisodes 1"
    agent = create_agent(env, SEQUENTIAL, reasoner=Script(DARK_THEME), sessions=folder)
    results = play(agent)
    assert [each.done for each in results] == [False, False, False, True]
    assert emulator.phone.truth.app("settings")["dark_theme"]
    summary = recorded(results[-1])
    assert (summary.outcome, summary.steps, summary.device) == ("done", 4, "AndroidWorld")
    assert (results[2].data["summary"], results[3].data["summary"]["steps"]) == (None, 4)
    assert [str(path) for path in folder.iterdir()] == [results[0].data["session"]]


def test_a_reset_turns_the_pointer_trails_off(env, emulator):
    create_agent(env, SEQUENTIAL, reasoner=Script(DARK_THEME)).reset(False)
    assert emulator.settings["pointer_location"] == "0"


@pytest.mark.slow
@pytest.mark.parametrize("name", AGENTS)
def test_every_agent_runs(env, emulator, home, name):
    with closing(create_agent(env, Settings(agent=name, think_time=6))) as agent:
        last = play(agent)[-1]
    summary = recorded(last)
    assert (summary.agent, summary.error) == (name, None)
    assert emulator.phone.truth.app("settings")["dark_theme"] or not last.done
    # The paper's rollback can fail often enough to use up ten steps.
    assert last.done or (name == "paper" and summary.rollbacks.failed)
    assert summary.probes or not AGENTS[name].explore
    assert not (home / "maps").exists()


def test_an_answer_reaches_the_interaction_cache(env):
    agent = create_agent(env, SEQUENTIAL, reasoner=Script([Action("answer", text="Three")]))
    assert play(agent)[-1].done
    assert env.interaction_cache == "Three"


def test_the_harnesss_budget_is_the_step_limit(env):
    moves = Script([SETTINGS, Action("home")] * 3)
    results = play(create_agent(env, SEQUENTIAL.changed(max_steps=1), reasoner=moves), budget=3)
    summary = recorded(results[-1])
    assert (results[-1].done, summary.outcome, summary.steps) == (False, "step_limit", 3)


@pytest.mark.parametrize(
    ("move", "outcome"),
    [(Action("finish", success=False), "gave_up"), (Action("ask"), "stopped"), ("Absent", "error")],
)
def test_any_other_ending_is_not_done_and_sends_nothing_more(env, emulator, move, outcome):
    results = play(create_agent(env, SEQUENTIAL, reasoner=Script([move, SETTINGS])))
    assert not any(each.done for each in results)
    assert results[-1].data["summary"]["outcome"] == outcome
    assert [action.kind for action in emulator.inputs] == ["home"]


def test_a_deletion_needs_no_approval(env, emulator):
    before = emulator.phone.truth.data()["notes"]
    title = before["notes"][0]["title"]
    moves = Script([Action("open_app", text="Notes"), title, "More options", "Delete", "Delete"])
    assert play(create_agent(env, SEQUENTIAL, reasoner=moves))[-1].done
    assert emulator.phone.truth.data()["notes"] != before


def test_a_reset_or_closing_finishes_the_session_under_way(env):
    agent = create_agent(env, SEQUENTIAL, reasoner=Script([SETTINGS, SETTINGS]))
    first = agent.step(GOAL)
    agent.reset(True)
    second = agent.step(GOAL)
    agent.close()
    assert first.data["session"] != second.data["session"]
    for summary in map(recorded, (first, second)):
        assert (summary.outcome, summary.steps) == ("step_limit", 1)


def test_a_missing_model_is_refused_before_any_task(env):
    with pytest.raises(UsageError, match=r"absent\.gguf"):
        create_agent(env, Settings(model="absent.gguf"))


def test_without_android_world_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "android_world.agents.base_agent", None)
    with pytest.raises(UsageError, match="Install it from its source"):
        create_agent(None)
