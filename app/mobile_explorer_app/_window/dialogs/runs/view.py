"""The table of runs: search, filter, group and sort them, and open one where it went wrong."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.dialogs.runs.batches import BatchesDialog, contrasts_page
from mobile_explorer_app._window.dialogs.runs.columns import (
    COLUMNS,
    problem_title,
    sort_key,
    telling_columns,
)
from mobile_explorer_app._window.dialogs.runs.explain import ExplainDialog
from mobile_explorer_app._window.dialogs.runs.preview import Preview
from mobile_explorer_app._window.dialogs.runs.recheck import RecheckDialog
from mobile_explorer_app._window.models.library_model import LibraryModel, RunSearch
from mobile_explorer_app._window.presenters.event_text import counted
from mobile_explorer_app._window.widgets.basic import (
    Line,
    button,
    column,
    flattened,
    holding,
    label,
    named,
    row,
    splitter,
)
from mobile_explorer_app._window.widgets.dialogs import ask_text, choose_path
from mobile_explorer_app._window.widgets.lazy_table import Column, LazyTable
from mobile_explorer_app._window.widgets.page import PageView
from mobile_explorer_app._window.widgets.session_list import STATES
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_sessions import Library, LibraryEntry
from mobile_explorer_sessions._library.contrasts import batch_contrasts, with_same_tasks
from mobile_explorer_sessions._library.scan import sessions_within
from mobile_explorer_sessions._library.table import GROUP_KEYS, Group, grouped, ordered

_VERDICTS = {"Any verdict": "", "Failed": "failed", "Passed": "passed", "No verdict": "none"}
#: No tag has a line break.
_IMPORTED = "\nimported"


class RunsView(QWidget):
    open_wanted = Signal(object, object)
    """With a path, and perhaps a step."""
    compare_wanted = Signal(object, object)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window, Qt.WindowType.Window)
        self.resize(bench.window.size() * 0.94)
        self._bench, self._library = bench, bench.library
        self._all = Group("All runs", ())
        self._imported: set[str] = set()
        """The names of the files that the latest import brought."""
        self._contrasts = PageView("What sets them apart")
        hint = "Search goals, errors, prompts and replies"
        self.query = named(QLineEdit(placeholderText=hint, clearButtonEnabled=True), "Search runs")
        self._verdict, self._tag = named(QComboBox(), "Verdict"), named(QComboBox(), "Batch")
        for name, verdict in _VERDICTS.items():
            self._verdict.addItem(name, verdict)
        self._tag.setMinimumContentsLength(16)
        self.group_by = named(QComboBox(), "Group by")
        self.group_by.addItems(list(GROUP_KEYS))
        counts = [
            Column[Group]("Group", self._group_name),
            Column[Group]("Runs", lambda group: len(group.entries), 5),
            Column[Group]("Failed", lambda group: group.count("failed"), 6),
        ]
        self.groups = LazyTable[Group]("Groups", counts)
        self.table = LazyTable[LibraryEntry]("Runs", list(COLUMNS.values()))
        self._headings = self.table.horizontalHeader()
        self._headings.setSortIndicatorShown(True)
        self._headings.setSortIndicator(len(COLUMNS) - 1, Qt.SortOrder.DescendingOrder)
        self._preview, self._status = Preview(), named(Line("muted"), "Counts")
        self._open = button("Open the first wrong step", self._open_chosen, primary=True)
        self._on_listed = (
            button("Tag these…", self._ask_tag),
            button("Explain these…", partial(self._ask_a_model, ExplainDialog)),
            button("Recheck these…", partial(self._ask_a_model, RecheckDialog)),
        )
        self._lay_out()
        self._contrasts.hide()

        self._search = RunSearch(self._library, self.query)
        self._search.changed.connect(self._group)
        self.query.returnPressed.connect(self._search.look)
        for box in (self._verdict, self._tag, self.group_by):
            box.currentIndexChanged.connect(self._group)
        self.groups.picked.connect(self._list)
        self._headings.sortIndicatorChanged.connect(self._list)
        self.table.picked.connect(self._show_chosen)
        self.table.activated.connect(self._open_chosen)
        self._watch(bench.library)

    def _lay_out(self) -> None:
        commands, sources = self._bench.commands, QMenu(self)
        sources.addActions([commands.import_run, commands.import_file])
        sources.addSeparator()
        sources.addAction(
            "Show a folder of sessions…", partial(choose_path, self, "Open", self._turn_to)
        )
        sources.addAction("Show the library", partial(self._turn_to, None))
        source = button("Import or show", lambda: None)
        source.setMenu(sources)
        compare = button("Compare batches…", self._compare_batches)
        top = row(self.query, self._verdict, self._tag, source, compare)
        by = row(label("Group by"), self.group_by, shares=(0, 1))
        groups = holding(column(by, self.groups, self._contrasts, shares=(0, 1, 1)))
        runs = splitter(self.table, self._preview, orientation=Qt.Orientation.Vertical)
        runs.setSizes([480, 320])
        panes = splitter(groups, runs)
        panes.setSizes([290, self.width() - 290])
        panes.setStretchFactor(1, 1)
        bottom = row(self._status, *self._on_listed, self._open)
        self.setLayout(column(top, panes, bottom, margin=8, shares=(0, 1)))

    def showEvent(self, event: QShowEvent) -> None:
        self._library.rescan()
        self._take_entries()

    def show_imported(self, sessions: list[Path]) -> None:
        """With no search, filter or group to hide any of them."""
        self._imported = {path.name for path in sessions}
        self.query.clear()
        self._verdict.setCurrentIndex(0)
        self._list_batches(_IMPORTED if sessions else "")
        self.groups.select(None)
        self._turn_to(None)

    def _turn_to(self, folder: Path | None) -> None:
        """Such as an experiment's, whose sessions are not in the library."""
        old = self._library
        for connection in self._connections:
            QObject.disconnect(connection)
        if old.folder:
            old.deleteLater()
        self._watch(LibraryModel(self, sessions_within(folder)) if folder else self._bench.library)
        self._library.rescan()
        self._take_entries()

    def _watch(self, library: LibraryModel) -> None:
        self._library = self._search.library = library
        self.setWindowTitle(f"Runs in {library.folder}" if library.folder else "Runs")
        self._connections = (
            library.changed.connect(self._take_entries),
            library.failed.connect(self._status.say),
        )

    def _take_entries(self) -> None:
        if self.isVisible():
            self._list_batches(self._tag.currentData())
            self.table.show_columns(telling_columns(self._library.entries))
            self._search.look()

    def _list_batches(self, chosen: str) -> None:
        with QSignalBlocker(self._tag):
            self._tag.clear()
            self._tag.addItem("Every batch", "")
            if self._imported and not self._library.folder:
                self._tag.addItem(f"Just imported ({len(self._imported):,})", _IMPORTED)
            for tag in sorted({tag for each in self._library.entries for tag in each.tags}):
                self._tag.addItem(flattened(tag, 60), tag)
            self._tag.setCurrentIndex(max(self._tag.findData(chosen), 0))

    def _group(self) -> None:
        verdict, tag = self._verdict.currentData(), self._tag.currentData()
        wanted = tuple(
            each
            for each in self._search.found
            if verdict in ("", each.verdict or "none")
            and (
                each.path.name in self._imported
                if tag == _IMPORTED
                else not tag or tag in each.tags
            )
        )
        self._compare_with_the_rest(wanted)
        was = self.groups.chosen if self.groups.chosen is not self._all else None
        self._all = Group(self._all.name, wanted)
        groups = [self._all, *grouped(wanted, self.group_by.currentText())]
        self.groups.display(groups)
        again = (n for n, each in enumerate(groups) if n and was and each.name == was.name)
        self.groups.select(next(again, 0))
        self._list()

    def _compare_with_the_rest(self, shown: tuple[LibraryEntry, ...]) -> None:
        def take(lines: list[str]) -> None:
            if shown is self._all.entries:
                self._contrasts.display(contrasts_page(lines))
                self._contrasts.setVisible(bool(lines))

        everything, new = self._library.entries, self._tag.currentData() == _IMPORTED

        def work() -> list[str]:
            # What an earlier batch does, and the new one does not, sets the new one apart too.
            return batch_contrasts(with_same_tasks(shown, everything) if new else shown, everything)

        run_job(self, work, take, self._status.say)

    def _group_name(self, group: Group) -> str:
        by = self.group_by.currentText()
        if by == "cause" and group is not self._all:
            return cause_title(group.name) or "No cause found"
        name = problem_title(group.name) if by == "problem" else group.name
        return (STATES.get(name, name) if by == "outcome" else name) or f"No {by}"

    def _list(self) -> None:
        library, was = self._library, self.table.chosen
        key = sort_key(self._headings.sortIndicatorSection())
        descending = self._headings.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        listed = ordered((self.groups.chosen or self._all).entries, key, descending)
        none = "No run matches." if library.entries else "No runs yet. Make some, or import them."
        self.table.empty = library.trouble or (none if library.scanned else "Reading the sessions…")
        self.table.display(listed)
        name = was.path.name if was else None
        again = (n for n, each in enumerate(listed) if name and each.path.name == name)
        self.table.select(next(again, None))
        tally = Counter(each.verdict for each in listed)
        self._status.say(
            f"{counted(len(listed), 'run')}: {tally['failed']:,} failed, "
            f"{tally['passed']:,} passed, {tally[None]:,} with no verdict"
            + f" · still reading {library.waiting:,} more"
            * bool(library.waiting)
        )
        for each in self._on_listed:
            each.setEnabled(bool(listed))
        self._show_chosen()

    def _show_chosen(self) -> None:
        entry = self.table.chosen
        self._preview.present(entry)
        self._open.setEnabled(entry is not None)
        plain = entry and not entry.first_wrong_step
        self._open.setText("Open the run" if plain else "Open the first wrong step")

    def _open_chosen(self) -> None:
        if entry := self.table.chosen:
            self.open_wanted.emit(entry.path, entry.first_wrong_step)
            self._bench.window.activateWindow()
            # Most desktops keep this window above the main one. It comes back as it was left.
            self.hide()

    def _listed(self) -> list[LibraryEntry]:
        return [each for each in self.table.items if each.outcome not in ("running", "unreadable")]

    def _ask_tag(self) -> None:
        paths = [each.path for each in self._listed()]

        def tag_all(name: str, library: Library) -> None:
            for path in paths:
                library.tag(path, [name])

        def keep(name: str) -> None:
            if name.strip():
                self._library.edit(partial(tag_all, name))

        prompt = f"A tag for the {counted(len(paths), 'run')} listed, which makes them a batch:"
        ask_text(self, "Tag", prompt, "", keep)

    def _ask_a_model(self, dialog: type[RecheckDialog | ExplainDialog]) -> None:
        if self._bench.runner.control:
            self._status.say("A run is using the model. Stop it first.")
        else:
            dialog(self, self._bench, {x.path: x.name for x in self._listed()}).open()

    def _compare_batches(self) -> None:
        dialog = BatchesDialog(self, self._library.entries)
        dialog.compare_wanted.connect(self.compare_wanted)
        dialog.show()
