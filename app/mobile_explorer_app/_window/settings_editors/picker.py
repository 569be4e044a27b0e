"""A drop-down list that shows one setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox

from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.basic import tip
from mobile_explorer_app._window.widgets.marks import mark_icon


@dataclass(frozen=True, slots=True)
class Option:
    value: str
    name: str
    about: str = ""
    troubled: bool = False


class Picker(QComboBox):
    """`extras` are entries after the options that do something, such as ask for a folder."""

    def __init__(self, settings: SettingsModel, setting: str, characters: int) -> None:
        super().__init__()
        self.extras: dict[str, Callable[[], object]] = {}
        self._settings, self._setting = settings, setting
        self._shown: Sequence[Option] = ()
        self.setAccessibleName(setting.capitalize())
        self.setMinimumContentsLength(characters)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(self._activate)
        settings.changed.connect(self.refresh)

    def options(self) -> Sequence[Option]:
        """One of them has the setting's value, or else the first is shown."""
        raise NotImplementedError

    def choose(self, value: str) -> None:
        self._settings.change(**{self._setting: value})

    def entry(self, option: Option) -> str:
        """Its words in the open list. Once chosen, it shows by its name."""
        return option.name

    def refresh(self) -> None:
        options = self.options()
        if options != self._shown:
            self._fill(options)
        elif self.view().isVisible():
            return
        index = max(self.findData(getattr(self._settings.value, self._setting)), 0)
        self.setCurrentIndex(index)
        chosen = options[index]
        self.setToolTip(tip(f"{self.accessibleName()}: {chosen.name}\n{chosen.about}".strip()))

    def _fill(self, options: Sequence[Option]) -> None:
        self._shown = options
        self.clear()
        for index, each in enumerate(options):
            self.addItem(
                mark_icon("failure") if each.troubled else QIcon(), self.entry(each), each.value
            )
            self.setItemData(index, tip(each.about), Qt.ItemDataRole.ToolTipRole)
        if self.extras:
            self.insertSeparator(self.count())
            self.addItems(list(self.extras))
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 720))
        if self.view().isVisible():
            QComboBox.showPopup(self)  # To fit the new rows.

    def _activate(self, index: int) -> None:
        if index < len(self._shown):
            self.choose(self._shown[index].value)
        else:
            self.extras[self.itemText(index)]()
        self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A stray scroll must not connect to a phone."""
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = QStyleOptionComboBox()
        self.initStyleOption(look)
        room = self.width() - 28 - (0 if look.currentIcon.isNull() else 20)
        names = (each.name for each in self._shown if each.value == self.currentData())
        name = next(names, look.currentText)
        look.currentText = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look, painter, self)
