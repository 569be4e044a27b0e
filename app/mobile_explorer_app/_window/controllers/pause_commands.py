"""What a person can do at a pause."""

from dataclasses import replace

from PySide6.QtCore import QObject

from mobile_explorer_app._window.dialogs.approval import ApprovalDialog
from mobile_explorer_app._window.dialogs.change_action import ActionDialog
from mobile_explorer_app._window.models.runner import Order
from mobile_explorer_app._window.panels.mirror import Mirror
from mobile_explorer_app._window.presenters.playhead_screen import pending_action
from mobile_explorer_app._window.widgets.dialogs import ask_text
from mobile_explorer_app._window.widgets.pictures import read_frame
from mobile_explorer_app._window.workbench.commands import allow
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._control.run_control import RunControl, Stride
from mobile_explorer_core._record.details import OUTLINE
from mobile_explorer_core._record.events import Noted, Paused
from mobile_explorer_core._screens.actions import Action


class PauseCommands(QObject):
    def __init__(self, bench: Workbench, mirror: Mirror) -> None:
        super().__init__(bench.window)
        self._bench, self._mirror = bench, mirror
        self._pause: Paused | None = None
        self._approval: ApprovalDialog | None = None
        self._taken_at_a_pause = False
        commands, runner = bench.commands, bench.runner
        commands.change_action.triggered.connect(self._edit_action)
        commands.pick_target.toggled.connect(lambda on: bench.session.seek_end() if on else None)
        commands.skip_action.triggered.connect(self._skip)
        commands.edit_hints.triggered.connect(self._edit_hints)
        commands.probe_element.triggered.connect(self._probe)
        commands.take_over.triggered.connect(self._take_over)
        commands.take_over.toggled.connect(self._name_take_over)
        mirror.aimed.connect(self._aim)
        runner.changed.connect(self._follow_pause)
        for signal in (runner.changed, bench.session.picked, bench.session.moved):
            signal.connect(self._enable)
        bench.session.replaced.connect(lambda: commands.take_over.setChecked(False))
        self._enable()

    def _pending(self) -> Action | None:
        pause = self._bench.runner.pause
        return pending_action(self._bench.session.state) if pause and not pause.question else None

    def _element_to_probe(self) -> int | None:
        """The selected element, if it is on the screen of the step that waits."""
        session = self._bench.session
        if not (session.element and session.state.steps):
            return None
        screen, element = session.element
        start = session.state.steps[-1].started.screen
        twins = session.elements(start) if screen.key == start.key else ()
        same = (each for each in twins if (each.key, each.label) == (element.key, element.label))
        return next((each.index for each in same if each.tappable), None)

    def _enable(self) -> None:
        commands, runner = self._bench.commands, self._bench.runner
        pending, pause, why = self._pending(), runner.pause, runner.unavailable
        free = bool(pause and not pause.question and self._bench.session.state.steps)
        for each in (commands.change_action, commands.pick_target, commands.skip_action):
            allow(each, pending is not None, why.get("change_action"))
        if pending is None:
            commands.pick_target.setChecked(False)
        allow(commands.edit_hints, free, why.get("edit_hints"))
        allow(
            commands.probe_element, free and self._element_to_probe() is not None, why.get("probe")
        )
        own_phone = not runner.control and not runner.attachment
        allow(commands.take_over, own_phone or runner.recording, why.get("perform"))

    def _follow_pause(self) -> None:
        bench, pause = self._bench, self._bench.runner.pause
        last = bench.session.state.events[-1] if pause else None
        if isinstance(last, Noted) and last.kind == "info":
            bench.notices.tell("pause", last.message)
        if pause is self._pause:
            return
        self._pause = pause
        if self._approval:
            self._approval.withdraw()
            self._approval = None
        bench.notices.withdraw("pause")
        if pause is None:
            self._taken_at_a_pause = False
            bench.commands.take_over.setChecked(False)
        elif pause.question:
            self._ask_approval(pause)
        elif bench.runner.control and self._handed_over():
            bench.session.seek_end()
            bench.commands.take_over.setChecked(True)
            text = f"{pause.reason} Use the mirror, and then hand the phone back."
            bench.notices.tell("pause", text, "person", [("Hand back", self._hand_back)], True)

    def _handed_over(self) -> bool:
        """Whether the model has asked for the person's help."""
        steps, pause = self._bench.session.state.steps, self._pause
        action = steps[-1].action if steps else None
        return bool(action and action.kind == "ask" and pause and pause.pending is None)

    def _ask_approval(self, pause: Paused) -> None:
        bench = self._bench
        bench.session.seek_end()
        frame = bench.runner.frame or read_frame(bench.session.blobs, bench.session.shown.frame)
        dialog = self._approval = ApprovalDialog(bench.window, pause, frame)
        dialog.decided.connect(self._decide)
        dialog.stop_wanted.connect(bench.commands.stop.trigger)
        dialog.show()

    def _decide(self, yes: bool) -> None:
        self._approval = None
        self._bench.runner.leave_pause(lambda control: control.decide(yes))

    def _change(self, action: Action) -> None:
        self._bench.runner.order(lambda control: control.change_action(action))

    def _edit_action(self) -> None:
        session = self._bench.session
        if (pending := self._pending()) and session.state.steps:
            screen = session.state.steps[-1].started.screen
            elements = session.elements(screen)
            ActionDialog(self._bench.window, pending, elements, screen.size, self._change).open()

    def _aim(self, drawn: Action) -> None:
        self._bench.commands.pick_target.setChecked(False)
        pending = self._pending()
        if pending and pending.kind in ("type", "long_press") and drawn.kind == "tap":
            aim = {"point": drawn.point, "element": drawn.element, "label": drawn.label}
            drawn = replace(pending, model_point=None, **aim)  # type: ignore[arg-type]
        self._change(drawn)

    def _skip(self) -> None:
        self._order_and_step(RunControl.skip_action)

    def _edit_hints(self) -> None:
        session = self._bench.session
        chosen = session.state.steps[-1].hints
        outline = session.detail(OUTLINE, chosen.guidance) if chosen else None
        text = "\n".join(hint.text for hint in outline.given) if outline else ""
        prompt = "One hint a line. The model is asked with these, and the run pauses at its answer."
        ask_text(self._bench.window, "Edit hints", prompt, text, self._give_hints, lines=True)

    def _give_hints(self, text: str) -> None:
        lines = tuple(line.strip() for line in text.splitlines() if line.strip())
        self._order_and_step(lambda control: control.edit_hints(lines))

    def _order_and_step(self, order: Order) -> None:
        """Give the order, then pause at the model's next answer, before it is carried out."""
        if self._bench.runner.pause:
            self._bench.runner.order(order)
            self._bench.runner.leave_pause(RunControl.step)

    def _probe(self) -> None:
        if (index := self._element_to_probe()) is not None:
            self._bench.runner.order(lambda control: control.probe(index))

    def _name_take_over(self, on: bool) -> None:
        command = self._bench.commands.take_over
        command.setText("Hand b&ack" if on else "Take &over")
        command.setIconText("Hand back" if on else "Take over")

    def _take_over(self, on: bool) -> None:
        runner = self._bench.runner
        if not on:
            self._hand_back()
            return
        self._mirror.view.setFocus()
        self._taken_at_a_pause = runner.pause is not None
        if not runner.control:
            runner.connect_device()
        elif not runner.pause:
            runner.order(RunControl.pause)
        else:
            self._bench.session.seek_end()

    def _hand_back(self) -> None:
        self._mirror.view.send_text()
        pause = self._bench.runner.pause
        if pause and not pause.question:
            # A run that was paused when taken over pauses again at its next action.
            stride: Stride | None = "step" if self._taken_at_a_pause else None
            self._bench.runner.leave_pause(lambda control: control.hand_back(stride))
