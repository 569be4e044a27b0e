"""Brings one reply from the model's server to the agent, as far as the run lets it."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import aiohttp
from aiohttp import web

from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.model.exchange import Attempt, Exchange, Over
from mobile_explorer_core._reasoners.served.wire import error_message

Send = Callable[[bytes], Awaitable[aiohttp.ClientResponse]]

#: A stream spends some 300 bytes on each token, so this is about 200,000 of them.
MAX_REPLY_BYTES = 64_000_000
#: Well within 30 s, the shortest silence that a known agent puts up with.
_KEEP_ALIVE_SECONDS = 5.0
_POLL_SECONDS = 0.1
#: These describe one connection, or bytes that we may change.
_NOT_PASSED_ON = {"connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade"}
_NOT_PASSED_ON |= {"host", "expect", "content-length", "content-encoding", "accept-encoding"}
_NOT_PASSED_ON |= {"proxy-authorization", "proxy-connection"}


class ReplyRelay:
    def __init__(
        self,
        request: web.Request,
        exchange: Exchange,
        inbox: Inbox,
        changed: asyncio.Event,
        silence: float | None,
    ) -> None:
        """`silence` is how long the agent says that it will wait for a byte."""
        self._request = request
        self._exchange = exchange
        self._inbox = inbox
        self._changed = changed
        self._interval = min(_KEEP_ALIVE_SECONDS, (silence or float("inf")) / 3)
        self._response = web.StreamResponse()
        self._streamed = bool(exchange.body.get("stream"))
        self._written = time.monotonic()
        self._asked_again = False

    async def run(self, send: Send) -> web.StreamResponse:
        exchange, attempt = self._exchange, None
        fetching: asyncio.Task[None] | None = None
        self._inbox.post(exchange)
        try:
            while True:
                self._changed.clear()
                if exchange.attempt is not attempt and (attempt := exchange.attempt):
                    if fetching:
                        self._asked_again = True
                        fetching.cancel()
                    fetching = asyncio.create_task(self._fetch(attempt, send))
                if attempt is None:
                    await self._keep_alive()
                elif await self._advance(attempt):
                    return self._response
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._changed.wait()
        except ConnectionError:
            return self._response
        finally:
            exchange.closed = True
            if fetching:
                fetching.cancel()
            if attempt and attempt.seconds is None:
                if exchange.replacement is None:
                    attempt.reader.problem = "The agent hung up before the reply was whole."
                self._end(attempt)

    async def _advance(self, attempt: Attempt) -> bool:
        """Pass on what may go. True once the agent has it all."""
        exchange, inbox = self._exchange, self._inbox
        may_pause = inbox.may_pause() and not exchange.released
        free = exchange.released or not (may_pause or inbox.explores)
        failed = attempt.broken or attempt.status >= 300
        if free and exchange.replacement is not None:
            await self._write(attempt.reader.rewritten(exchange.replacement, self._streamed))
            return True
        if attempt.seconds is not None and (free or failed) and exchange.begin(attempt):
            await self._finish(attempt, failed)
            return True
        if attempt.streamed and attempt.pieces and not may_pause and exchange.begin(attempt):
            pieces, attempt.pieces = attempt.pieces, []
            await self._write(b"".join(pieces), attempt)
        # Saying anything commits us to status 200, so a model that is only slow gets no help.
        kept_waiting = attempt.pieces or attempt.ending or self._asked_again
        kept_waiting = kept_waiting or (self._response.prepared and not exchange.begun)
        if kept_waiting and not exchange.begun and attempt.status == 200:
            self._streamed = attempt.streamed
        if kept_waiting:
            await self._keep_alive()
        return False

    async def _keep_alive(self) -> None:
        if time.monotonic() - self._written > self._interval:
            await self._write(b": held\n\n" if self._streamed else b"\n")

    async def _finish(self, attempt: Attempt, failed: bool) -> None:
        rest = b"".join(attempt.pieces + attempt.ending)
        if not self._response.prepared:
            if attempt.broken:
                attempt.status, attempt.headers = 502, [("Content-Type", "application/json")]
                rest = failure(attempt.reader.problem)
            self._response.content_length = len(rest)
        elif failed:
            # It is too late for a status, but clients also take an error in the body.
            error = failure(attempt.reader.problem)
            rest = b"data: " + error + b"\n\n" if self._streamed else error
        await self._write(rest, attempt)

    async def _write(self, data: bytes, like: Attempt | None = None) -> None:
        response = self._response
        if not response.prepared:
            if like:
                response.set_status(like.status)
                response.headers.extend(like.headers)
            else:
                response.content_type = (
                    "text/event-stream" if self._streamed else "application/json"
                )
            await response.prepare(self._request)
        await response.write(data)
        self._exchange.spoken.set()
        self._written = time.monotonic()

    async def _fetch(self, attempt: Attempt, send: Send) -> None:
        try:
            async with await send(attempt.data) as answer:
                attempt.status, attempt.headers = answer.status, passed_on(answer.headers)
                attempt.streamed = answer.status == 200 and "event-stream" in answer.content_type
                await self._read(attempt, answer.content)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            attempt.broken, attempt.reader.problem = True, unreachable(error)
        self._end(attempt)

    async def _read(self, attempt: Attempt, content: aiohttp.StreamReader) -> None:
        size, unread, event = 0, bytearray(), b""
        async for data in content.iter_any():
            if (size := size + len(data)) > MAX_REPLY_BYTES:
                attempt.broken = True
                attempt.reader.problem = f"The reply is over {MAX_REPLY_BYTES // 10**6} MB."
                return
            unread += data
            if not attempt.streamed or b"\n" not in data:
                continue
            *lines, unread = unread.split(b"\n")
            for line in lines:
                event += line + b"\n"
                # Only whole events go on, so that a keep-alive never lands inside one.
                if not line.strip():
                    if _take_event(attempt, event):
                        return
                    event = b""
            self._changed.set()
        rest = event + unread
        if attempt.streamed:
            _take_event(attempt, rest)
            return
        attempt.pieces.append(rest)
        if attempt.status >= 300:
            attempt.reader.problem = f"The model's server answered {attempt.status}: {_said(rest)}"
        elif rest.lstrip().startswith(b"data:"):
            # A stream that the server did not mark as one.
            for each in rest.splitlines():
                _take_event(Attempt(b"", attempt.reader), each)
        else:
            attempt.reader.feed(rest)

    def _end(self, attempt: Attempt) -> None:
        # The run hears of it first, so that the record has the reply before the input it led to.
        attempt.reader.stop_clock()
        attempt.seconds = time.monotonic() - attempt.began
        self._inbox.post(Over(self._exchange, attempt))
        self._changed.set()


def passed_on(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _NOT_PASSED_ON]


def failure(reason: str) -> bytes:
    return json.dumps({"error": {"message": reason, "type": "proxy_error"}}).encode()


def unreachable(error: Exception) -> str:
    """Not in the library's own words, which may quote the request."""
    if isinstance(error, aiohttp.ClientConnectorError):
        return f"The model's server at {error.host}:{error.port} cannot be reached. Check --model."
    return f"The connection to the model's server broke ({type(error).__name__})."


def _take_event(attempt: Attempt, event: bytes) -> bool:
    """True if it is the last."""
    lines = (line[5:].strip() for line in event.splitlines() if line.startswith(b"data:"))
    data = b"\n".join(lines)
    last = data.startswith(b"[DONE]")
    if data and not last:
        attempt.reader.feed(data)
    (attempt.ending if last or attempt.reader.ending else attempt.pieces).append(event)
    return last


def _said(body: bytes) -> str:
    try:
        return error_message(json.loads(body))
    except (ValueError, RecursionError):
        return error_message(body[:4000].decode(errors="replace"))
