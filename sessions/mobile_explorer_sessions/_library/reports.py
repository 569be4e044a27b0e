"""The objects that `--json` prints and the MCP server returns."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any, get_args

from mobile_explorer_core._analysis.abridging import Steps, abridged, cut
from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._analysis.transcript import TranscriptStep, by_step, transcript_step
from mobile_explorer_core._record.annotations import Annotations, Cause, Suggestion
from mobile_explorer_core._record.details import ELEMENTS, PROMPT
from mobile_explorer_core._record.state import RunState
from mobile_explorer_sessions._library.contrasts import batch_contrasts, contrasts
from mobile_explorer_sessions._library.entry import LibraryEntry
from mobile_explorer_sessions._library.review import Review, own_review
from mobile_explorer_sessions._library.table import Change, Group, compared, grouped
from mobile_explorer_sessions._store.annotations import storable
from mobile_explorer_sessions._store.session import Session

if TYPE_CHECKING:
    from mobile_explorer_sessions._library.explain import Explained

Report = dict[str, Any]

#: About 5,000 tokens, which leaves an assistant room to read several runs.
_PAGE_CHARACTERS = 18_000
_LONGEST_HEADING = 700


def run_report(session: Session, summary: Summary, review: Review) -> Report:
    said, cause, parted = review.annotations, review.cause, review.divergence
    problems = review.diagnosis.problems
    return {
        **asdict(summary),
        "session": str(session.path),
        "verdict": said.verdict and said.verdict.word,
        "reason": said.verdict.reason if said.verdict else "",
        "problems": [{"kind": x.kind, "step": x.step, "message": x.message} for x in problems],
        "first_wrong_step": cause and cause.step,
        "cause": cause and cause_report(cause),
        "parting": parted and asdict(parted) | {"passed": str(parted.passed)},
        "tags": said.tags,
        "task": said.task,
        "marks": marks_report(said),
        "opinions": [*map(cause_report, said.opinions)],
    }


def cause_report(cause: Cause) -> Report:
    return {"title": cause_title(cause.kind), **asdict(cause)}


def marks_report(said: Annotations) -> list[Report]:
    """Those that count, and then those that wait. A person's own has the author `person`."""
    authors = {(x.step, x.action): x.author for x in said.suggestions if x.accepted}
    counting = [
        Suggestion(authors.get((step, action), "person"), None, step, action, True)
        for step, action in sorted(said.right_actions.items())
    ]
    if cause := said.cause:
        counting.append(Suggestion(cause.author or "person", cause, cause.step, None, True))
    return [mark_report(x) for x in (*counting, *(x for x in said.suggestions if not x.accepted))]


def mark_report(mark: Suggestion) -> Report:
    return {
        "step": mark.step,
        "action": mark.action and mark.action.describe(),
        "cause": mark.cause and cause_report(mark.cause),
        "author": mark.author,
        "accepted": mark.accepted,
    }


def step_report(step: TranscriptStep) -> Report:
    """What is empty is left out, which halves a transcript."""
    return {name: value for name, value in asdict(step).items() if value and name != "worded"}


def transcript_page(state: RunState, review: Review, start: int, count: int) -> Report:
    """It holds fewer steps only if even their actions alone would not fit."""
    state.step(start)
    verdict, cause = review.annotations.verdict, review.cause
    cause = cause and replace(cause, evidence=cut(cause.evidence, _LONGEST_HEADING))
    problems = by_step(review.diagnosis.problems)
    wanted = state.steps[start - 1 : start - 1 + count]
    steps = [transcript_step(state, step, problems.get(step.number, ())) for step in wanted]

    def page(these: Steps) -> Report:
        return {
            "goal": cut(state.started.goal if state.started else "", _LONGEST_HEADING),
            "verdict": verdict and verdict.word,
            "reason": cut(verdict.reason if verdict else "", _LONGEST_HEADING),
            "cause": cause and cause_report(cause),
            "steps": len(state.steps),
            "transcript": [*map(step_report, these)],
            "next": these[-1].step + 1 if these[-1].step < len(state.steps) else None,
        }

    def fits(these: Steps) -> bool:
        return len(compact(page(these))) <= _PAGE_CHARACTERS

    while not fits(kept := abridged(steps, fits)) and len(steps) > 1:
        steps = steps[: len(steps) * 3 // 4]
    return page(kept)


def whole_step(session: Session, state: RunState, number: int) -> Report:
    step, problems = state.step(number), own_review(session, state).diagnosis.problems
    screen = step.started.screen
    calls = [
        {
            "prompt": [
                {"role": part.role, "text": "[picture]" if part.image else part.text}
                for part in PROMPT.load(session, call.asked.prompt).parts
            ],
            "reply": call.answered and call.answered.raw,
        }
        for call in step.calls
    ]
    elements = ELEMENTS.load(session, screen.elements)
    return step_report(transcript_step(state, step, by_step(problems).get(number, ()))) | {
        "size": screen.size,
        "controls": [{"label": x.label, "at": x.centre} for x in elements if x.tappable],
        "calls": calls,
    }


def compact(report: Report) -> str:
    return storable(json.dumps(report, ensure_ascii=False, separators=(",", ":")))


def explained_report(model: str, results: Sequence["Explained"]) -> Report:
    runs = [
        {
            "session": str(each.path),
            "step": each.opinion and each.opinion.step,
            "cause": each.opinion and each.opinion.kind,
            "evidence": each.opinion.evidence if each.opinion else "",
            "marked": each.marked and cause_report(each.marked),
            **{x: getattr(each, x) for x in ("same_step", "same_cause", "reused")},
            **{x: getattr(each, x) for x in ("skipped", "problem")},
        }
        for each in results
    ]
    return {
        "model": model,
        "explained": sum(each.opinion is not None for each in results),
        "reused": sum(each.reused for each in results),
        "unexplained": sum(not (each.opinion or each.skipped) for each in results),
        "skipped": sum(bool(each.skipped) for each in results),
        "runs": runs,
    }


def listing_report(
    found: Sequence[LibraryEntry],
    everything: Sequence[LibraryEntry],
    group_by: str | None,
    page: slice | None = None,
) -> Report:
    """`everything` is what the batches in `found` are held against."""
    report: Report = {"sessions": [*map(entry_report, found[page] if page else found)]}
    if group_by:
        report["groups"] = [*map(group_report, grouped(found, group_by))]
    if group_by == "cause":
        report["contrasts"] = batch_contrasts(found, everything)
    return report


def entry_report(entry: LibraryEntry) -> Report:
    return {each.name: getattr(entry, each.name) for each in fields(entry)} | {
        "path": str(entry.path),
        "cause": entry.cause and cause_report(entry.cause),
        "opinions": [*map(cause_report, entry.opinions)],
    }


def group_report(group: Group) -> Report:
    verdicts = {verdict: group.count(verdict) for verdict in ("passed", "failed")}
    return {"name": group.name, "runs": len(group.entries), **verdicts}


def batches_report(
    names: tuple[str, str], before: Sequence[LibraryEntry], after: Sequence[LibraryEntry]
) -> Report:
    changes = compared(before, after)
    tally = Counter(each.change for each in changes)
    tasks = [
        {
            "task": each.task,
            "change": each.change,
            "before": [str(entry.path) for entry in each.before.entries],
            "after": [str(entry.path) for entry in each.after.entries],
        }
        for each in changes
    ]
    apart = [*contrasts(names[0], before, after), *contrasts(names[1], after, before)]
    return {**{name: tally[name] for name in get_args(Change)}, "contrasts": apart, "tasks": tasks}
