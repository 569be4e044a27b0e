"""Puts a recorded step to another model, prompt or hints, and shows both answers."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy

from mobile_explorer_app._window.background.jobs import poster, run_job
from mobile_explorer_app._window.background.model_question import ModelQuestion
from mobile_explorer_app._window.dialogs.question_editor import QuestionEditor
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters.event_text import in_order, model_name
from mobile_explorer_app._window.presenters.reply_facts import action_facts, usage_facts
from mobile_explorer_app._window.settings_editors.model_picker import ModelPicker
from mobile_explorer_app._window.widgets.basic import button, column, label, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.frame_view import FrameView, Scene, captioned
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._analysis.ask_again import question_at
from mobile_explorer_core._analysis.asker import located
from mobile_explorer_core._analysis.step_actions import chosen_action
from mobile_explorer_core._record.events import ModelAnswered
from mobile_explorer_core._record.request import ModelInfo, Reply
from mobile_explorer_core._screens.actions import Action


class AskAgainDialog(Dialog):
    def __init__(self, bench: Workbench, step: int) -> None:
        """Raises UsageError if that step of the session is damaged."""
        state, blobs = bench.session.state, bench.session.blobs
        self._asked = question_at(state, blobs, step)
        self._request = self._asked.request
        super().__init__(bench.window, f"Ask step {step} again")
        self._models = bench.models
        self._recorded = self._asked.answered
        self._asking: ModelQuestion | None = None
        self._streamed = ""
        self._settings = SettingsModel(bench.settings.value, self)
        self._notices = Notices()
        picker = ModelPicker(self._settings, bench.models, self._notices)
        picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._question = QuestionEditor(self._asked)
        self.view = FrameView("Both answers on the screen")
        before, self._after = PageView("Recorded answer"), PageView("New answer")
        model = state.started.model if state.started else None
        page = _answer_page("Recorded", model, self._recorded)
        if planned := self._asked.step.planned:
            page.text(f"An earlier reply planned it: {planned.action.describe()}")
        before.display(page)
        self.go = button("Ask", self.submit, primary=True)
        self.go.setDefault(True)
        right = column(
            row(label("Model"), picker, self.go),
            self._notices,
            self._question,
            row(before, self._after),
            row(label("The phone is not touched.", "muted"), None, button("Close", self.reject)),
            shares=(0, 0, 1, 1),
        )
        self.setLayout(row(self.view, right, margin=12, spacing=12, shares=(2, 5)))
        self.resize(940, 600)
        self.finished.connect(lambda: self._asking and self._asking.cancel())
        self._draw(None)
        self._say("Change the model, the hints or the prompt, and press Ask.")

    def submit(self) -> None:
        if self._asking:
            self._asking.cancel()
            return
        post, settings = poster(self), self._settings.value
        self._streamed = ""
        self._asking = ModelQuestion(
            self._models,
            lambda what, done: post(partial(self._say, what + (f" ({done:.0%})" if done else "…"))),
            lambda piece: post(partial(self._stream, piece)),
        )
        self.go.setText("Cancel")
        self._say("Asking…")
        self._draw(None)
        ask = partial(
            self._asking.ask, settings, self._question.question(), self._question.prompt()
        )
        run_job(self, ask, self._answered, self._answered)

    def _stream(self, piece: str) -> None:
        self._streamed += piece
        self._say(self._streamed)

    def _say(self, text: str) -> None:
        page = Page()
        page.heading("New")
        page.aside(text)
        self._after.display(page)

    def _answered(self, result: tuple[ModelInfo, Reply] | str) -> None:
        self._asking = None
        self.go.setText("Ask")
        if isinstance(result, str):
            self._say(result)
            return
        info, reply = result
        self._after.display(_answer_page("New", info, reply))
        self._draw(reply.action)

    def _draw(self, new: Action | None) -> None:
        decided = self._recorded or self._asked.step.planned
        recorded = decided.action if decided else None
        old = chosen_action(self._asked.step) if self._asked.outside else recorded
        gestures = captioned(
            ("Recorded", old and located(old, self._request), "model"), ("New", new, "person")
        )
        self.view.display(Scene(self._request.frame, gestures=gestures))


def _answer_page(title: str, model: ModelInfo | None, reply: Reply | ModelAnswered | None) -> Page:
    page = Page()
    page.heading(title)
    if reply is None:
        page.aside("No answer was recorded.")
        return page
    page.code(reply.raw or "(empty)")
    page.facts(
        [
            ("Unusable", reply.problem),
            *action_facts(reply.action),
            ("Plan", in_order(*reply.then)),
            ("Model", model and model_name(model)),
            ("Answered in", f"{reply.seconds or 0:.2f} s"),
            *usage_facts(reply.usage),
        ]
    )
    return page
