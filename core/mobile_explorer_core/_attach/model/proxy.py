"""The model server that the agent sees: the real one, with its calls put to the run."""

import asyncio
import json
import logging
import re
import threading
import urllib.request
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from yarl import URL

from mobile_explorer_core._attach.heard.inbox import LOOPBACK, Inbox
from mobile_explorer_core._attach.model.exchange import Exchange
from mobile_explorer_core._attach.model.reply_relay import (
    ReplyRelay,
    passed_on,
    unreachable,
)
from mobile_explorer_core._reasoners.served.address import remote_host
from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._wire.catalogue import CHAT, address, codec_for
from mobile_explorer_core._wire.codec import JSON, Codec
from mobile_explorer_core._wire.loose_json import Body
from mobile_explorer_core._wire.trust import tls_context

#: Room for twenty full-size PNG screenshots.
MAX_REQUEST_BYTES = 100_000_000
_CONNECT_SECONDS = 30
_KEY_NAME = re.compile(r"(^|api|subscription).?key$|(auth|access).?token|^authorization", re.I)
#: These ask about a model or a prompt, and bring no reply.
_ERRAND = re.compile(
    r"/api/(show|pull)$|(count|input)_?tokens$|tokenize$|embed(dings|Content)?$", re.I
)
NO_MODEL = "No model server was named. Give `attach` its address, as in --model URL."

# Its reports of bad requests quote their headers, and so their keys.
_quiet = logging.getLogger(__name__ + ".http")
_quiet.disabled = True


class ModelProxy:
    """Runs on a thread of its own. With no `upstream`, every request gets an error."""

    def __init__(
        self,
        upstream: str,
        inbox: Inbox,
        on_text: Callable[[str], None],
        port: int = 0,
        answers: bool = False,
    ) -> None:
        """Raises OSError if the port is taken.

        If the run `answers` calls itself, each waits for it, and no `upstream` is needed.
        """
        self._answers = answers
        self._upstream = upstream
        self._inbox = inbox
        self._on_text = on_text
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="model proxy")
        self._thread.daemon = True
        self._thread.start()
        try:
            self.url = asyncio.run_coroutine_threadsafe(self._open(port), self._loop).result()
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _open(self, port: int) -> str:
        self._session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            # A server may close an idle connection just as the next call goes out on it.
            connector=aiohttp.TCPConnector(
                force_close=not remote_host(self._upstream),
                limit=0,
                ssl=tls_context() if self._upstream.lower().startswith("https:") else True,
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("User-Agent", "Content-Type"),
            proxy=_web_proxy(self._upstream),
        )
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.router.add_route("*", "/{path:.*}", self._serve)
        self._runner = web.AppRunner(
            application,
            handler_cancellation=True,
            shutdown_timeout=0.1,
            access_log=None,
            logger=_quiet,
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, port).start()
        return f"http://{LOOPBACK}:{self._runner.addresses[0][1]}/v1"

    async def _close(self) -> None:
        await self._runner.cleanup()
        await self._session.close()

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        if _from_a_web_page(request):
            return self._refuse(403, "Requests from web pages are not served.")
        self._inbox.model_requests += 1
        codec = codec_for(request.path) if request.method == "POST" else None
        if not (self._upstream or self._answers):
            return self._refuse(400, NO_MODEL, codec)
        if not (self._upstream or codec):
            return self._errand_with_no_server(request)
        too_large = f"A request holds at most {MAX_REQUEST_BYTES // 10**6} MB."
        if (request.content_length or 0) > MAX_REQUEST_BYTES:
            return self._refuse(413, too_large)
        try:
            data = await request.read()
        except web.HTTPRequestEntityTooLarge:
            return self._refuse(413, too_large)
        except web.RequestPayloadError:
            return self._refuse(400, "The request's body is damaged.")
        if codec:
            return await self._call(request, codec, data)
        if request.method == "POST" and not _ERRAND.search(request.path):
            self._inbox.remark(
                "warning",
                f"Calls to {request.path[:80]} are passed on, but not recorded or held. "
                "For that, have the agent use the server's chat API.",
            )
        return await self._pass_on(request, data)

    def _errand_with_no_server(self, request: web.Request) -> web.Response:
        if request.method == "GET" and request.path.rstrip("/").endswith("/models"):
            listed = [{"id": name, "object": "model"} for name in self._inbox.taped_models()]
            return web.json_response({"object": "list", "data": listed})
        return self._refuse(400, f"Calls to {request.path[:80]} are not taped. Add --model URL.")

    async def _call(self, request: web.Request, codec: Codec, data: bytes) -> web.StreamResponse:
        try:
            body = codec.parse(data)
        except ValueError as error:
            return self._refuse(400, str(error), codec)
        changed = asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The proxy has closed.
                self._loop.call_soon_threadsafe(changed.set)

        path = request.rel_url.raw_path + ("?alt=sse" if request.query.get("alt") == "sse" else "")
        headers = {x: request.headers[x] for x in codec.kept_headers if x in request.headers}
        exchange = Exchange(
            TapedRequest(codec.name, path, body, headers), data, wake, self._on_text
        )
        exchange.keys = tuple(_keys(request, body))
        exchange.patience = _seconds(request, "X-Stainless-Timeout")
        exchange.heard_before = (self._inbox.phone_commands, self._inbox.model_requests)
        if self._answers:
            self._inbox.answer_at_once(exchange)
        elif not self._inbox.explores:
            exchange.ask()
        silence = _seconds(request, "X-Stainless-Read-Timeout")
        relay = ReplyRelay(request, exchange, self._inbox, changed, silence)
        return await relay.run(lambda data: self._send(request, data))

    async def _pass_on(self, request: web.Request, data: bytes) -> web.StreamResponse:
        try:
            answer = await self._send(request, data)
        except (aiohttp.ClientError, TimeoutError) as error:
            return self._refuse(502, unreachable(error))
        async with answer:
            response = web.StreamResponse(status=answer.status, headers=passed_on(answer.headers))
            await response.prepare(request)
            async for piece in answer.content.iter_any():
                await response.write(piece)
        return response

    async def _send(self, request: web.Request, data: bytes) -> aiohttp.ClientResponse:
        url = address(self._upstream, request.rel_url.raw_path_qs)
        return await self._session.request(
            request.method,
            URL(url, encoded=url.isascii()),
            data=data or None,
            # Compression would make a server gather a stream's first tokens.
            headers=[*passed_on(request.headers), ("Accept-Encoding", "identity")],
            allow_redirects=False,
        )

    def _refuse(self, status: int, reason: str, codec: Codec | None = None) -> web.Response:
        self._inbox.remark("warning", f"The model proxy answered with an error. {reason}")
        body = json.dumps((codec or CHAT).failure(reason)).encode()
        return web.Response(status=status, body=body, content_type=JSON)


def _from_a_web_page(request: web.Request) -> bool:
    """A page that has made its own name lead here sends no origin, but it sends that name."""
    try:
        host = urlsplit(f"//{request.headers.get('Host', LOOPBACK)}").hostname
    except ValueError:
        return True
    site = request.headers.get("Sec-Fetch-Site", "none")
    return "Origin" in request.headers or site != "none" or host not in (LOOPBACK, "localhost")


def _keys(request: web.Request, body: Body) -> Iterable[str]:
    for name, value in chain(request.headers.items(), request.query.items(), body.items()):
        if isinstance(value, str) and _KEY_NAME.search(name):
            yield from value.split()[-1:]


def _seconds(request: web.Request, header: str) -> float | None:
    """A limit that OpenAI's and Anthropic's clients announce."""
    try:
        seconds = float(request.headers.get(header, ""))
    except ValueError:
        return None
    return seconds if 0 < seconds < 1e7 else None


def _web_proxy(upstream: str) -> str | None:
    """The one that the agent would have used itself."""
    host = remote_host(upstream)
    if not host or urllib.request.proxy_bypass(host):
        return None
    return urllib.request.getproxies().get(urlsplit(upstream).scheme)
