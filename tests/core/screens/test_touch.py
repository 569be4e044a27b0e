"""What takes a touch where controls lie over one another."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core import Action, Node, Settings
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._safety.gate import refusals
from mobile_explorer_core._screens.gestures import drag
from mobile_explorer_core._screens.tree import inside
from tests.support.phones.trees import button, group, page, screen_of, text, window

ROW = button("Details", 2140)
COVERS = {
    "bar": button("Buy now", (0, 2200, 1080, 2400)),
    "floating button": button("Buy now", (460, 2150, 620, 2310)),
    "snackbar": group((0, 2190, 1080, 2340), button("Buy now", (800, 2190, 1080, 2340))),
    "unmarked bar": group((0, 2200, 1080, 2400), text("Buy now", (400, 2210, 700, 2290))),
    "picture": Node("ImageView", (0, 2200, 1080, 2400), description="Buy now"),
    "advertisement": Node("android.webkit.WebView", (0, 2200, 1080, 2400)),
    "carousel": group((0, 2200, 1080, 2400), scrollable=True),
}


def labelled(screen, label):
    return next(each for each in screen.elements if each.label == label)


@pytest.mark.parametrize("cover", COVERS.values(), ids=COVERS)
def test_a_partly_covered_row_is_tapped_where_it_shows(cover):
    screen = page(ROW, cover)
    tap = labelled(screen, "Details").tap()
    assert inside(tap.point, ROW.bounds)
    assert not inside(tap.point, cover.bounds)
    assert not stakes(tap, screen)


def test_a_tap_on_the_cover_is_judged_by_the_cover():
    assert stakes(Action("tap", (540, 2225)), page(ROW, COVERS["bar"])) == "spend money"


def test_drawing_order_decides_what_is_on_top():
    screen = page(replace(COVERS["bar"], drawing_order=2), replace(ROW, drawing_order=1))
    assert screen.element_at((540, 2225)).label == "Buy now"
    assert labelled(screen, "Details").centre[1] < 2200


def test_what_no_touch_can_reach_is_not_listed():
    sheet = button("", (0, 0, 1080, 2400)), button("Share", 1900)
    screen = page(text("Title", (40, 120, 600, 200)), button("Details", 400), *sheet)
    assert [each.label for each in screen.elements] == ["", "Share"]


def test_no_rule_allows_a_probe_of_something_that_is_drawn_over():
    screen = page(button("Details", 2210), COVERS["unmarked bar"])
    allowed = Settings(allow=[{"label": "Details"}])
    row = labelled(screen, "Details")
    assert refusals(screen, allowed, True, shared_embedder())[row.index]
    assert stakes(Action("tap", (540, 2250)), screen) == "spend money"


def test_a_row_is_tapped_beside_its_own_button():
    screen = page(button("Details", 400, button("Buy now", (400, 400, 700, 570))))
    assert screen.element_at(labelled(screen, "Details").centre).label == "Details"


def test_a_tap_on_another_window_is_judged_by_its_words():
    ball = window("other", (900, 400, 1080, 570), button("Pay", (900, 400, 1080, 570)))
    screen = screen_of(window("app", (0, 0, 1080, 2400), button("Details", 400)), ball)
    assert screen.element_at((950, 480)) is None
    assert stakes(Action("tap", (950, 480)), screen) == "spend money"


def test_a_drag_keeps_clear_of_a_bar_over_the_list():
    rows = group((0, 200, 1080, 2400), ROW, scrollable=True)
    scroller = page(rows, button("Slide to pay", (0, 1900, 1080, 2400))).elements[0]
    for pixels in (-5000, 5000):
        swipe = drag(scroller, pixels)
        assert max(swipe.point[1], swipe.end[1]) < 1900


boxes = st.tuples(*[st.integers(0, 900)] * 2, *[st.integers(1, 600)] * 2).map(
    lambda box: (box[0], box[1], min(1080, box[0] + box[2]), box[1] + box[3])
)


@given(st.lists(boxes, max_size=12))
def test_a_tap_on_any_uncovered_element_reaches_it(all_bounds):
    screen = page(*(button(f"Button {at}", bounds) for at, bounds in enumerate(all_bounds)))
    for each in (each for each in screen.elements if not each.covered):
        topmost = next(bounds for bounds in reversed(all_bounds) if inside(each.centre, bounds))
        assert topmost == each.bounds


def test_a_web_pages_row_is_tapped_clear_of_a_bar_that_comes_earlier_in_the_tree():
    web = Node("android.webkit.WebView", (0, 0, 1080, 2400), children=(COVERS["bar"], ROW))
    screen = page(web)
    assert labelled(screen, "Details").centre[1] < 2200
    assert stakes(Action("tap", (540, 2225)), screen) == "spend money"


def test_a_wordless_control_of_another_window_hides_what_lies_beneath():
    bar = (0, 2230, 1080, 2400)
    app = window("app", (0, 0, 1080, 2400), button("Rooms", 500), button("Reviews", 2230))
    screen = screen_of(app, window("taskbar", bar, button("", bar)))
    assert [each.label for each in screen.elements if each.package != "taskbar"] == ["Rooms"]


def web(*children):
    return Node("android.webkit.WebView", (0, 200, 1080, 2400), children=children, drawing_order=1)


def may_be_probed(screen):
    row = labelled(screen, "Details")
    return not refusals(screen, Settings(), True, shared_embedder())[row.index]


BAR = (0, 2200, 1080, 2400)
PARTLY_BENEATH = {
    "navigation bar": screen_of(page(ROW).windows[0], window("com.android.systemui", BAR)),
    "bar of unknown order": page(COVERS["bar"], ROW),
    "web banner": page(web(group(BAR, button("Accept", (800, 2200, 1080, 2400))), ROW)),
    "bar in a clickable page": page(button("", (0, 0, 1080, 2400), ROW, COVERS["unmarked bar"])),
}


@pytest.mark.parametrize("screen", PARTLY_BENEATH.values(), ids=PARTLY_BENEATH)
def test_a_row_is_tapped_above_whatever_it_runs_beneath(screen):
    assert labelled(screen, "Details").centre[1] < 2200
    assert may_be_probed(screen)


def test_a_row_that_may_be_wholly_behind_a_buy_bar_is_not_probed():
    assert not may_be_probed(page(web(button("Buy now", (0, 2100, 1080, 2400)), ROW)))
