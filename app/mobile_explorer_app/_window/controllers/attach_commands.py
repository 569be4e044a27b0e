"""Attaching an outside agent, editing its calls, and telling what goes wrong with it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QObject, SignalInstance
from PySide6.QtWidgets import QApplication

from mobile_explorer_app._window.background.attachment import Attachment
from mobile_explorer_app._window.dialogs.attach import AttachDialog
from mobile_explorer_app._window.dialogs.held_call import PromptDialog, ReplyDialog
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.preferences import Preferences
from mobile_explorer_app._window.presenters.attach_form import AttachForm
from mobile_explorer_app._window.presenters.event_text import narrate
from mobile_explorer_app._window.presenters.held_call import latest_question, latest_reply
from mobile_explorer_app._window.workbench.commands import allow
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.events import Silence

if TYPE_CHECKING:
    from mobile_explorer_core._replay.plan import ReplayPlan


class AttachCommands(QObject):
    def __init__(
        self,
        bench: Workbench,
        panels: Panels,
        preferences: Preferences,
        show_output: Callable[[], None],
        closing: SignalInstance,
    ) -> None:
        super().__init__(bench.window)
        self._bench, self._panels, self._preferences = bench, panels, preferences
        self._show_output = show_output
        self._latest: Attachment | None = None
        self._notes_seen = 0
        commands, runner = bench.commands, bench.runner
        commands.attach.triggered.connect(self._ask)
        panels.welcome.attach_wanted.connect(self._ask)
        leaving = commands.detach.triggered, commands.close_session.triggered, bench.loader.opened
        for signal in leaving:
            signal.connect(runner.detach)
        commands.edit_prompt.triggered.connect(self._edit_prompt)
        commands.edit_reply.triggered.connect(self._edit_reply)
        runner.changed.connect(self._enable)
        runner.requested.connect(self._begin)
        runner.ended.connect(self._tell_ending)
        runner.idle.connect(self._remember)
        closing.connect(self._remember)
        bench.session.grew.connect(self._warn)
        for signal in (runner.requested, bench.loader.opened):
            signal.connect(lambda: bench.notices.withdraw("warning", *get_args(Silence)))
        panels.breakpoints.ignored.connect(lambda text: bench.notices.tell("breakpoints", text))
        self._enable()

    def start(self, attachment: Attachment, stepping: bool = False) -> None:
        control = RunControl()
        if stepping:
            control.step()
        self._bench.runner.start_attached(attachment, control)

    def _enable(self) -> None:
        commands, runner = self._bench.commands, self._bench.runner
        commands.attach.setEnabled(not runner.control)
        commands.detach.setEnabled(bool(runner.attachment) and not runner.control)
        held, why = bool(runner.pause and not runner.pause.question), runner.unavailable
        allow(commands.edit_prompt, held, why.get("edit_prompt"))
        allow(commands.edit_reply, held, why.get("edit_reply"))

    def fork(self, original: Path, plan: "ReplayPlan", stepping: bool) -> None:
        """Ask for the agent's command, which no session is trusted with, and replay it there."""
        from mobile_explorer_app._common.replays import Replay

        def start(attachment: Attachment, at_first_action: bool) -> None:
            settings = self._bench.settings.value.changed(device=attachment.form.device)
            attachment.replay = Replay(original, plan, settings, attachment.agent)
            attachment.forks, control = True, RunControl()
            if at_first_action:
                control.step()
            elif stepping and plan.until:
                control.run_to(plan.until)
            self._bench.runner.start_attached(attachment, control)

        started, form = self._bench.session.state.started, self._form()
        goal = started.goal if started and MASK not in started.goal else form.goal
        dialog = AttachDialog(self._bench.window, form.model_copy(update={"goal": goal}), start)
        dialog.setWindowTitle(f"Fork from step {plan.until} with your agent")
        dialog.open()

    def _ask(self) -> None:
        AttachDialog(self._bench.window, self._form(), self.start).open()

    def _form(self) -> AttachForm:
        form = self._latest.form if self._latest else self._preferences.attach_form()
        return form.model_copy(update={"device": form.device or self._bench.settings.value.device})

    @property
    def _typed_in(self) -> Attachment | None:
        """The one that is attached, unless it is there only to be replayed."""
        attachment = self._bench.runner.attachment
        return attachment if attachment and (attachment.forks or not attachment.replay) else None

    def _begin(self) -> None:
        self._latest = self._typed_in or self._latest
        self._notes_seen = 0

    def _remember(self) -> None:
        """Not before the run, which shows what else in the command is a key or a password."""
        if attachment := self._typed_in:
            self._preferences.keep(attach=attachment.safe_form().model_dump_json())

    def _warn(self) -> None:
        bench = self._bench
        if not (bench.runner.attachment and bench.runner.recording):
            return
        news = bench.session.state.notes[self._notes_seen :]
        self._notes_seen += len(news)
        for note in news:
            if note.silence and note.kind == "warning":
                bench.notices.tell(note.silence, note.message, "failure", loud=True)
                QApplication.alert(bench.window)
            elif note.silence:
                bench.notices.withdraw(note.silence)
            elif note.kind == "warning":
                bench.notices.tell("warning", note.message)

    def _tell_ending(self) -> None:
        finished = self._bench.session.state.finished
        if self._bench.runner.attachment and finished and finished.error:
            last = self._panels.output.last_line()
            text = narrate(finished) + (f" Its last line: {last}" if last else "")
            self._bench.notices.tell("failure", text, "failure", [("Output", self._show_output)])

    def _edit_prompt(self) -> None:
        bench, asked = self._bench, latest_question(self._bench.session.state)
        if prompt := asked and bench.session.detail(PROMPT, asked.prompt):
            PromptDialog(bench.window, bench.runner, prompt).open()

    def _edit_reply(self) -> None:
        bench = self._bench
        ReplyDialog(bench.window, bench.runner, latest_reply(bench.session.state)).open()
