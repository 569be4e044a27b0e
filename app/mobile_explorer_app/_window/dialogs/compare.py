"""Two sessions side by side."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_loader import Loaded, load
from mobile_explorer_app._window.presenters.event_text import OUTCOMES, setting_value
from mobile_explorer_app._window.widgets.basic import (
    Table,
    column,
    flattened,
    label,
    named,
    row,
    tip,
)
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.frame_view import FrameView, Gesture, Scene, step_scene
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_core._analysis.ask_again import deciding_call
from mobile_explorer_core._analysis.diff import RunDiff, StepPair, diff_runs, prompt_diff
from mobile_explorer_core._analysis.step_actions import chosen_action, describe_step
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_core._record.state import Step


class CompareDialog(Dialog):
    def __init__(self, parent: QWidget, a: Path, b: Path) -> None:
        super().__init__(parent, "Compare")
        self._runs: list[Loaded] = []
        self._pairs: tuple[StepPair, ...] = ()
        self.verdict = named(label("Comparing…", "strong", wrap=True), "First divergence")
        self.steps = Table("Aligned steps", ("A", "Differs in        ", "B"), 0)
        self.steps.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.steps.itemSelectionChanged.connect(self._show_pair)
        self.totals, self.prompts = PageView("Totals and settings"), PageView("Prompts")
        self.frames = [FrameView(f"Run {side}", "No such step in this run.") for side in "AB"]
        pictures = []
        self._names = [named(label(tone="muted", wrap=True), f"Name of {side}") for side in "AB"]
        for name, view in zip(self._names, self.frames, strict=True):
            name.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
            name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            name.setFixedHeight(4 * name.fontMetrics().lineSpacing())
            pictures.append(column(name, view, spacing=2))
        left = column(self.steps, row(self.totals, self.prompts), shares=(2, 3))
        body = row(left, *pictures, spacing=10, shares=(3, 1, 1))
        self.setLayout(column(self.verdict, body, margin=12, spacing=8))
        self.resize(1180, 600)
        run_job(self, partial(_compare, a, b), self._show, self.verdict.setText)

    def _show(self, result: tuple[list[Loaded], RunDiff, list[RunVerdict | None]]) -> None:
        self._runs, diff, verdicts = result
        self._pairs, first = diff.pairs, diff.first_divergence
        for side, name, run, summary in zip(
            "AB", self._names, self._runs, (diff.a, diff.b), strict=True
        ):
            title = flattened(run.session.title or summary.goal, 44)
            fork = run.state.started and run.state.started.fork_step
            facts = summary.agent, summary.model, f"fork at {fork}" if fork else ""
            name.setText(f"{side} · {title}\n{flattened(' · '.join(filter(None, facts)), 56)}")
            name.setToolTip(tip(f"{summary.goal}\n{run.session.path}"))
        self.verdict.setText(
            f"The runs part at step {first}: {diff.reason[:400]}."
            if first
            else "Both runs have the same screens and actions at every step."
        )
        for pair in diff.pairs:
            a, b = map(_describe, self._steps_of(pair))
            item = self.steps.add(a, _differences(pair), b)
            if not (pair.same_screen and pair.same_action):
                item.setIcon(1, mark_icon("failure"))
        if item_shown := self.steps.topLevelItem(
            next(
                (n for n, x in enumerate(diff.pairs) if x.a and x.b and n >= (first or 1) - 1),
                (first or 1) - 1,
            )
        ):
            self.steps.setCurrentItem(item_shown)
        self.totals.display(_totals(diff, verdicts))

    def _steps_of(self, pair: StepPair) -> list[Step | None]:
        numbers = zip(self._runs, (pair.a, pair.b), strict=True)
        return [run.state.steps[number - 1] if number else None for run, number in numbers]

    def _show_pair(self) -> None:
        a, b = steps = self._steps_of(self._pairs[self.steps.currentIndex().row()])
        for run, step, view in zip(self._runs, steps, self.frames, strict=True):
            action = chosen_action(step) if step else None
            gestures = (Gesture(action, "action"),) if action else ()
            view.display(step_scene(run.state, run.session, step, gestures) if step else Scene())
        page = Page()
        page.heading("Prompts (− A, + B)")
        if a and b:
            try:
                lines = prompt_diff(a, self._runs[0].session, b, self._runs[1].session)
            except ExplorerError as error:
                lines = [str(error)]
            page.difference(lines or ["No difference is recorded."])
        else:
            page.aside("Only one run has this step.")
        for side, run, step in zip("AB", self._runs, steps, strict=True):
            if step and (call := deciding_call(run.state, step)) and call.answered:
                page.heading(f"Reply of {side}")
                page.code(call.answered.raw or "(empty)")
        self.prompts.display(page)


def _compare(a: Path, b: Path) -> tuple[list[Loaded], RunDiff, list[RunVerdict | None]]:
    first, second = runs = [load(a), load(b)]
    diff = diff_runs(first.state, first.session, second.state, second.session)
    return runs, diff, [run.session.annotations().verdict for run in runs]


def _describe(step: Step | None) -> str:
    if step is None:
        return ""
    words = ": ".join(filter(None, (step.started.screen.title, describe_step(step))))
    return f"{step.number}. {words}"


def _differences(pair: StepPair) -> str:
    if pair.a is None or pair.b is None:
        return f"only in {'B' if pair.a is None else 'A'}"
    same = {"screen": pair.same_screen, "action": pair.same_action, "prompt": pair.same_prompt}
    return next((name for name, agrees in same.items() if not agrees), "")


def _figures(summary: Summary, verdict: RunVerdict | None) -> dict[str, object]:
    undone = summary.rollbacks
    rollbacks = f"{undone.level1}, {undone.level2}, {undone.failed}"
    return {
        "Verdict": verdict.word if verdict else "",
        "Outcome": OUTCOMES[summary.outcome],
        "Steps": summary.steps,
        "Model calls": summary.model_calls,
        "Calls saved": summary.calls_saved,
        "Seconds": f"{summary.seconds:.1f}" if summary.seconds else "",
        "Probes": summary.probes,
        "L1, L2, failed": rollbacks if summary.probes else "",
        "Side effects": summary.side_effects,
    }


def _totals(diff: RunDiff, verdicts: list[RunVerdict | None]) -> Page:
    page = Page()
    page.heading("Totals, simulated" if diff.a.simulated or diff.b.simulated else "Totals")
    a, b = map(_figures, (diff.a, diff.b), verdicts)
    page.table([("", "A", "B"), *((name, a[name], b[name]) for name in a if a[name] or b[name])])
    page.heading("Settings that differ")
    if diff.settings:
        rows = ((each.name, setting_value(each.a), setting_value(each.b)) for each in diff.settings)
        page.table([("", "A", "B"), *rows])
    else:
        page.aside("None.")
    return page
