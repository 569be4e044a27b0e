"""A new run that shares a recorded one's past."""

from dataclasses import dataclass, field, replace

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.actions import Action


@dataclass(frozen=True)
class Fork:
    state: RunState
    blobs: Blobs
    step: int
    """The first step that is taken anew."""
    name: str
    secret: str = field(default="", repr=False)
    """The password that the recorded run masked."""

    def __post_init__(self) -> None:
        self.state.step(self.step)

    @property
    def point(self) -> ev.StepStarted:
        return self.state.steps[self.step - 1].started

    @property
    def past(self) -> list[ev.Event]:
        return self.state.events[1 : self.point.seq]

    @property
    def needs_secret(self) -> bool:
        typed = (each.action.text for each in self.past if isinstance(each, ev.InputStarted))
        goal = self.state.started.goal if self.state.started else ""
        return any(MASK in text for text in (goal, *typed))

    def reveal(self, text: str) -> str:
        return text.replace(MASK, self.secret) if self.secret else text

    def revealed(self, action: Action) -> Action:
        return replace(action, text=self.reveal(action.text))
