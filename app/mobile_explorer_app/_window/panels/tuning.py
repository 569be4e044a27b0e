"""The d, λ and δ sliders, and what moving them would have done to a recording."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.basic import (
    Slider,
    button,
    column,
    holding,
    label,
    named,
    row,
    tip,
)
from mobile_explorer_core._analysis.what_if import Distribution, Effect, WhatIf
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.state import RunState


@dataclass(frozen=True, slots=True)
class Knob:
    symbol: str
    title: str
    most: int
    per_unit: int
    explanation: str


KNOBS = {
    "depth": Knob(
        "d",
        "Depth",
        5,
        1,
        "How many taps deep a probe may go. Deeper probes find more, and take longer to undo. "
        "0 turns probing off.",
    ),
    "revisit_penalty": Knob(
        "λ",
        "Revisit penalty",
        2,
        100,
        "Taken off the relevance of a control that was probed before. "
        "The higher it is, the sooner probes move on to new controls.",
    ),
    "delta": Knob(
        "δ",
        "pHash threshold",
        64,
        1,
        "By how many of 64 bits a screen's pHash may differ and still count as restored. "
        "Too low rejects good rollbacks; too high accepts wrong screens.",
    ),
}


class Tuning(QWidget):
    rerun_wanted = Signal(int)
    """From this step."""

    def __init__(self, model: SessionModel, settings: SettingsModel) -> None:
        super().__init__()
        self._model, self._settings = model, settings
        self.what_if: WhatIf | None = None
        self._trouble = ""
        self._suggested: int | None = None
        self._rerun_from: int | None = None
        self.sliders: dict[str, Slider] = {}
        self._values = {name: label(tone="strong") for name in KNOBS}
        layout = column(margin=8, spacing=2)
        for name, knob in KNOBS.items():
            slider = self.sliders[name] = Slider()
            slider.setRange(0, knob.most * knob.per_unit)
            slider.setPageStep(max(1, slider.maximum() // 20))
            slider.valueChanged.connect(partial(self._slid, name))
            title = named(label(f"{knob.title} {knob.symbol}"), knob.title, knob.explanation)
            layout.addLayout(row(title, None, self._values[name]))
            layout.addWidget(named(slider, f"{knob.title} {knob.symbol}", knob.explanation))
        self.consequences = named(label(wrap=True), "Consequences")
        words = QScrollArea(widgetResizable=True)
        words.setWidget(holding(column(self.consequences, None)))
        words.setMinimumHeight(48)
        self.rerun = button("Rerun", self._rerun, primary=True)
        self.jump = button("Show", lambda: model.reveal(model.divergence or 0))
        self.jump.setToolTip(tip("Go to the first thing that would have been different"))
        self.reset = button("Reset", self.adopt)
        self.reset.setToolTip(tip("Back to the recording's own values"))
        self.suggestion = button("Use the suggested δ", self._take_suggestion)
        layout.addWidget(words, 1)
        layout.addLayout(row(self.jump, self.suggestion, self.reset, spacing=4))
        layout.addWidget(self.rerun)
        self.setLayout(layout)
        settings.changed.connect(self._refresh)
        model.replaced.connect(self._study)
        model.ended.connect(self._study)
        self._refresh()

    def adopt(self) -> None:
        """Put the sliders where the shown run had them."""
        state, recorded = self._model.state, self._model.settings
        try:
            self._settings.change(**{name: recorded[name] for name in KNOBS if name in recorded})
        except UsageError as error:
            self._studied(state, f"The recording's settings cannot be used: {error}")

    def _slid(self, name: str, position: int) -> None:
        per_unit = KNOBS[name].per_unit
        self._settings.change(**{name: position / per_unit if per_unit > 1 else position})

    def _study(self) -> None:
        model = self._model
        self.what_if, self._trouble, self._suggested = None, "", None
        if model.state.events and not model.live:
            done = partial(self._studied, model.state)
            run_job(self, partial(WhatIf, model.state, model.blobs), done, done)
        self._refresh()

    def _studied(self, state: RunState, result: WhatIf | str) -> None:
        if state is not self._model.state:
            return
        if isinstance(result, str):
            self._trouble = result
        else:
            self.what_if = result
            self._suggest(result.distribution)
        self._refresh()

    def _suggest(self, distribution: Distribution) -> None:
        self._suggested = distribution.suggestion()
        if self._suggested is not None:
            self.suggestion.setText(f"Try δ = {self._suggested}")
            self.suggestion.setToolTip(
                tip("The least δ that accepts each screen whose tree and pixels matched.")
            )

    def _take_suggestion(self) -> None:
        self._settings.change(delta=self._suggested)

    def _refresh(self) -> None:
        values = {name: getattr(self._settings.value, name) for name in KNOBS}
        for name, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(round(values[name] * KNOBS[name].per_unit))
            self._values[name].setText(f"{values[name]:g}")
        effects = self.what_if.effects(values) if self.what_if else []
        self._model.set_divergence(effects[0].divergence if effects else None)
        starts = [seq for e in effects for seq in (e.divergence, e.unknown_from) if seq is not None]
        self._rerun_from = self._step_of(min(starts)) if starts else None
        self.rerun.setText(f"Rerun from step {self._rerun_from}")
        self.rerun.setVisible(self._rerun_from is not None)
        self.jump.setVisible(self._model.divergence is not None)
        self.reset.setVisible(bool(effects))
        self.suggestion.setVisible(not starts and self._suggested not in (None, values["delta"]))
        self.consequences.setText(self._explain(effects))

    def _step_of(self, seq: int) -> int:
        return max(self._model.state.events[seq].step, 1)

    def _explain(self, effects: list[Effect]) -> str:
        if self._model.live or not self._model.state.events:
            return "During a run, a change takes effect at the next step."
        if self.what_if is None:
            return self._trouble or "Reading the recording…"
        if not any(name in self.what_if.recorded for name in KNOBS):
            return "This run was recorded without d, λ and δ."
        lines = [f"{KNOBS[each.setting].symbol}: {each.summary}." for each in effects]
        if effects and (seq := effects[0].divergence) is not None:
            lines.append(f"First, in step {self._step_of(seq)}, {effects[0].first}.")
        return "\n".join(lines) or "Move a slider to see what it would have changed in this run."

    def _rerun(self) -> None:
        self.rerun_wanted.emit(self._rerun_from)
