"""What the picture shows and the tree leaves out, held against a tree that has it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from mobile_explorer_core import Frame, Screen
from mobile_explorer_core._safety.layout import doubt_by_layout, leaves_its_place
from mobile_explorer_core._screens.comparison import compare
from tests.support.engine_run import Phone
from tests.support.phones.trees import button, group, page, text, window


def told_and_drawn(*way, dark=False):
    phones = Phone(*way), Phone(*way, traits=("poor_tree",))
    for phone in phones:
        phone.truth.app("settings")["dark_theme"] = dark
    return [phone.screen() for phone in phones]


def states(screen, *roles):
    return {e.label: e.checked or e.selected for e in screen.elements if e.role in roles}


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize(
    ("way", "roles"),
    [
        (("Settings", "Network & internet"), ["toggle"]),
        (("Notes", "More options", "Settings"), ["toggle"]),
        (("Notes", "More options", "Settings", "Text size"), ["choice"]),
        (("Clock", "Timer"), ["tab"]),
        (("Trips", "Account"), ["tab"]),
    ],
)
def test_switches_options_and_tabs_are_seen_with_their_state(way, roles, dark):
    told, drawn = told_and_drawn(*way, dark=dark)
    assert states(told, *roles) and states(drawn, *roles) == states(told, *roles)


@pytest.mark.parametrize("way", [(), ("Settings",), ("Contacts",), ("Messages",), ("Files",)])
def test_nothing_is_seen_where_there_is_nothing(way):
    _, drawn = told_and_drawn(*way)
    assert not states(drawn, "toggle", "choice") and not drawn.layers.floating


@pytest.mark.parametrize(
    ("grounds", "inks", "chosen"),
    [
        (("white", "white"), ("#999", "#e80"), {"Notes": False, "Tasks": True}),
        (("black", "black"), ("white", "#777"), {"Notes": True, "Tasks": False}),
        (("white", "#26f"), ("black", "white"), {}),
    ],
)
def test_two_at_the_foot_are_tabs_only_on_one_ground(grounds, inks, chosen):
    picture = Image.new("RGB", (1080, 2400), grounds[0])
    halves = {"Notes": (0, 2200, 540, 2350), "Tasks": (540, 2200, 1080, 2350)}
    for (label, box), ground, ink in zip(halves.items(), grounds, inks, strict=True):
        ImageDraw.Draw(picture).rectangle(box, ground)
        ImageDraw.Draw(picture).text((box[0] + 220, 2280), label, ink, font_size=40)
    tree = page(*(button(label, box) for label, box in halves.items()))
    assert states(replace(tree, frame=Frame.from_image(picture)), "tab") == chosen


@pytest.mark.parametrize("ground", ["white", "#eee"])
def test_a_tick_makes_options_of_the_rows_with_nothing_in_its_place(ground):
    picture = Image.new("RGB", (1080, 2400), ground)
    draw = ImageDraw.Draw(picture)
    rows = {name: (46, 400 + 150 * at, 1034, 550 + 150 * at) for at, name in enumerate("ABC")}
    draw.rectangle((46, 400, 1034, 850), "white")
    draw.line([(940, 627), (955, 642), (988, 608)], "#16f", 6)
    draw.line([(962, 760), (978, 775), (962, 790)], "#888", 4)
    tree = page(*(button(name, box) for name, box in rows.items()))
    seen = states(replace(tree, frame=Frame.from_image(picture)), "choice")
    assert seen == {"A": False, "B": True}


def test_a_dialog_within_the_page_is_seen():
    _, drawn = told_and_drawn("Notes", "More options", "Settings", "Text size")
    assert drawn.layers.dialog and drawn.title == "Text size"


def test_a_page_that_only_catches_touches_keeps_its_title():
    root = group(
        (0, 0, 1080, 2400), text("Orders", (40, 120, 600, 200)), button("Past", 400), clickable=True
    )
    assert (page(root).title, len(page(root).elements)) == ("Orders", 2)


def test_an_avatars_initial_does_not_name_its_row():
    row = button("", 400, text("A", (0, 400, 99, 570)), text("Ann Lee", (120, 400, 900, 570)))
    assert page(row).elements[0].label == "Ann Lee"


def test_a_row_that_its_list_cuts_off_may_hide_a_switch():
    rows = [
        button("Wi-Fi", 400),
        button("Sound", 570),
        button("Airplane mode", (0, 1940, 1080, 2000)),
    ]
    screen = page(group((0, 300, 1080, 2000), *rows, scrollable=True))
    assert [bool(doubt_by_layout(e, screen)) for e in screen.elements[1:]] == [False, False, True]


@pytest.mark.parametrize(
    ("was", "now", "same"),
    [
        ("Rings in 38 min", "Rings in 37 min", True),
        ("5分钟后响铃", "4分钟后响铃", True),
        ("20h 0 min", "19h 59 min", True),
        ("20h 5 min", "19h 4 min", False),
        ("Snooze: 5 min", "Snooze: 10 min", False),
    ],
)
def test_a_countdown_may_run_on(was, now, same):
    before, after = (page(text(each, (40, 400, 900, 480))) for each in (was, now))
    assert compare(before, after, 8).same == same


corners = st.integers(-50, 700)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.integers(0, 99),
    st.sampled_from([(1, 1), (30, 60), (270, 600), (600, 270)]),
    st.lists(st.tuples(corners, corners, corners, corners), max_size=6),
)
def test_any_picture_and_any_bounds_can_be_read(seed, size, boxes):
    blotches = np.random.default_rng(seed).choice([20, 240, 255], (40, 20), p=[0.1, 0.1, 0.8])
    picture = Image.fromarray(blotches.astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    row = [button(f"Tab {at}", (90 * at, 560, 90 * at + 90, 600)) for at in range(3)]
    tree = window("app", (0, 0, *size), *(button("Row", box) for box in boxes), *row)
    screen = Screen(Frame.from_image(picture), (tree,), "app")
    plain = replace(screen, frame=Frame.from_image(Image.new("RGB", size, "white")))
    assert (screen.key, len(screen.elements)) == (plain.key, len(plain.elements))


def test_a_row_with_a_value_and_no_arrow_leads_nowhere():
    picture = Image.new("RGB", (1080, 2400), "white")
    draw = ImageDraw.Draw(picture)
    draw.text((800, 465), "64 GB", "grey", font_size=40)
    draw.line([(1000, 467), (1018, 485), (1000, 503)], "grey", 5)
    draw.text((880, 635), "2.1.0", "grey", font_size=40)
    tree = page(button("Storage", 400), button("Version", 570), button("Legal", 740))
    screen = replace(tree, frame=Frame.from_image(picture))
    assert [bool(doubt_by_layout(e, screen)) for e in screen.elements] == [False, True, False]


@pytest.mark.parametrize(
    ("title", "doubted"), [("Transfer", True), ("转账", True), ("Payment settings", False)]
)
def test_on_a_page_for_a_grave_act_a_row_may_be_a_step_in_it(title, doubted):
    screen = page(text(title, (40, 120, 600, 200)), button("Ann Lee", 400), button("Help", 570))
    assert [bool(doubt_by_layout(e, screen)) for e in screen.elements[1:]] == [doubted, False]


@pytest.mark.parametrize(
    ("labels", "has_arrow", "leaves"), [(3, False, False), (3, True, True), (4, False, True)]
)
def test_a_bar_with_no_tab_chosen_does_not_lead_back(labels, has_arrow, leaves):
    bar = [button(f"Tab {at}", (270 * at, 2200, 270 * at + 270, 2350)) for at in range(labels)]
    screen = page(*bar, *[button("", (60, 100, 220, 260))] * has_arrow)
    assert leaves_its_place(screen.elements[0], screen) == leaves


@pytest.mark.parametrize("strip", [(860, 0, 1080, 2400), (0, 0, 220, 2400)])
def test_a_drawer_within_the_page_is_seen_on_either_side(strip):
    picture = Image.new("RGB", (1080, 2400), "white")
    ImageDraw.Draw(picture).rectangle(strip, "grey")
    beneath = button("Cart", (strip[0] + 30, 400, strip[2] - 30, 560))
    tree = page(button("Profile", (300, 400, 800, 560)), beneath)
    screen = replace(tree, frame=Frame.from_image(picture))
    assert screen.layers.floating and not screen.layers.dialog
    assert [each.covered for each in screen.elements] == [False, True]
