"""What the program and its llama.cpp child say to each other."""

from dataclasses import dataclass
from pathlib import Path

from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._reasoners.interface.backend import Completion
from mobile_explorer_core._record.request import Prompt


@dataclass(frozen=True, slots=True)
class Options:
    model: Path
    projector: Path | None
    threads: int
    gpu_layers: int
    context_size: int
    image_tokens: int


@dataclass(frozen=True, slots=True)
class Ask:
    prompt: Prompt
    reply_tokens: int


@dataclass(frozen=True, slots=True)
class Cancel:
    pass


@dataclass(frozen=True, slots=True)
class Loading:
    fraction: float


@dataclass(frozen=True, slots=True)
class Piece:
    text: str


@dataclass(frozen=True, slots=True)
class Idle:
    """The model is loaded, or a cancelled reply has been let go."""


#: Loading ends with an Idle or an error, and each Ask with an Idle, an error or a Completion.
FromChild = Loading | Piece | Idle | Completion | ExplorerError
