"""A recorded step, asked again."""

from dataclasses import replace

import pytest

from mobile_explorer_core import Action, Reply
from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._analysis.ask_again import recorded_prompt, recorded_request, requests
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_sessions import Session
from tests.support.engine_run import Model, play
from tests.support.scripted_run import SETTINGS, TO_PASSWORD, record

DEAD_TAP = Action("tap", (540, 40))
#: A route, an unusable reply, a loop, a scroll and more turns than keep their pictures.
MOVES = [
    SETTINGS,
    *(Reply(None, "?", problem="Unreadable."), DEAD_TAP, DEAD_TAP, DEAD_TAP),
    lambda request: Action("route", route=0, stop_short=True) if request.routes else DEAD_TAP,
    *(Action("back"), Action("swipe", (540, 1600), (540, 900)), Action("home")),
]


@pytest.mark.parametrize("agent", ["explorer", "paper", "m3a"])
def test_every_call_is_asked_again_with_exactly_its_original_prompt(agent):
    run = play("Turn on dark theme", MOVES, agent=agent, budget=5)
    again = list(requests(run.state, run.blobs))
    assert [request for _, request in again] == run.model.requests
    for asked, request in again:
        assert run.model.prompt(request) == recorded_prompt(run.blobs, asked.prompt)
    for step in run.state.steps:
        request = recorded_request(run.state, run.blobs, step.number)
        assert run.model.prompt(request) == recorded_prompt(run.blobs, step.calls[0].asked.prompt)


def test_a_fork_inherits_the_history_as_it_was_told():
    run = play("Turn on dark theme", MOVES, budget=5)
    last = len(run.state.steps)
    fork = play("Turn on dark theme", Model(), fork=Fork(run.state, run.blobs, last, "parent"))
    assert fork.model.requests[0].history == run.model.requests[-1].history
    assert recorded_request(fork.state, fork.blobs, last) == fork.model.requests[0]


def test_a_request_stores_only_the_latest_turns():
    run = play("Wander", [Action("wait", seconds=0)] * 12, agent="sequential")
    made = PROMPT.load(run.blobs, run.state.steps[-1].calls[0].asked.prompt).made_from
    assert (made.shared_turns, len(made.turns)) == (7, 5)


def test_a_password_is_masked_in_the_recorded_history(tmp_path):
    typing = Action("type", text="hunter2-secret")
    record(tmp_path / "run.mxs", [*TO_PASSWORD, "Password", typing])
    with Session(tmp_path / "run.mxs") as session:
        state = session.state()
        turn = recorded_request(state, session, len(state.steps)).history[-1]
    assert turn.action == replace(typing, text="••••••")
