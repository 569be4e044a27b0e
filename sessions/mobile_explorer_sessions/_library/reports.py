"""The objects that `--json` prints and the MCP server returns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any, get_args

from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._analysis.transcript import TranscriptStep
from mobile_explorer_core._record.annotations import Annotations, Cause, Suggestion
from mobile_explorer_sessions._library.contrasts import contrasts
from mobile_explorer_sessions._library.entry import LibraryEntry
from mobile_explorer_sessions._library.review import Review
from mobile_explorer_sessions._library.table import Change, Group, compared
from mobile_explorer_sessions._store.session import Session

Report = dict[str, Any]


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
