"""Ollama's own chat API. Its requests are much like OpenAI's, and it streams lines of JSON."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime

from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._wire.apis.chat import Chat, calls_in
from mobile_explorer_core._wire.codec import Codec, Heard, Picture, Turn, role_of, text_at
from mobile_explorer_core._wire.loose_json import Body, count, grow, obj, objects, seconds, words
from mobile_explorer_core._wire.said import Ending, Said

_CHAT = Chat()


class Ollama(Codec):
    name = "ollama"
    path = re.compile(r"/api/chat$")
    conversation_keys = ("messages",)
    stream_type = "application/x-ndjson"
    # Its client takes every line for JSON, even an empty one.
    keep_alive = b" "

    def check(self, request: Body) -> None:
        """A request without messages loads the model."""
        super().check({"messages": request.get("messages") or []})

    def turns(self, request: Body) -> Iterator[Turn]:
        for message in objects(request.get("messages")):
            images, thinking = message.get("images"), words(message.get("thinking"))
            parts = [
                *([f"<think>{thinking}</think>"] if thinking else ()),
                *map(Picture, images if isinstance(images, list) else ()),
                *text_at(message, "content"),
                *(call.as_text() for call in calls_in(message)),
            ]
            yield role_of(message), parts

    def add_text(self, request: Body, text: str) -> None:
        request["messages"] = objects(request.get("messages"))
        _CHAT.add_text(request, text)

    def set_instructions(self, request: Body, text: str) -> None:
        request["messages"] = objects(request.get("messages"))
        _CHAT.set_instructions(request, text)

    def tools(self, request: Body) -> list[Body]:
        return _CHAT.tools(request)

    def gather(self, reply: Body, event: Body) -> Heard:
        message, piece = obj(reply.get("message")), obj(event.get("message"))
        reply |= event | {"message": message}
        for key, more in piece.items():
            if key in ("content", "thinking"):
                grow(message, key, more)
            elif key == "tool_calls":
                message[key] = objects(message.get(key)) + objects(more)
            else:
                message[key] = more
        said = self.said(event)
        return Heard(said.words, said.thinking, ends=bool(said.ending))

    def said(self, reply: Body) -> Said:
        message = obj(reply.get("message"))
        figures = Usage(
            prompt_tokens=count(reply.get("prompt_eval_count")),
            reply_tokens=count(reply.get("eval_count")),
            prefill_seconds=seconds(reply.get("prompt_eval_duration"), 1e9),
            decode_seconds=seconds(reply.get("eval_duration"), 1e9),
        )
        cut_short = reply.get("done_reason") == "length"
        ending: Ending = "cut_short" if cut_short else "stop" if reply.get("done") else ""
        text, thinking = words(message.get("content")), words(message.get("thinking"))
        return Said(text, thinking, calls_in(message), figures, ending)

    def saying(self, reply: Body, said: Said) -> Body:
        message: Body = {"role": "assistant", "content": said.words}
        message |= {"thinking": said.thinking} if said.thinking else {}
        known = iter(objects(obj(reply.get("message")).get("tool_calls")))
        for call in said.calls:
            function = {"name": call.name, "arguments": call.as_object()}
            message.setdefault("tool_calls", []).append(next(known, {}) | {"function": function})
        start = {"model": "", "created_at": datetime.now(UTC).isoformat()}
        return start | reply | {"message": message, "done": True, "done_reason": "stop"}

    def events(self, reply: Body) -> Iterator[Body]:
        envelope = {key: reply[key] for key in ("model", "created_at") if key in reply}
        yield envelope | {"message": obj(reply.get("message")), "done": False}
        yield reply | {"message": {"role": "assistant", "content": ""}}

    def streams(self, path: str, request: Body) -> bool:
        return request.get("stream") is not False

    def framed(self, event: Body) -> bytes:
        return json.dumps(event).encode() + b"\n"

    def failure(self, reason: str) -> Body:
        return {"error": reason}
