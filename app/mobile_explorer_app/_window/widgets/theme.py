"""The light and the dark look."""

from dataclasses import asdict, dataclass
from string import Template
from typing import Literal, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from mobile_explorer_resources import ROOT

ThemeName = Literal["system", "light", "dark"]


@dataclass(frozen=True, slots=True)
class Colours:
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str


LIGHT = Colours(
    "#f1f3f6",
    "#ffffff",
    "#e6e9ef",
    "#d3d8e0",
    "#1c2330",
    "#5b6575",
    "#2563d9",
    "#ffffff",
    "#d9e6fd",
)
DARK = Colours(
    "#20232a",
    "#16181d",
    "#2d313b",
    "#383d49",
    "#e3e6ec",
    "#9aa3b2",
    "#6ba3ff",
    "#0d1626",
    "#273b5e",
)

_STYLE = Template("""
QMainWindow::separator, QSplitter::handle { background: $window; width: 4px; height: 4px; }
QMainWindow::separator:hover, QSplitter::handle:hover { background: $accent; }
QToolBar { border: none; border-bottom: 1px solid $border; padding: 3px 6px; spacing: 4px; }
QToolBar#Status { padding: 0 6px; }
QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 3px; }
QToolButton:hover { background: $raised; }
QToolButton:focus, QPushButton:focus { border-color: $accent; }
QToolButton:checked { background: $selection; border-color: $accent; }
QPushButton {
    background: $surface; border: 1px solid $border; border-radius: 5px; padding: 4px 10px;
}
QPushButton:hover { background: $raised; }
QPushButton:checked { background: $selection; border-color: $accent; }
QPushButton[primary="true"] { background: $accent; border-color: $accent; color: $on_accent; }
QPushButton[primary="true"]:focus { border-color: $text; }
QPushButton:disabled { background: $window; border-color: $border; color: $muted; }
QLineEdit { background: $surface; border: 1px solid $border; border-radius: 5px; padding: 3px 5px; }
QLineEdit:focus { border-color: $accent; }
QLineEdit:disabled, QLineEdit:read-only { background: $window; }
QComboBox {
    background: $surface; border: 1px solid $border; border-radius: 5px; padding: 3px 0 3px 7px;
    combobox-popup: 0;
}
QComboBox:focus { border-color: $accent; }
QComboBox:disabled { background: $window; }
QComboBox::drop-down { border: none; width: 20px; }
QComboBox::down-arrow { image: url("$controls/chevron.svg"); width: 12px; height: 12px; }
QComboBox QAbstractItemView { selection-background-color: $selection; selection-color: $text; }
QCheckBox::indicator, QRadioButton::indicator {
    background: $surface; border: 1px solid $muted; border-radius: 3px; width: 12px; height: 12px;
}
QRadioButton::indicator { border-radius: 7px; }
QCheckBox::indicator:checked, QRadioButton::indicator:checked {
    background: #2563d9; border-color: #2563d9; image: url("$controls/tick.svg");
}
QAbstractSpinBox QLineEdit, QComboBox QLineEdit { border: none; padding: 0; }
QDockWidget::title { background: $window; padding: 4px 6px; }
QTabWidget::pane { border: none; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: $muted; padding: 5px 7px; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTreeView, QTableView, QListView, QTextEdit, QPlainTextEdit {
    background: $surface; border: 1px solid $border;
}
QTreeView::item { padding: 2px 0; }
QAbstractItemView::item:selected { background: $selection; color: $text; }
QHeaderView::section {
    background: $surface; color: $muted; border: none; border-bottom: 1px solid $border;
    padding: 3px 4px;
}
QScrollArea { border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider { min-height: 16px; }
QSlider::groove:horizontal { height: 4px; background: $border; border-radius: 2px; }
QSlider::sub-page:horizontal { background: $accent; border-radius: 2px; }
QSlider::handle:horizontal { background: $accent; width: 12px; margin: -4px 0; border-radius: 6px; }
QSlider::handle:horizontal:focus { background: $text; }
QSlider::handle:horizontal:disabled { background: $border; }
QProgressBar { background: $raised; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QMenu { background: $surface; border: 1px solid $muted; }
QMenu::item:selected { background: $selection; color: $text; }
QToolTip { background: $surface; color: $text; border: 1px solid $border; padding: 4px; }
QLabel[tone="muted"] { color: $muted; }
QLabel[tone="strong"] { font-weight: 600; }
QLabel[tone="title"] { font-size: 16pt; font-weight: 600; }
QLabel[tone="chip"] { background: $raised; color: $muted; border-radius: 4px; padding: 2px 6px; }
QFrame[card="true"] { background: $surface; border: 1px solid $border; border-radius: 6px; }
""")

_current = LIGHT


def colours() -> Colours:
    """Those in force. A widget that keeps them gets a PaletteChange event when they change."""
    return _current


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def small_font(font: QFont) -> QFont:
    smaller = QFont(font)
    smaller.setPointSizeF(font.pointSizeF() * 0.9)
    return smaller


def fixed_family() -> str:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()


def apply_theme(name: ThemeName) -> None:
    global _current
    app = cast(QApplication, QApplication.instance())
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = DARK if name == "dark" or (name == "system" and system_dark) else LIGHT
    sheet = _STYLE.substitute(asdict(_current), controls=(ROOT / "controls").as_posix())
    if app.styleSheet() != sheet:
        if not app.styleSheet():
            app.setStyle("Fusion")
        app.setPalette(_palette(_current))
        app.setStyleSheet(sheet)


def _palette(look: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.raised), QColor(look.window))
    for colour, roles in (
        (look.surface, (role.Base, role.ToolTipBase)),
        (look.window, (role.AlternateBase,)),
        (look.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (look.muted, (role.PlaceholderText,)),
        (look.accent, (role.Highlight, role.Link, role.Accent)),
        (look.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, tint(look.muted, 0.6))
    return palette
