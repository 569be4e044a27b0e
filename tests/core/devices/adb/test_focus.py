"""The tree, held against the window that has the focus."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._devices.adb.focus import parse_focus

SHOP, HOME = "com.example.shop", "com.example.home"
FULL = "[0,0][1080,2400]"
GRANT = "com.google.android.permissioncontroller/com.android.permissioncontroller.ui.Grant"


def show(android, focus, *windows):
    nodes = "".join(
        f'<node package="{package}" bounds="{bounds}" text="Go" clickable="true" />'
        for package, bounds in windows
    )
    android.focus = focus
    android.rewrite_tree = lambda xml: f'<hierarchy rotation="0">{nodes}</hierarchy>'


@pytest.mark.parametrize("section", [["displays"], ["windows"], []])
def test_the_launchers_tree_over_an_app_is_not_trusted(android, phone, section):
    android.focus_section = section
    show(android, f"{SHOP}/{SHOP}.Cart", (HOME, FULL))
    screen = phone.capture()
    assert f"{SHOP} has the focus" in screen.tree_problem
    assert (screen.package, screen.elements) == (SHOP, ())
    android.commands.clear()
    show(android, f"{HOME}/.Home", (HOME, FULL))
    assert not phone.capture().tree_problem
    assert android.commands == [["dumpsys", "window", *section]]


def test_a_launchers_taskbar_does_not_vouch_for_an_apps_tree(android, phone):
    show(android, f"{HOME}/.Home", (SHOP, FULL), (HOME, "[0,2280][1080,2400]"))
    assert phone.capture().tree_problem


def test_a_menu_is_held_against_the_app_that_opened_it(android, phone, finger):
    finger.open("Settings")
    show(android, "PopupWindow:5ac1", (HOME, FULL))
    assert phone.capture().tree_problem
    show(android, "PopupWindow:5ac1", ("com.android.settings", "[0,200][500,900]"))
    assert not phone.capture().tree_problem


@pytest.mark.parametrize(
    ("focus", "windows"),
    [
        (GRANT, [("com.google.android.permissioncontroller", "[60,800][1020,1600]")]),
        (GRANT, [("com.android.permissioncontroller", "[60,800][1020,1600]")]),
        (f"{SHOP}/.Cart", [(SHOP, FULL), ("com.example.inputmethod", "[0,1500][1080,2400]")]),
        ("NotificationShade", [("com.android.systemui", FULL)]),
        (f"{SHOP}/.Cart", [(HOME, "[0,0][1080,1500]"), (SHOP, "[0,1520][1080,2400]")]),
        (f"Application Not Responding: {SHOP}", [("android", "[60,800][1020,1600]")]),
    ],
)
def test_what_ordinarily_shares_the_screen_is_no_disagreement(android, phone, focus, windows):
    show(android, focus, *windows)
    assert not phone.capture().tree_problem


def test_a_phone_that_never_names_the_focus_is_still_usable(android, phone):
    android.focus_section = None
    assert not phone.capture().tree_problem


def test_a_phone_that_stops_naming_the_focus_is_doubted(android, phone):
    phone.capture()
    android.focus_section = None
    assert "did not say" in phone.capture().tree_problem


def focus_on(package):
    return f"  mCurrentFocus=Window{{1f u10 {package}/{package}.Main}}\r\n"


@pytest.mark.parametrize(
    "dump",
    [
        f"  mCurrentFocus=Window{{43b6 {SHOP}/{SHOP}.Main paused=false}}",
        f"  mCurrentFocus=null\n{focus_on(SHOP)}",
        f"  Display: mDisplayId=1\n{focus_on(HOME)}  Display: mDisplayId=0 (x)\n{focus_on(SHOP)}",
        f"LAST ANR\n{focus_on(HOME)}WINDOW MANAGER POLICY STATE\n{focus_on(SHOP)}",
        "  mCurrentFocus=null\n"
        f"  mFocusedApp=AppWindowToken{{3 token=Token{{9 ActivityRecord{{2 u0 {SHOP}/.M t1}}}}}}",
    ],
)
def test_each_androids_way_of_naming_the_focus_is_read(dump):
    assert parse_focus(dump).package == SHOP


@given(
    st.lists(st.sampled_from(["Display: mDisplayId=", "0", "mCurrentFocus=", "Window{1 ", "\n"]))
)
def test_no_scrap_of_a_dump_names_an_app(pieces):
    assert parse_focus("".join(pieces)).package == ""
