"""The elements of the screen in the mirror."""

from dataclasses import asdict

from PySide6.QtCore import QSignalBlocker

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import Table, column, row, tool_button
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.workbench.commands import Commands
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._screens.element import Element


class ElementsTab(Panel):
    def __init__(self, model: SessionModel, commands: Commands) -> None:
        super().__init__(model.settled, model.picked)
        self._model = model
        self._screen: ScreenRef | None = None
        self._elements: tuple[Element, ...] = ()
        self.table = Table(
            "Elements", ("#  ", "Role    ", "Label"), 2, "No elements were recorded."
        )
        self.table.itemSelectionChanged.connect(self._pick)
        self.details = PageView("Element")
        probe = row(None, tool_button(commands.probe_element))
        self.setLayout(column(self.table, self.details, probe, spacing=3, shares=(3, 2)))

    def refresh(self) -> None:
        screen, picked = self._model.element or (self._model.shown.screen, None)
        with QSignalBlocker(self.table):
            if screen != self._screen:
                self._screen, self._elements = screen, self._model.elements(screen)
                self.table.clear()
                for each in self._elements:
                    self.table.add(each.index, each.role, each.label)
            self.table.clearSelection()
            if picked in self._elements and (
                item := self.table.topLevelItem(self._elements.index(picked))
            ):
                self.table.setCurrentItem(item)
                self.table.scrollToItem(item)
        page = Page()
        if picked:
            page.facts(
                (name.replace("_", " ").capitalize(), value)
                for name, value in asdict(picked).items()
                if value is not False or name == "checked"
            )
        else:
            page.aside("Click an element here or on the mirror.")
        self.details.display(page)

    def _pick(self) -> None:
        if chosen := self.table.selectedItems():
            self._model.pick(
                self._screen, self._elements[self.table.indexOfTopLevelItem(chosen[0])]
            )
