"""A real model: a backend to run it, and the dialect that it speaks."""

import logging
from concurrent.futures import CancelledError
from dataclasses import replace

from mobile_explorer_core._errors import ReasonerError
from mobile_explorer_core._reasoners.backend import (
    Backend,
    Completion,
    ContextFullError,
    PassingError,
)
from mobile_explorer_core._reasoners.prompting.catalogue import choose_dialect, read_prompt_file
from mobile_explorer_core._reasoners.reasoner import Call, ModelInfo, Progress, Reasoner
from mobile_explorer_core._reasoners.request import Prompt, Reply, Request
from mobile_explorer_core._settings import Settings

_log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 0.5
_LONGEST_RETRY_SECONDS = 30.0
_FEWEST_PROMPT_TOKENS = 512


class VisionModel(Reasoner):
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self.backend = backend
        self._settings = settings
        self._instructions = read_prompt_file(settings.prompt_file) if settings.prompt_file else ""
        self._choose_dialect()

    def load(self, progress: Progress) -> None:
        self.backend.load(progress)
        self._choose_dialect()

    def prompt(self, request: Request) -> Prompt:
        return self.dialect.prompt(request)

    def decide(self, request: Request, prompt: Prompt, call: Call) -> Reply:
        try:
            completion = self._complete(prompt, call)
        except ContextFullError as error:
            return self._make_room(prompt, error)
        reply = self.dialect.parse(completion.text, request)
        if completion.cut_short and request.purpose == "act":
            # What is left of "tap 12" may read perfectly well as "tap 1".
            reply = Reply(None, reply.raw, problem="The reply was cut short. Keep it brief.")
        return replace(reply, usage=completion.usage)

    def close(self) -> None:
        self.backend.close()

    def _choose_dialect(self) -> None:
        settings, backend = self._settings, self.backend
        kind = choose_dialect(settings.dialect, settings.model_name or backend.name)
        self.dialect = kind(self._instructions, settings.context_size, backend.image_tokens)
        self.info = ModelInfo(
            backend.name, kind.name, remote_host=backend.remote_host, takes_routes=kind.takes_routes
        )

    def _complete(self, prompt: Prompt, call: Call) -> Completion:
        attempt = 1
        while True:
            try:
                return self.backend.complete(prompt, self.dialect.reply_tokens, call)
            except PassingError as error:
                if attempt == self.backend.attempts:
                    raise ReasonerError(f"{error} ({attempt} attempts)") from None
                _log.warning("Asking the model again: %s", error)
                pause = error.retry_after or _FIRST_RETRY_SECONDS * attempt**2
                if call.cancelled.wait(min(pause, _LONGEST_RETRY_SECONDS)):
                    raise CancelledError from None
            attempt += 1

    def _make_room(self, prompt: Prompt, error: ContextFullError) -> Reply:
        """The context is smaller than was thought, so have the engine ask with a shorter prompt."""
        cost = self.dialect.cost(prompt)
        if cost > self.dialect.prompt_tokens or cost < _FEWEST_PROMPT_TOKENS:
            raise ReasonerError(
                f"{error} Give the model a larger context, or lower the resolution setting."
            ) from None
        self.dialect.prompt_tokens = cost * 3 // 5
        self.dialect.reply_tokens = min(self.dialect.reply_tokens, max(256, cost // 4))
        return Reply(
            None, problem="The prompt did not fit the model's context, and is now shorter."
        )
