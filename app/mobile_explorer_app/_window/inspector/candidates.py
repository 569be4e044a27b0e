"""The controls that were weighed for a probe, and why some were left alone."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox

from mobile_explorer_app._window.inspector.page_tab import DAMAGED
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.basic import Table, column, label, named, tip
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_core._analysis.what_if import priority_under
from mobile_explorer_core._record.details import CANDIDATES
from mobile_explorer_core._record.events import CandidatesRanked

_COLUMNS = {
    "Control": "The one that was probed has a dot",
    "Rel.": "Relevance: the cosine of its text with the goal",
    "Ahead": "Look-ahead: the score of what is known to lie behind it",
    "−λ  ": "The penalty for having been probed before",
    "Prio.": "Priority: the better of relevance and look-ahead, less the penalty",
    "Skipped": "Why it may not be probed",
}


class CandidatesTab(Panel):
    def __init__(self, model: SessionModel, settings: SettingsModel) -> None:
        super().__init__(model.settled, model.grew, settings.changed)
        self._model, self._settings = model, settings
        self._ranking: CandidatesRanked | None = None
        self._shown: object = None
        self.choices = named(QComboBox(), "Choice of probe", "The step's choices of what to probe")
        self.choices.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choices.activated.connect(lambda: model.seek(self.choices.currentData()))
        self.table = Table("Candidates", list(_COLUMNS), wide=len(_COLUMNS) - 1)
        self.table.setColumnWidth(0, self.fontMetrics().horizontalAdvance("n" * 17))
        for position, explanation in enumerate(_COLUMNS.values()):
            self.table.headerItem().setToolTip(position, tip(explanation))
        self.table.itemSelectionChanged.connect(self._pick)
        self.remark = label(tone="muted", wrap=True)
        self.setLayout(column(self.choices, self.table, self.remark, spacing=3))

    def refresh(self) -> None:
        model = self._model
        rankings = model.step.rankings if model.step else []
        position = max(sum(each.seq <= model.playhead for each in rankings) - 1, 0)
        self._ranking = rankings[position] if rankings else None
        final = model.settings.get("revisit_penalty")
        penalty = self._settings.value.revisit_penalty
        tried = None if model.live or penalty == final else penalty
        if (shown := (self._ranking, len(rankings), tried, self.palette())) == self._shown:
            return
        self._shown = shown
        self.choices.clear()
        for number, each in enumerate(rankings, 1):
            words = f"{number} of {len(rankings)}: depth {each.depth}, on {each.screen.title[:80]}"
            self.choices.addItem(words, each.seq)
        self.choices.setCurrentIndex(position)
        self.choices.setVisible(bool(rankings))
        self.remark.setText("" if tried is None else f"Ranked again with λ = {tried:g}.")
        with QSignalBlocker(self.table):
            self._fill(tried)

    def _fill(self, tried: float | None) -> None:
        ranking = self._ranking
        candidates = self._model.detail(CANDIDATES, ranking.candidates) if ranking else ()
        self.table.clear()
        self.table.empty = (
            DAMAGED if candidates is None else "No controls were ranked in this step."
        )
        rows = [
            (each.priority if tried is None else priority_under(each, tried), each)
            for each in candidates or ()
        ]
        if tried is not None:
            rows.sort(key=lambda pair: -pair[0])
        for priority, each in rows:
            item = self.table.add(
                each.label,
                f"{each.relevance:.2f}",
                "" if each.look_ahead is None else f"{each.look_ahead:.2f}",
                f"{priority_under(each, 0) - priority:.2f}" if each.probed_before else "",
                f"{priority:.2f}",
                each.skipped,
                key=each.element,
                muted=bool(each.skipped),
            )
            if ranking and each.element == ranking.chosen:
                item.setIcon(0, mark_icon("probe"))

    def _pick(self) -> None:
        if self._ranking and (chosen := self.table.selectedItems()):
            index, screen = chosen[0].data(0, Qt.ItemDataRole.UserRole), self._ranking.screen
            element = next((e for e in self._model.elements(screen) if e.index == index), None)
            self._model.pick(screen, element)
            self.remark.setText(chosen[0].text(5) and f"Skipped: {chosen[0].text(5)}")
