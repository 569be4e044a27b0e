"""A recorded run as screens, and the inputs that led from each to another."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from mobile_explorer_core._basics.errors import InputRefusedError, NotRecordedError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action

_AGENTS_OWN = ("action", "route")


@dataclass(eq=False, slots=True)
class Way:
    action: Action
    to: "Scene"
    refusal: InputRefusedError | None = None
    """Why the phone did not take it, if it did not."""


@dataclass(eq=False, slots=True)
class Scene:
    """The phone between two inputs, or until a step that ended with none."""

    screen: ev.ScreenRef
    since: ev.BaseEvent
    """The event that first shows it."""
    step: int
    seen: bool = True
    """False if nobody looked before the next input. Its screen is then the one before."""
    begins_step: bool = False
    way_on: Way | None = None
    """The agent's own next input."""
    later: "Scene | None" = None
    """What came next with no input of the agent's."""
    side_ways: list[Way] = field(default_factory=list)
    """What probes, rollbacks and people did here."""
    answers: list[ev.PhoneAnswered] = field(default_factory=list)


def read_scenes(events: Iterable[ev.Event]) -> tuple[list[Scene], Scene]:
    """In the order in which they were first seen, and the one where the agent ended."""
    reader = _Reader()
    for event in events:
        reader.read(event)
    return reader.scenes, reader.trail[0]


class _Reader:
    def __init__(self) -> None:
        self.scenes: list[Scene] = []
        self.trail: list[Scene] = []
        """The agent's own scene, and then those that a probe has gone on to."""
        self._first_hop: Way | None = None
        self._open: tuple[ev.InputStarted, Way] | None = None
        self._early: list[ev.PhoneAnswered] = []

    def read(self, event: ev.Event) -> None:
        match event:
            case ev.StepStarted():
                self._begin_step(event)
            case ev.PhoneAnswered():
                (self.trail[0].answers if self.trail else self._early).append(event)
            case _ if not self.trail:
                pass
            case ev.InputStarted() if event.role != "fork":
                self._begin_input(event)
            case ev.InputFinished() if self._open:
                (started, way), self._open = self._open, None
                self._finish_input(started, way, event)
            case ev.ProbeFinished(result="kept") if self._first_hop:
                self.trail[0].way_on, self.trail = self._first_hop, [self._first_hop.to]
            case ev.ProbeFinished():
                del self.trail[event.depth + 1 :]

    def _begin_step(self, event: ev.StepStarted) -> None:
        here = self.trail[0] if self.trail else None
        if here is None or here.begins_step:
            scene = self._new(event.screen, event)
            scene.answers, self._early = self._early, []
            if here:
                here.later = scene
            here = scene
        here.screen, here.since, here.step = event.screen, event, event.step
        here.seen = here.begins_step = True
        self.trail = [here]

    def _begin_input(self, event: ev.InputStarted) -> None:
        if event.role in (*_AGENTS_OWN, "person"):
            del self.trail[1:]
        here = self.trail[-1]
        *before, last = _single_inputs(event.action)
        for action in (*before, last):
            way = Way(action, self._new(here.screen, event, seen=False))
            if event.role in _AGENTS_OWN:
                here.way_on = way
            else:
                here.side_ways.append(way)
            if event.role == "person":
                here.later = way.to
            elif event.role == "probe" and len(self.trail) == 1:
                self._first_hop = way
            here = way.to
        self.trail = [here] if event.role in (*_AGENTS_OWN, "person") else [*self.trail, here]
        self._open = event, way

    def _finish_input(self, started: ev.InputStarted, way: Way, event: ev.InputFinished) -> None:
        if event.status in ("refused", "not_recorded"):
            kind = InputRefusedError if event.status == "refused" else NotRecordedError
            way.refusal = kind(event.message or "The phone did not take this input.")
        if event.screen is None:
            return
        way.to.screen, way.to.since, way.to.seen = event.screen, event, True
        if started.role in ("rollback", "replay", "undo") or way.refusal:
            for depth in reversed(range(len(self.trail) - 1)):
                if self.trail[depth].screen.key == event.screen.key:
                    self.scenes.pop()
                    way.to, self.trail = self.trail[depth], self.trail[: depth + 1]
                    break

    def _new(self, screen: ev.ScreenRef, since: ev.BaseEvent, seen: bool = True) -> Scene:
        self.scenes.append(Scene(screen, since, since.step, seen))
        return self.scenes[-1]


def _single_inputs(action: Action) -> list[Action]:
    """An import may hold the tap on a field, the typing and Enter as one action."""
    if action.kind != "type":
        return [action]
    tap = [Action("tap", action.point, label=action.label)] if action.point else []
    return [*tap, replace(action, point=None, submit=False), *[Action("enter")] * action.submit]
