"""The model proxy's rules, and what it records."""

import http.client
import json
import threading
from urllib.parse import urlsplit

import openai
import pytest

from mobile_explorer_core._attach.model import proxy, reply_relay
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_sessions import SessionWriter
from tests.support.attached_run import eventually, replies, standing_by
from tests.support.models.chat_client import chat, look_and_ask, meanwhile, picture_part
from tests.support.models.chat_server import (
    delta,
    event_stream,
    fails,
    says,
    sends,
    streams,
    thinks_forever,
)

HELLO = json.dumps({"messages": [{"role": "user", "content": "Hi"}], "stream": True})


@pytest.fixture
def run(tmp_path, listened, model):
    with standing_by(tmp_path, listened, model.url) as run:
        yield run


def post(run, body=HELLO, path="/v1/chat/completions", **headers):
    connection = http.client.HTTPConnection(urlsplit(run.url).netloc, timeout=20)
    connection.request("POST", path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    return connection.getresponse()


def answered(run, count=1):
    return eventually(lambda: run.events("model_answered")[count - 1 :])[0]


def test_a_stream_passes_unchanged_and_as_it_comes(run, model):
    first, rest = event_stream(delta(content="Tap ")), event_stream(delta("stop"), "[DONE]")
    heard = threading.Event()

    def slowly(handler):
        sends(first)(handler)
        assert heard.wait(10)
        handler.wfile.write(rest.encode())

    model.replies = [slowly]
    response = post(run)
    assert response.read(len(first)) == first.encode()
    heard.set()
    assert response.read() == rest.encode()
    assert (answered(run).raw, run.streamed) == ("Tap ", ["Tap "])


def test_the_prompt_is_recorded_with_its_pictures_tools_and_calls(run, model, server):
    def call(index, **function):
        return delta(tool_calls=[{"index": index, "id": f"c{index}", "function": function}])

    pieces = call(0, name="tap", arguments='{"x"'), call(0, arguments=": 1}")
    model.replies = [streams(*pieces, call(1, name="back", arguments="{}"), delta("tool_calls"))]
    picture = server.android.phone.peek().frame
    earlier = {"id": "c", "type": "function", "function": {"name": "home", "arguments": "{}"}}
    messages = [
        {"role": "developer", "content": "Be brief \ud83d"},
        {"role": "assistant", "content": None, "tool_calls": [earlier]},
        {"role": "tool", "content": "ok", "tool_call_id": "c"},
        {"role": "user", "content": [picture_part(picture.data), picture_part(b"no picture")]},
    ]
    body = {"messages": messages, "tools": [{"function": {"name": "tap"}}], "stream": True}
    post(run, json.dumps(body)).read()
    assert model.bodies == [body]
    assert answered(run).raw == (
        '<tool_call>\n{"name": "tap", "arguments": {"x": 1}}\n</tool_call>\n'
        '<tool_call>\n{"name": "back", "arguments": {}}\n</tool_call>'
    )
    prompt = run.prompt()
    assert [(part.role, part.text[:25] or part.image) for part in prompt.parts] == [
        ("system", "Be brief ?"),
        ("assistant", '<tool_call>\n{"name": "hom'),
        ("tool", "ok"),
        ("user", picture.sha),
        ("user", "[a picture that is not a "),
    ]
    assert json.loads(prompt.options) == {"tools": body["tools"], "stream": True}


def test_overlapping_calls_each_get_their_own_answer(run, model):
    second_is_over = threading.Event()

    def late(handler):
        model.thinking.set()
        second_is_over.wait(10)
        replies("first")[0](handler)

    model.replies = [late, *replies("second")]
    first = look_and_ask(run)
    model.thinking.wait(10)
    chat(run, "An errand")
    second_is_over.set()
    first.result()
    answered(run, 2)
    assert [call.answered.raw for call in run.state.steps[0].calls] == ["first", "second"]


def test_no_key_is_stored_from_a_requests_body_or_an_unused_variable(
    tmp_path, listened, model, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-in-a-variable")
    with standing_by(tmp_path, listened, model.url, goal="Use sk-in-a-variable") as run:
        chat(run, extra_body={"api_key": "sk-in-the-body"})
    assert model.bodies[0]["api_key"] == "sk-in-the-body"
    assert "sk-in" not in run.state.started.goal + run.prompt().options


def test_a_key_is_passed_on_and_never_stored(tmp_path, listened, model):
    key = "sk-Zq81xv0p3LmT7"
    model.replies = [fails(401, f"Incorrect key: {key}"), *replies(f"Your key is {key}")]
    with (
        SessionWriter(tmp_path / "run.mxs") as writer,
        standing_by(tmp_path, listened, model.url, sink=writer, goal=f"Use {key}") as run,
    ):
        with pytest.raises(openai.AuthenticationError, match=key):
            chat(run, key=key)
        assert key in look_and_ask(run, f"Is it {key}?", key=key).result().content
    assert model.keys == [f"Bearer {key}"] * 2
    stored = writer.path.read_bytes()
    assert key.encode() not in stored and MASK.encode() in stored


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://page.test"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Host": "page.test"},
    ],
)
def test_a_web_pages_request_is_refused(run, model, headers):
    assert post(run, **headers).status == 403
    assert not model.bodies
    # Node's own `fetch` sends this one.
    assert post(run, Sec_Fetch_Mode="cors").status == 200


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ("{", {}, 400),
        ("[" * 100_000, {}, 400),
        ('{"messages": [1]}', {}, 400),
        (b"\xff\xfe\xfd", {}, 400),
        ("{}", {"Content_Length": str(proxy.MAX_REQUEST_BYTES + 1)}, 413),
    ],
    ids=["cut short", "deep", "no messages", "no text", "oversize"],
)
def test_a_bad_request_gets_an_error_and_the_run_goes_on(run, model, body, headers, status):
    response = post(run, body, **headers)
    assert response.status == status
    assert json.load(response)["error"]["message"]
    assert chat(run).content == "Tap Display"
    assert len(model.bodies) == 1


def test_an_oversize_reply_gets_an_error(run, model, monkeypatch):
    monkeypatch.setattr(reply_relay, "MAX_REPLY_BYTES", 1000)
    model.replies = replies("x" * 2000)
    with pytest.raises(openai.APIStatusError, match="The reply is over"):
        chat(run)


def test_a_servers_error_reaches_the_agent_as_it_came(run, model):
    model.replies = [fails(429, "Slow down", Retry_After=7), sends("<html>", "text/html")]
    response = post(run)
    assert (response.status, response.headers["Retry-After"]) == (429, "7")
    assert "429: Slow down" in answered(run).problem
    assert post(run).read() == b"<html>"
    assert "other than a model's reply" in answered(run, 2).problem


def test_a_server_that_is_away_or_unnamed_is_explained(
    tmp_path, listened, closed_port, monkeypatch
):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    for name, url in {"reached": f"http://127.0.0.1:{closed_port}/v1", "named": ""}.items():
        (tmp_path / name).mkdir()
        with standing_by(tmp_path / name, listened, url) as run:
            message = json.load(post(run))["error"]["message"]
        assert name in message and "--model" in message


def test_an_agent_that_hangs_up_ends_the_models_work(run, model):
    model.replies = [thinks_forever]
    with pytest.raises(openai.APITimeoutError):
        meanwhile(chat, run, timeout=0.3).result()
    assert model.hung_up.wait(10)
    assert "hung up" in answered(run).problem


def test_other_requests_are_passed_on(run, model):
    model.replies = [says("x")]
    with openai.OpenAI(base_url=run.url, api_key="none") as client:
        assert [each.id for each in client.models.list()] == ["some-model"]
    assert post(run, "{}", "/v1/completions").status == 404
    run.wait_for_note("/v1/completions are passed on, but not recorded")
    assert post(run, '{"prompt": "Go"}', "/api/generate").status == 404
    run.wait_for_note("/api/generate are passed on, but not recorded or held. For that, have")
