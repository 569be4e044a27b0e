"""A real model: a backend to run it, and the dialect that it speaks."""

import math
from dataclasses import replace

from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._reasoners.dialects.catalogue import choose_dialect, read_prompt_file
from mobile_explorer_core._reasoners.interface.backend import Backend, ContextFullError
from mobile_explorer_core._reasoners.interface.reasoner import Call, Progress, Reasoner
from mobile_explorer_core._record.request import ModelInfo, Prompt, Reply, Request
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings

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
        if (size := self._context_size()) != self.dialect.context_size:
            self.dialect.fit_context(size)
        return self.backend.fitted(self.dialect.prompt(request))

    def can_repeat(self, prompt: Prompt, request: Request) -> bool:
        """Whether a recorded prompt would be heard whole, and its reply be read right."""
        if self.dialect.cost(prompt) > (self.backend.context_size or math.inf):
            return False
        pictures = [x for message in prompt.messages for x in message.parts if isinstance(x, Frame)]
        in_pixels = self.dialect.scale is None and pictures
        return not in_pixels or pictures[-1].size == self.dialect.space(request).extent

    def decide(self, request: Request, prompt: Prompt, call: Call) -> Reply:
        limit = self._reply_limit(prompt)
        try:
            completion = self.backend.complete(prompt, limit, call)
        except ContextFullError as error:
            return self._make_room(prompt, error)
        if completion.cramped:
            self._shorten_prompts(prompt)
        reply = self.dialect.parse(completion.text, request)
        if completion.cut_short and request.purpose == "act":
            # What is left of "tap 12" may read perfectly well as "tap 1".
            problem = (
                "The reply was cut short. Keep it brief: the reply_tokens and context_size "
                f"settings leave it {limit} tokens."
            )
            reply = Reply(None, reply.raw, problem=problem)
        return replace(reply, usage=completion.usage)

    def close(self) -> None:
        self.backend.close()

    def _choose_dialect(self) -> None:
        settings, backend = self._settings, self.backend
        kind = choose_dialect(settings.dialect, settings.model_name or backend.name)
        self.dialect = kind(
            self._instructions,
            self._context_size(),
            backend.image_tokens,
            backend.fewest_image_tokens,
        )
        self.info = ModelInfo(
            backend.name, kind.name, remote_host=backend.remote_host, takes_routes=kind.takes_routes
        )

    def _context_size(self) -> int:
        wanted = self._settings.context_size
        return min(wanted, self.backend.context_size or wanted)

    def _reply_limit(self, prompt: Prompt) -> int:
        """A reply may grow into all of the context that the prompt leaves free."""
        free = self._context_size() - self.dialect.cost(prompt)
        return min(self._settings.reply_tokens, max(free, self.dialect.reply_tokens))

    def _make_room(self, prompt: Prompt, error: ContextFullError) -> Reply:
        """The context is smaller than was thought, so have the engine ask with a shorter prompt."""
        if not self._shorten_prompts(prompt):
            raise ReasonerError(
                f"{error} Give the model a larger context, or lower the resolution setting."
            ) from None
        return Reply(
            None, problem="The prompt did not fit the model's context, and is now shorter."
        )

    def _shorten_prompts(self, prompt: Prompt) -> bool:
        """False if this one is as short as they get."""
        cost = self.dialect.cost(prompt)
        if cost > self.dialect.prompt_tokens or cost < _FEWEST_PROMPT_TOKENS:
            return False
        self.dialect.prompt_tokens = cost * 3 // 5
        return True
