"""Brings one reply from the model's server to the agent, as far as the run lets it."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress

import aiohttp
from aiohttp import web

from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.model.exchange import Attempt, Exchange, Over
from mobile_explorer_core._record.details import TapedReply
from mobile_explorer_core._wire.codec import EVENT_STREAM, JSON
from mobile_explorer_core._wire.loose_json import obj, parsed
from mobile_explorer_core._wire.reply_reader import MAX_REPLY_BYTES, StreamError, error_message
from mobile_explorer_core._wire.stream import EventSplitter, StreamEvent
from mobile_explorer_core._wire.trust import certificate_problem

Send = Callable[[bytes], Awaitable[aiohttp.ClientResponse]]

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
        self._codec = exchange.codec
        self._streamed = self._codec.streams(exchange.request.path, exchange.body)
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
                if exchange.replacement is None and not attempt.reader.ending:
                    attempt.problem = "The agent hung up before the reply was whole."
                self._end(attempt)

    async def _advance(self, attempt: Attempt) -> bool:
        """Pass on what may go. True once the agent has it all."""
        exchange, inbox = self._exchange, self._inbox
        may_pause = inbox.may_pause() and not exchange.released
        free = exchange.released or not (may_pause or inbox.explores)
        failed = attempt.broken or attempt.status >= 300
        if free and exchange.replacement is not None:
            await self._write(self._encoded(TapedReply(200, exchange.replacement))[1])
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
        if kept_waiting:
            await self._keep_alive(attempt)
        return False

    async def _keep_alive(self, attempt: Attempt | None = None) -> None:
        if time.monotonic() - self._written > self._interval:
            # A server may not stream, although it was asked to.
            whole = attempt and attempt.status == 200 and not attempt.streamed
            await self._write(self._codec.keep_alive if self._streamed and not whole else b" ")

    async def _finish(self, attempt: Attempt, failed: bool) -> None:
        rest = b"".join(attempt.pieces + attempt.ending)
        failure = self._codec.failure(attempt.problem)
        if not self._response.prepared:
            if attempt.broken:
                attempt.status, attempt.headers = 502, [("Content-Type", JSON)]
                rest = json.dumps(failure).encode()
            self._response.content_length = len(rest)
        elif failed:
            # It is too late for a status, but clients also take an error in the body.
            rest = self._codec.framed(failure) if self._streamed else json.dumps(failure).encode()
        await self._write(rest, attempt)

    async def _write(self, data: bytes, like: Attempt | None = None) -> None:
        response = self._response
        if not response.prepared:
            if like:
                response.set_status(like.status)
                response.headers.extend(like.headers)
            else:
                response.content_type = self._codec.stream_type if self._streamed else JSON
            await response.prepare(self._request)
        await response.write(data)
        self._exchange.spoken.set()
        self._written = time.monotonic()

    async def _fetch(self, attempt: Attempt, send: Send) -> None:
        try:
            if attempt.given:
                kind, data = self._encoded(attempt.given)
                attempt.status, attempt.headers = attempt.given.status, [("Content-Type", kind)]
                await self._read(attempt, kind, _at_once(data))
            else:
                async with await send(attempt.data) as answer:
                    attempt.status, attempt.headers = answer.status, passed_on(answer.headers)
                    await self._read(attempt, answer.content_type, answer.content.iter_any())
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            self._break(attempt, unreachable(error))
        self._end(attempt)

    async def _read(self, attempt: Attempt, kind: str, pieces: AsyncIterator[bytes]) -> None:
        attempt.streamed = attempt.status == 200 and kind in (EVENT_STREAM, self._codec.stream_type)
        splitter, size, body = EventSplitter(), 0, bytearray()
        async for data in pieces:
            if (size := size + len(data)) > MAX_REPLY_BYTES:
                self._break(attempt, f"The reply is over {MAX_REPLY_BYTES // 10**6} MB.")
                return
            if not attempt.streamed:
                body += data
                continue
            # Only whole events go on, so that a keep-alive never lands inside one.
            for event in splitter.feed(data):
                self._take(attempt, event)
                if attempt.reader.done:
                    return
            self._changed.set()
        if attempt.status >= 300:
            said = parsed(bytes(body)) or body[:4000].decode(errors="replace")
            attempt.pieces.append(bytes(body))
            attempt.failure = TapedReply(attempt.status, said)
            attempt.problem = f"The model's server answered {attempt.status}: {error_message(said)}"
            return
        for event in splitter.feed(bytes(body)) + splitter.end():
            self._take(attempt, event)

    def _take(self, attempt: Attempt, event: StreamEvent) -> None:
        try:
            attempt.reader.feed(event.data)
        except StreamError as error:
            attempt.problem = f"The model's server failed: {error}."
            failure = self._codec.failure(str(error))
            attempt.failure = TapedReply(error.status_code or 502, failure)
        (attempt.ending if attempt.reader.ending else attempt.pieces).append(event.raw)

    def _break(self, attempt: Attempt, problem: str) -> None:
        attempt.broken, attempt.problem = True, problem
        attempt.failure = TapedReply(502, self._codec.failure(problem))

    def _encoded(self, reply: TapedReply) -> tuple[str, bytes]:
        if reply.status >= 300:
            return JSON, json.dumps(reply.body).encode()
        request = self._exchange.request
        return self._codec.encoded(obj(reply.body), request.path, request.body)

    def _end(self, attempt: Attempt) -> None:
        # The run hears of it first, so that the record has the reply before the input it led to.
        attempt.reader.stop_clock()
        attempt.seconds = time.monotonic() - attempt.began
        self._inbox.post(Over(self._exchange, attempt))
        self._changed.set()


def passed_on(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _NOT_PASSED_ON]


def unreachable(error: Exception) -> str:
    """Not in the library's own words, which may quote the request."""
    if isinstance(error, aiohttp.ClientConnectorError):
        advice = certificate_problem(error) or "Check --model."
        return f"The model's server at {error.host}:{error.port} cannot be reached. {advice}"
    return f"The connection to the model's server broke ({type(error).__name__})."


async def _at_once(data: bytes) -> AsyncIterator[bytes]:
    yield data
