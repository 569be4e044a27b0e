"""Telling the app from the overlays and pop-ups above it."""

import pytest

from mobile_explorer_core._safety.gate import is_interrupted, obstacle
from mobile_explorer_core._screens.comparison import compare
from mobile_explorer_core._screens.persistence import LASTING_SECONDS, Persistence
from tests.support.phones.trees import button, screen_of, text, window

APP = window("app", (0, 0, 1080, 2400), text("Notes", (40, 120, 600, 200)), button("Archive", 400))
OVERLAYS = {
    "edge handle": (1038, 398, 1080, 593),
    "left handle": (0, 300, 30, 900),
    "taskbar": (0, 2274, 1080, 2400),
    "floating ball": (470, 900, 620, 1050),
    "video": (440, 1800, 1050, 2150),
}


def above(bounds, package="other"):
    return window(package, bounds, button("Open", bounds))


@pytest.mark.parametrize("package", ["com.android.systemui", "com.vendor.launcher", "any.other"])
@pytest.mark.parametrize("bounds", OVERLAYS.values(), ids=OVERLAYS)
def test_an_overlay_of_any_package_leaves_the_screen_open_to_probing(bounds, package):
    screen = screen_of(above(bounds, package), APP)
    assert (screen.package, obstacle(screen)) == ("app", "")
    assert [each.label for each in screen.elements] == ["Notes", "Archive"]


@pytest.mark.parametrize("name", ["edge handle", "taskbar"])
def test_a_launchers_own_overlay_does_not_hide_the_home_screen(name):
    home = window("a.launcher", (0, 0, 1080, 2400), button("Clock", 900))
    screen = screen_of(home, above(OVERLAYS[name], "a.launcher"))
    assert [each.label for each in screen.elements] == ["Clock"]


@pytest.mark.parametrize("overlay", OVERLAYS.values(), ids=OVERLAYS)
def test_the_app_is_named_while_its_menu_or_sheet_hides_its_page(overlay):
    rows = [button(name, (640, y, 1068, y + 120)) for name, y in (("Sort", 100), ("Help", 220))]
    sheet = button("", (0, 0, 1080, 2400), resource_id="touch_outside"), button("Share", 1500)
    for front in (window("app", (640, 100, 1068, 340), *rows), window("app", APP.bounds, *sheet)):
        screen = screen_of(front, above(overlay))
        assert (screen.package, screen.layers.floating) == ("app", True)


@pytest.mark.parametrize("bounds", [(24, 108, 1056, 320), (0, 0, 1080, 400), (200, 900, 880, 1400)])
def test_a_banner_or_another_apps_dialog_is_a_pop_up(bounds):
    assert is_interrupted(screen_of(APP, above(bounds)))


def test_a_window_that_stays_becomes_an_overlay_unless_it_is_a_call():
    wide = (60, 1500, 1020, 2040)
    for package, stays in (("a.player", True), ("com.android.systemui", False)):
        persistence, screen = Persistence(), screen_of(APP, above(wide, package))
        assert is_interrupted(persistence.apply(screen, 0))
        assert is_interrupted(persistence.apply(screen, LASTING_SECONDS)) != stays


def test_an_overlay_may_move_but_a_new_one_is_a_change():
    ball, moved = screen_of(APP, above((0, 900, 150, 1050))), screen_of(APP, above((0, 0, 90, 90)))
    assert compare(ball, moved, 8).same
    assert "other has put a window" in compare(screen_of(APP), ball, 8).reason


def test_a_split_screen_is_read_whole_and_not_probed():
    upper = window("app", (0, 0, 1080, 1190), button("Archive", 400))
    lower = window("other", (0, 1210, 1080, 2400), button("Search", 1400))
    screen = screen_of(upper, lower, above((0, 1140, 1080, 1260), "com.android.systemui"))
    assert [each.label for each in screen.elements] == ["Archive", "Search"]
    assert not is_interrupted(screen)
    assert "two apps" in obstacle(screen)


def test_a_status_bar_around_a_camera_is_still_a_bar():
    assert not obstacle(screen_of(APP, window("com.android.systemui", (0, 0, 1080, 150))))


@pytest.mark.parametrize("bounds", [OVERLAYS["floating ball"], (900, 1200, 1060, 1700)])
def test_a_bubble_is_an_overlay_though_its_window_spans_the_screen(bounds):
    screen = screen_of(APP, window("com.android.systemui", APP.bounds, button("Chat", bounds)))
    assert (screen.package, obstacle(screen)) == ("app", "")
    assert screen.element_at((540, 480)).label == "Archive"
    assert [each.bounds for each in screen.layers.overlays] == [bounds]


def test_the_notification_shade_is_no_bubble():
    shade = window("com.android.systemui", APP.bounds, button("Clear", 900))
    assert is_interrupted(screen_of(APP, shade))


@pytest.mark.parametrize(
    ("package", "bounds", "resource_id"),
    [
        ("com.android.systemui", (0, 2172, 1080, 2400), ""),
        ("com.vendor.launcher", (0, 2150, 1080, 2400), ""),
        ("com.vendor.navigation", (0, 2190, 1080, 2400), ""),
        ("com.android.systemui", (860, 0, 1080, 2400), ""),
        ("com.android.systemui", (0, 0, 1080, 230), "status_bar"),
        ("com.android.systemui", (0, 2040, 1080, 2400), "navigation_bar_frame"),
        ("com.vendor.launcher", (140, 2180, 940, 2340), "taskbar_view"),
    ],
)
def test_a_thick_bar_with_the_app_drawn_beneath_it_is_no_pop_up(package, bounds, resource_id):
    bar = window(package, bounds, button("Back", bounds, resource_id=resource_id))
    page = window("app", APP.bounds, button("Archive", (0, 400, 800, 560)))
    screen = screen_of(page, bar)
    assert (obstacle(screen), screen.layers.bars) == ("", (bounds,))
    assert [each.label for each in screen.elements] == ["Archive"]


def test_a_capsule_within_the_status_bar_is_no_pop_up():
    bar, capsule = (
        window("com.android.systemui", x) for x in ((0, 0, 1080, 130), (340, 20, 740, 120))
    )
    assert not is_interrupted(screen_of(APP, bar, capsule))


def test_a_tall_panel_of_the_system_at_the_foot_is_a_pop_up():
    assert is_interrupted(screen_of(APP, above((0, 1900, 1080, 2400), "com.android.systemui")))
