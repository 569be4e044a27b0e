"""Asking an OpenAI-compatible server, on any machine or on the phone."""

import asyncio
import math
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

from mobile_explorer_core._basics.credentials import OWN_KEY
from mobile_explorer_core._basics.errors import ExplorerError, ReasonerError, UsageError
from mobile_explorer_core._reasoners.interface.backend import Backend, Completion, ContextFullError
from mobile_explorer_core._reasoners.interface.outside_prompt import OutsidePrompt
from mobile_explorer_core._reasoners.interface.reasoner import Call, Progress
from mobile_explorer_core._reasoners.served.address import (
    api_key,
    base_url,
    is_meant_for,
    remote_host,
)
from mobile_explorer_core._reasoners.served.context import ServersContext
from mobile_explorer_core._reasoners.served.limits import CONTEXT_FULL, PICTURES, Limits
from mobile_explorer_core._reasoners.served.outage import LONGEST_PAUSE, Outage
from mobile_explorer_core._reasoners.served.streaming import exchange
from mobile_explorer_core._record.request import Prompt
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_core._wire.catalogue import CHAT, codec_for
from mobile_explorer_core._wire.reply_reader import StreamError, error_message
from mobile_explorer_core._wire.trust import certificate_problem, tls_context

if TYPE_CHECKING:
    from openai import AsyncOpenAI, RetryEvent

T = TypeVar("T")

_CONNECT_SECONDS = 10.0
#: With the model's name given, its server's list only shows whether anything is there.
_LISTING_SECONDS = 3.0
_POLL_SECONDS = 0.05
_FIRST_PAUSE = 0.5
#: The client counts attempts, but it is `outage_timeout` that is to end them.
_ENDLESS = 1_000_000
_NO_CREDIT = re.compile(r"insufficient[ _](quota|balance|credit)", re.IGNORECASE)
#: A quota that is only for the minute. DashScope gives that the code of one that is spent.
_RATE = re.compile(
    r"(token|rate)[ _-]?limit|per[ _-]?(min|sec)|\b[TR]PM\b|throttl|(again|retry) (in|after)"
    r"|每分钟|限流",
    re.IGNORECASE,
)
#: The client adds others from the environment, which are meant for OpenAI.
_OUR_HEADERS = re.compile(r"host|accept.*|connection|content-.*|user-agent|x-stainless-.*")
_BUSY = re.compile(r"overloaded|capacity exceeded|model is (still )?loading", re.IGNORECASE)
_UNABLE = re.compile(r"support|at most|more than|too many|exceed|limit|\bonly\b", re.IGNORECASE)


class ModelUnnamedError(UsageError):
    """The server does not say which one model it has."""


class Endpoint(Backend):
    # Ollama enlarges a smaller picture for Qwen-VL, as llama-server may be told to.
    fewest_image_tokens = 1024

    def __init__(self, url: str, settings: Settings) -> None:
        self._url = self._shown = base_url(url)
        self._model_name = (settings.model_name or "").strip()
        self._settings = settings
        self._key = api_key(self._url)
        self._limits = Limits()
        self._context = ServersContext()
        self._has_answered = False
        self._closed = threading.Event()
        self.name = self._model_name or self._shown
        self.remote_host = remote_host(self._url)

    def load(self, progress: Progress) -> None:
        """Check that the server is there, and learn its model's name if none is given."""
        self._closed.clear()
        progress(f"Connecting to {self._shown}", None)
        import openai

        outage = Outage(2 * _CONNECT_SECONDS, self._settings.outage_timeout, lambda notice: None)

        def show() -> None:
            if outage.notice:
                progress(outage.notice, None)

        try:
            names = self._run(self._model_names, outage, show)
        except openai.APIStatusError as error:
            # Not every server lists its models, nor to every key that may chat.
            if error.status_code in (401, 403) and not self._model_name:
                raise ModelUnnamedError(f"{self._explained(error)} Or give --model-name.") from None
            names = []
        except (openai.APIError, TimeoutError) as error:
            raise UsageError(outage.cause or self._unreachable(error)) from None
        if not self._model_name:
            if len(names) != 1:
                offer = f" It has: {self._safe(', '.join(names))}." if names else ""
                raise ModelUnnamedError(
                    f"Say which model {self._shown} should use: --model-name.{offer}"
                )
            self._model_name = names[0]
            self.name = self._safe(re.split(r"[/\\]", names[0])[-1])
        self._context = ServersContext()
        if self._has_answered:
            with suppress(TimeoutError):
                self._run(self._learn_context, outage, show)

    def fitted(self, prompt: Prompt) -> Prompt:
        return self._limits.fitted(prompt)

    def complete(self, prompt: Prompt, reply_tokens: int, call: Call) -> Completion:
        settings = self._settings
        outage = Outage(settings.model_timeout, settings.outage_timeout, call.wait_for)

        def check() -> None:
            if call.cancelled.is_set():
                raise CancelledError

        try:
            return self._run(
                lambda client: self._ask(client, prompt, reply_tokens, call, outage), outage, check
            )
        except CancelledError:
            raise
        except TimeoutError:
            if outage.given_up and not self._has_answered:
                raise ReasonerError(outage.cause) from None
            raise ReasonerError(
                f"{outage.cause} To wait longer than {settings.outage_timeout:g} s for it, "
                "raise the outage_timeout setting."
                if outage.given_up
                else f"{self._shown} did not answer within {settings.model_timeout:g} s. "
                "If the model is just slow, raise the model_timeout setting."
            ) from None
        except Exception as error:
            # The cause is left off, as a server's own words may repeat the key.
            raise self._explained(error) from None

    def close(self) -> None:
        self._closed.set()

    def _run(
        self,
        work: Callable[["AsyncOpenAI"], Awaitable[T]],
        outage: Outage,
        meanwhile: Callable[[], None],
    ) -> T:
        """Unlike a blocked read, a task can be cancelled; hanging up then stops the server too."""

        async def timed() -> T:
            async with self._client(outage) as client, outage.deadline():
                return await work(client)

        async def watch() -> T:
            task = asyncio.create_task(timed())
            while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
                if self._closed.is_set():
                    raise CancelledError
                meanwhile()
            return task.result()

        return asyncio.run(watch())

    def _client(self, outage: Outage) -> "AsyncOpenAI":
        import openai

        async def sign(request: Any) -> None:
            codec, headers = codec_for(request.url.path) or CHAT, request.headers
            for_openai = is_meant_for("OPENAI_API_KEY", self._url)
            for name in () if for_openai else list(headers):
                if not (_OUR_HEADERS.fullmatch(name) or name in codec.kept_headers):
                    del headers[name]
            for name, value in codec.key_headers(self._key or "none").items():
                headers.setdefault(name, value)

        async def judge(response: Any) -> None:
            """The client goes by the status alone, but some failures say that they will last."""
            self._has_answered = True
            if response.is_error:
                await response.aread()
                try:
                    words = error_message(response.json())
                except ValueError:
                    words = response.reason_phrase
                outage.cause = self._answered(response.status_code, words)
                if not _passes(
                    response.status_code, response.text, "retry-after" in response.headers
                ):
                    response.headers["x-should-retry"] = "false"

        async def retrying(event: "RetryEvent") -> None:
            if event.status_code is None:
                outage.cause = self._unreachable()
            # An address that has never answered is more likely mistyped than away.
            outage.pause(event.planned_delay if self._has_answered else math.inf)

        # Screenshots go to the host that was named and no other: no redirect, no needless proxy.
        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False,
            trust_env=bool(self.remote_host),
            event_hooks={"request": [sign], "response": [judge]},
            verify=tls_context() if self._url.lower().startswith("https:") else True,
        )
        return openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=_ENDLESS,
            on_retry=retrying,
            http_client=http,
        )

    async def _model_names(self, client: "AsyncOpenAI") -> list[str]:
        import openai

        seconds = _LISTING_SECONDS if self._model_name else None
        once = client.with_options(
            max_retries=0, timeout=openai.Timeout(seconds, connect=_CONNECT_SECONDS)
        )
        try:
            response = await once.models.with_raw_response.list()
        except openai.APIConnectionError as error:
            # By name, as the client's HTTP library differs between its releases.
            if self._model_name and not type(error.__cause__).__name__.startswith("Connect"):
                return []
            if not self._has_answered:
                raise
            response = await client.models.with_raw_response.list()
        except openai.APIStatusError as error:
            if self._model_name or error.status_code not in (429, 502, 503, 504):
                raise
            response = await client.models.with_raw_response.list()
        try:
            listed = response.http_response.json()
            return [str(x["id"]) for x in (listed if isinstance(listed, list) else listed["data"])]
        except (ValueError, LookupError, TypeError):
            return []

    async def _ask(
        self, client: "AsyncOpenAI", prompt: Prompt, reply_tokens: int, call: Call, outage: Outage
    ) -> Completion:
        import openai

        def hear(text: str) -> None:
            outage.end()
            call.stream(text)

        limits, breaks = self._limits, count()
        while True:
            request = limits.request(self._model_name, prompt, reply_tokens)
            try:
                completion = await exchange(
                    client, request, hear, isinstance(prompt, OutsidePrompt)
                )
            except (openai.APIStatusError, StreamError) as error:
                status = error.status_code or 500
                words = str(getattr(error, "body", None) or error)
                if _passes(status, words):
                    # The client retries neither a reply that broke off nor a very long Retry-After.
                    outage.cause = str(self._explained(error))
                    seconds = min(_FIRST_PAUSE * 2 ** min(next(breaks), 10), LONGEST_PAUSE)
                    outage.pause(seconds)
                    await asyncio.sleep(seconds)
                elif narrower := limits.after_refusal(prompt, request, status, words):
                    limits = narrower
                else:
                    raise
            else:
                # Only now is it known that the limits were the cause.
                self._limits = limits
                outage.end()
                await self._learn_context(client)
                if completion.cut_short and limits.reply_yielded:
                    self._limits = replace(limits, reply_tokens=None, reply_yielded=False)
                    return replace(completion, cramped=True)
                return completion

    async def _learn_context(self, client: "AsyncOpenAI") -> None:
        await self._context.learn(client, self._model_name)
        self.context_size = self._context.size

    def _explained(self, error: Exception) -> ExplorerError:
        status = getattr(error, "status_code", None)
        words = error_message(getattr(error, "body", None) or error)
        if status != 429 and CONTEXT_FULL.search(words):
            return ContextFullError(f"{self._shown} refused the prompt: {self._safe(words)}.")
        if status is None:
            return ReasonerError(f"{self._shown} failed: {self._safe(words)}.")
        message = self._answered(status, words)
        if status in (401, 403):
            message += f" Put a valid key in {OWN_KEY}."
        elif status == 404 or status < 400:
            message += " Check --model-name, and the address, which usually ends in /v1."
        return ReasonerError(message)

    def _answered(self, status: int, words: str) -> str:
        return f"{self._shown} answered {status}: {self._safe(words)}."

    def _unreachable(self, error: Exception | None = None) -> str:
        advice = certificate_problem(error) or "Check the address, and that the server is running."
        return f"Cannot reach {self._shown}. {advice}"

    def _safe(self, words: str) -> str:
        return (words.replace(self._key, "[key]") if self._key else words)[:300].rstrip(".")


class PhoneEndpoint(Endpoint):
    """A server on the phone itself, reached through adb."""

    def __init__(self, port: str, settings: Settings) -> None:
        if not re.fullmatch(r"[0-9]{1,5}", port.strip()) or not 0 < int(port) < 65536:
            raise UsageError("Give the port that the phone's server listens on, as in phone:8080.")
        self._port = int(port)
        super().__init__(f"http://127.0.0.1:{self._port}", settings)
        self._shown = f"phone:{self._port}"
        self.name = self._model_name or self._shown
        kind, _, serial = (part.strip() for part in settings.device.partition(":"))
        self._serial = serial if kind.lower() == "adb" and serial else None
        self._tunnel = ExitStack()

    def load(self, progress: Progress) -> None:
        from mobile_explorer_core._devices.adb.tunnel import forward_port

        self._tunnel.close()
        local = self._tunnel.enter_context(forward_port(self._serial, self._port))
        self._url = f"http://127.0.0.1:{local}/v1"
        self._key = api_key(self._url)
        super().load(progress)

    def close(self) -> None:
        super().close()
        self._tunnel.close()


def _passes(status: int, words: str, told_to_wait: bool = False) -> bool:
    """Whether waiting may help. llama-server and Ollama answer 500 to what they cannot do."""
    if status == 500:
        return not (
            CONTEXT_FULL.search(words) or (PICTURES.search(words) and _UNABLE.search(words))
        )
    passing = status in (408, 409, 425, 429) or status > 501 or _BUSY.search(words)
    return bool(passing and (told_to_wait or _RATE.search(words) or not _NO_CREDIT.search(words)))
