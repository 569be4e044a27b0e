"""One exchange with a server, through the `openai` client."""

import re
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from mobile_explorer_core._reasoners.interface.backend import Completion
from mobile_explorer_core._reasoners.prompting.reply_text import MAX_CHARACTERS_WITH_THINKING
from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._wire.catalogue import CODECS, address
from mobile_explorer_core._wire.loose_json import parsed, written
from mobile_explorer_core._wire.reply_reader import MAX_REPLY_BYTES, ReplyReader, StreamError
from mobile_explorer_core._wire.said import Said
from mobile_explorer_core._wire.stream import EventSplitter

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_ACTION_LINE = re.compile(r"^Action[:：].+(\nThen[:：].+)*", re.MULTILINE)


async def exchange(
    client: "AsyncOpenAI", request: TapedRequest, on_text: Callable[[str], None], every_call: bool
) -> Completion:
    """The reply, streamed or not. Unless `every_call`, only its first tool call counts."""
    import httpx2

    reader = ReplyReader(CODECS[request.api], on_text)
    response = await client.post(
        address(str(client.base_url).rstrip("/"), request.path),
        body=request.body,
        options={"headers": request.headers},
        cast_to=httpx2.Response,
        stream=True,
    )
    try:
        marked_whole = await _read(response.aiter_bytes(), reader)
    except httpx2.HTTPError as error:
        raise StreamError(error) from None
    finally:
        await response.aclose()
    said = reader.said()
    if not every_call:
        # The rest assume screens that have not been seen yet.
        said = replace(said, calls=said.calls[:1])
    overlong = reader.characters > MAX_CHARACTERS_WITH_THINKING
    if not (marked_whole or overlong or _is_whole(said, reader.summed_up)):
        raise StreamError("its stream ended before the reply did")
    text = said.text
    if said.thinking and not (said.words.strip() or said.calls):
        # A server that expects thinking files all of a reply under it, if the model writes none.
        acts = said.ending == "stop" and _ends_on_its_action(said.thinking)
        text = said.thinking if acts else f"<think>{said.thinking}"
    return Completion(text, said.usage, overlong or said.ending == "cut_short")


async def _read(pieces: AsyncIterator[bytes], reader: ReplyReader) -> bool:
    """Returns whether the server marked the reply as whole."""
    splitter, size = EventSplitter(), 0
    async for piece in pieces:
        if (size := size + len(piece)) > MAX_REPLY_BYTES:
            raise StreamError(f"its reply is over {MAX_REPLY_BYTES // 10**6} MB")
        for event in splitter.feed(piece):
            reader.feed(event.data)
            if reader.done or reader.characters > MAX_CHARACTERS_WITH_THINKING:
                return reader.ending
    for event in splitter.end():
        reader.feed(event.data)
    return reader.ending or splitter.is_document


def _is_whole(said: Said, summed_up: bool) -> bool:
    """Without an end marker it takes proof, since "tap 1" may be the start of "tap 12"."""
    if said.calls:
        return parsed(written(said.calls[-1].arguments or "")) is not None
    return bool(said.words.strip()) and (summed_up or said.words.rstrip().endswith("</tool_call>"))


def _ends_on_its_action(thinking: str) -> bool:
    """An action that is followed by more words, or is one of several, was only considered."""
    text = thinking.strip()
    if "<tool_call>" in text or '{"' in text:
        return text.count("<tool_call>") == 1 and text.endswith("</tool_call>")
    first = _ACTION_LINE.search(text)
    return first is not None and first.end() == len(text)
