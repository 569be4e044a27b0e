"""Anthropic's messages."""

import json
import re
from collections.abc import Iterable, Iterator

from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._wire.codec import (
    Codec,
    Heard,
    Part,
    Picture,
    Turn,
    add_to_content,
    content_of,
    role_of,
    unknown,
)
from mobile_explorer_core._wire.loose_json import Body, count, grow, obj, objects, parsed, words
from mobile_explorer_core._wire.said import Ending, Said, ToolCall

_CUT_SHORT = ("max_tokens", "model_context_window_exceeded", "refusal")
#: A block's fields that a stream brings in deltas of the same name.
_STREAMED = ("text", "thinking", "signature")
_PROMPT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Anthropic(Codec):
    name = "anthropic"
    path = re.compile(r"/v1/messages$")
    conversation_keys = ("messages", "system")
    kept_headers = ("anthropic-version", "anthropic-beta")

    def turns(self, request: Body) -> Iterator[Turn]:
        if request.get("system"):
            yield "system", content_of(request, "system", _part)
        for message in objects(request.get("messages")):
            blocks = objects(message.get("content"))
            # A tool's answer comes within the user's message, and before the rest of it.
            for result in _of_type(blocks, "tool_result"):
                yield "tool", content_of(result, "content", _part)
            yield role_of(message), content_of(message, "content", _part)

    def add_text(self, request: Body, text: str) -> None:
        """What follows the user's last message is the start of the reply, and stays last."""
        users = [each for each in request["messages"] if each.get("role") == "user"]
        if not users:
            request["messages"].insert(0, (users := [{"role": "user"}])[0])
        add_to_content(users[-1], text)

    def set_instructions(self, request: Body, text: str) -> None:
        request["system"] = text

    def tools(self, request: Body) -> list[Body]:
        return [
            {"name": tool.get("name"), "description": tool.get("description", "")}
            | {"parameters": tool["input_schema"]}
            for tool in objects(request.get("tools"))
            if "input_schema" in tool
        ]

    def gather(self, reply: Body, event: Body) -> Heard:
        blocks = reply["content"] = objects(reply.get("content"))
        at, delta = count(event.get("index")), obj(event.get("delta"))
        block = blocks[at] if at is not None and at < len(blocks) else blocks[-1] if blocks else {}
        match event.get("type"):
            case "message_start":
                reply |= obj(event.get("message"))
            case "content_block_start":
                blocks.append(dict(obj(event.get("content_block"))))
                return Heard(words(blocks[-1]))
            case "content_block_delta":
                return _gather_delta(block, delta)
            case "content_block_stop" if "partial_json" in block:
                block["input"] = obj(parsed(words(block.pop("partial_json"))))
            case "message_delta":
                figures = {k: v for k, v in obj(event.get("usage")).items() if v is not None}
                reply |= delta | {"usage": obj(reply.get("usage")) | figures}
                return Heard(ends=True)
            case "message_stop":
                return Heard(ends=True)
            case _ if "content" in event:
                reply |= event
                said = self.said(reply)
                return Heard(said.words, said.thinking, ends=True)
        return Heard()

    def said(self, reply: Body) -> Said:
        blocks, usage = objects(reply.get("content")), obj(reply.get("usage"))
        figures = Usage(
            prompt_tokens=count(*map(usage.get, _PROMPT_TOKENS)),
            cached_tokens=count(usage.get("cache_read_input_tokens")),
            reply_tokens=count(usage.get("output_tokens")),
        )
        reason = reply.get("stop_reason")
        ending: Ending = "cut_short" if reason in _CUT_SHORT else "stop" if reason else ""
        return Said(
            words(_of_type(blocks, "text")),
            "".join(words(block.get("thinking")) for block in blocks),
            tuple(map(_call, _of_type(blocks, "tool_use"))),
            figures,
            ending,
        )

    def saying(self, reply: Body, said: Said) -> Body:
        before = objects(reply.get("content"))
        # Thinking is signed, and the server takes it back only as it gave it.
        content = [block for block in before if block.get("type") not in ("text", "tool_use")]
        content += [{"type": "text", "text": said.words}] if said.words or not said.calls else []
        known = iter(_of_type(before, "tool_use"))
        for at, call in enumerate(said.calls):
            block = {"type": "tool_use", "id": f"toolu_{at}", **next(known, {})}
            content.append(block | {"name": call.name, "input": call.as_object()})
        start = {"id": "msg_0", "model": "", "usage": {"input_tokens": 0, "output_tokens": 0}}
        ended = {"stop_reason": "tool_use" if said.calls else "end_turn", "stop_sequence": None}
        return start | reply | ended | {"type": "message", "role": "assistant", "content": content}

    def events(self, reply: Body) -> Iterator[Body]:
        ended = {key: each for key, each in reply.items() if key.startswith("stop_")}
        yield {"type": "message_start", "message": reply | dict.fromkeys(ended) | {"content": []}}
        for at, block in enumerate(objects(reply.get("content"))):
            empty: Body = {key: "" for key in _STREAMED if key in block}
            deltas = [{"type": f"{key}_delta", key: block[key]} for key in empty]
            if "input" in block:
                empty["input"] = {}
                deltas += [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            yield {"type": "content_block_start", "index": at, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": at, "delta": x} for x in deltas)
            yield {"type": "content_block_stop", "index": at}
        yield {"type": "message_delta", "delta": ended, "usage": obj(reply.get("usage"))}
        yield {"type": "message_stop"}

    def failure(self, reason: str) -> Body:
        return {"type": "error", "error": {"type": "api_error", "message": reason}}

    def key_headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}


def _of_type(blocks: list[Body], kind: str) -> list[Body]:
    return [block for block in blocks if block.get("type") == kind]


def _call(block: Body) -> ToolCall:
    """A stream that broke off leaves its arguments as text."""
    return ToolCall(words(block.get("name")), block.get("partial_json") or block.get("input"))


def _part(block: Body) -> Iterable[Part]:
    match block.get("type"):
        case "image":
            source = obj(block.get("source"))
            return [Picture(source.get("data") or source.get("url"))]
        case "tool_use":
            return [_call(block).as_text()]
        case "thinking":
            return [f"<think>{words(block.get('thinking'))}</think>"]
        case "tool_result" | "redacted_thinking":
            return []
    return unknown(block.get("type"))


def _gather_delta(block: Body, delta: Body) -> Heard:
    if "citation" in delta:
        block["citations"] = [*objects(block.get("citations")), delta["citation"]]
    more = {x: grow(block, x, delta[x]) for x in (*_STREAMED, "partial_json") if x in delta}
    return Heard(more.get("text", ""), more.get("thinking", ""), more.get("partial_json", ""))
