"""Asks what the right action at a step is."""

from collections.abc import Callable
from dataclasses import replace

from mobile_explorer_app._window.dialogs.change_action import ActionDialog
from mobile_explorer_app._window.widgets.basic import button, column, flattened, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.frame_view import captioned, step_scene
from mobile_explorer_app._window.widgets.touch_screen import TouchScreen
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._analysis.same_action import control_at
from mobile_explorer_core._analysis.step_actions import chosen_action
from mobile_explorer_core._record.state import Step
from mobile_explorer_core._screens.actions import Action


class RightActionDialog(Dialog):
    def __init__(self, bench: Workbench, step: Step, then: Callable[[Action | None], None]) -> None:
        super().__init__(bench.window, f"The right action at step {step.number}")
        session, self._screen = bench.session, step.started.screen
        self._then, self._chosen = then, chosen_action(step)
        self._scene = step_scene(session.state, session.blobs, step, ())
        self._elements = session.elements(self._screen)
        self._right = marked = bench.review.annotations.right_actions.get(step.number)
        self._view = named(TouchScreen(), "The step's screen")
        self._view.acted.connect(self._aim)
        self._words = label(tone="strong", wrap=True)
        agree = button("The agent's action is right", lambda: self._show(self._chosen))
        agree.setEnabled(self._chosen is not None)
        unmark = button("Take the mark back", self._unmark)
        unmark.setEnabled(marked is not None)
        goal = session.state.started.goal if session.state.started else ""
        choices = column(
            label(f"“{flattened(goal)}”", wrap=True),
            label("Click, hold or drag on the screen. No phone is touched.", "muted", wrap=True),
            self._words,
            button("Another kind of action…", self._ask_kind),
            agree,
            unmark,
            None,
            self.footer("Mark"),
            spacing=8,
        )
        self.setLayout(row(self._view, choices, margin=14, spacing=14, shares=(1, 1)))
        self.resize(660, 640)
        self._show(marked)

    def submit(self) -> None:
        self._then(self._right)
        self.accept()

    def _unmark(self) -> None:
        self._right = None
        self.submit()

    def _aim(self, action: Action) -> None:
        aimed = action.point if action.kind != "swipe" else None
        hit = control_at(aimed, self._elements) if aimed else None
        self._show(replace(action, element=hit.index, label=hit.label) if hit else action)

    def _ask_kind(self) -> None:
        start = self._right or self._chosen or Action("back")
        ActionDialog(self, start, self._elements, self._screen.size, self._show).open()

    def _show(self, right: Action | None) -> None:
        self._right = right
        gestures = captioned(("Chosen", self._chosen, "action"), ("Right", right, "person"))
        self._view.display(replace(self._scene, boxes=self._elements, gestures=gestures))
        self._words.setText(f"Right: {flattened(right.describe())}" if right else "Not marked yet.")
        self.go.setEnabled(right is not None)
