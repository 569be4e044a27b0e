"""Asking an OpenAI-compatible server, on any machine or on the phone."""

import asyncio
import re
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypeVar

from mobile_explorer_core._errors import ExplorerError, ReasonerError, UsageError
from mobile_explorer_core._reasoners.backend import (
    Backend,
    Completion,
    ContextFullError,
    PassingError,
)
from mobile_explorer_core._reasoners.reasoner import Call, Progress
from mobile_explorer_core._reasoners.request import Prompt
from mobile_explorer_core._reasoners.served.address import (
    KEY_VARIABLES,
    api_key,
    base_url,
    remote_host,
)
from mobile_explorer_core._reasoners.served.wire import (
    ReplyStream,
    StreamError,
    chat_message,
    error_message,
)
from mobile_explorer_core._settings import Settings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

T = TypeVar("T")

_CONNECT_SECONDS = 10.0
_POLL_SECONDS = 0.05
_CONTEXT_FULL = re.compile(r"context[ _](size|length|window)|maximum model length", re.IGNORECASE)
#: What we send but can do without, should a server refuse it.
_OPTIONAL = ("grammar", "stream_options", "temperature", "max_tokens")


class Endpoint(Backend):
    attempts = 3

    def __init__(self, url: str, settings: Settings) -> None:
        self._url = self._shown = base_url(url)
        self._model_name = (settings.model_name or "").strip()
        self._timeout = settings.model_timeout
        self._key = api_key()
        self._refused: set[str] = set()
        self._closed = threading.Event()
        self.name = self._model_name or self._shown
        self.remote_host = remote_host(self._url)

    def load(self, progress: Progress) -> None:
        """Check that the server is there and ready, and learn its model's name if none is given."""
        self._closed.clear()
        progress(f"Connecting to {self._shown}", None)
        import openai

        deadline = time.monotonic() + self._timeout
        while True:
            try:
                names = self._run(self._model_names(), min(self._timeout, 2 * _CONNECT_SECONDS))
            except openai.APIStatusError as error:
                loading = error.status_code == 503 and "loading" in str(error.body).lower()
                if loading and time.monotonic() < deadline:
                    progress(f"Waiting for {self._shown} to load its model", None)
                    time.sleep(0.25)
                    continue
                if loading or error.status_code == 401:
                    raise UsageError(str(self._explained(error))) from None
                # Not every server lists its models.
                names = []
            except (openai.APIError, TimeoutError):
                raise UsageError(self._unreachable()) from None
            break
        if not self._model_name:
            if len(names) != 1:
                offer = f" It has: {self._safe(', '.join(names))}." if names else ""
                raise UsageError(f"Say which model {self._shown} should use: --model-name.{offer}")
            self._model_name = names[0]
            self.name = self._safe(re.split(r"[/\\]", names[0])[-1])

    def complete(self, prompt: Prompt, reply_tokens: int, call: Call) -> Completion:
        try:
            asking = self._ask(prompt, reply_tokens, call)
            return self._run(asking, self._timeout, call.cancelled)
        except CancelledError:
            raise
        except Exception as error:
            # The cause is left off, as a server's own words may repeat the key.
            raise self._explained(error) from None

    def close(self) -> None:
        self._closed.set()

    def _run(self, work: Coroutine[Any, Any, T], seconds: float, *cancelled: threading.Event) -> T:
        """Unlike a blocked read, a task can be cancelled; hanging up then stops the server too."""

        async def watch() -> T:
            task = asyncio.create_task(asyncio.wait_for(work, seconds))
            while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
                if any(event.is_set() for event in (self._closed, *cancelled)):
                    raise CancelledError
            return task.result()

        return asyncio.run(watch())

    def _client(self) -> "AsyncOpenAI":
        import openai

        # Screenshots go to the host that was named and no other: no redirect, no needless proxy.
        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False, trust_env=bool(self.remote_host)
        )
        return openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=0,
            http_client=http,
        )

    async def _model_names(self) -> list[str]:
        async with self._client() as client:
            response = await client.models.with_raw_response.list()
        try:
            return [str(model["id"]) for model in response.http_response.json()["data"]]
        except (ValueError, LookupError, TypeError):
            return []

    async def _ask(self, prompt: Prompt, reply_tokens: int, call: Call) -> Completion:
        import openai

        messages: list[Any] = [chat_message(message) for message in prompt.messages]
        values = (prompt.grammar, {"include_usage": True}, 0.0, reply_tokens)
        options = {name: v for name, v in zip(_OPTIONAL, values, strict=True) if v != ""}
        async with self._client() as client:
            while True:
                sent = {name: v for name, v in options.items() if name not in self._refused}
                reply = ReplyStream(call.stream)
                try:
                    async with client.chat.completions.with_streaming_response.create(
                        model=self._model_name, messages=messages, stream=True, extra_body=sent
                    ) as response:
                        async for line in response.iter_lines():
                            reply.feed(line)
                            if reply.over:
                                break
                    return reply.completion()
                except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                    words = str(error.body)
                    named = {name for name in sent if name in words}
                    if not named or _CONTEXT_FULL.search(words):
                        raise
                    self._refused |= named

    def _explained(self, error: Exception) -> ExplorerError:
        import openai

        if isinstance(error, TimeoutError):
            return ReasonerError(
                f"{self._shown} did not answer within {self._timeout:g} s. "
                "If the model is just slow, raise the model_timeout setting."
            )
        if isinstance(error, openai.APIConnectionError):
            return PassingError(self._unreachable())
        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        words = self._safe(error_message(getattr(error, "body", None) or error))
        if _CONTEXT_FULL.search(words):
            return ContextFullError(f"{self._shown} refused the prompt: {words}.")
        if isinstance(error, StreamError):
            return PassingError(f"{self._shown} failed: {words}.")
        if not isinstance(error, openai.APIStatusError):
            return PassingError(f"The connection to {self._shown} broke: {words}.")
        message = f"{self._shown} answered {status}: {words}."
        if status in (401, 403):
            return ReasonerError(f"{message} Put a valid key in {KEY_VARIABLES[0]}.")
        if status in (408, 409, 429) or error.status_code >= 500:
            after = error.response.headers.get("retry-after", "")
            return PassingError(message, float(after) if after.isdecimal() else None)
        if status == 404 or error.status_code < 400:
            message += " Check --model-name, and the address, which usually ends in /v1."
        return ReasonerError(message)

    def _unreachable(self) -> str:
        return f"Cannot reach {self._shown}. Check the address, and that the server is running."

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
        super().load(progress)

    def close(self) -> None:
        super().close()
        self._tunnel.close()
