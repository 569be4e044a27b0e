"""What is said of a run afterwards. Unlike its events, this can be changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from mobile_explorer_core._screens.actions import Action

VerdictSource = Literal["check", "import", "recorder", "person"]
CauseSource = Literal["record", "person", "assistant", "model"]


@dataclass(frozen=True, slots=True)
class RunVerdict:
    """Whether the goal was reached, which the agent's own `done` does not prove."""

    passed: bool
    reason: str = ""
    source: VerdictSource = "person"

    @property
    def word(self) -> Literal["passed", "failed"]:
        return "passed" if self.passed else "failed"


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a run failed."""

    kind: str
    """One of the short list, or a person's own words."""
    step: int | None = None
    """The first wrong step, if there is evidence for one."""
    evidence: str = ""
    source: CauseSource = "record"
    author: str = ""
    """The assistant or model that named it, also once a person has accepted it."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """An assistant's mark: a cause, or the right action at a step."""

    author: str
    cause: Cause | None = None
    step: int | None = None
    action: Action | None = None
    accepted: bool = False
    """Only then does it count, and as the person's."""


@dataclass(frozen=True, slots=True)
class Annotations:
    verdict: RunVerdict | None = None
    """A person's, if there is one. It hides any other until it is taken back."""
    tags: tuple[str, ...] = ()
    task: str = ""
    """The name of its task in a suite or a benchmark."""
    right_actions: Mapping[int, Action] = field(default_factory=dict)
    """By step."""
    cause: Cause | None = None
    """A person's, which stands above any that is worked out."""
    suggestions: tuple[Suggestion, ...] = ()
    opinions: tuple[Cause, ...] = ()
    """What models made of the run: one for each model."""


@dataclass(frozen=True, slots=True)
class KeptAnswer:
    """What a model said when a recheck put one step to it."""

    trial: str
    """Equal for rechecks with the same model, dialect and instructions."""
    step: int
    model: str
    raw: str
    action: Action | None
    problem: str = ""
    seconds: float = 0.0
    wall: float = 0.0
    unread: bool = False
    """It is in another agent's format that no dialect reads, so it may be right all the same."""
    resumable: bool = False
    """Its recheck has not come to its end, so the next one goes on from it."""
