"""The playhead's prompt and reply, as wide as the window."""

from PySide6.QtCore import Qt

from mobile_explorer_app._window.inspector.page_tab import PageTab
from mobile_explorer_app._window.inspector.prompt import PromptTab
from mobile_explorer_app._window.inspector.step import write_reply
from mobile_explorer_app._window.widgets.basic import (
    button,
    column,
    label,
    row,
    splitter,
    tool_button,
)
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._record.details import PROMPT


class _Replies(PageTab):
    def write(self, page: Page) -> None:
        for call in self.model.step.calls if self.model.step else ():
            write_reply(page, self.model, call)


class Reader(Dialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window, "Prompt and reply")
        model, commands = bench.session, bench.commands
        self._model = model
        self._position = label(tone="strong")
        moves = commands.previous_step, commands.next_step
        self.addActions(moves)
        replies = _Replies("Reply", model, model.streamed)
        pages = splitter(PromptTab(model), replies, orientation=Qt.Orientation.Vertical)
        # An import has replies alone.
        call = model.step.calls[0] if model.step and model.step.calls else None
        prompt = model.detail(PROMPT, call.asked.prompt) if call else None
        pages.setSizes([60, 840] if prompt and not prompt.parts else [600, 300])
        bar = row(*map(tool_button, moves), self._position, None, button("Close", self.reject))
        self.setLayout(column(bar, pages, margin=8, shares=(0, 1)))
        self.resize(bench.window.size() * 0.94)
        model.moved.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        step, count = self._model.step, len(self._model.state.steps)
        self._position.setText(f"Step {step.number} of {count}" if step else "")
