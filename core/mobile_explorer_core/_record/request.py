"""What a reasoner is told, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    dialect: str = "indexed"
    simulated: bool = False
    """True for a stand-in that is not a VLM."""
    remote_host: str = ""
    """Where screenshots go, if they leave this machine and the phone."""
    takes_routes: bool = True


@dataclass(frozen=True, slots=True)
class Hint:
    """One line about what exploring found. The other fields only restate `text`."""

    text: str
    element: int | None = None
    """The element on the current screen that it points to."""
    found: str = ""
    """The label that made it worth giving."""
    scroll: bool = False
    """Whether `element` is a list to scroll, rather than a control to tap."""
    routes: tuple[int, ...] = ()
    """The positions in `Request.routes` of those that it shows, as [1] for position 0."""


@dataclass(frozen=True, slots=True)
class Route:
    """Known taps that a model can take in one call."""

    element: int
    """The element on the current screen where it starts."""
    labels: tuple[str, ...]
    checked: bool | None = None
    """If it ends on a switch, how that stands, where this run has seen it."""

    def describe(self) -> str:
        state = {None: "", True: " (switch, now on)", False: " (switch, now off)"}[self.checked]
        return " › ".join(self.labels) + state


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier step."""

    action: Action
    screen_title: str = ""
    raw: str = ""
    """The model's reply as it came; empty if a person chose the action."""
    thought: str = ""
    result: str = ""
    """What came of it, if that is notable: NO_CHANGE, a refusal, or the model's own summary."""
    frame: Frame | None = None
    """What the model saw. Only the latest few turns keep it."""
    unchanged: bool = False
    """The screen stayed as it was, which `result` says in words."""


NO_CHANGE = "the screen did not change"
#: No dialect shows more earlier pictures than this.
FRAMES_KEPT = 4


@dataclass(frozen=True, slots=True)
class Request:
    goal: str
    frame: Frame
    elements: tuple[Element, ...] = ()
    """Empty when the tree cannot be trusted."""
    app: str = ""
    """The app in front, by its everyday name if known."""
    screen_title: str = ""
    history: tuple[Turn, ...] = ()
    hints: tuple[Hint, ...] = ()
    routes: tuple[Route, ...] = ()
    apps: tuple[str, ...] = ()
    """Names that `open_app` takes."""
    picture: Literal["plain", "numbered", "none"] = "plain"
    resolution: tuple[int, int] = (540, 1200)
    """The short and the long side that the screenshot is shrunk to fit."""
    purpose: Literal["act", "summarise"] = "act"
    """To summarise is to say in a sentence what the last turn did, and to choose no action."""
    correction: str = ""
    """Why the previous reply to this request could not be used."""
    plans: bool = False
    """Whether `Reply.then` will be carried out."""
    notes: tuple[str, ...] | None = None
    """What the model has noted so far. None if the agent keeps no notes."""
    searches: bool = False
    """Whether a control that is named will be looked for beyond the screen."""
    dropped: str = ""
    """What the model last chose that was never done, and why."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    parts: tuple[str | Frame, ...]


@dataclass(frozen=True, slots=True)
class Prompt:
    """Exactly what goes to the model."""

    messages: tuple[Message, ...]
    grammar: str = ""
    """GBNF that the reply must follow, where the backend can enforce it."""


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens and seconds, as far as the backend reports them."""

    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    image_tokens: int | None = None
    reply_tokens: int | None = None
    encode_seconds: float | None = None
    prefill_seconds: float | None = None
    decode_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    action: Action | None
    """None if the reply could not be used, or is a summary."""
    raw: str = ""
    thought: str = ""
    problem: str = ""
    """Why the reply could not be used."""
    seconds: float | None = None
    """The latency. Left as None, it is measured; a stand-in gives the time that it pretends."""
    usage: Usage | None = None
    then: tuple[Action, ...] = ()
    """Further actions, up to the first surprise. Each names an element of this screen, or by
    `label` alone a control that is yet to appear."""
    note: str = ""
    """A fact to be shown again with every later request."""
    left_out: str = ""
    """Which line of the plan could not be read, and why. `then` ends before it."""


def left_out(kept: int, why: str) -> str:
    """For `Reply.left_out`, when the plan ends after so many further actions."""
    return f"your plan was dropped from Then line {kept + 1} on. {why}"
