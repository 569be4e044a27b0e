"""A run as the plain data that the report's script draws."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._analysis.searches import describe_search
from mobile_explorer_core._analysis.step_actions import (
    actions_of,
    calls_saved,
    followed_through,
    is_planned,
)
from mobile_explorer_core._analysis.views import is_blank
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import CANDIDATES, ELEMENTS, OUTLINE, PROMPT
from mobile_explorer_core._record.state import Input, ModelCall, Probe, Rollback, Step
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions._export.run import Run

Data = dict[str, Any]

# Most pictures are probes' glimpses, and keeping those small keeps the page small.
_LARGE, _SMALL = 1200, 640


class ReportData:
    def __init__(self, run: Run) -> None:
        self.longest_sides: dict[str, int] = {}
        """The pictures to embed. The data refers to each by its position here."""
        self._positions: dict[str, int] = {}
        self._state, self._blobs, self._problems = run.state, run.blobs, run.problems
        self._redacted, self._cause = run.redacted, run.cause
        self._remarks: dict[int, list[Data]] = defaultdict(list)
        self._checks: dict[int, list[ev.ScreenChecked]] = defaultdict(list)

    def build(self) -> Data:
        if (cause := self._cause) and cause.step:
            flag = f"First wrong step: {cause_title(cause.kind)}"
            self._remarks[cause.step].append({"kind": "failure", "text": flag})
        failures = [(x.seq, x.step, "failure", f"{x.title}. {x.message}") for x in self._problems]
        told = {problem.seq for problem in self._problems}
        rest = (event for event in self._state.events if event.seq not in told)
        others = [(x.seq, x.step, *remark) for x in rest if (remark := _remark(x))]
        for _, step, kind, text in sorted([*failures, *others]):
            self._remarks[max(step, 1)].append({"kind": kind, "text": text})
        for check in self._state.checks:
            self._checks[check.step].append(check)
        steps = [self._step(step) for step in self._state.steps]
        return {"steps": steps, "wrongStep": cause and cause.step}

    def _step(self, step: Step) -> Data:
        screen, steps = step.started.screen, self._state.steps
        end = steps[step.number].started.time if step.number < len(steps) else self._state.time
        outline = OUTLINE.load(self._blobs, step.hints.guidance) if step.hints else None
        return {
            "number": step.number,
            "start": step.started.time,
            "end": end,
            "screen": self._screen(screen, _LARGE),
            "elements": [
                {"index": e.index, "role": e.role, "label": e.label, "bounds": e.bounds}
                for e in ELEMENTS.load(self._blobs, screen.elements)
            ],
            "actions": [_action(action) for action in actions_of(step)],
            "planned": is_planned(step),
            "saving": _saving(step),
            "calls": [self._call(call, end) for call in step.calls],
            "hints": [
                {"text": each.hint.text, "rejected": each.rejected}
                for each in (outline.hints if outline else ())
            ],
            "routes": [route.describe() for route in (outline.routes if outline else ())],
            "candidates": self._candidates(step),
            "probes": [self._probe(probe, end) for probe in step.probes],
            "inputs": [self._input(each, end) for each in step.inputs],
            "checks": [self._check(check, screen) for check in self._checks[step.number]],
            "remarks": self._remarks[step.number],
        }

    def _candidates(self, step: Step) -> list[Data]:
        ranked = CANDIDATES.load(self._blobs, step.rankings[0].candidates) if step.rankings else ()
        return [
            {"label": each.label, "skipped": each.skipped}
            | {name: f"{getattr(each, name):.2f}" for name in ("relevance", "priority")}
            for each in ranked
        ]

    def _call(self, call: ModelCall, step_end: float) -> Data:
        answer = call.answered
        usage = asdict(answer.usage) if answer and answer.usage else {}
        return {
            "start": call.asked.time,
            "end": call.asked.time + answer.seconds if answer else step_end,
            "prompt": [
                {"role": part.role, "text": part.text}
                | ({"picture": self._picture(part.image, _LARGE)} if part.image else {})
                for part in PROMPT.load(self._blobs, call.asked.prompt).parts
            ],
            "reply": answer.raw if answer else None,
            "problem": answer.problem if answer else "",
            "usage": [
                f"{value:,.4g} s {name.removesuffix('_seconds')}"
                if isinstance(value, float)
                else f"{value:,} {name.replace('_', ' ')}"
                for name, value in usage.items()
                if value is not None
            ],
        }

    def _probe(self, probe: Probe, step_end: float) -> Data:
        return {
            "label": probe.started.label,
            "result": probe.finished.result if probe.finished else "unfinished",
            "stem": [hop.started.action.describe() for hop in probe.stem],
            "hops": [self._input(hop, step_end) for hop in probe.hops],
            "rollbacks": [_rollback(rollback, step_end) for rollback in probe.rollbacks],
        }

    def _input(self, sent: Input, step_end: float) -> Data:
        finished = sent.finished
        return {
            "start": sent.started.time,
            "end": finished.time if finished else step_end,
            "role": sent.started.role,
            "action": _action(sent.started.action),
            "screen": self._screen(finished.screen) if finished and finished.screen else None,
        }

    def _check(self, check: ev.ScreenChecked, screen: ev.ScreenRef) -> Data:
        seen = {"picture": self._picture(check.actual), "size": screen.size, "title": "Check"}
        return {"time": check.time, "screen": seen, **asdict(check.verdict)}

    def _screen(self, screen: ev.ScreenRef, side: int = _SMALL) -> Data:
        picture = self._picture(screen.frame, side)
        blank = self._redacted or (is_blank(screen, self._state) and not screen.protected)
        return {"picture": picture, "size": screen.size, "title": screen.title, "blank": blank}

    def _picture(self, sha: str, side: int = _SMALL) -> int:
        self.longest_sides[sha] = max(side, self.longest_sides.get(sha, 0))
        return self._positions.setdefault(sha, len(self._positions))


def _saving(step: Step) -> str:
    if search := describe_search(step):
        return search
    if is_planned(step):
        return "planned, no call"
    saved = calls_saved(step)
    how = "followed through" if followed_through(step) else "route"
    return f"{how}, {saved} call{'s' * (saved > 1)} saved" if saved else ""


def _action(action: Action) -> Data:
    return {"text": action.describe(), "point": action.point, "end": action.end}


def _rollback(rollback: Rollback, step_end: float) -> Data:
    finished = rollback.finished
    return {
        "level": rollback.started.level,
        "start": rollback.started.time,
        "end": finished.time if finished else step_end,
        "restored": bool(finished and finished.restored),
        "reason": finished.reason if finished else "",
    }


def _remark(event: ev.Event) -> tuple[str, str] | None:
    match event:
        case ev.InputFinished() if event.status != "ok":
            return "note", event.message or f"Input {event.status.replace('_', ' ')}"
        case ev.ModelAnswered() if event.then or event.note:
            plan = ", ".join(each.describe() for each in event.then)
            parts = plan and f"Plans to go on: {plan}.", event.note and f"Note: {event.note}"
            return "model", " ".join(filter(None, parts))
        case ev.ModelAnswered(cancelled=True):
            return "model", f"The call was cancelled after {event.seconds:.1f} s."
        case ev.ActionPlanned() if event.sought:
            return "model", f"The way to '{event.sought}': {event.action.label}"
        case ev.ActionPlanned():
            return "model", f"From the plan, with no call: {event.action.describe()}"
        case ev.Noted():
            return "note", event.message
        case ev.SettingsChanged():
            changes = ", ".join(f"{name} = {value}" for name, value in event.changes.items())
            return "person", f"Settings changed: {changes}"
        case ev.PersonIntervened():
            return "person", f"By a person: {event.what.replace('_', ' ')}"
    return None
