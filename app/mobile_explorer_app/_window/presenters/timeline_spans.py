"""A run as stretches of time, in the timeline's lanes."""

from bisect import bisect_right
from dataclasses import dataclass

from mobile_explorer_app._window.presenters.deeds import outline_remark
from mobile_explorer_app._window.presenters.event_categories import (
    Category,
    category_of,
    level_category,
)
from mobile_explorer_app._window.presenters.event_text import in_order
from mobile_explorer_core._analysis.searches import sought
from mobile_explorer_core._analysis.step_actions import followed_through
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import RunState

LANES = ("model", "probes", "rollback", "actions")


@dataclass(slots=True)
class Span:
    seq: int
    start: float
    category: Category
    label: str
    end: float | None = None
    """None while it lasts."""


class Spans:
    """Grows with the state, reading each event once."""

    def __init__(self, state: RunState) -> None:
        self.lanes: dict[str, list[Span]] = {lane: [] for lane in LANES}
        self.steps: list[Span] = []
        self.flags: list[Span] = []
        """Instants: failures, and what a person did."""
        self._state = state
        self._read = 0

    def catch_up(self) -> None:
        for event in self._state.events[self._read :]:
            self._take(event)
        self._read = len(self._state.events)

    def at(self, lane: str, time: float, slack: float) -> Span | None:
        spans = self.lanes[lane]
        index = bisect_right(spans, time + slack, key=lambda span: span.start) - 1
        span = spans[index] if index >= 0 else None
        return span if span and (span.end is None or time <= span.end + slack) else None

    def _take(self, event: ev.Event) -> None:
        match event:
            case ev.ModelAsked():
                search = f" · searching for '{event.sought}'" if event.sought else ""
                self._open("model", event, "model", f"thinking{search}")
            case ev.ModelAnswered():
                if span := self._close("model", event):
                    span.end = min(event.time, span.start + event.seconds)
                    span.label, span.seq = self._answer(event), event.seq
            case ev.ActionPlanned():
                way = event.sought and f"the way to '{event.sought}'"
                self._open("model", event, "note", way or f"planned: {event.action.describe()}")
            case ev.ProbeStarted():
                self._open("probes", event, "person" if event.by_person else "probe", event.label)
            case ev.RollbackStarted():
                self._close("probes", event)
                self._open("rollback", event, level_category(event.level), f"L{event.level}")
            case ev.RollbackFinished():
                if span := self._close("rollback", event):
                    span.seq = event.seq
                    if not event.restored:
                        span.label, span.category = f"{span.label} failed", "failure"
            case ev.ProbeFinished():
                self._close("probes", event)
                self._close("rollback", event)
            case ev.InputStarted(role="action" | "route" | "person" | "fork"):
                category = category_of(self._state, event)
                step = self._state.step_of(event)
                walked = step and event in followed_through(step)
                words = "followed through: " * bool(walked) + event.action.describe()
                self._open("actions", event, category, words)
            case ev.InputFinished():
                self._close("actions", event)
            case ev.StepStarted() | ev.RunFinished():
                for lane in LANES:
                    self._close(lane, event)
        if isinstance(event, ev.StepStarted):
            self.steps.append(Span(event.seq, event.time, "action", str(event.step), event.time))
        elif not isinstance(event, ev.RollbackStarted | ev.RollbackFinished | ev.ScreenChecked):
            category = category_of(self._state, event)
            if category in ("failure", "person"):
                self.flags.append(Span(event.seq, event.time, category, "", event.time))

    def _answer(self, event: ev.ModelAnswered) -> str:
        step = self._state.step_of(event)
        name = sought(step) if step else ""
        if event.cancelled:
            return f"cancelled: found '{name}'"
        parts = (
            in_order(event.action, *event.then) or event.problem,
            event.note and f"note: {event.note}",
            name and f"searched for '{name}'",
            outline_remark(step) if step else "",
        )
        return " · ".join(filter(None, parts))

    def _open(self, lane: str, event: ev.Event, category: Category, label: str) -> None:
        self._close(lane, event)
        self.lanes[lane].append(Span(event.seq, event.time, category, label))

    def _close(self, lane: str, event: ev.Event) -> Span | None:
        spans = self.lanes[lane]
        if not spans or spans[-1].end is not None:
            return None
        spans[-1].end = event.time
        return spans[-1]
