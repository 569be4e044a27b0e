import base64
import logging
import traceback
from concurrent.futures import CancelledError

import pytest

from mobile_explorer_core._basics.credentials import KEY_VARIABLES
from mobile_explorer_core._basics.errors import ReasonerError, UsageError
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._reasoners.served.address import base_url
from mobile_explorer_core._record.request import Turn, Usage
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings
from tests.support.models.chat_server import (
    ChatServer,
    ask,
    connect,
    delta,
    fails,
    lists,
    says,
    streams,
    thinks_forever,
)
from tests.support.models.model_requests import a_request, pictures_of


def test_sends_the_prompt_and_streams_the_reply(server):
    server.replies = [says("Reason: 好\nAction:", " tap 3")]
    reasoner, pieces = connect(server, model_name="mine"), []
    prompt = reasoner.prompt(a_request())
    reply = reasoner.start(a_request(), prompt, pieces.append).result()
    assert reply.action.point == (540, 600)
    assert pieces == ["Reason: 好\nAction:", " tap 3"]
    [body] = server.bodies
    assert (body["model"], body["grammar"], body["temperature"]) == ("mine", prompt.grammar, 0)
    head, _, data = body["messages"][1]["content"][1]["image_url"]["url"].partition(",")
    assert (head, base64.b64decode(data)) == ("data:image/jpeg;base64", pictures_of(prompt)[0].data)


def test_reports_the_servers_tokens_and_timings(server):
    totals = {
        "choices": [],
        "usage": {
            "prompt_tokens": 90,
            "completion_tokens": 4,
            "prompt_tokens_details": {"cached_tokens": 60},
        },
        "timings": {"prompt_ms": 1500, "predicted_ms": 250},
    }
    reply = ask(server, streams(delta("stop", content="back"), totals))
    assert reply.usage == Usage(90, 60, None, 4, None, 1.5, 0.25)


def test_thinking_that_the_server_took_out_is_put_back(server):
    thinking = delta(reasoning_content="Action: "), delta(reasoning_content="finish")
    reply = ask(server, streams(*thinking, delta("stop", content="Action: back")))
    assert reply.raw == "<think>Action: finish</think>\nAction: back"
    assert reply.action == Action("back")


def test_a_reply_cut_at_the_token_limit_is_never_a_tap(server):
    reply = ask(server, says("Action: tap 3", finish_reason="length"))
    assert (reply.action, reply.raw) == (None, "Action: tap 3")
    assert "cut short" in reply.problem


def test_an_endless_reply_is_dropped(server):
    reply = ask(server, streams(*[delta(content="la " * 1000)] * 100))
    assert (reply.action, len(reply.raw)) == (None, 20_000)


def test_a_refusal_is_not_retried(server):
    with pytest.raises(ReasonerError, match=r"404: No such model.*--model-name"):
        ask(server, fails(404, "No such\nmodel"))
    assert len(server.bodies) == 1


def test_screenshots_do_not_follow_a_redirect(server):
    with ChatServer() as other, pytest.raises(ReasonerError, match="307"):
        ask(server, fails(307, "Moved", Location=f"{other.url}/chat/completions"))
    assert other.bodies == []


def test_an_option_that_the_server_refuses_is_left_out_from_then_on(server):
    server.replies = [fails(400, "Unrecognized request argument: grammar"), says("Action: back")]
    reasoner = connect(server)
    for _ in range(2):
        assert reasoner.start(a_request()).result().action == Action("back")
    assert ["grammar" in body for body in server.bodies] == [True, False, False]


def test_a_silent_server_times_out(server):
    reasoner = connect(server, model_name="m", model_timeout=1.5)
    server.replies = [thinks_forever]
    with pytest.raises(ReasonerError, match=r"within 1\.5 s"):
        reasoner.start(a_request()).result()
    assert server.hung_up.wait(10)


def test_cancelling_hangs_up_and_a_new_call_can_start(server):
    server.replies = [thinks_forever, says("Action: home")]
    reasoner = connect(server)
    call = reasoner.start(a_request())
    assert server.thinking.wait(10)
    call.cancel()
    assert server.hung_up.wait(10)
    with pytest.raises(CancelledError):
        call.result()
    assert reasoner.start(a_request()).result().action == Action("home")


def test_a_small_context_on_the_server_shortens_the_prompt_until_it_cannot(server):
    server.replies = [fails(400, "the request exceeds the available context size")]
    reasoner = connect(server)
    request = a_request(history=(Turn(Action("type", text="word " * 50)),) * 30)
    assert "did not fit" in reasoner.start(request).result().problem
    with pytest.raises(ReasonerError, match="larger context"):
        for _ in range(5):
            reasoner.start(request).result()
    lengths = (len(body["messages"][1]["content"][0]["text"]) for body in server.bodies)
    first, second, *_ = dict.fromkeys(lengths)
    assert second < first * 0.6


@pytest.mark.parametrize("variable", KEY_VARIABLES[:2])
def test_the_key_goes_to_the_server_and_nowhere_else(server, monkeypatch, caplog, variable):
    key = "sk-" + "secret"
    monkeypatch.setenv(variable, key + "\r\n")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    caplog.set_level(logging.DEBUG, "mobile_explorer_core")
    server.replies = [fails(500, f"Busy, {key}", Retry_After_Ms=1), fails(401, f"Wrong key {key}")]
    reasoner = connect(server)
    with pytest.raises(ReasonerError, match=KEY_VARIABLES[0]) as caught:
        reasoner.start(a_request()).result()
    assert server.keys == [f"Bearer {key}"] * 2
    assert "Busy" in caplog.text
    shown = [caplog.text, repr(reasoner.info), *traceback.format_exception(caught.value)]
    assert key not in "".join(shown)


def test_the_servers_only_model_gives_the_name_and_the_dialect(server):
    server.listings = [
        *[fails(503, "Loading model", Retry_After_Ms=1)] * 3,
        lists("/models/MAI-UI-2B.gguf"),
    ]
    reasoner = connect(server)
    assert (reasoner.info.name, reasoner.info.dialect) == ("MAI-UI-2B.gguf", "mai-ui")
    assert not reasoner.info.takes_routes


def test_of_several_models_one_must_be_named(server):
    server.listings = [lists("one", "two")]
    with pytest.raises(UsageError, match=r"--model-name.*one, two"):
        connect(server)


def test_a_server_need_not_list_its_models(server):
    server.listings = [fails(404, "Not found")]
    assert ask(server, says("Action: back"), model_name="m").action == Action("back")


@pytest.mark.parametrize("status", [401, 403, 503])
def test_with_the_models_name_the_chat_call_judges_the_key(server, status):
    server.listings = [fails(status, "Loading is not for this key")]
    assert ask(server, says("Action: back"), model_name="m").action == Action("back")
    with pytest.raises(ReasonerError, match=KEY_VARIABLES[0]):
        ask(server, fails(401, "Wrong key"), model_name="m")


def test_a_server_that_is_not_running():
    with ChatServer() as server:
        pass
    with pytest.raises(UsageError, match="Cannot reach"):
        connect(server)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("http://localhost:8080", ""),
        ("http://[::1]:8080/v1", ""),
        ("https://models.example/v1", "models.example"),
        ("http://192.0.2.7:11434/v1", "192.0.2.7"),
    ],
)
def test_says_where_screenshots_go_before_connecting(url, host):
    assert open_reasoner(Settings(model=url)).info.remote_host == host


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_as_people_paste_it(path):
    assert base_url(f"HTTP://localhost:8080{path}") == "http://localhost:8080/v1"


@pytest.mark.parametrize(
    "url",
    [
        "https://me:secret@models.example/v1",
        "https://models.example/v1?key=secret",
        "me:secret@models.example:80/v1",
        "http://models.example:secret",
        "http://",
    ],
)
def test_a_bad_address_is_refused_without_repeating_it(url):
    with pytest.raises(UsageError, match="address") as caught:
        open_reasoner(Settings(model=url))
    assert "secret" not in str(caught.value)
