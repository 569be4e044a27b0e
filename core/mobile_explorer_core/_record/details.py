"""The bulky parts of a record, kept as JSON blobs and read only when looked at."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.pieces import Splitter, has_pieces, joined
from mobile_explorer_core._record.request import Hint, Request, Role, Route, Turn
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.tree import Node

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
    role: Role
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


@dataclass(frozen=True, slots=True)
class RecordedNode:
    depth: int
    node: Node
    """Without its children, which follow it."""


@dataclass(frozen=True, slots=True)
class RecordedTree:
    nodes: tuple[RecordedNode, ...] = ()
    activity: str = ""
    problem: str = ""
    lasting: tuple[str, ...] = ()
    dump: str = ""


@dataclass(frozen=True, slots=True)
class TapedRequest:
    api: str
    """The name of its codec."""
    path: str
    """Its query may hold a key, so only `alt` is kept of that."""
    body: Any
    headers: dict[str, str] = field(default_factory=dict)
    """The few that bear on the answer."""


@dataclass(frozen=True, slots=True)
class TapedReply:
    status: int
    body: Any
    """A stream is kept as the API's whole reply: a password in several chunks cannot be masked."""


@dataclass(frozen=True, slots=True)
class PhoneOutput:
    text: str = ""


@dataclass(frozen=True, slots=True)
class Known:
    value: Any


class Detail(Generic[T]):
    """One kind of blob. Its `shared` fields are stored in pieces."""

    def __init__(self, shape: type[T], shared: tuple[str, ...] = ()) -> None:
        self._adapter = TypeAdapter(shape)
        self.shared = shared

    def dump(self, value: T) -> bytes:
        """As one document."""
        return self._adapter.dump_json(value, exclude_defaults=True)

    def store(self, value: T, keep: Callable[[bytes], str]) -> str:
        """`keep` stores a blob, and returns its name."""
        if not self.shared:
            return keep(self.dump(value))
        fields = self._adapter.dump_python(value, mode="json", exclude_defaults=True)
        return keep(Splitter(keep).document(fields, self.shared))

    def load(self, blobs: Blobs, sha: str) -> T:
        data = blobs.blob(sha)
        try:
            if self.shared and has_pieces(data):
                return self._adapter.validate_python(joined(blobs, data))
            return self._adapter.validate_json(data)
        except ValueError as error:
            raise UsageError("This part of the session is damaged and cannot be shown.") from error


ELEMENTS = Detail(tuple[Element, ...])
CANDIDATES = Detail(tuple[Candidate, ...])
OUTLINE = Detail(Outline)
PROMPT = Detail(RecordedPrompt, shared=("parts", "options"))
TREE = Detail(RecordedTree)
REQUEST = Detail(TapedRequest, shared=("body",))
REPLY = Detail(TapedReply, shared=("body",))
OUTPUT = Detail(PhoneOutput)
RECALLED = Detail(Known)
