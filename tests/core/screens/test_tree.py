"""uiautomator's XML, and the elements found in it."""

from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mobile_explorer_core import Frame, Node, Screen, UsageError, parse_hierarchy
from mobile_explorer_core._devices.virtual.dump import dump_hierarchy
from mobile_explorer_core._screens.tree import MAX_DEPTH, MAX_NODES
from tests.support.phones.trees import page

BLANK = Frame.from_image(Image.new("RGB", (1080, 2400), "white"))

# The dump turns emoji into dots, as Android does.
texts = st.text(
    st.characters(max_codepoint=0xFFFF, exclude_categories=("Cc", "Cs", "Cn")) | st.just("\n"),
    max_size=12,
)
corners = st.integers(-50, 2500)
fields = {
    "class_name": st.sampled_from(["Button", "EditText", "Switch", "ListView", "DrawerLayout"]),
    "bounds": st.tuples(corners, corners, corners, corners),
    "text": texts,
    "description": texts,
    "package": st.sampled_from(["app", "com.android.systemui", "an.inputmethod"]),
    **dict.fromkeys(("clickable", "checkable", "checked", "selected", "scrollable"), st.booleans()),
}
trees = st.recursive(
    st.builds(Node, **fields),
    lambda below: st.builds(Node, **fields, children=st.lists(below, max_size=4).map(tuple)),
    max_leaves=12,
)
windows = st.lists(trees, max_size=3).map(tuple)


def node(children="", **attributes):
    attributes = {"bounds": "[0,600][1080,800]", **attributes}
    named = " ".join(f"{k.replace('_', '-')}={quoteattr(v)}" for k, v in attributes.items())
    return f"<node {named}>{children}</node>"


def screen(*rows):
    root = node("".join(rows), bounds="[0,0][1080,2400]")
    return Screen(BLANK, parse_hierarchy(f"<hierarchy>{root}</hierarchy>"), "app")


@given(windows)
def test_any_tree_survives_being_dumped_and_parsed(tree):
    assert parse_hierarchy(dump_hierarchy(tree)) == tree


@given(windows)
def test_the_elements_of_any_tree_are_numbered_and_have_distinct_keys(tree):
    elements = Screen(BLANK, tree).elements
    assert [each.index for each in elements] == list(range(len(elements)))
    assert len({each.key for each in elements}) == len(elements)


@given(windows, st.data())
def test_a_damaged_dump_is_read_or_refused_with_a_message(tree, data):
    xml = dump_hierarchy(tree)
    start = data.draw(st.integers(0, len(xml)))
    damaged = xml[:start] + data.draw(st.text(max_size=5)) + xml[start + 7 :]
    try:
        assert all(isinstance(each, Node) for each in parse_hierarchy(damaged))
    except UsageError as error:
        assert "accessibility tree" in str(error)


@pytest.mark.parametrize(
    "xml, complaint",
    [
        ("", "not valid XML"),
        ("<h>" + "<node>" * (MAX_DEPTH + 1) + "</node>" * (MAX_DEPTH + 1) + "</h>", "limit"),
        ("<h>" + "<node/>" * (MAX_NODES + 1) + "</h>", "limit"),
        ('<!DOCTYPE h [<!ENTITY a "b">]><h><node text="&a;"/></h>', "DOCTYPE"),
    ],
    ids=["empty", "deep", "large", "entity"],
)
def test_what_is_refused(xml, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_hierarchy(xml)


def test_a_row_takes_its_words_and_its_switch_from_within():
    inside = node(text="Wi-Fi") + node(text="Home") + node(checkable="true", checked="true")
    (row,) = screen(node(inside, clickable="true")).elements
    assert (row.role, row.label, row.detail, row.checked) == ("toggle", "Wi-Fi", "Home", True)


def test_an_icon_without_words_is_named_by_its_id():
    (icon,) = screen(node(clickable="true", resource_id="app:id/btnOpen_drawer")).elements
    assert icon.label == "btn open drawer"


def test_a_password_is_not_read_into_an_element():
    (field,) = screen(node(text="hunter2", password="true", **{"class": "EditText"})).elements
    assert "hunter2" not in repr(field)


def test_ticking_digits_leave_a_screen_and_its_controls_the_same():
    first, second = (screen(node(text=f"Ends in 0:{n}", clickable="true")) for n in (59, 58))
    assert (first.key, first.elements[0].key) == (second.key, second.elements[0].key)
    assert first.key != screen(node(text="Ended", clickable="true")).key


def test_the_status_bar_and_the_keyboard_give_no_elements():
    bar = node(text="10:08", package="com.android.systemui", bounds="[0,0][1080,90]")
    key = node(text="q", clickable="true", bounds="[0,1700][100,1800]")
    keyboard = node(key, package="com.x.inputmethod", bounds="[0,1600][1080,2400]")
    app = node(node(text="Send", clickable="true"), package="app", bounds="[0,0][1080,2400]")
    shown = Screen(BLANK, parse_hierarchy(f"<hierarchy>{keyboard}{app}{bar}</hierarchy>"))
    assert [each.label for each in shown.elements] == ["Send"] and shown.keyboard_shown


@pytest.mark.parametrize(
    "stray", ["&#1;", "&#x0;", "&#xFFFE;", "&#55357;", "&#99999999;", "\x0b", "\ufffe", "\ud83d"]
)
def test_a_character_that_xml_forbids_costs_only_itself(stray):
    rows = node(text="Buy now", clickable="true") + node(text="a@b", bounds="[0,0][9,9]")
    assert [each.label for each in screen(rows.replace("@", stray)).elements] == ["Buy now", "ab"]


def test_an_emoji_written_as_two_references_is_read():
    (element,) = screen(node(text="Hi @").replace("@", "&#55357;&#56832;&#38;")).elements
    assert element.label == "Hi 😀&"


@pytest.mark.parametrize("glyph", ["\ue627", "\U000f04e6", "..", "⟳"])
def test_an_icon_goes_by_its_description(glyph):
    (icon,) = screen(node(text=glyph, content_desc="Synchronize", clickable="true")).elements
    assert icon.label == "Synchronize"


@pytest.mark.parametrize(
    ("caption", "attributes"),
    [
        ("", {"content_desc": "volume"}),
        ("", {"resource_id": "app:id/volume"}),
        (node(text="volume", bounds="[0,520][300,590]"), {}),
    ],
)
def test_a_slider_is_not_named_by_its_value(caption, attributes):
    slider = node(text="60.0", **attributes, **{"class": "android.widget.SeekBar"})
    element = screen(caption, slider).elements[-1]
    assert (element.label, element.value) == ("volume", "60.0")


@pytest.mark.parametrize("label", ["Tom & Jerry", "a&nbsp;b", "&#X1;"])
def test_a_label_that_was_not_escaped_is_read_as_it_stands(label):
    assert parse_hierarchy(f'<hierarchy><node text="{label}"/></hierarchy>')[0].text == label


def test_what_the_dump_command_prints_around_a_tree_is_ignored():
    tree = '<?xml version="1.0"?><hierarchy><node text="A &amp; B"/></hierarchy>'
    assert parse_hierarchy(f"\r\n{tree}UI hierchary dumped to: /dev/tty\n")[0].text == "A & B"


@pytest.mark.parametrize(
    ("shown", "label"),
    [
        ({"text": "shopping_cart", "description": "Basket"}, "Basket"),
        ({"text": "60%", "description": "Volume", "class_name": "SeekBar"}, "Volume"),
        ({"text": "0,6", "class_name": "SeekBar"}, "share"),
        ({"text": "\ue80d\ufe0f\u200e"}, "share"),
        ({"description": "null"}, "share"),
        ({"hint": "\uf002 Search", "class_name": "EditText"}, "Search"),
    ],
)
def test_a_control_goes_by_words_that_a_person_would_use(shown, label):
    control = Node(bounds=(0, 400, 1080, 570), resource_id="share", clickable=True, **shown)
    assert page(control).elements[0].label == label


@pytest.mark.parametrize("said", ["Open {}", "{} öffnen", "打开 {}"])
@pytest.mark.parametrize("package", ["an.launcher", "a.player"])
def test_a_launchers_icons_go_by_their_captions_however_it_describes_them(said, package):
    names = ["Clock", "Notes", "Files"]
    icons = [
        node(node(text=name), content_desc=said.format(name), clickable="true", package=package)
        for name in names
    ]
    others = said.format("Phone"), "Stop the timer"
    icons += [node(content_desc=each, clickable="true", package=package) for each in others]
    rows = [
        each.replace("[0,600][1080,800]", f"[0,{400 + 200 * at}][1080,{600 + 200 * at}]")
        for at, each in enumerate(icons)
    ]
    named = [each if "launcher" in package else said.format(each) for each in (*names, "Phone")]
    assert [each.label for each in screen(*rows).elements] == [*named, "Stop the timer"]
