"""What turns a prompt into text, whether it runs here or on a server."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._reasoners.interface.reasoner import Call, Progress
from mobile_explorer_core._record.request import Prompt, Usage


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    usage: Usage
    cut_short: bool = False
    """The reply was stopped before the model ended it."""
    cramped: bool = False
    """It was stopped because the prompt left it too little of the context."""


class ContextFullError(ReasonerError):
    """The prompt is longer than the model's context."""


class Backend(ABC):
    name: str
    """The model's name. A server may give it only in `load`."""
    remote_host: str = ""
    image_tokens: int | None = None
    """The bound on a picture's tokens, where it is ours to set."""
    fewest_image_tokens: int = 0
    """A smaller picture may be enlarged to this."""
    context_size: int | None = None
    """Where it is not ours to set, and a longer prompt would be cut without a word."""

    @abstractmethod
    def load(self, progress: Progress) -> None: ...

    def fitted(self, prompt: Prompt) -> Prompt:
        """The prompt as it will be sent, within the limits that are known so far."""
        return prompt

    @abstractmethod
    def complete(self, prompt: Prompt, reply_tokens: int, call: Call) -> Completion:
        """Stream a reply to `call`. Raises CancelledError soon after the call is cancelled."""

    @abstractmethod
    def close(self) -> None: ...
