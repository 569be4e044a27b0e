"""Two sessions side by side."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_loader import Loaded, load
from mobile_explorer_app._window.presenters.event_text import OUTCOMES, setting_value
from mobile_explorer_app._window.presenters.run_shape import shape_of
from mobile_explorer_app._window.widgets.basic import (
    Line,
    column,
    flattened,
    holding,
    label,
    named,
    row,
)
from mobile_explorer_app._window.widgets.card import Card
from mobile_explorer_app._window.widgets.card_list import CardList
from mobile_explorer_app._window.widgets.cause_page import LONGEST_PREAMBLE, write_cause
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.frame_view import FrameView, Gesture, Scene, step_scene
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.step_card import step_card, wrong_step_flag
from mobile_explorer_core._analysis.ask_again import deciding_call
from mobile_explorer_core._analysis.diff import RunDiff, StepPair, diff_runs, prompt_diff
from mobile_explorer_core._analysis.step_actions import chosen_action, interventions, is_worded
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._record.annotations import Cause, RunVerdict
from mobile_explorer_core._record.state import Step

if TYPE_CHECKING:
    from mobile_explorer_sessions._library.review import Review

#: Two long thoughts side by side would fill the dialog, so they are whole only beside the list.
_LONGEST_REASONING = 260


class CompareDialog(Dialog):
    def __init__(self, parent: QWidget, a: Path, b: Path) -> None:
        super().__init__(parent, "Compare")
        self._runs: list[Loaded] = []
        self._pairs: tuple[StepPair, ...] = ()
        self._causes: list[Cause | None] = []
        self.verdict = named(label("Comparing…", "strong", wrap=True), "First divergence")
        self.steps = CardList("Aligned steps", self._cards)
        self.steps.picked.connect(self._show_pair)
        self._worded = QCheckBox("Only what was typed, asked and answered")
        self._worded.toggled.connect(self._list)
        self._all_pairs: tuple[StepPair, ...] = ()
        self.totals, self.prompts = PageView("Totals and settings"), PageView("Prompts")
        self.frames = [FrameView(f"Run {side}", "No such step in this run.") for side in "AB"]
        self._names = [named(Line("strong"), f"Name of {side}") for side in "AB"]
        self._pictures = holding(row(*self.frames))
        details = column(self._pictures, self.prompts, self.totals, shares=(5, 4, 4))
        body = row(column(row(*self._names), self.steps, spacing=2), details, shares=(2, 1))
        top = row(self.verdict, self._worded, spacing=16, shares=(1, 0))
        self.setLayout(column(top, body, margin=10, spacing=8, shares=(0, 1)))
        self.resize((parent.window().size() * 0.96).expandedTo(QSize(1180, 640)))
        run_job(self, partial(_compare, a, b), self._show, self.verdict.setText)

    def _show(self, result: "tuple[list[Loaded], RunDiff, list[Review]]") -> None:
        self._runs, diff, reviews = result
        self._all_pairs, first = diff.pairs, diff.first_divergence
        self._causes = [review.cause for review in reviews]
        verdicts = [review.annotations.verdict for review in reviews]
        sides = zip("AB", self._names, self._runs, (diff.a, diff.b), verdicts, strict=True)
        origins = {x.replay_of or x.forked_from for run in self._runs if (x := run.state.started)}
        for side, name, run, summary, verdict in sides:
            started = run.state.started
            fork = started and started.fork_step
            facts = (
                "original" if run.session.path.name in origins else "",
                "replay" if started and started.replay_of and not fork else "",
                verdict.word if verdict else "",
                summary.model,
                summary.agent,
                f"fork at {fork}" if fork else "",
                run.session.title or summary.goal,
            )
            name.say(" · ".join(filter(None, (side, *facts))))
        self._pictures.setVisible(any(shape_of(run.state, False).pictures for run in self._runs))
        self.verdict.setText(
            f"The runs part at step {first}: {diff.reason[:400]}."
            if first
            else "Both runs have the same screens and actions at every step."
        )
        self.totals.display(_totals(diff, verdicts, self._causes))
        self._list()

    def _list(self) -> None:
        every = not self._worded.isChecked()
        self._pairs = tuple(x for x in self._all_pairs if every or self._has_words(x))
        self.steps.display(len(self._pairs))
        differing = (n for n, x in enumerate(self._pairs) if not (x.same_screen and x.same_action))
        if self._pairs:
            self.steps.select(position := next(differing, 0))
            self._show_pair(position)

    def _has_words(self, pair: StepPair) -> bool:
        return any(map(is_worded, filter(None, self._steps_of(pair))))

    def _steps_of(self, pair: StepPair) -> list[Step | None]:
        numbers = zip(self._runs, (pair.a, pair.b), strict=True)
        return [run.state.steps[number - 1] if number else None for run, number in numbers]

    def _cards(self, position: int) -> list[Card | None]:
        pair = self._pairs[position]
        sides = zip(self._runs, self._steps_of(pair), self._causes, strict=True)
        return [_card(run, step, cause, pair) if step else None for run, step, cause in sides]

    def _show_pair(self, position: int) -> None:
        a, b = steps = self._steps_of(self._pairs[position])
        for run, step, view in zip(self._runs, steps, self.frames, strict=True):
            action = chosen_action(step) if step else None
            by_person = step and interventions(run.state, step)
            gestures = (Gesture(action, "person" if by_person else "action"),) if action else ()
            view.display(step_scene(run.state, run.session, step, gestures) if step else Scene())
        page = Page()
        if a and b:
            try:
                lines = prompt_diff(a, self._runs[0].session, b, self._runs[1].session)
            except ExplorerError as error:
                lines = [str(error)]
            if lines:
                page.heading("Prompts (− A, + B)")
                page.difference(lines)
        for side, run, step in zip("AB", self._runs, steps, strict=True):
            if step and (call := deciding_call(run.state, step)) and call.answered:
                page.heading(f"Reply of {side}")
                page.code(call.answered.raw or "(empty)")
        self.prompts.display(page)


def _compare(a: Path, b: Path) -> "tuple[list[Loaded], RunDiff, list[Review]]":
    from mobile_explorer_sessions._library.review import full_review

    first, second = runs = [load(a), load(b)]
    diff = diff_runs(first.state, first.session, second.state, second.session)
    return runs, diff, [full_review(run.session, run.state) for run in runs]


def _card(run: Loaded, step: Step, cause: Cause | None, pair: StepPair) -> Card:
    flags = wrong_step_flag(cause, step.number)
    return step_card(run.state, run.session, step, (), flags, _LONGEST_REASONING, _difference(pair))


def _difference(pair: StepPair) -> str:
    if pair.a is None or pair.b is None:
        return f"only in {'B' if pair.a is None else 'A'}"
    same = {"screen": pair.same_screen, "action": pair.same_action, "prompt": pair.same_prompt}
    return next((f"another {name}" for name, agrees in same.items() if not agrees), "")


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
        "False restores": summary.false_restores,
        "Side effects": summary.side_effects,
    }


def _totals(diff: RunDiff, verdicts: list[RunVerdict | None], causes: list[Cause | None]) -> Page:
    page = Page()
    if diff.a.goal and diff.a.goal == diff.b.goal:
        page.text(flattened(diff.a.goal, LONGEST_PREAMBLE), strong=True)
    for side, verdict, cause in zip("AB", verdicts, causes, strict=True):
        reason = verdict.reason if verdict and not verdict.passed else ""
        if cause or reason:
            page.heading(f"What went wrong in {side}")
            write_cause(page, cause, (), False)
            if reason and not (cause and reason in cause.evidence):
                page.aside(reason)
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
