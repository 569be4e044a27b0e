"""Right-to-left text among the window's own words."""

from PySide6.QtGui import QTextLayout

from mobile_explorer_app._window.widgets.basic import flattened
from mobile_explorer_app._window.widgets.page import Page, PageView


def left_edges(line, *words):
    layout = QTextLayout(line)
    layout.beginLayout()
    drawn = layout.createLine()
    layout.endLayout()
    return [drawn.cursorToX(line.index(word) + 1)[0] for word in words]


def test_a_right_to_left_goal_keeps_its_order_and_leaves_the_count_alone(qapp):
    line = flattened("Done “افتح Chrome الآن” · 12 steps")
    edges = left_edges(line, "Done", "الآن", "Chrome", "افتح", "12", "steps")
    assert edges == sorted(edges)


def test_a_right_to_left_label_keeps_its_order_in_the_inspector(qapp):
    page, view = Page(), PageView("Step")
    page.text("The model chose: tap 'הגדרות Wi-Fi' · 12 steps")
    view.display(page)
    edges = left_edges(view.toPlainText(), "tap", "Wi-Fi", "הגדרות", "12")
    assert edges == sorted(edges)
