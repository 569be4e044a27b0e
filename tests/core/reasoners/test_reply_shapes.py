"""However a server packs a reply, the action is the one that the model wrote."""

import json

import pytest

from mobile_explorer_core._actions import Action
from tests.support.chat_server import (
    answers,
    as_ollama,
    ask,
    delta,
    event_stream,
    says,
    sends,
    streams,
)

TEXT = "one\u2028two\x85三"
ARGUMENTS = {"action": "type", "text": TEXT}
WRITTEN = json.dumps(ARGUMENTS, ensure_ascii=False)
CALL = f'<tool_call>\n{{"name": "mobile_use", "arguments": {WRITTEN}}}\n</tool_call>'
OTHER = '{"action": "wait"}'
EVENTS = event_stream(delta(content=CALL), delta("stop"), "[DONE]")


def tool(index=0, **function):
    return {"index": index, "function": function}


def calls(*pieces):
    return streams(*(delta(tool_calls=[piece]) for piece in pieces), delta("tool_calls"))


def body(**message):
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


WHOLE = tool(name="mobile_use", arguments=WRITTEN)
SHAPES = {
    "text": says(*CALL),
    "ollama": as_ollama(ARGUMENTS, "Action: Type it.", f"Not {OTHER}"),
    "ollama, only thinking": as_ollama(ARGUMENTS, reasoning="Hm."),
    "split call": calls(tool(name="mobile_use"), *(tool(arguments=each) for each in WRITTEN)),
    "name repeated": calls(*(tool(name="mobile_use", arguments=each) for each in WRITTEN)),
    "two calls": calls(WHOLE, tool(1, name="mobile_use"), tool(1, arguments=OTHER)),
    "two calls, one index": calls(WHOLE, tool(name="mobile_use", arguments=OTHER)),
    "arguments as an object": calls(tool(name="mobile_use", arguments=ARGUMENTS)),
    "function_call": streams(delta("function_call", function_call=WHOLE["function"])),
    "body": answers(200, body(content=CALL)),
    "body with a call": answers(200, body(content=None, reasoning="Hm.", tool_calls=[WHOLE])),
    "body as text": sends(json.dumps(body(content=CALL), indent=2), "text/plain"),
    "parts": answers(
        200,
        body(
            content=[
                {"type": "thinking", "thinking": [{"type": "text", "text": OTHER}]},
                {"type": "text", "text": CALL[:30]},
                {"type": "text", "text": CALL[30:]},
            ]
        ),
    ),
    "null fields": streams(
        delta(content=None, reasoning_content=None, reasoning="Hm.", tool_calls=None),
        delta("stop", content=CALL),
    ),
    "crlf": sends(EVENTS.replace("\n", "\r\n")),
    "comments": sends(f"retry: 9\n\nid: 1\n\n: busy\n\nevent: ping\ndata: x\n\ndata:\n\n{EVENTS}"),
    "stream as json": sends(EVENTS, "application/json"),
    "body as a stream": sends(json.dumps(body(content=CALL), indent=2)),
    "json lines": sends(f"{json.dumps(delta(content=CALL))}\n{json.dumps(delta('stop'))}\n"),
    "stream after a BOM": sends(f"\ufeff{EVENTS}"),
    "body after a BOM": sends(f"\ufeff{json.dumps(body(content=CALL))}", "application/json"),
    "odd figures": answers(200, body(content=CALL) | {"usage": {"prompt_tokens": "n/a"}}),
    "no finish reason": streams(delta(content=CALL), "[DONE]"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_action(server, shape):
    reply = ask(server, SHAPES[shape], dialect="qwen3-vl", outage_timeout=0)
    assert reply.action == Action("type", text=TEXT), reply
    assert reply.raw.endswith(CALL) or shape == "arguments as an object"


@pytest.mark.parametrize(
    "reply",
    [
        calls(tool(name="functions.mobile_use", arguments='{"action": "type", "text": "🙂"}')),
        calls(tool(name="type", arguments='{"text": "🙂"}')),
        streams(
            json.dumps(delta(content='{"action": "type", "text": "\ud83d')),
            json.dumps(delta("stop", content='\ude42"}')),
        ),
        says(f'◁think▷{OTHER}◁/think▷{{"action": "type", "text": "🙂"}}'),
        says(f'[THINK]{OTHER}[/THINK]{{"action": "type", "text": "🙂"}}'),
    ],
    ids=["namespace", "action as the tool", "emoji in halves", "kimi", "mistral"],
)
def test_so_do_other_ways_of_writing_it(server, reply):
    assert ask(server, reply, dialect="qwen3-vl").action == Action("type", text="🙂")


def test_thinking_and_sentences_are_kept_beside_a_tool_call(server):
    reply = ask(server, as_ollama(ARGUMENTS, "Action: Type it.", "A field."), dialect="qwen3-vl")
    assert reply.raw == f"<think>A field.</think>\nAction: Type it.\n{CALL}"
    assert (reply.thought, reply.usage.reply_tokens) == ("A field. Type it.", 40)
