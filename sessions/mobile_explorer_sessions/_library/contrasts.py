"""What sets one batch's failures apart from other runs'."""

import math
from collections import Counter
from collections.abc import Sequence

from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_sessions._library.entry import LibraryEntry
from mobile_explorer_sessions._library.table import not_tried, same_goal

#: In standard errors. A smaller difference comes by chance too often.
_TELLING = 2.0
_FEWEST = 3


def contrasts(name: str, ours: Sequence[LibraryEntry], rest: Sequence[LibraryEntry]) -> list[str]:
    """In sentences. Of `rest`, only the runs of the same tasks count."""
    tasks, own = set(map(_task, ours)), {entry.path for entry in ours}
    theirs = [entry for entry in rest if _task(entry) in tasks and entry.path not in own]
    failed, others = _failures(ours), _failures(theirs)
    batches = {each for entry in theirs for each in _batches(entry)}
    rival = batches.pop() if len(batches) == 1 else "the others"
    lines = _not_asking(name, failed, others, rival)
    mine, yours = (Counter(x.cause.kind for x in each if x.cause) for each in (failed, others))
    del mine["did_not_ask" if lines else ""]
    for kind, count in mine.most_common():
        if count >= _FEWEST and _excess(count, len(failed), yours[kind], len(others)) >= _TELLING:
            told = f"“{cause_title(kind)}” in {count} of its {len(failed)} failures"
            lines.append(f"{name}: {told}{_against(yours[kind], len(others), rival)}.")
    asking, their_asking = (sum(entry.asked for entry in each) for each in (ours, theirs))
    if asking >= _FEWEST and _excess(asking, len(ours), their_asking, len(theirs)) >= _TELLING:
        told = f"asked the user in {asking} of its {len(ours)} runs"
        lines.append(f"{name}: {told}{_against(their_asking, len(theirs), rival)}.")
    if lost := sum(map(not_tried, ours)):
        lines.append(f"{name}: a call or the harness failed in {lost}, left out of its failures.")
    return lines


def batch_contrasts(shown: Sequence[LibraryEntry], everything: Sequence[LibraryEntry]) -> list[str]:
    """For each batch with a run in `shown`. A run with no tag is in its model's batch."""
    members: dict[str, list[LibraryEntry]] = {x: [] for each in shown for x in _batches(each)}
    for entry in everything:
        for name in _batches(entry):
            members.get(name, []).append(entry)
    failing = [name for name in sorted(members) if len(_failures(members[name])) >= _FEWEST]
    return [line for name in failing for line in contrasts(name, members[name], everything)]


def with_same_tasks(
    some: Sequence[LibraryEntry], everything: Sequence[LibraryEntry]
) -> list[LibraryEntry]:
    tasks = set(map(_task, some))
    return [entry for entry in everything if _task(entry) in tasks]


def _batches(entry: LibraryEntry) -> tuple[str, ...]:
    return entry.tags or (entry.model,)


def _task(entry: LibraryEntry) -> str:
    return entry.task or same_goal(entry.goal)


def _failures(entries: Sequence[LibraryEntry]) -> list[LibraryEntry]:
    failed = (x for x in entries if x.verdict == "failed" or (x.verdict is None and x.cause))
    return [entry for entry in failed if not not_tried(entry)]


def _not_asking(
    name: str, failed: list[LibraryEntry], others: list[LibraryEntry], rival: str
) -> list[str]:
    ours, theirs = ([not x.asked for x in each if x.needed_asking] for each in (failed, others))
    if sum(ours) < _FEWEST:
        return []
    against = _against(sum(theirs), len(theirs), rival)
    silent = f"{sum(ours)} of its {len(ours)} failures that needed it"
    return [f"{name}: never asked the user in {silent}{against}."]


def _against(count: int, of: int, rival: str) -> str:
    return f", against {count} of {of} for {rival}" if of else ""


def _excess(count: int, of: int, other: int, other_of: int) -> float:
    """By how many standard errors the first share is the greater."""
    pooled = (count + other) / (of + other_of)
    if not other_of or pooled == 1:
        return 0.0
    error = math.sqrt(pooled * (1 - pooled) * (1 / of + 1 / other_of))
    return (count / of - other / other_of) / error
