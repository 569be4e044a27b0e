import time
from contextlib import ExitStack

import pytest

from mobile_explorer_app._cli.terminal_watcher import TerminalWatcher
from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._reasoners.served import endpoint
from mobile_explorer_core._record.events import Noted
from mobile_explorer_core._screens.actions import Action
from tests.support.engine_run import play
from tests.support.models.chat_server import (
    ChatServer,
    answers,
    ask,
    connect,
    delta,
    fails,
    says,
    streams,
    thinks_forever,
)
from tests.support.models.model_requests import a_request

FAILURES = {
    **{str(status): fails(status, "Busy") for status in (408, 425, 500, 502, 503, 529)},
    "429": fails(429, "Too many tokens a minute", Retry_After="0.001"),
    "dropped": streams(delta(content="Action: tap 3")),
    "error event": streams({"error": {"message": "Out of memory"}}),
    "coded event": streams({"error": {"message": "Slow down, this API key", "code": 429}}),
    "error body": answers(200, {"object": "error", "message": "Out of memory"}),
    "loading": fails(400, "Model is loading"),
    "garbage": streams("<html>"),
    "hang-up": lambda handler: None,
}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_PAUSE", 0.001)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)


@pytest.mark.parametrize("failure", FAILURES)
def test_an_outage_is_waited_out_for_the_time_that_is_set(server, failure):
    assert ask(server, *[FAILURES[failure]] * 5, says("Action: back")).action == Action("back")
    with pytest.raises(ReasonerError, match=r"0\.02 s.*outage_timeout"):
        ask(server, FAILURES[failure], outage_timeout=0.02)


def test_a_server_that_restarts_is_found_again():
    with ChatServer() as server:
        reasoner = connect(server)
    call = reasoner.start(a_request())
    while not (call.outage or call.done(0.01)):
        pass
    assert "Cannot reach" in call.outage
    with ChatServer(server.port):
        assert (call.result().action, call.outage) == (Action("back"), "")


def test_a_server_that_is_away_between_runs_is_waited_for():
    with ChatServer() as server:
        reasoner = connect(server)
    with ExitStack() as restarted:
        back = []

        def progress(what, fraction):
            if "Waiting" in what and not back:
                back.append(restarted.enter_context(ChatServer(server.port)))

        reasoner.load(progress)
        assert reasoner.start(a_request()).result().action == Action("back")


def test_waiting_does_not_use_up_the_time_for_an_answer(server):
    busy = fails(429, "Busy", Retry_After="1.1")
    assert ask(server, busy, says("Action: back"), model_timeout=1).action == Action("back")


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (fails(429, "insufficient_quota"), "insufficient_quota"),
        (streams({"error": {"message": "No", "code": 401}}), "401: No.*valid key"),
        (streams({"error": {"message": "No", "type": "authentication_error"}}), "valid key"),
        (streams({"error": "Incorrect API key provided"}), "valid key"),
        (answers(200, {"object": "error", "message": "No", "code": "403"}), "valid key"),
        (streams({"error": {"message": "No such model", "code": 404}}), "--model-name"),
        (fails(500, "image input is not supported"), "not supported"),
        (fails(503, "Back soon", Retry_After="100"), "Back soon.*outage_timeout"),
    ],
)
def test_what_will_not_pass_in_time_is_not_waited_for(server, failure, words):
    with pytest.raises(ReasonerError, match=words):
        ask(server, failure, outage_timeout=30)
    assert len(server.bodies) == 1


def test_a_run_shows_the_outage_and_goes_on(server, capsys):
    server.replies, control = [fails(503, "Overloaded")], RunControl(attended=False)
    terminal = TerminalWatcher(control, quiet=False)

    def hear(event):
        terminal.event(event)
        if isinstance(event, Noted) and event.kind == "disconnected":
            server.replies = [says("Action: finish")]

    run = play("Look", connect(server, outage_timeout=20), hear=hear, agent="sequential")
    assert (run.summary.outcome, len(run.notes("reconnected"))) == ("done", 1)
    assert "503: Overloaded. Waiting up to 20 s" in " ".join(capsys.readouterr().err.split())


def test_stop_ends_the_wait_and_the_attempts(server):
    server.replies, control = [fails(503, "Busy", Retry_After_Ms=20)], RunControl(attended=False)

    def hear(event):
        if isinstance(event, Noted) and event.kind == "disconnected":
            control.stop()

    run = play("Look", connect(server), control=control, hear=hear, agent="sequential")
    assert run.summary.outcome == "stopped"
    time.sleep(0.3)
    attempts = len(server.bodies)
    time.sleep(0.1)
    assert len(server.bodies) == attempts


@pytest.mark.parametrize(
    "listing", [thinks_forever, FAILURES["hang-up"]], ids=["hangs", "hangs up"]
)
def test_with_the_models_name_the_list_of_models_need_not_come(server, listing, monkeypatch):
    monkeypatch.setattr(endpoint, "_LISTING_SECONDS", 0.05, raising=False)
    server.listings = [listing]
    assert ask(server, says("Action: back"), model_name="m").action == Action("back")


def test_an_address_that_only_ever_hangs_up_is_not_waited_for(server):
    server.listings = [FAILURES["hang-up"]]
    with pytest.raises(ReasonerError, match=r"Cannot reach.*running\.$"):
        ask(server, FAILURES["hang-up"], model_name="m", outage_timeout=5)
    assert len(server.bodies) == 1
