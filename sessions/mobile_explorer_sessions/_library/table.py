"""Sorting and grouping the table of runs, and comparing two batches of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._language.words import folded, unaccented
from mobile_explorer_sessions._library.entry import LibraryEntry

Change = Literal[
    "broken", "fixed", "failing", "passing", "not_tried", "unjudged", "only_before", "only_after"
]

#: What each column is sorted by.
SORT_KEYS: dict[str, Callable[[LibraryEntry], Any]] = {
    "started": lambda entry: entry.started,
    "name": lambda entry: folded(entry.name),
    "verdict": lambda entry: entry.verdict or "unjudged",
    "outcome": lambda entry: entry.outcome,
    "cause": lambda entry: folded(entry.cause.kind) if entry.cause else "",
    "problems": lambda entry: (len(entry.problems), entry.problems),
    "steps": lambda entry: entry.steps,
    "calls": lambda entry: entry.model_calls,
    "time": lambda entry: entry.seconds,
    "agent": lambda entry: folded(entry.agent),
    "model": lambda entry: folded(entry.model),
    "tags": lambda entry: [folded(tag) for tag in entry.tags],
    "size": lambda entry: entry.size,
}

#: The groups that a run belongs to. It may have several problems or tags, or none.
GROUP_KEYS: dict[str, Callable[[LibraryEntry], Sequence[str | None]]] = {
    "cause": lambda entry: [entry.cause.kind] if entry.cause else [],
    "problem": lambda entry: entry.problems,
    "verdict": lambda entry: [entry.verdict],
    "reason": lambda entry: [entry.reason],
    "error": lambda entry: [entry.error],
    "outcome": lambda entry: [entry.outcome],
    "agent": lambda entry: [entry.agent],
    "model": lambda entry: [entry.model],
    "tag": lambda entry: entry.tags,
    "task": lambda entry: [entry.task or entry.goal],
}


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    """Empty for the runs that have no such value."""
    entries: tuple[LibraryEntry, ...]

    def count(self, verdict: str) -> int:
        return sum(entry.verdict == verdict for entry in self.entries)


@dataclass(frozen=True, slots=True)
class TaskChange:
    """One task's runs in two batches."""

    task: str
    before: Group
    after: Group

    @property
    def change(self) -> Change:
        """Where a task was run several times, by the share of its runs that passed."""
        if not (self.before.entries and self.after.entries):
            return "only_before" if self.before.entries else "only_after"
        if any(all(map(not_tried, side.entries)) for side in (self.before, self.after)):
            return "not_tried"
        before, after = _success(self.before), _success(self.after)
        if before is None or after is None:
            return "unjudged"
        if before != after:
            return "fixed" if after > before else "broken"
        return "passing" if after == 1 else "failing"


def ordered(
    entries: Iterable[LibraryEntry], by: str, descending: bool = False
) -> list[LibraryEntry]:
    """`by` is one of SORT_KEYS. Equal rows stay in their order."""
    return sorted(entries, key=SORT_KEYS[by], reverse=descending)


def grouped(entries: Iterable[LibraryEntry], by: str) -> list[Group]:
    """`by` is one of GROUP_KEYS. The largest group comes first, and that with no value last.

    A run that passed is in no group of causes.
    """
    members: dict[str, list[LibraryEntry]] = defaultdict(list)
    # A filter ignores letter case, so its count would differ if a group did not.
    spelt: dict[str, str] = {}
    for entry in entries:
        if by == "cause" and entry.verdict == "passed" and not entry.cause:
            continue
        for name in GROUP_KEYS[by](entry) or [""]:
            members[spelt.setdefault(folded(name or ""), name or "")].append(entry)
    groups = (Group(name, tuple(found)) for name, found in members.items())
    return sorted(groups, key=lambda group: (not group.name, -len(group.entries), group.name))


def batch(entries: Iterable[LibraryEntry], name: str) -> list[LibraryEntry]:
    """The runs with this tag, or failing any, those of this model or agent."""
    entries, wanted = list(entries), unaccented(name)
    tagged = [each for each in entries if wanted in map(unaccented, each.tags)]
    return tagged or [x for x in entries if wanted in (unaccented(x.model), unaccented(x.agent))]


def known_batch(entries: Iterable[LibraryEntry], name: str) -> list[LibraryEntry]:
    if not (found := batch(entries, name)):
        raise UsageError(f"There is no batch {name!r}. 'sessions list --group-by tag' lists them.")
    return found


def one_of(known: dict[str, Any], given: str | None, option: str) -> str | None:
    name = given and given.strip().lower()
    if name and name not in known:
        raise UsageError(f"{option}: there is no {given!r}. Choose from: {', '.join(known)}.")
    return name


def compared(before: Sequence[LibraryEntry], after: Sequence[LibraryEntry]) -> list[TaskChange]:
    """What broke comes first, then what was fixed. A run with no task's name goes by its goal."""
    names = {same_goal(each.goal): each.task for each in (*before, *after) if each.task}
    sides: dict[str, tuple[list[LibraryEntry], list[LibraryEntry]]] = defaultdict(lambda: ([], []))
    for side, entries in enumerate((before, after)):
        for entry in entries:
            if entry.outcome != "unreadable":
                goal = same_goal(entry.goal)
                sides[entry.task or names.setdefault(goal, entry.goal)][side].append(entry)
    changes = (
        TaskChange(task, Group(task, tuple(old)), Group(task, tuple(new)))
        for task, (old, new) in sides.items()
    )
    return sorted(changes, key=lambda each: (get_args(Change).index(each.change), each.task))


def same_goal(goal: str) -> str:
    """Equal for goals that differ only in case or spacing."""
    return folded(goal)


def not_tried(entry: LibraryEntry) -> bool:
    """It failed by no mistake of the model's, so it says nothing about that model."""
    return entry.verdict != "passed" and entry.cause is not None and entry.cause.kind == "harness"


def _success(group: Group) -> float | None:
    verdicts = [entry.verdict for entry in group.entries if not not_tried(entry)]
    passed, failed = verdicts.count("passed"), verdicts.count("failed")
    return passed / (passed + failed) if passed + failed else None
