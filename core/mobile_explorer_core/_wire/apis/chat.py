"""OpenAI's chat completions, which most other servers speak too, each in its own way."""

import base64
import re
import time
from collections.abc import Iterator

from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._record.request import Message, Usage
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._wire.codec import (
    JSON,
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
from mobile_explorer_core._wire.loose_json import (
    Body,
    count,
    first,
    grow,
    obj,
    objects,
    parsed,
    seconds,
    words,
    written,
)
from mobile_explorer_core._wire.said import Ending, Said, ToolCall

#: Servers name the thinking differently.
_THINKING = ("reasoning_content", "reasoning", "thinking")
_CUT_SHORT = ("length", "max_tokens", "model_length", "content_filter", "abort")
#: A stream may repeat these. Any other text in it goes on from where it was.
_REPEATED = frozenset({"role", "id", "type", "name", "format"})


class Chat(Codec):
    name = "chat"
    path = re.compile(r"/chat/completions$")
    conversation_keys = ("messages",)
    version_in_base = True

    def turns(self, request: Body) -> Iterator[Turn]:
        for message in objects(request.get("messages")):
            calls = (call.as_text() for call in calls_in(message))
            yield role_of(message), [*content_of(message, "content", _part), *calls]

    def add_text(self, request: Body, text: str) -> None:
        messages = request["messages"]
        if not messages or messages[-1].get("role") != "user":
            messages.append({"role": "user"})
        add_to_content(messages[-1], text)

    def set_instructions(self, request: Body, text: str) -> None:
        rest = (each for each in request["messages"] if role_of(each) != "system")
        request["messages"] = [{"role": "system", "content": text}, *rest]

    def tools(self, request: Body) -> list[Body]:
        return objects([tool.get("function") for tool in objects(request.get("tools"))])

    def gather(self, reply: Body, event: Body) -> Heard:
        reply |= {k: v for k, v in event.items() if k != "choices" and (v or k not in reply)}
        if reply.get("object") == "chat.completion.chunk":
            reply["object"] = "chat.completion"
        choices = reply.setdefault("choices", [])
        heard = [_gather_choice(choices, each) for each in objects(event.get("choices"))]
        return heard[0] if heard else Heard()

    def said(self, reply: Body) -> Said:
        choice, usage = first(reply.get("choices")), obj(reply.get("usage"))
        message, timings = obj(choice.get("message")), obj(reply.get("timings"))
        text, thinking = _words_and_thinking(message)
        figures = Usage(
            prompt_tokens=count(usage.get("prompt_tokens")),
            cached_tokens=count(obj(usage.get("prompt_tokens_details")).get("cached_tokens")),
            reply_tokens=count(usage.get("completion_tokens")),
            prefill_seconds=seconds(timings.get("prompt_ms"), 1000),
            decode_seconds=seconds(timings.get("predicted_ms"), 1000),
        )
        reason = words(choice.get("finish_reason")).lower()
        ending: Ending = "cut_short" if reason in _CUT_SHORT else "stop" if reason else ""
        return Said(text, thinking, calls_in(message), figures, ending)

    def saying(self, reply: Body, said: Said) -> Body:
        before = obj(first(reply.get("choices")).get("message"))
        message: Body = {"role": "assistant", "content": said.words}
        if said.thinking:
            message[next((x for x in _THINKING if before.get(x)), _THINKING[0])] = said.thinking
        known = iter(objects(before.get("tool_calls")))
        for at, call in enumerate(said.calls):
            function = {"name": call.name, "arguments": written(call.arguments)}
            made = {"id": f"call_{at}", "type": "function", **next(known, {}), "function": function}
            message.setdefault("tool_calls", []).append(made)
        usage = self.said(reply).usage
        asked, replied = usage.prompt_tokens or 0, usage.reply_tokens or 0
        figures = {"prompt_tokens": asked, "completion_tokens": replied}
        reason = "tool_calls" if said.calls else "stop"
        return {"id": "chatcmpl-0", "created": int(time.time()), "model": "", **reply} | {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {**figures, "total_tokens": asked + replied, **obj(reply.get("usage"))},
        }

    def events(self, reply: Body) -> Iterator[Body]:
        envelope = {key: each for key, each in reply.items() if key not in ("usage", "timings")}
        envelope["object"] = "chat.completion.chunk"
        said: list[Body] = []
        ends: list[Body] = []
        for at, choice in enumerate(objects(reply.get("choices"))):
            delta = dict(obj(choice.get("message")))
            if calls := objects(delta.get("tool_calls")):
                delta["tool_calls"] = [{**call, "index": n} for n, call in enumerate(calls)]
            said.append({"index": at, "delta": delta, "finish_reason": None})
            rest = {key: each for key, each in choice.items() if key != "message"}
            ends.append({"finish_reason": None, **rest, "index": at, "delta": {}})
        # Not every agent expects a last chunk with no choices, so the figures come with the end.
        yield from (envelope | {"choices": said}, reply | envelope | {"choices": ends})

    def encoded(self, reply: Body, path: str, request: Body) -> tuple[str, bytes]:
        kind, data = super().encoded(reply, path, request)
        return kind, data if kind == JSON else data + b"data: [DONE]\n\n"


def chat_request(body: Body) -> TapedRequest:
    return TapedRequest(Chat.name, "/v1/chat/completions", body)


def chat_message(message: Message) -> Body:
    """One of our own messages. A tool's answer has no id here, so the user gives it."""
    role = "user" if message.role == "tool" else message.role
    texts = [part for part in message.parts if isinstance(part, str)]
    # Not every server takes a list of parts in a message without pictures.
    if len(texts) == len(message.parts):
        return {"role": role, "content": "".join(texts)}
    return {"role": role, "content": [_written_part(part) for part in message.parts]}


def calls_in(message: Body) -> tuple[ToolCall, ...]:
    functions = [each.get("function") for each in objects(message.get("tool_calls"))]
    return tuple(
        ToolCall(words(each.get("name")), each.get("arguments"))
        for each in objects(functions or [message.get("function_call")])
    )


def _written_part(part: str | Frame) -> Body:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    kind = "png" if part.data.startswith(b"\x89PNG") else "jpeg"
    url = f"data:image/{kind};base64,{base64.b64encode(part.data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _part(part: Body) -> list[Part]:
    if part.get("type") != "image_url":
        return unknown(part.get("type"))
    address = part.get("image_url")
    return [Picture(address.get("url") if isinstance(address, dict) else address)]


def _words_and_thinking(message: Body) -> tuple[str, str]:
    text, content = "", message.get("content")
    thinking = next(filter(None, (words(message.get(name)) for name in _THINKING)), "")
    for part in content if isinstance(content, list) else [content]:
        if (kind := obj(part).get("type")) in ("thinking", "reasoning"):
            thinking += words(obj(part).get(kind) or part)
        else:
            text += words(part)
    return text or words(message.get("refusal")), thinking


def _gather_choice(choices: list[Body], piece: Body) -> Heard:
    index = piece.get("index") or 0
    choice = next((each for each in choices if each["index"] == index), None)
    if choice is None:
        choices.append(choice := {"index": index, "message": {}})
    choice |= {
        key: each
        for key, each in piece.items()
        if key not in ("index", "delta", "message") and (each or key not in choice)
    }
    message, delta = choice["message"], dict(obj(piece.get("delta")))
    ends = bool(piece.get("finish_reason"))
    if not delta:
        # Some streams repeat the whole message at their end.
        if any(words(message.get(x)) for x in ("content", *_THINKING)) or calls_in(message):
            return Heard(ends=ends)
        message |= obj(piece.get("message"))
        return Heard(*_words_and_thinking(message), ends=ends)
    text, thinking = _words_and_thinking(delta)
    if isinstance(delta.get("content"), list):
        delta |= {"content": text, _THINKING[0]: thinking or None}
    calls = objects(delta.pop("tool_calls", None))
    _merge(message, delta)
    arguments = "".join(_gather_call(message, each) for each in calls)
    return Heard(text, thinking, arguments, ends)


def _gather_call(message: Body, piece: Body) -> str:
    calls = message["tool_calls"] = objects(message.get("tool_calls"))
    function, index = dict(obj(piece.get("function"))), piece.get("index")
    function["arguments"] = more = written(function.get("arguments") or "")
    call = next((x for x in reversed(calls) if index in (x.get("index"), None)), None)
    if call and function.get("name"):
        # Ollama has sent several whole calls under one index.
        so_far = words(obj(call.get("function")).get("arguments"))
        call = None if so_far.endswith("}") and parsed(so_far) is not None else call
    if call is None:
        calls.append(call := {})
    _merge(call, {**piece, "function": function})
    return more


def _merge(whole: Body, piece: Body) -> None:
    for key, more in piece.items():
        if isinstance(more, str) and key not in _REPEATED:
            grow(whole, key, more)
        elif isinstance(more, dict):
            whole[key] = obj(whole.get(key))
            _merge(whole[key], more)
        elif isinstance(more, list):
            items = whole[key] = whole[key] if isinstance(whole.get(key), list) else []
            for item in more:
                if items and _goes_on(obj(items[-1]), obj(item)):
                    _merge(items[-1], item)
                else:
                    items.append(item)
        elif not whole.get(key):
            whole[key] = more


def _goes_on(earlier: Body, item: Body) -> bool:
    """OpenRouter streams its `reasoning_details` as items of one index."""
    same = all(earlier.get(key) == item.get(key) for key in ("index", "type"))
    return same and any(key in earlier and key in item for key in ("text", "summary"))
