"""A recorded step's goal, hints and prompt, to be edited."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QScrollArea, QTabWidget

from mobile_explorer_app._window.widgets.basic import column, holding, label, named
from mobile_explorer_core._analysis.ask_again import Question
from mobile_explorer_core._record.request import Hint, Prompt


class QuestionEditor(QTabWidget):
    def __init__(self, question: Question) -> None:
        super().__init__()
        request, prompt = question.request, question.prompt
        self._question, self._prompt = question, prompt
        self.setAccessibleName("Question")
        self._goal = named(QLineEdit(request.goal), "Goal")
        self._hints = _text_box("\n".join(hint.text for hint in request.hints), "Hints")
        self._hints.setPlaceholderText("The model had no hints in this step.")
        parts = label("Goal"), self._goal, label("Hints, one a line"), self._hints
        layout = column(*parts, margin=4, spacing=4)
        if prompt is None:
            layout.addWidget(label("No prompt was recorded, so ours is sent.", "muted"))
        self.addTab(holding(layout), "Goal and hints")
        self._texts: dict[tuple[int, int], QPlainTextEdit] = {}
        if prompt:
            self._add_prompt(prompt)
        if prompt and question.outside:
            # Only that agent knows how its prompt is made from a goal.
            self.removeTab(0)

    def question(self) -> Question:
        """A hint that was left as it was still points to its element."""
        recorded = self._question.request
        known = {hint.text: hint for hint in recorded.hints}
        lines = filter(None, map(str.strip, self._hints.toPlainText().splitlines()))
        hints = tuple(known.get(line, Hint(line)) for line in lines)
        if not (self._goal.isModified() or self._hints.document().isModified()):
            return self._question
        request = replace(recorded, goal=self._goal.text(), hints=hints)
        return replace(self._question, request=request, prompt=None)

    def prompt(self) -> Prompt | None:
        """None unless it was edited."""
        edited = {
            position: box.toPlainText()
            for position, box in self._texts.items()
            if box.document().isModified()
        }
        if not (self._prompt and edited):
            return None
        messages = (
            replace(
                each, parts=tuple(edited.get((m, p), part) for p, part in enumerate(each.parts))
            )
            for m, each in enumerate(self._prompt.messages)
        )
        return replace(self._prompt, messages=tuple(messages))

    def _add_prompt(self, prompt: Prompt) -> None:
        about = "If you edit this, it is sent as it stands. The navigator reads no prompt."
        layout = column(label(about, "muted", wrap=True), margin=4, spacing=4)
        for m, message in enumerate(prompt.messages):
            for p, part in enumerate(message.parts):
                if isinstance(part, str):
                    box = self._texts[m, p] = _text_box(part, f"Prompt text {len(self._texts) + 1}")
                    box.setMinimumHeight(110)
                    layout.addWidget(label(message.role.capitalize()))
                    layout.addWidget(box)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(holding(layout))
        self.addTab(area, "Prompt")


def _text_box(text: str, name: str) -> QPlainTextEdit:
    box = named(QPlainTextEdit(text, tabChangesFocus=True), name)
    box.document().setModified(False)
    return box
