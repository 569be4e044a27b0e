"""Two batches of runs, task by task: what was fixed and what broke."""

from collections import Counter
from itertools import combinations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from mobile_explorer_app._window.dialogs.runs.columns import MARKS, cause_cell, problem_title
from mobile_explorer_app._window.widgets.basic import button, column, flattened, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.lazy_table import Column, LazyTable
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_sessions import LibraryEntry
from mobile_explorer_sessions._library.contrasts import contrasts
from mobile_explorer_sessions._library.table import Change, Group, TaskChange, batch, compared

_CHANGES: dict[Change, str] = {
    "broken": "broken",
    "fixed": "fixed",
    "failing": "still failing",
    "passing": "still passing",
    "not_tried": "not the model's doing",
    "unjudged": "with no verdict",
    "only_before": "only before",
    "only_after": "only after",
}


class BatchesDialog(Dialog):
    compare_wanted = Signal(object, object)

    def __init__(self, parent: QWidget, entries: list[LibraryEntry]) -> None:
        super().__init__(parent, "Compare batches")
        self._entries = entries
        oldest_first = entries[::-1]
        tags = dict.fromkeys(tag for each in oldest_first for tag in each.tags)
        makers = [name for each in oldest_first for name in (each.model, each.agent) if name]
        self._sides = [named(QComboBox(), name) for name in ("Before", "After")]
        for side, chosen in zip(self._sides, _likely_pair(entries, list(tags)), strict=True):
            for name in dict.fromkeys([*tags, *makers]):
                side.addItem(flattened(name, 60), name)
            side.setCurrentIndex(min(chosen, side.count() - 1))
            side.currentIndexChanged.connect(self._refresh)
        self._totals = named(label(tone="strong", wrap=True), "Totals")
        self._table = LazyTable[TaskChange](
            "Tasks",
            [
                Column("Change", lambda x: _CHANGES[x.change], 16, lambda x: MARKS.get(x.change)),
                Column("Task", lambda each: each.task),
                Column("Before", lambda each: _fared(each.before)),
                Column("After", lambda each: _fared(each.after)),
            ],
            "A batch is the runs with one tag, or of one model or agent.",
        )
        self._table.picked.connect(self._enable)
        self._table.activated.connect(self._open)
        self._side_by_side = button("Show the two runs", self._open, primary=True)
        before, after = self._sides
        top = row(label("Before"), before, label("After"), after, shares=(0, 1, 0, 1))
        bottom = row(None, button("Close", self.reject), self._side_by_side)
        self._contrasts = PageView("What sets them apart")
        parts = top, self._totals, self._contrasts, self._table, bottom
        self.setLayout(column(*parts, margin=12, spacing=8, shares=(0, 0, 1, 3)))
        self.resize(980, 600)
        self._refresh()

    def _refresh(self) -> None:
        old, new = (side.currentData() or "" for side in self._sides)
        before, after = batch(self._entries, old), batch(self._entries, new)
        changes = compared(before, after)
        apart = [*contrasts(old, before, after), *contrasts(new, after, before)]
        self._contrasts.display(contrasts_page(apart))
        self._contrasts.setVisible(bool(apart))
        tally = Counter(each.change for each in changes)
        self._totals.setText(", ".join(f"{n} {_CHANGES[change]}" for change, n in tally.items()))
        self._table.display(changes)
        self._table.select(0 if changes else None)
        self._enable()

    def _enable(self) -> None:
        task = self._table.chosen
        self._side_by_side.setEnabled(bool(task and task.before.entries and task.after.entries))

    def _open(self) -> None:
        if (task := self._table.chosen) and self._side_by_side.isEnabled():
            # Of several runs of the task, those that show the change.
            ends = ("failed", "passed") if task.change == "fixed" else ("passed", "failed")
            runs = (
                next((each for each in side.entries if each.verdict == end), side.entries[0])
                for side, end in zip((task.before, task.after), ends, strict=True)
            )
            self.compare_wanted.emit(*(each.path for each in runs))


def contrasts_page(lines: list[str]) -> Page:
    page = Page()
    page.heading("What sets the failures apart")
    for line in lines:
        name, colon, told = line.partition(": ")
        page.lead(name + colon.strip(), told)
    return page


def _likely_pair(entries: list[LibraryEntry], tags: list[str]) -> tuple[int, int]:
    """The positions of the newest two batches that have a goal in common."""
    goals: dict[str, set[str]] = {tag: set() for tag in tags}
    for each in entries:
        for tag in each.tags:
            goals[tag].add(each.goal)
    pairs = combinations(reversed(range(len(tags))), 2)
    alike = ((old, new) for new, old in pairs if not goals[tags[old]].isdisjoint(goals[tags[new]]))
    return next(alike, (max(len(tags) - 2, 0), max(len(tags) - 1, 1)))


def _fared(runs: Group) -> str:
    if len(runs.entries) != 1:
        return f"{runs.count('passed')} of {len(runs.entries)} passed" if runs.entries else ""
    (run,) = runs.entries
    why = [cause_cell(run)] if run.cause else map(problem_title, run.problems)
    return " · ".join((run.verdict or "no verdict", *why))
