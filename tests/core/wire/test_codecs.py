"""What holds for every codec, and for the one stream parser."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._wire import apis
from mobile_explorer_core._wire.catalogue import CHAT, CODECS, address, is_sendable
from mobile_explorer_core._wire.reply_reader import ReplyReader, StreamError
from mobile_explorer_core._wire.stream import EventSplitter
from tests.support.models.chat_server import delta, event_stream
from tests.support.models.vendors import VENDORS

every_codec = pytest.mark.parametrize("api", CODECS)
STREAM = "/v1beta/models/m:streamGenerateContent?alt=sse", {"stream": True}


def any_json(api):
    """Made of the words that this codec's own source looks for."""
    source = (Path(apis.__file__).parent / f"{api}.py").read_text()
    words = st.sampled_from(sorted({*re.findall(r'"([\w.]+)"', source), "role", "data:,"}))
    values = st.recursive(
        st.none() | st.integers() | words,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=4),
        max_leaves=8,
    )
    return st.lists(st.dictionaries(words, values, max_size=4), max_size=3)


ANY_JSON = {api: any_json(api) for api in CODECS}


def read(codec, data, size=None):
    splitter, reader, size = EventSplitter(), ReplyReader(codec), size or len(data)
    events = [x for at in range(0, len(data), size) for x in splitter.feed(data[at : at + size])]
    events += splitter.end()
    for event in events:
        reader.feed(event.data)
    assert b"".join(event.raw for event in events) == data
    return reader


@every_codec
@pytest.mark.parametrize("size", [1, 7, None])
def test_a_stream_says_what_the_whole_reply_does_however_it_is_cut(api, size):
    codec, vendor = CODECS[api], VENDORS[api]
    whole = json.loads(vendor.answer("", {"stream": False})[1])
    streamed = read(codec, vendor.answer(*STREAM)[1].encode(), size)
    assert streamed.ending and codec.said(streamed.reply()) == codec.said(whole)
    assert api == "chat" or streamed.reply() == whole
    again = read(codec, codec.encoded(streamed.reply(), *STREAM)[1], size)
    assert again.reply() == streamed.reply()


@pytest.mark.slow
@every_codec
@given(data=st.data())
def test_any_request_can_be_read_and_changed(api, data):
    codec = CODECS[api]
    request = {codec.conversation_keys[0]: data.draw(ANY_JSON[api])}
    request["tools"] = data.draw(ANY_JSON[api])
    before = json.dumps(request)

    def parts(request):
        return [part for message in codec.messages(request) for part in message.parts]

    codec.tools(request)
    assert parts(codec.with_texts_replaced(request, {})) == parts(request)
    assert any("outline" in part for part in parts(codec.with_text_added(request, "outline")))
    assert parts(codec.with_instructions(request, "Be brief."))[0] == "Be brief."
    assert json.dumps(request) == before


@pytest.mark.slow
@every_codec
@given(data=st.data())
def test_any_reply_can_be_read_and_rewritten(api, data):
    codec = CODECS[api]
    reader = ReplyReader(codec)
    for event in data.draw(ANY_JSON[api]):
        with suppress(StreamError):
            reader.take(event)
    codec.encoded(reader.reply(), *STREAM)
    assert codec.said(codec.with_reply(reader.reply(), "done")).words == "done"


def test_tokens_and_pieces_of_thinking_do_not_spell_a_text_out():
    chunks = [
        delta(content=x, reasoning_details=[{"type": "reasoning.text", "index": 0, "text": x}])
        for x in ("Tr0ub", "4dor")
    ]
    chunks[0]["choices"][0]["logprobs"] = {"content": [{"token": "Tr0ub"}]}
    stored = json.dumps(read(CHAT, event_stream(*chunks).encode()).reply())
    assert stored.count("Tr0ub") == stored.count("Tr0ub4dor") == 2


@pytest.mark.parametrize(
    ("base", "path", "meant"),
    [
        ("http://h/v1", "/v1/chat/completions", "http://h/v1/chat/completions"),
        ("http://h/api/v4", "/v1/responses", "http://h/api/v4/responses"),
        ("http://h/v1", "/chat/completions", "http://h/v1/chat/completions"),
        ("http://h/v1", "/v1/messages?beta=true", "http://h/v1/messages?beta=true"),
        (
            "http://h/claude",
            "/v1/messages/count_tokens",
            "http://h/claude/v1/messages/count_tokens",
        ),
        ("http://h/g", "/v1/models/m:generateContent", "http://h/g/v1/models/m:generateContent"),
        ("http://h/v1", "/api/chat", "http://h/api/chat"),
        ("http://h/v1", "/api/tags", "http://h/api/tags"),
    ],
)
def test_a_call_goes_where_its_client_would_have_sent_it(base, path, meant):
    assert address(base, path) == meant


@pytest.mark.parametrize(
    ("path", "headers", "sendable"),
    [
        ("/v1/messages", {"anthropic-beta": "tools"}, True),
        ("@other.test/v1/messages", {}, False),
        (".other.test/v1/messages", {}, False),
        ("/../admin/v1/messages", {}, False),
        ("/v1/files", {}, False),
        ("/v1/messages", {"Host": "other.test"}, False),
    ],
)
def test_a_session_cannot_send_a_recheck_elsewhere(path, headers, sendable):
    assert is_sendable(TapedRequest("anthropic", path, {"messages": []}, headers)) == sendable
