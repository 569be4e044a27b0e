"""A small agent on each vendor's official client: recorded, held, edited and asked again."""

import json
import time
from contextlib import closing

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.model import reply_relay
from mobile_explorer_core._attach.model.proxy import ModelProxy
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record import tape
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._wire.catalogue import CODECS
from mobile_explorer_core._wire.reply_reader import ReplyReader
from mobile_explorer_sessions import Session, SessionWriter
from tests.support.attached_run import eventually, standing_by
from tests.support.models.chat_client import meanwhile
from tests.support.models.chat_server import ChatServer
from tests.support.models.vendors import (
    ARGUMENTS,
    FUNCTION,
    SYSTEM,
    THOUGHT,
    VENDORS,
    WORDS,
    Understood,
    VendorServer,
)

PICTURE = VirtualPhone(VirtualClock()).peek().frame.data
RAW = (
    f"<think>{THOUGHT}</think>\n{WORDS}\n"
    f'<tool_call>\n{{"name": "tap", "arguments": {json.dumps(ARGUMENTS)}}}\n</tool_call>'
)

pytestmark = pytest.mark.slow
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture(params=VENDORS)
def api(request):
    return request.param


@pytest.fixture
def upstream(api):
    with VendorServer(VENDORS[api], "/gateway") as server:
        yield server


class Kept(SessionWriter):
    """A session file whose events can be looked at meanwhile."""

    def __init__(self, path):
        super().__init__(path)
        self.events = []

    def append(self, event):
        super().append(event)
        self.events.append(event)


@pytest.fixture
def session(tmp_path):
    with Kept(tmp_path / "run.mxs") as writer:
        yield writer


@pytest.fixture
def start(tmp_path, upstream, session):
    def start(**breakpoints):
        control, phone = RunControl(True), VirtualPhone(VirtualClock())
        control.breakpoints = Breakpoints(**breakpoints)
        return standing_by(tmp_path, phone, upstream.url, control=control, sink=session)

    return start


def agent_of(run, api, stream, **more):
    return VENDORS[api](run.url.removesuffix("/v1"), stream, **more)


def take_turn(run, agent, text):
    return meanwhile(agent.ask, text, run.shell("screencap -p"))


@streamed_or_not
def test_an_agent_is_paused_has_its_reply_edited_and_is_rechecked(
    start, upstream, session, api, stream, capsys
):
    with start(before_reply=True) as run:
        agent = agent_of(run, api, stream)
        first = take_turn(run, agent, "Open Display")
        assert run.next_pause().hold.kind == "reply" and not first.done()
        assert run.events("model_answered")[0].raw == RAW
        run.control.edit_reply(RAW.replace("120", "999").replace("Display", "Sound"))
        run.control.resume()
        assert first.result() == Understood("Tapping Sound.", ARGUMENTS | {"x": 999})
        run.shell("input tap 999 340")
        second = take_turn(run, agent, "And now?")
        run.next_pause()
        run.control.resume()
        assert second.result() == Understood(WORDS, ARGUMENTS)
    session.close()
    sent = list(upstream.calls)
    # The server gets its own ids and seals back, although the reply was ours.
    assert api == "ollama" or json.dumps(sent[1][2]).count("the-call") == 2
    assert api in ("ollama", "chat") or "sealed" in json.dumps(sent[1][2])

    with Session(session.path) as stored:
        calls = [step.calls[0] for step in stored.state().steps]
        assert [tape.request_of(stored, x.asked.sent).body for x in calls] == upstream.bodies
        parts = PROMPT.load(stored, calls[1].asked.prompt).parts
    assert (parts[0].role, parts[0].text) == ("system", SYSTEM)
    assert ["Tapped." in part.text for part in parts if part.role == "tool"] == [True]
    assert sum(bool(part.image) for part in parts) == 2
    assert (calls[1].answered.usage.prompt_tokens, calls[1].answered.usage.reply_tokens) == (90, 12)

    assert main(["recheck", str(session.path), "--model", upstream.url, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["same"] == 2
    again = upstream.calls[2:]
    assert [(path, body) for path, _, body in again] == [(path, body) for path, _, body in sent]


def test_a_prompt_is_edited_and_takes_a_hint(start, upstream, session, api):
    with start(before_reply=True) as run:
        reply = take_turn(run, agent_of(run, api, stream=True), "Open Display")
        run.next_pause()
        texts = [part.text for part in run.prompt().parts]
        run.control.edit_prompt({texts.index("Open Display"): "Open Sound"})
        eventually(lambda: len(run.events("model_answered")) == 2)
        run.control.resume()
        assert reply.result() == Understood(WORDS, ARGUMENTS)
    before, after = map(json.dumps, upstream.bodies)
    assert after == before.replace("Open Display", "Open Sound")
    edited = run.events("model_asked")[1]
    assert [tape.request_of(session, x).body for x in (edited.own, edited.sent)] == upstream.bodies

    codec, body = CODECS[api], upstream.bodies[0]
    hinted = codec.messages(codec.with_text_added(body, "A hint."))
    assert len(hinted) == len(codec.messages(body))
    assert hinted[-1].role == "user" and hinted[-1].parts[-1].endswith("A hint.")


@streamed_or_not
def test_each_client_passes_over_what_keeps_a_held_call_alive(start, api, stream, monkeypatch):
    monkeypatch.setattr(reply_relay, "_KEEP_ALIVE_SECONDS", 0.01)
    with start(before_reply=True) as run:
        reply = meanwhile(agent_of(run, api, stream).ask, "Go", PICTURE)
        run.next_pause()
        time.sleep(0.25)
        run.control.resume()
        assert reply.result() == Understood(WORDS, ARGUMENTS)


def test_a_password_that_came_in_several_chunks_is_masked(start, session, api):
    with start() as run:
        take_turn(run, agent_of(run, api, stream=True), "Go").result()
        eventually(lambda: run.events("model_answered"))
    session.conceal("Tapping")
    session.close()
    assert b"Tappi" not in session.path.read_bytes()
    with Session(session.path) as stored:
        reply = tape.reply_of(stored, stored.state().steps[0].calls[0].answered.received)
    assert CODECS[api].said(reply.body).words == f"{MASK} Display."


@streamed_or_not
@pytest.mark.parametrize("source", ["the tape", "a text"])
def test_a_call_is_answered_with_no_server(api, stream, source):
    codec, inbox = CODECS[api], Inbox()
    reader = ReplyReader(codec)
    reader.feed(VENDORS[api].answer("", {"stream": False})[1].encode())
    with closing(ModelProxy("", inbox, lambda _: None, answers=True)) as proxy:
        reply = meanwhile(VENDORS[api](proxy.url.removesuffix("/v1"), stream).ask, "Go", PICTURE)
        exchange = inbox.take(30)
        written = codec.with_reply(None, RAW.partition("\n")[2], exchange.body)
        exchange.answer(200, reader.reply() if source == "the tape" else written)
        assert reply.result() == Understood(WORDS, ARGUMENTS)


def test_a_recheck_on_a_server_without_that_api_goes_as_a_chat(start, session, api):
    with start() as run:
        take_turn(run, agent_of(run, api, stream=False), "Open Display").result()
    session.close()
    (instructions := session.path.with_name("prompt.txt")).write_text("Be brief.")
    with ChatServer() as server:
        main(
            [
                "recheck",
                str(session.path),
                "--model",
                server.url,
                "--prompt-file",
                str(instructions),
            ]
        )
    system, user = server.bodies[-1]["messages"]
    assert system == {"role": "system", "content": "Be brief."}
    assert {part["type"] for part in user["content"]} == {"text", "image_url"}
    assert server.bodies[-1]["tools"] == [{"type": "function", "function": FUNCTION}]
