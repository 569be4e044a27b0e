"""A run in a few numbers: what `run` and `show` print."""

from dataclasses import dataclass

from mobile_explorer_core._analysis.false_restores import false_restores
from mobile_explorer_core._analysis.step_actions import calls_saved
from mobile_explorer_core._record.events import Outcome
from mobile_explorer_core._record.state import RunState


@dataclass(frozen=True, slots=True)
class Rollbacks:
    """Probes by how they ended: restored at Level 1, at Level 2, or not at all."""

    level1: int
    level2: int
    failed: int


@dataclass(frozen=True, slots=True)
class Summary:
    goal: str
    outcome: Outcome
    error: str | None
    answer: str
    steps: int
    model_calls: int
    probes: int
    seconds: float
    """Working time from the first step on. 0 for a run that was imported without its times."""
    rollbacks: Rollbacks
    side_effects: int
    """Those that the engine noticed."""
    hints_given: int
    """Calls that had a hint or a route to follow."""
    hints_followed: int
    rollback_wait: float
    """Seconds for which an answer was ready and the phone was not."""
    crawl_seconds: float
    """Time spent exploring before the first step."""
    agent: str
    device: str
    model: str
    simulated: bool
    """The phone was not real, or the model was a stand-in."""
    calls_saved: int = 0
    """Actions that took no call of their own: in a route, a plan or a follow-through."""
    false_restores: int = 0
    """Screens that the agent accepted as the one it wanted, though they were another."""


def summarise(state: RunState) -> Summary:
    started, finished = state.started, state.finished
    probes = list(state.probes())
    ended = [(probe, probe.finished.result) for probe in probes if probe.finished]
    levels = [
        probe.rollbacks[-1].started.level
        for probe, result in ended
        if result == "restored" and probe.rollbacks
    ]
    calls = [call for step in state.steps for call in step.calls]
    answers = [(call.asked, call.answered) for call in calls if call.answered]
    followed = [answer.followed_hint for _, answer in answers if answer.followed_hint is not None]
    first_step = state.steps[0].started.time if state.steps else state.time
    return Summary(
        goal=started.goal if started else "",
        outcome=finished.outcome if finished else "interrupted",
        error=finished.error if finished else None,
        answer=finished.answer if finished else "",
        steps=len(state.steps),
        # An attached agent may ask before its first step.
        model_calls=sum(event.type == "model_asked" for event in state.events),
        probes=len(probes),
        seconds=0.0 if started and started.untimed else round(state.time - first_step, 3),
        rollbacks=Rollbacks(
            levels.count(1), levels.count(2), sum(result == "failed" for _, result in ended)
        ),
        side_effects=len(state.side_effects),
        hints_given=len(followed),
        hints_followed=sum(followed),
        rollback_wait=round(_rollback_wait(state), 3),
        crawl_seconds=round(first_step, 3) if state.crawl else 0.0,
        agent=str(started.settings.get("agent", "")) if started else "",
        device=started.device.name if started else "",
        model=started.model.name if started else "",
        simulated=bool(started and (started.model.simulated or not started.device.real)),
        calls_saved=sum(map(calls_saved, state.steps)),
        false_restores=sum(1 for _ in false_restores(state)),
    )


def _rollback_wait(state: RunState) -> float:
    waited = 0.0
    for step in state.steps:
        call = step.calls[0] if step.calls else None
        last = step.probes[-1].finished if step.probes else None
        if call and call.answered and last:
            waited += max(0.0, last.time - call.asked.time - call.answered.seconds)
    return waited
