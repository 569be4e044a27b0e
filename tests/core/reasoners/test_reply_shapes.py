"""However a server packs a reply, the action is the one that the model wrote."""

import json

import pytest

from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._screens.actions import Action
from tests.support.models.chat_server import (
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
    "closed, with no end marker": streams(delta(content=CALL)),
    "whole call, with no end marker": streams(delta(tool_calls=[WHOLE])),
    "all taken for thinking": streams(delta(reasoning=f"Type it.\n{CALL}"), delta("stop")),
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


def tagged(name="mobile_use", **arguments):
    """As Qwen3.5's chat template writes a call."""
    fields = "".join(
        f"<parameter={key}>\n{each}\n</parameter>\n" for key, each in arguments.items()
    )
    return f"<tool_call>\n<function={name}>\n{fields}</function>\n</tool_call>"


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "click", "coordinate": [500, 250]},
        {"action": "swipe", "coordinate": [500, 800], "coordinate2": [500, 200]},
        {"action": "long_press", "coordinate": [500, 250], "time": 2},
        {"action": "type", "text": ' 007\n{"action": "wait"} </function> &amp;，'},
        {"action": "type", "text": ""},
        {"action": "type", "text": tagged(action="wait").partition("</parameter>")[0]},
    ],
)
def test_a_call_in_tags_means_what_it_does_in_json(server, arguments):
    in_json = ask(server, says(f"<tool_call>{json.dumps(arguments)}"), dialect="qwen3-vl")
    reply = ask(server, says(f"Go on.\n\n{tagged(**arguments)}{tagged()}"), dialect="qwen3-vl")
    assert reply.action == in_json.action is not None
    assert reply.thought.startswith("Go on.")


@pytest.mark.parametrize(
    "text", [tagged(action="type", text="Hello")[:-42], tagged("shell", action="wait"), tagged()]
)
def test_a_call_in_tags_must_be_whole_and_ours(server, text):
    assert ask(server, says(text), dialect="qwen3-vl").action is None


def test_without_an_end_marker_a_bare_action_counts_only_after_the_closing_figures(server):
    figures = {"usage": {"completion_tokens": 3}}
    said = delta(content="Action: back")
    assert ask(server, streams(said, {"choices": []} | figures), outage_timeout=0).action
    with pytest.raises(ReasonerError, match="ended before"):
        ask(server, streams(said | figures), outage_timeout=0)


@pytest.mark.parametrize(
    ("dialect", "thinking", "end", "action"),
    [
        ("indexed", "Reason: Wrong page.\nAction: back\n", "stop", Action("back")),
        ("indexed", "Action: back\nNo, wait.", "stop", None),
        ("indexed", "Action: back\nOr rather\nAction: home", "stop", None),
        ("indexed", "Action: back", None, None),
        ("qwen3-vl", f"{CALL} would be wrong.", "stop", None),
        ("qwen3-vl", f"Not {CALL} but {CALL}", "stop", None),
        ("qwen3-vl", f"Not {OTHER}\nAction: think again", "stop", None),
    ],
)
def test_thinking_alone_counts_only_if_it_ends_on_its_one_action(
    server, dialect, thinking, end, action
):
    reply = streams(delta(reasoning=thinking), delta(end), "[DONE]")
    assert ask(server, reply, dialect=dialect).action == action
