"""Google's generateContent. Its keys come in camel case or in snake case."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._wire.codec import (
    JSON,
    Codec,
    Heard,
    Part,
    Picture,
    Turn,
    content_of,
    role_of,
    unknown,
)
from mobile_explorer_core._wire.loose_json import (
    Body,
    count,
    first,
    grow,
    obj,
    objects,
    words,
    written,
)
from mobile_explorer_core._wire.said import Ending, Said, ToolCall

_MODEL = re.compile(r"(?<=/models/)[^?]+?(?=(:|%3A)(streamG|g)enerateContent)")
_INSTRUCTIONS = ("systemInstruction", "system_instruction")


class Gemini(Codec):
    name = "gemini"
    path = re.compile(r"(:|%3A)(streamG|g)enerateContent$")
    conversation_keys = ("contents", *_INSTRUCTIONS)
    # Google's client takes a comment for the start of an error.
    keep_alive = b"\n"

    def check(self, request: Body) -> None:
        super().check({"contents": _listed(request.get("contents"))})

    def turns(self, request: Body) -> Iterator[Turn]:
        if instructions := obj(_get(request, "systemInstruction")):
            yield "system", _parts(instructions)
        for content in objects(_listed(request.get("contents"))):
            parts = objects(_listed(content.get("parts")))
            answers = parts and all(_get(part, "functionResponse") for part in parts)
            yield "tool" if answers else role_of(content), _parts(content)

    def add_text(self, request: Body, text: str) -> None:
        contents = request["contents"] = _listed(request["contents"])
        if not contents or contents[-1].get("role") == "model":
            contents.append({"role": "user"})
        contents[-1]["parts"] = [*objects(_listed(contents[-1].get("parts"))), {"text": text}]

    def set_instructions(self, request: Body, text: str) -> None:
        request.pop(_INSTRUCTIONS[1], None)
        request[_INSTRUCTIONS[0]] = {"parts": [{"text": text}]}

    def tools(self, request: Body) -> list[Body]:
        return [
            {"name": each.get("name"), "description": each.get("description", "")}
            | {"parameters": _get(each, "parametersJsonSchema") or _schema(each.get("parameters"))}
            for tool in objects(request.get("tools"))
            for each in objects(_get(tool, "functionDeclarations"))
        ]

    def gather(self, reply: Body, event: Body) -> Heard:
        candidates = objects(reply.get("candidates"))
        reply |= event
        for piece in objects(event.get("candidates")):
            index = piece.get("index") or 0
            whole = next((x for x in candidates if (x.get("index") or 0) == index), None)
            if whole is None:
                candidates.append(whole := {})
            parts, more = _reply_parts(whole), [dict(part) for part in _reply_parts(piece)]
            if parts and more and _goes_on(parts[-1], more[0]):
                grow(parts[-1], "text", more[0].pop("text"))
                parts[-1] |= more.pop(0)
            content = obj(whole.get("content")) | obj(piece.get("content"))
            whole |= piece | ({"content": content | {"parts": parts + more}} if content else {})
        reply |= {"candidates": candidates} if candidates else {}
        said = self.said(event)
        return Heard(said.words, said.thinking, ends=bool(said.ending))

    def said(self, reply: Body) -> Said:
        candidate, usage = first(reply.get("candidates")), obj(reply.get("usageMetadata"))
        parts, reason = _reply_parts(candidate), candidate.get("finishReason")
        figures = Usage(
            prompt_tokens=count(usage.get("promptTokenCount")),
            cached_tokens=count(usage.get("cachedContentTokenCount")),
            reply_tokens=count(usage.get("candidatesTokenCount"), usage.get("thoughtsTokenCount")),
        )
        stopped = reason or obj(reply.get("promptFeedback")).get("blockReason")
        ending: Ending = "stop" if reason == "STOP" else "cut_short" if stopped else ""
        return Said(
            words([part for part in parts if not part.get("thought")]),
            words([part for part in parts if part.get("thought")]),
            tuple(_call(part) for part in parts if _get(part, "functionCall")),
            figures,
            ending,
        )

    def saying(self, reply: Body, said: Said) -> Body:
        """A part keeps its `thoughtSignature`, without which the server refuses the next call."""
        before = _reply_parts(first(reply.get("candidates")))
        parts: list[Body] = [{"text": said.thinking, "thought": True}] if said.thinking else []
        if said.words or not said.calls:
            texts = [part for part in before if "text" in part and not part.get("thought")]
            parts.append(first(texts[::-1]) | {"text": said.words})
        known = (part for part in before if "functionCall" in part)
        for call in said.calls:
            part, called = next(known, {}), {"name": call.name, "args": call.as_object()}
            parts.append(part | {"functionCall": obj(part.get("functionCall")) | called})
        content = {"role": "model", "parts": parts}
        rest = {key: each for key, each in reply.items() if key != "promptFeedback"}
        return rest | {"candidates": [{"content": content, "finishReason": "STOP", "index": 0}]}

    def events(self, reply: Body) -> list[Body]:
        return [reply]

    def streams(self, path: str, request: Body) -> bool:
        return "streamGenerateContent" in path and "alt=sse" in path

    def encoded(self, reply: Body, path: str, request: Body) -> tuple[str, bytes]:
        if "streamGenerateContent" in path and not self.streams(path, request):
            return JSON, json.dumps([reply]).encode()
        return super().encoded(reply, path, request)

    def failure(self, reason: str) -> Body:
        return {"error": {"code": 502, "message": reason, "status": "UNAVAILABLE"}}

    def key_headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def model(self, path: str, request: Body) -> str:
        return unquote(named[0]) if (named := _MODEL.search(path)) else ""

    def for_model(self, path: str, request: Body, model: str) -> tuple[str, Body]:
        return _MODEL.sub(quote(model.removeprefix("models/")), path), request


def _get(holder: Body, name: str) -> Any:
    return holder.get(name) or holder.get(re.sub("[A-Z]", lambda x: f"_{x[0].lower()}", name))


def _listed(value: Any) -> Any:
    """One object may stand for a list of one."""
    return [value] if isinstance(value, dict) else value


def _parts(content: Body) -> Iterator[Part]:
    return content_of({"parts": objects(_listed(content.get("parts")))}, "parts", _part)


def _part(part: Body) -> Iterator[Part]:
    if data := obj(_get(part, "inlineData") or _get(part, "fileData")):
        kind = words(_get(data, "mimeType"))
        is_picture = not kind or kind.startswith("image/")
        yield from [Picture(data.get("data"))] if is_picture else unknown(kind)
    elif _get(part, "functionCall"):
        yield _call(part).as_text()
    elif answer := obj(_get(part, "functionResponse")):
        yield written(answer.get("response"))
        yield from _parts(answer)
    else:
        yield from unknown(next(iter(part), ""))


def _call(part: Body) -> ToolCall:
    call = obj(_get(part, "functionCall"))
    return ToolCall(words(call.get("name")), call.get("args"))


def _reply_parts(candidate: Body) -> list[Body]:
    return objects(obj(candidate.get("content")).get("parts"))


def _goes_on(earlier: Body, part: Body) -> bool:
    alike = bool(earlier.get("thought")) == bool(part.get("thought"))
    return alike and "text" in earlier and "text" in part


def _schema(value: Any, key: str = "") -> Any:
    """As JSON Schema, whose types are in lower case."""
    if isinstance(value, dict):
        return {name: _schema(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_schema(each) for each in value]
    if key == "type" and isinstance(value, str):
        return value.lower()
    return {} if value is None and not key else value
