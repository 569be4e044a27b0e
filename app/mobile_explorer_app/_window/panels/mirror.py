"""The phone: live, or as it was at the playhead."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction

from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_categories import category_of
from mobile_explorer_app._window.widgets.basic import Line, column, row, tool_button
from mobile_explorer_app._window.widgets.frame_view import (
    PROTECTED,
    Gesture,
    Scene,
    captioned,
    remark_on,
)
from mobile_explorer_app._window.widgets.icons import icon
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.widgets.pictures import read_frame
from mobile_explorer_app._window.widgets.touch_screen import TouchScreen
from mobile_explorer_app._window.workbench.commands import Commands
from mobile_explorer_core._analysis.same_action import control_at
from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import area


class Mirror(Panel):
    """A click inspects an element. It reaches the phone only after Take over."""

    aimed = Signal(object)
    """With Pick target on: the Action that the person drew."""

    def __init__(
        self, model: SessionModel, runner: Runner, commands: Commands, review: ReviewModel
    ) -> None:
        toggles = commands.boxes, commands.take_over, commands.pick_target
        super().__init__(
            *(model.moved, model.grew, model.picked, runner.framed, runner.changed, review.changed),
            *(action.toggled for action in toggles),
        )
        self._model, self._runner, self._commands = model, runner, commands
        self._review = review
        self._screen: ev.ScreenRef | None = None
        self._elements: tuple[Element, ...] = ()
        self._recorded: tuple[str, Frame] | None = None
        self._superseded: Frame | None = None
        """The live picture from before the newest event."""
        self.view = TouchScreen()
        self.view.acted.connect(self._act)
        self.view.typed.connect(self.invalidate)
        model.grew.connect(lambda: setattr(self, "_superseded", runner.frame))
        self.caption = Line("muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = QAction(icon("back"), "Back", self)
        self.back.triggered.connect(lambda: self.view.send(Action("back")))
        self.home = QAction(icon("home"), "Home", self)
        self.home.triggered.connect(lambda: self.view.send(Action("home")))
        commands.take_over.setIcon(mark_icon("person"))
        commands.take_over.setIconVisibleInMenu(False)
        self._take_over = tool_button(commands.take_over, with_text=True)
        tools = row(
            self._take_over,
            None,
            *(tool_button(action) for action in (self.back, self.home, commands.boxes)),
            spacing=1,
        )
        self.setLayout(column(self.caption, self.view, tools, margin=2, spacing=2))

    @property
    def controlling(self) -> bool:
        """Inputs go to the phone only while the phone is what is shown."""
        model, runner = self._model, self._runner
        at_present = not runner.control or (runner.recording and model.following)
        return self._commands.take_over.isChecked() and at_present and runner.frame is not None

    def refresh(self) -> None:
        model, runner, view = self._model, self._runner, self.view
        taken = self._commands.take_over.isChecked()
        phone_only = not model.shown.frame or (taken and not runner.control)
        runner.mirror(phone_only and (runner.recording or not model.path or taken))
        view.empty = runner.trouble or ("No picture yet." if model.path else "Connecting…")
        if phone_only:
            frame = runner.frame if runner.recording or not model.path or taken else None
            view.display(Scene(frame, remark=PROTECTED if _black(frame) else ""))
        else:
            view.display(self._scene())
        live = phone_only or (runner.recording and model.following)
        view.takes_keys = self.controlling
        view.secret = runner.recording and any(e.password and e.focused for e in self._elements)
        for action in (self.back, self.home):
            action.setEnabled(self.controlling)
        aiming = self._commands.pick_target.isChecked()
        cursor = Qt.CursorShape.PointingHandCursor if taken else Qt.CursorShape.ArrowCursor
        view.setCursor(Qt.CursorShape.CrossCursor if aiming else cursor)
        self._take_over.setAccessibleName(self._commands.take_over.iconText())
        self.caption.say(self._caption(live, aiming))

    def _caption(self, live: bool, aiming: bool) -> str:
        info, screen = self._runner.device_info, self._model.shown.screen
        if unsent := self.view.unsent:
            return f"Typing: {'•' * len(unsent) if self.view.secret else unsent}"
        if aiming:
            return "Click or drag the new target"
        if live and self._runner.pause and self._model.shown.aimed and not self.controlling:
            return "As the model saw it · a probe is open"
        if live and info:
            return " · ".join(filter(None, ("Live", info.name, info.note)))
        return " · ".join(filter(None, ("Recorded", screen.title))) if screen and not live else ""

    def _scene(self) -> Scene:
        model, runner = self._model, self._runner
        shown, event = model.shown, model.selected
        picked_on, picked = model.element or (None, None)
        elsewhere = picked_on is not None and picked_on != shown.screen
        screen = picked_on or shown.screen
        if screen != self._screen:
            self._screen, self._elements = screen, model.elements(screen)
        sha = screen.frame if screen and elsewhere else shown.frame
        if not self._recorded or self._recorded[0] != sha:
            self._recorded = sha, read_frame(model.blobs, sha)
        frame, boxes = self._recorded[1], self._commands.boxes.isChecked()
        fresh = self.controlling or (runner.frame is not self._superseded and not shown.aimed)
        if runner.recording and model.following and runner.frame and fresh and not elsewhere:
            frame = runner.frame
            boxes = boxes and not isinstance(event, ev.InputStarted)
        gestures: tuple[Gesture, ...] = ()
        if shown.action and event and not elsewhere:
            category = "action" if isinstance(event, ev.Paused) else category_of(model.state, event)
            gestures = (Gesture(shown.action, category),)
        elif not elsewhere and (probe := model.coming_probe(model.playhead)):
            gestures = (Gesture(probe, "probe", f"probe: {probe.describe()}"),)
        right = self._review.annotations.right_actions.get(event.step) if event else None
        if right and model.step and sha == model.step.started.screen.frame:
            gestures += (Gesture(right, "person", f"Right: {right.describe()}"),)
        if not elsewhere:
            gestures = self._difference(sha) or gestures
        return Scene(
            frame,
            self._elements if boxes else (),
            picked,
            gestures,
            event.verdict.regions if isinstance(event, ev.ScreenChecked) else (),
            remark_on(screen, model.state),
        )

    def _difference(self, frame: str) -> tuple[Gesture, ...]:
        """In the step at which a replay left its recording, what each of them did."""
        model, replayed = self._model, self._runner.replayed
        if not (replayed and replayed.replay == model.path and model.step):
            return ()
        judgement, step = replayed.judgement, model.step
        there = step is model.state.steps[-1] and frame == step.started.screen.frame
        if judgement.passes or not there:
            return ()
        came = judgement.came and self._labelled(judgement.came)
        return captioned(("Expected", judgement.expected, "success"), ("Took", came, "failure"))

    def _labelled(self, action: Action) -> Action:
        hit = control_at(action.point, self._elements) if action.point else None
        return replace(action, label=hit.label) if hit and action.kind != "swipe" else action

    def _act(self, action: Action, shown: Frame) -> None:
        under = _smallest_at(self._elements, action.point) if action.point else None
        hit = control_at(action.point, self._elements) if action.point else None
        labelled = self._labelled(action)
        if self._commands.pick_target.isChecked():
            self.aimed.emit(
                replace(labelled, element=hit.index) if hit and labelled.label else action
            )
        elif self.controlling:
            self._runner.perform(labelled, shown, self.view.secret)
        else:
            self._model.pick(self._screen, under)


def _black(frame: Frame | None) -> bool:
    try:
        return bool(frame and frame.black)
    except CaptureError:
        return False


def _smallest_at(elements: tuple[Element, ...], point: Point) -> Element | None:
    under = (each for each in elements if each.contains(point))
    return min(under, key=lambda each: area(each.bounds), default=None)
