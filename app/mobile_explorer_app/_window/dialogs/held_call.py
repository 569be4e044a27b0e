"""Edits the prompt or the reply that an outside agent is waiting on."""

import re
from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QWidget

from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.widgets.basic import column, holding, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.hold_clock import HoldClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.details import RecordedPrompt

#: How the record writes a part that was no text in the request.
_NOT_TEXT = re.compile(r'\[a (picture|part)[^\]]*\]$|<tool_call>\n\{"name": ')
#: A box for each of thousands of parts would freeze the window.
_MOST_PARTS = 100


class _HeldCallDialog(Dialog):
    """Gives `then` the texts that were changed, unless the pause has ended meanwhile."""

    def __init__(
        self, parent: QWidget, title: str, runner: Runner, then: Callable[[Mapping[int, str]], None]
    ) -> None:
        super().__init__(parent, title)
        self._runner, self._pause, self._then = runner, runner.pause, then
        self._boxes: dict[int, QPlainTextEdit] = {}
        self._problem = named(label(tone="strong", wrap=True), "What is wrong")
        self.resize(640, 480)

    def _box(self, position: int, text: str, name: str) -> QPlainTextEdit:
        box = self._boxes[position] = named(QPlainTextEdit(text, tabChangesFocus=True), name)
        box.document().setModified(False)
        return box

    def _arrange(self, about: str, content: QWidget, verb: str) -> None:
        clock = HoldClock()
        clock.follow(self._pause)
        parts = label(about, "muted", wrap=True), content, self._problem
        end = row(clock, None, self.footer(verb))
        self.setLayout(column(*parts, end, margin=12, spacing=8, shares=(0, 1)))

    def submit(self) -> None:
        boxes = self._boxes.items()
        texts = {at: box.toPlainText() for at, box in boxes if box.document().isModified()}
        if self._runner.pause != self._pause:
            self._problem.setText("The agent is no longer waiting for this.")
        elif any(MASK in text for text in texts.values()):
            self._problem.setText(
                f"A key or a password was not stored. Type it in place of {MASK}."
            )
        else:
            self._then(texts)
            self.accept()


class PromptDialog(_HeldCallDialog):
    def __init__(self, parent: QWidget, runner: Runner, prompt: RecordedPrompt) -> None:
        super().__init__(
            parent,
            "Edit prompt",
            runner,
            lambda texts: runner.order(lambda c: c.edit_prompt(texts)),
        )
        parts, layout = list(enumerate(prompt.parts)), column(margin=4, spacing=4)
        for at, part in parts[:1] + parts[1:][-_MOST_PARTS:]:
            role = part.role.capitalize()
            if part.image or _NOT_TEXT.match(part.text):
                kept = "a picture" if part.image else " ".join(part.text[:200].split())
                layout.addWidget(label(f"{role}, as it is: {kept}", "muted", wrap=True))
                continue
            box = self._box(at, part.text, f"Prompt text {len(self._boxes) + 1}")
            box.setMinimumHeight(70)
            layout.addWidget(label(role))
            layout.addWidget(box, min(box.blockCount(), 20))
        area = QScrollArea(widgetResizable=True)
        area.setWidget(holding(layout))
        about = (
            "The model is asked again with your text, and the run stays paused. "
            "The edit is for this call only: the agent's later prompts do not have it."
        )
        self._arrange(about, area, "Ask the model")


class ReplyDialog(_HeldCallDialog):
    def __init__(self, parent: QWidget, runner: Runner, reply: str) -> None:
        def give(texts: Mapping[int, str]) -> None:
            if texts:
                runner.order(lambda control: control.edit_reply(texts[0]))

        super().__init__(parent, "Edit reply", runner, give)
        box = self._box(0, reply, "Reply")
        box.setPlaceholderText("The model has not answered yet. You may answer in its place.")
        self._arrange(
            "The agent gets this for its model's reply when the run goes on.", box, "Change"
        )
