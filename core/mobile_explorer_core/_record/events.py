"""The facts of a run. Everything shown, live or replayed, is folded from these.

Events stay small: pictures and bulky details are blobs, which events name by SHA-256.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from mobile_explorer_core._record.drivers import DriverKind, Unavailable
from mobile_explorer_core._record.request import ModelInfo, Usage
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.verdict import Verdict

#: The reason for a pause that a person asked for.
ON_REQUEST = "Paused"

Outcome = Literal["done", "gave_up", "step_limit", "stopped", "error", "interrupted"]

#: Why an input was sent: the model's `action` or a hop of its `route`; a `probe`; Level 1's
#: `rollback`, Level 2's `replay` or the `undo` of a side effect; by a `person`; or to reach the
#: step where a `fork` begins.
InputRole = Literal["action", "route", "probe", "rollback", "replay", "undo", "person", "fork"]

Silence = Literal["no adb", "no inputs", "no model"]
#: A single look; one taken because the last was too old; or the last of those until nothing moved.
LookKind = Literal["glance", "refresh", "settle"]

NoteKind = Literal[
    "not_probing",
    "untrusted_tree",
    "protected",
    "loop",
    "dropped",
    "route_left",
    "plan_left",
    "followed_through",
    "disconnected",
    "reconnected",
    "approval",
    "crawl",
    "replay",
    "info",
    "warning",
]


@dataclass(frozen=True, slots=True)
class DeviceInfo:
    name: str
    real: bool = True
    """Whether a tap has consequences. If so, the safety gate and approvals always apply."""
    note: str = ""
    """A line shown beside the name, such as a recording's coverage."""
    serial: str = ""
    """Set for a phone that is reached by adb."""
    listened_to: bool = False
    """It runs no service of ours, so the only trees are those that an attached agent reads."""


@dataclass(frozen=True, slots=True)
class ScreenRef:
    frame: str
    """The picture's blob."""
    elements: str
    """A blob of `details.ELEMENTS`."""
    key: str
    """Equal for the same screen, whatever ticks on it."""
    title: str
    package: str
    size: tuple[int, int]
    phash: int
    controls: int = 0
    """How many elements can be tapped."""
    protected: bool = False
    """The picture is black, so the app may forbid capture."""
    tree: str = ""
    """A blob of `details.TREE`."""


@dataclass(frozen=True, slots=True)
class Hold:
    """What an outside agent is kept waiting for."""

    kind: Literal["reply", "input"]
    seconds: float | None = None
    """How long after the pause began it gives up; None if no such limit is known."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BaseEvent:
    seq: int = 0
    """Its position in the run, from 0."""
    step: int = 0
    """From 1; 0 before the first step."""
    time: float = 0.0
    """Working time: seconds since the start, pauses left out."""
    wall: float = 0.0
    """Seconds since the Unix epoch."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RunStarted(BaseEvent):
    type: Literal["run_started"] = "run_started"
    goal: str
    settings: dict[str, Any]
    device: DeviceInfo
    model: ModelInfo
    versions: dict[str, str] = field(default_factory=dict)
    virtual_time: bool = False
    forked_from: str = ""
    """The file name of the session that this one is a fork of."""
    fork_step: int = 0
    replay_of: str = ""
    """The file name of the session that this one is a replay of."""
    inferred: tuple[str, ...] = ()
    """For an imported run, what its source did not state and had to be inferred."""
    untimed: bool = False
    """Its source gave no times, so those of its events only put them in order."""
    driver: DriverKind = "engine"
    unavailable: Unavailable = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class SettingsChanged(BaseEvent):
    type: Literal["settings_changed"] = "settings_changed"
    changes: dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class StepStarted(BaseEvent):
    type: Literal["step_started"] = "step_started"
    screen: ScreenRef


@dataclass(frozen=True, slots=True, kw_only=True)
class HintsChosen(BaseEvent):
    type: Literal["hints_chosen"] = "hints_chosen"
    guidance: str
    """A blob of `details.OUTLINE`. The stored name is older than the word."""
    hints: int
    routes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelAsked(BaseEvent):
    type: Literal["model_asked"] = "model_asked"
    prompt: str
    """A blob of `details.PROMPT`."""
    purpose: Literal["act", "summarise"] = "act"
    sought: str = ""
    """The name of the control that the probes search for meanwhile."""
    sent: str = ""
    """For an outside agent, a blob of `details.REQUEST`: what went to the server."""
    own: str = ""
    """What the agent itself sent, if hints or an edit changed that."""
    conversation: str = ""
    """In place of `sent`, a request of only its messages: all that a script tells us."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelAnswered(BaseEvent):
    """The engine took up the answer, which came `seconds` after it asked and may have waited."""

    type: Literal["model_answered"] = "model_answered"
    raw: str
    action: Action | None
    seconds: float
    thought: str = ""
    problem: str = ""
    usage: Usage | None = None
    followed_hint: bool | None = None
    """None if there was no hint or route to follow."""
    asked: int | None = None
    """The `seq` of its `ModelAsked`, as an outside agent's calls may overlap. None: the latest."""
    then: tuple[Action, ...] = ()
    """The rest of the model's plan."""
    note: str = ""
    cancelled: bool = False
    """No answer came: the search found its control first, after `seconds`."""
    received: str = ""
    """For an outside agent, a blob of `details.REPLY`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ActionPlanned(BaseEvent):
    """This step's action comes from the plan in an earlier answer, so the model is not asked."""

    type: Literal["action_planned"] = "action_planned"
    action: Action
    sought: str = ""
    """For a route that a search found: the name of the control that it leads to."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CandidatesRanked(BaseEvent):
    """A choice of what to probe. A probe's first choice precedes it, and the rest are within it."""

    type: Literal["candidates_ranked"] = "candidates_ranked"
    depth: int
    screen: ScreenRef
    candidates: str
    """A blob of `details.CANDIDATES`, best first."""
    chosen: int | None
    """The element's index."""
    taps: int | None = None
    """How deep the chosen hop goes, as counted against d. None where every hop counts."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeStarted(BaseEvent):
    type: Literal["probe_started"] = "probe_started"
    label: str
    by_person: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeFinished(BaseEvent):
    type: Literal["probe_finished"] = "probe_finished"
    result: Literal["restored", "unchanged", "kept", "failed", "abandoned"]
    """`unchanged`: nothing to undo. `kept`: the model chose that very tap."""
    depth: int = 0
    """How many hops it left standing, for the next probe to branch off from."""


@dataclass(frozen=True, slots=True, kw_only=True)
class InputStarted(BaseEvent):
    type: Literal["input_started"] = "input_started"
    role: InputRole
    action: Action
    frame: str
    """The picture that it was aimed at."""
    element_key: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class InputFinished(BaseEvent):
    type: Literal["input_finished"] = "input_finished"
    status: Literal["ok", "not_recorded", "refused", "unknown"] = "ok"
    """`unknown`: the connection dropped, and the input may have arrived."""
    screen: ScreenRef | None = None
    """Where it led."""
    message: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class RollbackStarted(BaseEvent):
    type: Literal["rollback_started"] = "rollback_started"
    level: Literal[1, 2]


@dataclass(frozen=True, slots=True, kw_only=True)
class RollbackFinished(BaseEvent):
    type: Literal["rollback_finished"] = "rollback_finished"
    restored: bool
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class ScreenChecked(BaseEvent):
    type: Literal["screen_checked"] = "screen_checked"
    purpose: Literal["rollback", "before_action", "resume", "fork"]
    expected: str
    """A picture's blob, as is `actual`."""
    actual: str
    verdict: Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class SideEffectFound(BaseEvent):
    type: Literal["side_effect_found"] = "side_effect_found"
    label: str
    """The control that was probed."""
    change: str
    undone: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Noted(BaseEvent):
    type: Literal["noted"] = "noted"
    kind: NoteKind
    message: str
    intended: bool = False
    """A person brought it about, or it follows from what is told elsewhere. It is no problem."""
    silence: Silence | None = None
    """What a warning says that we do not hear of an agent. A later `info` on it withdraws that."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Paused(BaseEvent):
    type: Literal["paused"] = "paused"
    reason: str
    pending: Action | None = None
    """The model's action, if it waits to be carried out."""
    question: str = ""
    """Set if the run waits for a yes or a no."""
    hold: Hold | None = None
    unavailable: Unavailable = field(default_factory=dict)
    """Besides what the run always lacks."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Resumed(BaseEvent):
    type: Literal["resumed"] = "resumed"


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonIntervened(BaseEvent):
    type: Literal["person_intervened"] = "person_intervened"
    what: Literal[
        "changed_action",
        "skipped_action",
        "edited_hints",
        "approved",
        "declined",
        "edited_prompt",
        "edited_reply",
    ]
    action: Action | None = None
    text: str = ""
    """The reply that an outside agent was given in place of its model's."""
    received: str = ""
    """The same as a blob of `details.REPLY`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PhoneAnswered(BaseEvent):
    """An outside agent read something harmless, such as the screen's size or the date."""

    type: Literal["phone_answered"] = "phone_answered"
    command: str
    output: str
    """A blob of `details.OUTPUT`."""
    exit_code: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Recalled(BaseEvent):
    """The run took up something that was known before it began, such as an app's map."""

    type: Literal["recalled"] = "recalled"
    what: str
    known: str
    """A blob of `details.RECALLED`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Looked(BaseEvent):
    """Our own agent looked at the phone, other than to see where an input led."""

    type: Literal["looked"] = "looked"
    kind: LookKind
    screen: ScreenRef


@dataclass(frozen=True, slots=True, kw_only=True)
class RunFinished(BaseEvent):
    type: Literal["run_finished"] = "run_finished"
    outcome: Outcome
    error: str | None = None
    answer: str = ""


Event = Annotated[
    RunStarted
    | SettingsChanged
    | StepStarted
    | HintsChosen
    | ModelAsked
    | ModelAnswered
    | ActionPlanned
    | CandidatesRanked
    | ProbeStarted
    | ProbeFinished
    | InputStarted
    | InputFinished
    | RollbackStarted
    | RollbackFinished
    | ScreenChecked
    | SideEffectFound
    | Noted
    | Paused
    | Resumed
    | PersonIntervened
    | PhoneAnswered
    | Recalled
    | Looked
    | RunFinished,
    Field(discriminator="type"),
]

#: The events by whose times the explorer goes, so that a replay can give it the very same.
MOMENTS = (InputStarted, InputFinished, Looked, ModelAsked)
