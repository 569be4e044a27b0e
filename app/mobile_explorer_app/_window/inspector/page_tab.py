"""A tab that is one page of text."""

from PySide6.QtCore import SignalInstance

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import column
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.panel import Panel

DAMAGED = "This part of the session is damaged and cannot be shown."


class PageTab(Panel):
    def __init__(self, name: str, model: SessionModel, *signals: SignalInstance) -> None:
        super().__init__(model.settled, model.grew, *signals)
        self.model = model
        self.view = PageView(name)
        self.setLayout(column(self.view))

    def write(self, page: Page) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        page = Page()
        self.write(page)
        self.view.display(page)
