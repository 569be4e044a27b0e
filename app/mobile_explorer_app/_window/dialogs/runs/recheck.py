"""Puts the steps of some runs to a model, and shows each new answer on its screenshot."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.dialogs.runs.columns import MARKS
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters.event_text import counted
from mobile_explorer_app._window.settings_editors.model_picker import ModelPicker
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_app._window.widgets.frame_view import FrameView, Scene, captioned
from mobile_explorer_app._window.widgets.lazy_table import Column, LazyTable
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.pictures import read_frame
from mobile_explorer_app._window.widgets.progress import Progress, Tell
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._analysis.recheck import Change, RecheckedStep
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import Session
from mobile_explorer_sessions._library.recheck import Recheck, last_recheck, recheck

_Row = tuple[Path, RecheckedStep]
_NAMES: dict[Change, str] = {
    "broken": "broken",
    "still_wrong": "still wrong",
    "fixed": "fixed",
    "changed": "changed",
    "same": "same",
}


class RecheckDialog(Dialog):
    def __init__(self, parent: QWidget, bench: Workbench, names: Mapping[Path, str]) -> None:
        super().__init__(parent, f"Recheck {counted(len(names), 'run')}")
        self._models, self._paths = bench.models, list(names)
        self._wants_kept = True
        self._settings, self._notices = SettingsModel(bench.settings.value, self), Notices()
        picker = ModelPicker(self._settings, bench.models, self._notices)
        picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._instructions = named(QLineEdit(placeholderText="As recorded"), "Instructions")
        self._settings.changed.connect(self._take_instructions)
        self._take_instructions()
        self._marked = QCheckBox("Only steps whose right action is marked")
        self._afresh = QCheckBox("Do not resume a recheck that was cut short")
        self.go = button("Recheck", self.submit, primary=True)
        self._progress = Progress()
        self._totals = named(label("No phone is touched.", "strong", wrap=True), "Totals")
        self._table = LazyTable[_Row](
            "Rechecked steps",
            [
                Column(
                    "Change", lambda x: _NAMES[x[1].change], 11, lambda x: MARKS.get(x[1].change)
                ),
                Column("Run", lambda x: names[x[0]]),
                Column("Step", lambda x: x[1].step, 5),
                Column("Before", lambda x: _described(x[1].before)),
                Column("Now", lambda x: _described(x[1].answer.action)),
            ],
            "A step is fixed or broken where its right action is known: it is marked, or the run "
            "passed.",
        )
        self._view, self._reply = FrameView("The answers on the screen"), PageView("New reply")
        browse = button("Browse…", self._browse)
        left = column(
            row(label("Model"), picker, label("Instructions"), self._instructions, browse),
            row(self._marked, self._afresh, None, self.go, spacing=12),
            self._notices,
            self._progress,
            self._totals,
            self._table,
            self._reply,
            row(None, button("Close", self.reject)),
            shares=(0, 0, 0, 0, 0, 3, 1),
        )
        self.setLayout(row(left, self._view, margin=12, spacing=12, shares=(3, 1)))
        self.resize(1180, 660)
        self._table.picked.connect(self._show_step)
        self.finished.connect(self._leave)
        self._load_kept()

    def submit(self) -> None:
        settings = self._settings.value.changed(
            prompt_file=self._instructions.text().strip() or None
        )
        self._wants_kept = False
        self.go.setEnabled(False)
        self._notices.withdraw("failure", "remarks")
        work = partial(self._work, settings, self._marked.isChecked(), self._afresh.isChecked())
        self._progress.run(work, self._ended)

    def _take_instructions(self) -> None:
        """They can also be named among the model's options."""
        if named_there := self._settings.value.prompt_file:
            self._instructions.setText(named_there)

    def _work(self, settings: Settings, marked: bool, afresh: bool, tell: Tell) -> Recheck:
        reasoner = self._models.reasoner(settings)
        reasoner.load(lambda what, done: tell(done or 0, what))
        return recheck(
            self._paths,
            reasoner,
            settings,
            marked_only=marked,
            afresh=afresh,
            progress=lambda done, of: tell(done / of, f"{done:,} of {counted(of, 'step')}"),
        )

    def _ended(self, result: Recheck | str) -> None:
        self.go.setEnabled(True)
        if isinstance(result, str):
            self._notices.complain(result)
            self._load_kept()
            return
        remarks = {
            "Answers kept from an earlier recheck": result.reused,
            "Steps that had no recorded prompt, and got the workbench's own": result.in_our_words,
            "Steps left out, having neither a prompt nor a screenshot": result.skipped,
        }
        self._notices.tell("remarks", " ".join(f"{x}: {n:,}." for x, n in remarks.items() if n))
        if result.not_kept:
            self._notices.complain(f"Answers were not kept. {' '.join(result.not_kept.values())}")
        self._list(result.steps)

    def _load_kept(self) -> None:
        def take(rows: list[_Row]) -> None:
            if rows and self._wants_kept:
                self._list(rows, "Kept from before: ")

        self._wants_kept = True
        work = partial(_kept, self._paths, lambda: self._wants_kept)
        run_job(self, work, take, self._notices.complain)

    def _list(self, rows: list[_Row], heading: str = "") -> None:
        tally = Counter(step.change for _, step in rows)
        counts = ", ".join(f"{tally[change]:,} {name}" for change, name in _NAMES.items())
        self._totals.setText(f"{heading}{counted(len(rows), 'step')}: {counts}")
        self._table.display(sorted(rows, key=lambda each: [*_NAMES].index(each[1].change)))
        self._table.select(0 if rows else None)
        self._show_step()

    def _show_step(self) -> None:
        page, scene = Page(), Scene()
        if chosen := self._table.chosen:
            path, step = chosen
            gestures = captioned(
                ("Before", step.before, "action"),
                ("Now", step.answer.action, "model"),
                ("Right", step.right, "person"),
            )
            scene = Scene(_screenshot(path, step), gestures=gestures)
            page.code(step.answer.raw or "(empty)")
            page.facts([("Model", step.answer.model), ("Unusable", step.answer.problem)])
        self._view.display(scene)
        self._reply.display(page)

    def _browse(self) -> None:
        def take(path: Path) -> None:
            self._instructions.setText(str(path))

        choose_path(self, "Instructions", take, "Text (*.txt *.md);;All files (*)")

    def _leave(self) -> None:
        self._wants_kept = False
        self._progress.stop()


def _kept(paths: list[Path], wanted: Callable[[], bool]) -> list[_Row]:
    rows: list[_Row] = []
    for path in takewhile(lambda _: wanted(), paths):
        rows += ((path, step) for step in last_recheck(path))
    return rows


def _screenshot(path: Path, step: RecheckedStep) -> Frame:
    with suppress(UsageError), Session(path) as session:
        return read_frame(session, step.screen.frame)
    return Frame(b"")


def _described(action: Action | None) -> str:
    return action.describe() if action else "no action"
