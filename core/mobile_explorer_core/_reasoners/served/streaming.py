"""One exchange with a server, through the `openai` client. Imported late, as that is slow."""

from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable
from typing import Any

import openai
from openai._streaming import ServerSentEvent

from mobile_explorer_core._reasoners.interface.backend import Completion
from mobile_explorer_core._reasoners.served.wire import GatheredReply, StreamError, is_json


class _Events(openai.AsyncStream[object]):
    """The client's stream hides whether it ended or broke off, and takes only tidy events."""

    marked_whole = False

    async def _iter_events(self) -> AsyncIterator[ServerSentEvent]:
        async for event in self._decoder.aiter_bytes(self._as_events()):
            if event.data.startswith("[DONE]"):
                self.marked_whole = True
                return
            if event.data.strip() and event.event != "ping":
                yield event

    async def _as_events(self) -> AsyncIterator[bytes]:
        """The body's first character tells its shape more surely than its content type does."""
        pieces, start = self.response.aiter_bytes(), b""
        async for piece in pieces:
            if start := piece.lstrip(BOM_UTF8 + b" \t\r\n"):
                break
        if not start.startswith(b"{"):
            yield start
            async for piece in pieces:
                yield piece
            return
        body = start + b"".join([piece async for piece in pieces])
        # One JSON object, or one on each line, of which the last must say that it is the last.
        one = is_json(body)
        for line in (b" ".join(body.splitlines()), b"[DONE]") if one else body.splitlines():
            yield b"data: %s\n\n" % line


async def exchange(
    client: openai.AsyncOpenAI, body: dict[str, Any], on_text: Callable[[str], None]
) -> Completion:
    """The reply, whether it comes as a stream or as one JSON body."""
    reply = GatheredReply(on_text)
    events = await client.post(
        "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=_Events
    )
    try:
        async with events:
            async for event in events:
                reply.feed(event)
                if reply.overlong:
                    break
        return reply.completion(events.marked_whole)
    except StreamError:
        raise
    except Exception as error:
        raise StreamError(getattr(error, "body", None) or error) from None
