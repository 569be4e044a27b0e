"""One line on where the run stands, with what can be done at a pause."""

from PySide6.QtWidgets import QProgressBar

from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.models.session_loader import Loader
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_text import OUTCOMES, counted, model_name, narrate
from mobile_explorer_app._window.presenters.held_call import latest_reply
from mobile_explorer_app._window.presenters.playhead_screen import pending_action
from mobile_explorer_app._window.widgets.basic import (
    Line,
    label,
    named,
    row,
    shortened,
    tip,
    tool_button,
)
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.workbench.commands import Commands
from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._record.events import ON_REQUEST, RunStarted
from mobile_explorer_core._record.state import RunState

_GOAL_CHARACTERS = 48  # The field above has it whole.
#: Of a reply's end, where its action is.
_REPLY_CHARACTERS = 120


class StatusLine(Panel):
    def __init__(
        self,
        model: SessionModel,
        runner: Runner,
        loader: Loader,
        commands: Commands,
        review: ReviewModel,
    ) -> None:
        super().__init__(
            *(model.replaced, model.grew, model.streamed),
            *(runner.changed, runner.progressed, loader.changed, review.changed),
        )
        self._model, self._runner, self._loader = model, runner, loader
        self._review = review
        self.state = named(label(tone="strong"), "State of the run")
        self.detail = named(Line(), "What is happening")
        self.progress = named(QProgressBar(textVisible=False), "Loading")
        self.progress.setFixedWidth(160)
        self.simulated = label("Simulated", "chip")
        self.simulated.setFixedHeight(self.fontMetrics().height() + 4)
        at_pause = commands.change_action, commands.pick_target, commands.skip_action
        self._at_pause = [tool_button(each) for each in at_pause]
        self._ours = [tool_button(commands.edit_hints)]
        self._theirs = [tool_button(commands.edit_prompt), tool_button(commands.edit_reply)]
        afterwards = (
            commands.judge,
            commands.mark,
            commands.ask_again,
            commands.fork,
            commands.compare,
        )
        self._afterwards = [tool_button(each, with_text=True) for each in afterwards]
        buttons = *self._at_pause, *self._ours, *self._theirs, *self._afterwards
        self.setLayout(row(self.state, self.detail, self.progress, *buttons, self.simulated))
        self.setContentsMargins(4, 0, 0, 0)
        self.setFixedHeight(self.fontMetrics().height() + 12)
        # With all its buttons showing, it would make the window open wider than a small screen.
        self.refresh()

    def refresh(self) -> None:
        model, runner = self._model, self._runner
        loading = bool(runner.control) and not (runner.recording and model.shown.frame)
        state, detail = ("Loading", runner.loading[0]) if loading else self._words()
        self.state.setText("Stopping" if runner.stopping else state)
        fraction = runner.loading[1] if loading else None
        self.detail.say(detail if fraction is None else f"{detail} ({fraction:.0%})")
        self.progress.setVisible(loading or self._loader.opening is not None)
        self.progress.setRange(0, 0 if fraction is None else 1000)
        self.progress.setValue(round((fraction or 0) * 1000))
        offered = self._at_pause + (self._theirs if model.state.driver == "command" else self._ours)
        for each in (*self._at_pause, *self._ours, *self._theirs):
            each.setVisible(each in offered and runner.pause is not None and not loading)
        for each in self._afterwards:
            each.setVisible(bool(model.state.steps) and not (runner.control or runner.pause))
        caveat = _caveat(model.state.started)
        self.simulated.setToolTip(tip(caveat))
        self.simulated.setVisible(bool(caveat))

    def _words(self) -> tuple[str, str]:
        model, runner = self._model, self._runner
        state = model.state
        if self._loader.opening:
            return "Opening", self._loader.opening.name
        if not state.events:
            info = runner.device_info
            device = f" · {info.name}: {info.note}" if info and info.note else ""
            return "Ready", f"Type a goal and press Run, or open a session{device}"
        if pause := runner.pause:
            action = pending_action(state)
            why = "" if pause.reason == ON_REQUEST else pause.reason.rstrip(".")
            coming = f"Next: {action.describe()}" if action else ""
            if probe := model.coming_probe(pause.seq):
                coming = f"Next probe: {probe.describe()}"
            elif pause.hold and pause.hold.kind == "reply":
                reply = latest_reply(state)[-_REPLY_CHARACTERS:]
                coming = f"Reply: {reply}" if reply else "The model has not answered yet"
            parts = f"Step {state.events[-1].step}", why, coming
            return "Paused", " · ".join(filter(None, parts))
        if model.live and (outage := _outage(state)):
            return "Waiting", f"Step {len(state.steps)} · {outage}"
        if model.live:
            latest = (
                f"The model says: {model.reply[-_REPLY_CHARACTERS:]}"
                if model.reply
                else narrate(state.events[-1])
            )
            doing = "Running" if runner.recording else "Following another process"
            return doing, f"Step {len(state.steps)} · {latest}"
        summary = summarise(state)
        undone = summary.rollbacks
        verdict, outcome = self._review.annotations.verdict, OUTCOMES[summary.outcome]
        facts = (
            verdict and verdict.reason,
            verdict and outcome,
            counted(summary.steps, "step"),
            counted(summary.model_calls, "call"),
            summary.calls_saved and f"{counted(summary.calls_saved, 'call')} saved",
            summary.probes
            and f"{counted(summary.probes, 'probe')} "
            f"(L1 {undone.level1}, L2 {undone.level2}, failed {undone.failed})",
            summary.false_restores and counted(summary.false_restores, "false restore"),
            summary.seconds and f"{summary.seconds:.1f} s",
            f"“{shortened(summary.goal, _GOAL_CHARACTERS)}”",
            summary.answer and f"answer: {summary.answer}",
        )
        return verdict.word.title() if verdict else outcome, " · ".join(
            str(fact) for fact in facts if fact
        )


def _outage(state: RunState) -> str:
    """What this step has lost and not yet got back: the phone, or the model's server."""
    notes = (each for each in reversed(state.notes) if each.kind in ("disconnected", "reconnected"))
    note = next(notes, None)
    away = note and note.kind == "disconnected" and note.step == len(state.steps)
    return note.message if note and away else ""


def _caveat(started: RunStarted | None) -> str:
    if started is None:
        return ""
    unreal = [f"The device is {started.device.name}, not a real phone."] * (not started.device.real)
    unreal += [f"The model is {model_name(started.model)}."] * started.model.simulated
    return " ".join([*unreal, "These figures are simulated."]) if unreal else ""
