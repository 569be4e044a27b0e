"""OpenAI's Responses API."""

import re
import time
from collections.abc import Iterator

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
    text_at,
    unknown,
)
from mobile_explorer_core._wire.loose_json import Body, count, grow, obj, objects, words, written
from mobile_explorer_core._wire.said import Ending, Said, ToolCall

#: The items that call a tool, each with the keys that may hold its arguments.
_CALLS = {
    "function_call": ("arguments",),
    "custom_tool_call": ("input",),
    "computer_call": ("actions", "action"),
}
_ENDS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Codec):
    name = "responses"
    path = re.compile(r"/responses$")
    conversation_keys = ("input", "instructions")
    version_in_base = True
    kept_headers = ("openai-beta",)

    def check(self, request: Body) -> None:
        if not isinstance(request.get("input", ""), str):
            super().check(request)

    def turns(self, request: Body) -> Iterator[Turn]:
        if instructions := text_at(request, "instructions"):
            yield "system", instructions
        if text := text_at(request, "input"):
            yield "user", text
        for item in objects(request.get("input")):
            kind = words(item.get("type")) or "message"
            if kind == "message":
                yield role_of(item), content_of(item, "content", _part)
            elif kind in _CALLS:
                yield "assistant", [_call(item).as_text()]
            elif kind.endswith("_output"):
                one = obj(item.get("output"))
                yield "tool", _part(one) if one else content_of(item, "output", _part)
            elif kind != "reasoning":
                yield "assistant", unknown(kind)
            elif thinking := _thinking(item):
                yield "assistant", [f"<think>{thinking}</think>"]

    def add_text(self, request: Body, text: str) -> None:
        items = request.get("input", "")
        if isinstance(items, str):
            request["input"] = f"{items}\n\n{text}" if items else text
            return
        if (
            not items
            or items[-1].get("role") != "user"
            or items[-1].get("type") not in (None, "message")
        ):
            items.append({"role": "user"})
        add_to_content(items[-1], text, "input_text")

    def set_instructions(self, request: Body, text: str) -> None:
        request["instructions"] = text
        if isinstance(request.get("input"), list):
            request["input"] = [each for each in request["input"] if role_of(each) != "system"]

    def tools(self, request: Body) -> list[Body]:
        return [
            {key: each for key, each in tool.items() if key != "type"}
            for tool in objects(request.get("tools"))
            if tool.get("type") == "function"
        ]

    def gather(self, reply: Body, event: Body) -> Heard:
        kind, output = words(event.get("type")), objects(reply.get("output"))
        if "output" in event or "response" in event:
            whole = event if "output" in event else obj(event["response"])
            # Some servers leave the output out of their last event.
            reply |= {**whole, "output": objects(whole.get("output")) or output}
            said = Said() if output else self.said(reply)
            return Heard(said.words, said.thinking, ends=whole is event or kind in _ENDS)
        reply["output"], at = output, count(event.get("output_index"))
        at = min(len(output), max(len(output) - 1, 0) if at is None else at)
        if kind.startswith("response.output_item."):
            output[at : at + 1] = [dict(obj(event.get("item")))]
        elif kind.endswith(".delta"):
            output[at:] = output[at:] or [{"type": "message", "role": "assistant"}]
            return _gather_delta(output[at], kind, event.get("delta"))
        return Heard()

    def said(self, reply: Body) -> Said:
        output, usage = objects(reply.get("output")), obj(reply.get("usage"))
        parts = [x for item in output if _is(item, "message") for x in objects(item.get("content"))]
        figures = Usage(
            prompt_tokens=count(usage.get("input_tokens")),
            cached_tokens=count(obj(usage.get("input_tokens_details")).get("cached_tokens")),
            reply_tokens=count(usage.get("output_tokens")),
        )
        endings: dict[str, Ending] = {"completed": "stop", "incomplete": "cut_short"}
        return Said(
            "".join(words(part) or words(part.get("refusal")) for part in parts),
            "".join(_thinking(item) for item in output if _is(item, "reasoning")),
            tuple(_call(item) for item in output if _is(item, *_CALLS)),
            figures,
            endings.get(words(reply.get("status")), ""),
        )

    def saying(self, reply: Body, said: Said) -> Body:
        before = objects(reply.get("output"))
        # The server takes its reasoning back only as it gave it.
        output = [item for item in before if not _is(item, "message", *_CALLS)]
        if said.words or not said.calls:
            message = next((item for item in before if _is(item, "message")), {"id": "msg_0"})
            content = [{"type": "output_text", "text": said.words, "annotations": []}]
            fixed = {"type": "message", "role": "assistant", "status": "completed"}
            output.append(message | fixed | {"content": content})
        known = (item for item in before if _is(item, *_CALLS))
        output += [_calling(next(known, {}), call, at) for at, call in enumerate(said.calls)]
        usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
        start = {"id": "resp_0", "created_at": int(time.time()), "model": "", "tools": []}
        start |= {"tool_choice": "auto", "parallel_tool_calls": True, "usage": usage}
        ended = {"object": "response", "status": "completed", "incomplete_details": None}
        return start | reply | ended | {"output": output}

    def events(self, reply: Body) -> Iterator[Body]:
        begun: Body = reply | {"status": "in_progress", "output": [], "usage": None}
        events: list[tuple[str, Body]] = [
            (x, {"response": begun}) for x in ("created", "in_progress")
        ]
        for at, item in enumerate(objects(reply.get("output"))):
            events += [(kind, {"output_index": at, **rest}) for kind, rest in _item_events(item)]
        end = "incomplete" if reply.get("status") == "incomplete" else "completed"
        for position, (kind, fields) in enumerate([*events, (end, {"response": reply})]):
            yield {"type": f"response.{kind}", "sequence_number": position, **fields}


def _is(item: Body, *kinds: str) -> bool:
    return item.get("type") in kinds


def _part(part: Body) -> list[Part]:
    if _is(part, "input_image", "computer_screenshot"):
        return [Picture(part.get("image_url"))]
    return text_at(part, "refusal") or unknown(part.get("type"))


def _thinking(item: Body) -> str:
    return words(item.get("content")) or "\n\n".join(map(words, objects(item.get("summary"))))


def _arguments_key(item: Body) -> str:
    keys = _CALLS[item["type"]]
    return next((key for key in keys if item.get(key)), keys[-1])


def _call(item: Body) -> ToolCall:
    arguments = item.get(_arguments_key(item))
    if _is(item, "custom_tool_call"):
        arguments = {"input": arguments}
    return ToolCall(words(item.get("name")) or "computer", arguments)


def _calling(before: Body, call: ToolCall, at: int) -> Body:
    if _is(before, "computer_call") and call.name == "computer":
        return before | {_arguments_key(before): call.arguments}
    if _is(before, "custom_tool_call") and call.name == before.get("name"):
        return before | {"input": written(call.as_object().get("input", ""))}
    ids = {"id": before.get("id", f"fc_{at}"), "call_id": before.get("call_id", f"call_{at}")}
    called = {"name": call.name, "arguments": written(call.arguments)}
    return {"type": "function_call", **ids, **called, "status": "completed"}


def _gather_delta(item: Body, kind: str, delta: object) -> Heard:
    """Until the item comes whole, in its `done` event."""

    def grown(key: str, part: str) -> str:
        item[key] = objects(item.get(key)) or [{"type": part}]
        return grow(item[key][-1], "text", delta)

    match kind.removeprefix("response.").removesuffix(".delta"):
        case "output_text":
            return Heard(words=grown("content", "output_text"))
        case "reasoning_summary_text":
            return Heard(thinking=grown("summary", "summary_text"))
        case "reasoning_text":
            return Heard(thinking=grown("content", "reasoning_text"))
        case "function_call_arguments":
            return Heard(arguments=grow(item, "arguments", delta))
    return Heard()


def _item_events(item: Body) -> Iterator[tuple[str, Body]]:
    empty: Body = {"content": []} if _is(item, "message") else {}
    empty |= {"arguments": ""} if _is(item, "function_call") else {}
    empty |= {"summary": []} if _is(item, "reasoning") else {}
    yield "output_item.added", {"item": item | empty}
    within = {"item_id": item.get("id")}
    if "arguments" in empty:
        called = {"name": item.get("name"), "arguments": item.get("arguments")}
        yield "function_call_arguments.delta", within | {"delta": item.get("arguments")}
        yield "function_call_arguments.done", within | called
    for key, part_event, text_event in (
        ("content", "content_part", "output_text"),
        ("summary", "reasoning_summary_part", "reasoning_summary_text"),
    ):
        for at, part in enumerate(objects(item.get(key)) if key in empty else ()):
            place = within | {f"{key}_index": at}
            if "text" in part:
                yield f"{part_event}.added", place | {"part": part | {"text": ""}}
                yield f"{text_event}.delta", place | {"delta": part["text"], "logprobs": []}
                yield f"{text_event}.done", place | {"text": part["text"], "logprobs": []}
            else:
                yield f"{part_event}.added", place | {"part": part}
            yield f"{part_event}.done", place | {"part": part}
    yield "output_item.done", {"item": item}
