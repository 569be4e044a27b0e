"""Has the person's own model read failed runs."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from mobile_explorer_app._window.background.jobs import poster
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters.event_text import counted
from mobile_explorer_app._window.settings_editors.model_picker import ModelPicker
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.cause_page import write_cause
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.lazy_table import Column, LazyTable
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.progress import Progress, Tell
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._analysis.explainer import Explainer, backend_of
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_sessions._library.explain import Explained, agreement, explain

_PROMISE = "Explain sends the model each failed run's transcript, and that of a run that passed."


class ExplainDialog(Dialog):
    def __init__(self, parent: QWidget, bench: Workbench, names: Mapping[Path, str]) -> None:
        super().__init__(parent, f"Explain {counted(len(names), 'run')}")
        self._bench, self._paths, self._chosen = bench, list(names), 0
        self._settings, self._notices = SettingsModel(bench.settings.value, self), Notices()
        picker = ModelPicker(self._settings, bench.models, self._notices)
        picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._afresh = QCheckBox("Also the runs that it has explained before")
        self.go, self._progress = button("Explain", self.submit, primary=True), Progress()
        self._totals = named(label(_PROMISE, "strong", wrap=True), "Totals")
        self._table = LazyTable[Explained](
            "Opinions",
            [
                Column("Run", lambda each: names[each.path], 30),
                Column("The model says", lambda each: _brief(each.opinion), 22),
                Column("You said", lambda each: _brief(each.marked), 22),
                Column(
                    "Evidence", lambda x: x.problem or (x.opinion.evidence if x.opinion else "")
                ),
            ],
            "Its answers are kept as its opinion, beside the cause that the record shows.",
        )
        self._whole = PageView("The whole opinion")
        self._whole.setMaximumHeight(9 * self.fontMetrics().lineSpacing())
        self._whole.hide()
        self._table.picked.connect(self._show_chosen)
        top = row(label("Model"), picker, self._afresh, self.go, spacing=10)
        parts = top, self._notices, self._progress, self._totals, self._table, self._whole
        self.setLayout(column(*parts, row(None, button("Close", self.reject)), margin=12))
        self.resize(1080, 480)
        self.finished.connect(self._progress.stop)
        self.finished.connect(bench.review.read)

    def submit(self) -> None:
        self.go.setEnabled(False)
        self._notices.withdraw("failure")
        self._table.display([])
        self._whole.hide()
        self._chosen = 0
        show = poster(self)
        settings, afresh = self._settings.value, self._afresh.isChecked()

        def work(tell: Tell) -> None:
            reasoner, done = self._bench.models.reasoner(settings), 0
            backend_of(reasoner)
            reasoner.load(lambda what, fraction: tell(fraction or 0, what))

            def poll() -> None:
                tell(done / len(self._paths), f"{done:,} of {counted(len(self._paths), 'run')}")

            for result in explain(self._paths, Explainer(reasoner, settings), afresh, poll):
                done += 1
                if not result.skipped:
                    show(partial(self._add, result))

        self._progress.run(work, self._ended)

    def _add(self, result: Explained) -> None:
        self._table.display([*self._table.items, result])
        # A new row would otherwise take the choice away from one that is being read.
        self._table.select(self._chosen)
        self._show_chosen()

    def _show_chosen(self) -> None:
        if result := self._table.chosen:
            self._chosen, page = self._table.currentIndex().row(), Page()
            write_cause(page, None, [result.opinion] if result.opinion else [], False)
            if result.problem:
                page.text(result.problem)
            self._whole.display(page)
            self._whole.show()

    def _ended(self, trouble: str | None) -> None:
        self.go.setEnabled(True)
        results = self._table.items
        explained = sum(each.opinion is not None for each in results)
        self._totals.setText(f"{counted(explained, 'run')} explained. {agreement(results)}")
        if trouble:
            self._notices.complain(trouble)
        elif not results:
            self._totals.setText("None of these is known to have failed.")


def _brief(cause: Cause | None) -> str:
    return cause_title(cause.kind) + (f", step {cause.step}" if cause.step else "") if cause else ""
