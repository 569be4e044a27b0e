"""A run as one reads it: for each step, what the model said, what was done and what came of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mobile_explorer_core._analysis.problems import TITLES, Problem
from mobile_explorer_core._analysis.reasoning import reasoning_of
from mobile_explorer_core._analysis.step_actions import (
    actions_of,
    describe_step,
    events_of,
    interventions,
    is_worded,
)
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import RunState, Step

_ENDINGS = {
    "done": "It said that it was done.",
    "stopped": "The run was stopped.",
    "interrupted": "The run was interrupted.",
}


@dataclass(frozen=True, slots=True)
class TranscriptStep:
    step: int
    screen: str
    """Its title, if it has one."""
    reasoning: str
    action: str
    worded: bool
    """It typed, asked or answered something."""
    intervention: str
    """What a person did in this step."""
    result: tuple[str, ...]
    problems: tuple[str, ...]

    def lines(self) -> list[str]:
        """As plain text."""
        on = f" on '{self.screen}'" if self.screen else ""
        return [
            f"Step {self.step}{on}",
            *(f"  {line}" for line in self.reasoning.splitlines()),
            *([f"  * {self.intervention}"] if self.intervention else []),
            f"  > {self.action}",
            *(f"  = {line}" for line in self.result),
            *(f"  ! {line}" for line in self.problems),
        ]


def transcript(state: RunState, problems: Sequence[Problem] = ()) -> list[TranscriptStep]:
    found = by_step(problems)
    return [transcript_step(state, step, found.get(step.number, ())) for step in state.steps]


def transcript_step(
    state: RunState, step: Step, problems: Sequence[Problem] = ()
) -> TranscriptStep:
    """Reads no blob, so a view can ask for each step as it comes into sight."""
    actions, told = actions_of(step), {problem.seq for problem in problems}
    waiting = step is state.steps[-1] and not (state.finished or actions)
    chosen = f"{step.action.describe()} (not sent yet)" if step.action else "…"
    return TranscriptStep(
        step=step.number,
        screen=step.started.screen.title,
        reasoning=reasoning_of(step),
        action=chosen if waiting else describe_step(step),
        worded=is_worded(step),
        intervention=interventions(state, step),
        result=tuple(_result(state, step, told)),
        problems=tuple(problem.text for problem in problems),
    )


def by_step(problems: Sequence[Problem]) -> dict[int, list[Problem]]:
    found: dict[int, list[Problem]] = {}
    for problem in problems:
        found.setdefault(problem.step, []).append(problem)
    return found


def _result(state: RunState, step: Step, told: set[int]) -> Iterator[str]:
    """Leaves out the events that a problem tells of."""
    if step.probes:
        yield "Probed " + ", ".join(f"'{probe.started.label}'" for probe in step.probes) + "."
    landed = step.inputs[-1].finished if step.inputs else None
    if landed and landed.screen and landed.screen.title not in ("", step.started.screen.title):
        yield f"Led to '{landed.screen.title}'."
    for event in (each for each in events_of(state, step) if each.seq not in told):
        match event:
            case ev.InputFinished(message=message) if message and event.status != "ok":
                yield message
            case ev.Noted(kind=kind) if kind in TITLES or kind == "info":
                yield event.message
            case ev.Noted(kind="replay"):
                yield event.message.partition("\n")[0]
            case ev.ModelAnswered(problem=problem) if problem:
                yield problem
            case ev.RunFinished(outcome=outcome):
                yield event.error or _ENDINGS.get(outcome) or f"{TITLES[outcome]}."
