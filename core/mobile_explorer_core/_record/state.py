"""The fold: events in, the state of a run out. Live views, replays and reports all use it.

State only grows, and every part keeps its events. So a view shows an earlier moment by leaving
out whatever has a later `seq`, and scrubbing never folds again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.drivers import DriverKind, Unavailable
from mobile_explorer_core._screens.actions import Action

#: An outside agent may leave a call open while it goes on, but not for longer than this.
_OPEN_STEPS = 10


@dataclass(slots=True)
class Input:
    started: ev.InputStarted
    finished: ev.InputFinished | None = None


@dataclass(slots=True)
class Rollback:
    """One level's attempt."""

    started: ev.RollbackStarted
    finished: ev.RollbackFinished | None = None
    inputs: list[Input] = field(default_factory=list)
    checks: list[ev.ScreenChecked] = field(default_factory=list)


@dataclass(slots=True)
class Probe:
    started: ev.ProbeStarted
    finished: ev.ProbeFinished | None = None
    hops: list[Input] = field(default_factory=list)
    rollbacks: list[Rollback] = field(default_factory=list)
    stem: list[Input] = field(default_factory=list)
    """The hops of earlier probes that it branches off from."""

    @property
    def path(self) -> list[Input]:
        """Every hop from the step's screen."""
        return self.stem + self.hops


@dataclass(slots=True)
class ModelCall:
    asked: ev.ModelAsked
    answered: ev.ModelAnswered | None = None


@dataclass(slots=True)
class Step:
    started: ev.StepStarted
    hints: ev.HintsChosen | None = None
    calls: list[ModelCall] = field(default_factory=list)
    rankings: list[ev.CandidatesRanked] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    """Those outside any probe: the model's and a person's."""
    action: Action | None = None
    """What the model chose, or a person in its place."""
    planned: ev.ActionPlanned | None = None

    @property
    def number(self) -> int:
        return self.started.step


@dataclass(slots=True)
class RunState:
    started: ev.RunStarted | None = None
    finished: ev.RunFinished | None = None
    paused: ev.Paused | None = None
    events: list[ev.Event] = field(default_factory=list)
    """All of them; an event's `seq` is its index."""
    steps: list[Step] = field(default_factory=list)
    crawl: list[Probe] = field(default_factory=list)
    """Probes made before the first step."""
    checks: list[ev.ScreenChecked] = field(default_factory=list)
    side_effects: list[ev.SideEffectFound] = field(default_factory=list)
    notes: list[ev.Noted] = field(default_factory=list)
    changes: list[ev.SettingsChanged] = field(default_factory=list)
    _probe: Probe | None = None
    _rollback: Rollback | None = None
    _input: Input | None = None

    @property
    def time(self) -> float:
        return self.events[-1].time if self.events else 0.0

    @property
    def driver(self) -> DriverKind | None:
        return self.started.driver if self.started else None

    @property
    def unavailable(self) -> Unavailable:
        """What its driver cannot do, at all or at this pause."""
        always = self.started.unavailable if self.started else {}
        return (self.paused.unavailable if self.paused else {}) | always

    def step(self, number: int) -> Step:
        """By a number that somebody gave, from 1."""
        if not 1 <= number <= len(self.steps):
            raise UsageError(f"There is no step {number}: the run has {len(self.steps)}.")
        return self.steps[number - 1]

    def step_of(self, event: ev.Event) -> Step | None:
        return self.steps[event.step - 1] if 0 < event.step <= len(self.steps) else None

    def probes(self) -> Iterator[Probe]:
        """Those made during steps."""
        return (probe for step in self.steps for probe in step.probes)

    def settings_at(self, seq: int) -> dict[str, Any]:
        settings = dict(self.started.settings) if self.started else {}
        for change in self.changes:
            if change.seq <= seq:
                settings.update(change.changes)
        return settings

    def apply(self, event: ev.Event) -> None:
        self.events.append(event)
        match event:
            case ev.InputStarted():
                self._begin_input(event)
            case ev.InputFinished() if self._input:
                self._input.finished, self._input = event, None
            case ev.ScreenChecked():
                self.checks.append(event)
                if self._rollback:
                    self._rollback.checks.append(event)
            case ev.ProbeStarted():
                probes = self.steps[-1].probes if self.steps else self.crawl
                last = probes[-1] if probes else None
                stem = last.path[: last.finished.depth] if last and last.finished else []
                probes.append(probe := Probe(event, stem=stem))
                self._probe = probe
            case ev.ProbeFinished() if self._probe:
                self._probe.finished, self._probe, self._rollback = event, None, None
            case ev.RollbackStarted() if self._probe:
                self._rollback = Rollback(event)
                self._probe.rollbacks.append(self._rollback)
            case ev.RollbackFinished() if self._rollback:
                self._rollback.finished, self._rollback = event, None
            case ev.ModelAnswered(asked=int(asked)):
                calls = (
                    call for step in reversed(self.steps[-_OPEN_STEPS:]) for call in step.calls
                )
                if call := next((each for each in calls if each.asked.seq == asked), None):
                    call.answered = event
            case ev.StepStarted():
                self.steps.append(Step(event))
            case ev.SideEffectFound():
                self.side_effects.append(event)
            case ev.Noted():
                self.notes.append(event)
            case ev.SettingsChanged():
                self.changes.append(event)
            case ev.Paused():
                self.paused = event
            case ev.Resumed():
                self.paused = None
            case ev.RunStarted():
                self.started = event
            case ev.RunFinished():
                self.finished, self.paused = event, None
            case _ if self.steps:
                _apply_to_step(self.steps[-1], event)

    def _begin_input(self, event: ev.InputStarted) -> None:
        self._input = Input(event)
        if self._rollback and event.role != "person":
            self._rollback.inputs.append(self._input)
        elif self._probe and event.role == "probe":
            self._probe.hops.append(self._input)
        elif self.steps:
            self.steps[-1].inputs.append(self._input)


def _apply_to_step(step: Step, event: ev.Event) -> None:
    match event:
        case ev.CandidatesRanked():
            step.rankings.append(event)
        case ev.HintsChosen():
            step.hints = event
        case ev.ModelAsked():
            step.calls.append(ModelCall(event))
        case ev.ModelAnswered() if step.calls:
            step.calls[-1].answered = event
            step.action = event.action or step.action
        case ev.ActionPlanned():
            step.planned, step.action = event, event.action
        case ev.PersonIntervened(what="changed_action"):
            step.action = event.action


def fold(events: Iterable[ev.Event]) -> RunState:
    state = RunState()
    for event in events:
        state.apply(event)
    return state
