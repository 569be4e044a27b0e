"""Themes, small screens, accessibility, what is remembered, and text that stays text."""

import subprocess
import sys

import pytest
from PySide6.QtGui import Qt, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)

from mobile_explorer_app._window.widgets.marks import COLOURS, shape
from mobile_explorer_app._window.widgets.theme import DARK
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.rigged import RiggedPhone
from tests.support.scripted_run import DARK_THEME, record

MARKUP = "<b>x</b><img src=y>&amp;"
CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider
DIALOGS = "Settings…", "Ask again…", "Fork…", "Compare…", "Export session…", "About, and the marks"


def own_controls(root):
    """Leaving out the parts that Qt makes other controls from."""
    for widget in root.findChildren(QWidget):
        part = isinstance(widget.parent(), (*CONTROLS, QTabBar)) or widget.objectName()[:3] == "qt_"
        in_popup = widget.window().windowType() == Qt.WindowType.Popup
        if isinstance(widget, CONTROLS) and not (
            part or in_popup or isinstance(widget, QHeaderView)
        ):
            yield widget


def rendered(text):
    rich = Qt.mightBeRichText(text)
    return QTextDocumentFragment.fromHtml(text).toPlainText() if rich else text


def texts(root):
    """Every label, page and tooltip, as it is rendered."""
    for widget in root.findChildren(QWidget):
        yield rendered(widget.toolTip())
        if isinstance(widget, QLabel):
            plain = widget.textFormat() == Qt.TextFormat.PlainText
            yield widget.text() if plain else rendered(widget.text())
        elif isinstance(widget, QTextEdit):
            yield widget.toPlainText()
        elif isinstance(widget, QAbstractItemView) and not isinstance(widget, QHeaderView):
            for row in range(widget.model().rowCount()):
                for column in range(3):
                    tip = widget.model().index(row, column).data(Qt.ItemDataRole.ToolTipRole)
                    yield rendered(tip or "")


def test_markup_in_a_goal_a_screen_label_and_a_reply_stays_text(open_window, home):
    clock = VirtualClock()
    phone = RiggedPhone(clock)
    phone.truth.app("notes")["notes"][0]["title"] = f"label{MARKUP}"
    phone.truth.start_on("notes")
    (home / "sessions").mkdir(parents=True)
    path = home / "sessions" / "markup.mxs"
    unusable = Reply(None, f"reply{MARKUP}", problem=f"reply{MARKUP}", seconds=4.0)
    moves = unusable, f"label{MARKUP}", Action("answer", text=f"reply{MARKUP}")
    record(path, moves, f"goal{MARKUP}", phone, clock, agent="explorer")
    user = open_window().open(path)
    user.wait(lambda: user.window.bench.library.entries)
    user.press("Next problem")
    seen = []
    for tab in ("Step", "Prompt", "Hints", "Candidates", "Elements", "Rollback", "Events"):
        user.tab(tab)
        seen += texts(user.window)
    for command in ("Ask again…", "Fork…"):
        user.menu(command)
        seen += texts(user.dialog)
        user.dialog.reject()
    user.key("Del", user.find("Sessions"))
    everything = "\n".join([*seen, *texts(user.dialog)])
    for source in ("goal", "label", "reply"):
        assert f"{source}{MARKUP}" in everything
        assert f"{source}x" not in everything


def test_every_control_has_an_accessible_name_and_every_dialog_fits_720_lines(user, explored):
    user.open(explored)
    for command in DIALOGS:
        user.menu(command)
        nameless = [
            each
            for each in own_controls(user.window)
            if not each.accessibleName() and not (isinstance(each, QAbstractButton) and each.text())
        ]
        assert not nameless
        assert user.dialog.width() <= 1280 and user.dialog.height() <= 680
        user.dialog.reject()


def test_the_window_fits_1280_by_720_at_a_pause_with_every_button_showing(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    user.start("Step")
    user.wait_for_pause()
    needed = user.window.minimumSizeHint()
    assert needed.width() <= 1280 and needed.height() <= 660
    for name in ("Abort", "Edit hints…", "Take over", "Fit the timeline"):
        button = user.find(name)
        assert button.visibleRegion().boundingRect() == button.rect()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Depth d", "taps deep"),
        ("Revisit penalty λ", "probed before"),
        ("pHash threshold δ", "bits"),
    ],
)
def test_a_tooltip_explains_each_slider(user, name, words):
    assert words in user.find(name).toolTip()


def test_a_menu_has_an_edge_that_shows_in_the_dark(user):
    user.menu("Dark theme")
    menu = next(each for each in user.window.findChildren(QMenu) if each.actions())
    picture = menu.grab().toImage()
    assert picture.pixelColor(0, picture.height() // 2).name() == DARK.muted


def test_each_category_has_a_shape_of_its_own():
    shapes = [shape(category) for category in COLOURS]
    assert all(shapes.count(each) == 1 for each in shapes)


def test_the_theme_the_docks_and_the_settings_are_remembered(open_window, explored):
    def lightness(user):
        panels = user.panels.tree, user.panels.timeline, user.panels.distances
        return [each.grab().toImage().pixelColor(2, 2).lightness() for each in panels]

    first = open_window().open(explored)
    assert min(lightness(first)) > 200
    first.menu("Dark theme")
    assert max(lightness(first)) < 60
    first.window.arrangement.docks["Sessions"].toggleViewAction().trigger()
    first.choose("Agent", "paper")
    first.menu("Quit")
    second = open_window()
    assert second.window.bench.settings.value.agent == "paper"
    assert max(lightness(second.open(explored))) < 60
    assert not second.panels.library.isVisible()
    second.menu("Reset the layout")
    assert second.panels.library.isVisible()


def test_damaged_preferences_read_as_the_defaults(open_window, home):
    home.mkdir()
    (home / "window.ini").write_bytes(b"[General]\ntheme=7\ndocks=\xff\nsettings={\n")
    assert open_window().window.bench.settings.value.agent == "explorer"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
def test_with_no_display_the_command_says_to_use_run(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    command = [sys.executable, "-m", "mobile_explorer_app"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "no display" in result.stderr and "mobile-explorer run" in result.stderr
