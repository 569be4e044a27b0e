"""One exchange with a server, through the `openai` client. Imported late, as that is slow."""

from collections.abc import AsyncIterator, Callable
from typing import Any

import openai

from mobile_explorer_core._reasoners.interface.backend import Completion
from mobile_explorer_core._reasoners.served.wire import GatheredReply, StreamError, error_message


class _Events(openai.AsyncStream[object]):
    """The client's stream hides whether it ended or broke off, and trips over an empty event."""

    marked_whole = False

    async def _iter_events(self) -> AsyncIterator[Any]:
        async for event in super()._iter_events():
            if event.data.startswith("[DONE]"):
                self.marked_whole = True
                return
            if event.data.strip() and event.event != "ping":
                yield event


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
            response = events.response
            streamed = "event-stream" in response.headers.get("content-type", "")
            if not streamed and (await response.aread()).lstrip().startswith(b"{"):
                reply.feed(response.json())
                return reply.completion(marked_whole=True)
            async for event in events:
                reply.feed(event)
                if reply.overlong:
                    break
        return reply.completion(events.marked_whole)
    except Exception as error:
        words = error_message(getattr(error, "body", None) or error)
        raise StreamError(words or "the connection broke") from None
