"""Prompts and replies as a script has them: dictionaries, or the OpenAI client's own objects."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._wire.catalogue import CHAT
from mobile_explorer_core._wire.loose_json import Body
from mobile_explorer_core._wire.reply_reader import ReplyReader, StreamError

_NO_REPLY = (
    "Cannot record the raw reply. Give a text, a chat completion, its choice or its message, or "
    "the list of a stream's chunks."
)


def are_messages(prompt: object) -> bool:
    kinds = Mapping, BaseModel, SimpleNamespace
    return isinstance(prompt, list | tuple) and any(isinstance(each, kinds) for each in prompt)


def read_messages(messages: object) -> list[Body]:
    wrong = "Each message needs a 'role', and may hold only what JSON can."
    plain = _plain(messages, wrong)
    if not all(isinstance(each, dict) and "role" in each for each in plain):
        raise UsageError(wrong)
    # The client's own objects have every field, and servers refuse some of those that are empty.
    return [{k: v for k, v in each.items() if v is not None or k == "content"} for each in plain]


def read_reply(reply: object) -> tuple[str, Usage]:
    """Its text, with its thinking and its tool calls, and the tokens if it states them."""
    plain, reader = _plain(reply, _NO_REPLY), ReplyReader(CHAT)
    try:
        for chunk in plain if isinstance(plain, list) else [plain]:
            reader.take(_as_completion(chunk))
    except StreamError:
        raise UsageError(_NO_REPLY) from None
    said = CHAT.said(reader.reply())
    return said.text, said.usage


def _as_completion(chunk: object) -> object:
    match chunk:
        case {"choices": list()}:
            return chunk
        case {"message": _} | {"delta": _}:
            return {"choices": [chunk]}
        case {"content": _} | {"tool_calls": _}:
            return {"choices": [{"message": chunk}]}
    raise UsageError(_NO_REPLY)


def _plain(value: object, wrong: str) -> Any:
    def opened(other: Any) -> object:
        if not isinstance(other, Mapping | SimpleNamespace):
            raise TypeError
        return dict(other) if isinstance(other, Mapping) else vars(other)

    try:
        return to_jsonable_python(value, fallback=opened)
    except (ValueError, TypeError, RecursionError):
        raise UsageError(wrong) from None
