"""The bulky parts of a record, kept as JSON blobs and read only when looked at."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.request import Hint, Request, Route, Turn
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.element import Element

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Candidate:
    """A control weighed for probing: priority = worth − λ·[probed_before]."""

    element: int
    label: str
    relevance: float
    priority: float
    probed_before: bool = False
    look_ahead: float | None = None
    skipped: str = ""
    """Why it may not be probed."""
    frontier: float | None = None
    """If it is known where it leads: the best score of a control there that is still to probe."""

    @property
    def promise(self) -> float:
        """How likely it is to be the way to the goal."""
        return self.relevance if self.look_ahead is None else max(self.relevance, self.look_ahead)

    @property
    def worth(self) -> float:
        """How much a probe of it may teach."""
        return self.promise if self.frontier is None else self.frontier


@dataclass(frozen=True, slots=True)
class WeighedHint:
    hint: Hint
    score: float = 0.0
    depth: int = 1
    """How many taps deep the probe stood that saw it; 0 if known from an earlier run."""
    rejected: str = ""
    """Why the model was not given it."""


@dataclass(frozen=True, slots=True)
class Alignment:
    """One of the previous step's observations, held against the screen that the step led to."""

    frame: str
    distance: int
    kept: bool


@dataclass(frozen=True, slots=True)
class Outline:
    hints: tuple[WeighedHint, ...] = ()
    routes: tuple[Route, ...] = ()
    alignment: tuple[Alignment, ...] = ()

    @property
    def given(self) -> tuple[Hint, ...]:
        return tuple(each.hint for each in self.hints if not each.rejected)


@dataclass(frozen=True, slots=True)
class PromptPart:
    role: Literal["system", "user", "assistant"]
    text: str = ""
    image: str = ""
    """A picture's blob, in place of text."""
    message: int = 0
    """Which message it belongs to."""


@dataclass(frozen=True, slots=True)
class RecordedTurn:
    turn: Turn
    """Without its picture and its result."""
    frame: str = ""
    effect: str = ""
    """Its result. Elsewhere `result` is a tag, so passwords are not masked in it."""


@dataclass(frozen=True, slots=True)
class RecordedRequest:
    request: Request
    """Without its picture and its history."""
    frame: str
    shared_turns: int = 0
    """How many turns it starts with that are the previous request's, and are not stored again."""
    turns: tuple[RecordedTurn, ...] = ()


@dataclass(frozen=True, slots=True)
class RecordedPrompt:
    parts: tuple[PromptPart, ...]
    grammar: str = ""
    app: str = ""
    """This and `apps` are in sessions that have no `made_from`."""
    apps: tuple[str, ...] = ()
    made_from: RecordedRequest | None = None
    options: str = ""
    """The rest of an outside agent's request, such as its model and its tools, as JSON."""


class Detail(Generic[T]):
    """One kind of blob."""

    def __init__(self, shape: type[T]) -> None:
        self._adapter = TypeAdapter(shape)

    def dump(self, value: T) -> bytes:
        return self._adapter.dump_json(value, exclude_defaults=True)

    def load(self, blobs: Blobs, sha: str) -> T:
        try:
            return self._adapter.validate_json(blobs.blob(sha))
        except ValidationError as error:
            raise UsageError("This part of the session is damaged and cannot be shown.") from error


ELEMENTS = Detail(tuple[Element, ...])
CANDIDATES = Detail(tuple[Candidate, ...])
OUTLINE = Detail(Outline)
PROMPT = Detail(RecordedPrompt)
