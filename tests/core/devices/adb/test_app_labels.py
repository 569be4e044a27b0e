"""App names that come from the phone."""

import struct
import zipfile
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.adb.app_labels import parse_labels
from mobile_explorer_core._devices.adb.launcher import Launcher
from mobile_explorer_core._devices.adb.resource_table import read_strings
from mobile_explorer_core._screens.actions import Action

LABEL = 0x7F010001


def chunk(kind, header, body):
    return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header + body)) + header + body


def table(names, layout="plain", utf8=True):
    """A string table in which LABEL has these names, by language."""
    offsets, strings, types = b"", b"", b""
    for index, (language, name) in enumerate(names.items()):
        offsets += struct.pack("<I", len(strings))
        if utf8:
            strings += bytes([len(name), len(name.encode())]) + name.encode() + b"\0"
        else:
            strings += struct.pack("<H", len(name)) + name.encode("utf-16-le") + b"\0\0"
        entry = struct.pack("<HHIHBBI", 8, 0, 0, 8, 0, 3, index)
        flags, count, places, entry = {
            "plain": (0, 2, struct.pack("<iI", -1, 0), entry),
            "sparse": (1, 1, struct.pack("<HH", 1, 0), entry),
            "compact": (2, 2, struct.pack("<hH", -1, 0), struct.pack("<HHI", 0, 0x308, index)),
        }[layout]
        header = struct.pack("<BBHIIII4s", 1, flags, 0, count, 32 + len(places), 12, 0, language)
        types += chunk(0x201, header, places + entry)
    pool = struct.pack("<IIIII", len(names), 0, 0x100 * utf8, 28 + len(offsets), 0)
    package = chunk(0x200, struct.pack("<I", 0x7F), types)
    return chunk(2, struct.pack("<I", 1), chunk(1, pool, offsets + strings) + package)


@pytest.fixture
def packages(android):
    return {app.name: app.package for app in android.phone.apps()}


def opens(android, phone, name):
    phone.perform(Action("open_app", text=name))
    return android.phone.peek().package


@pytest.mark.parametrize("name", ["饿了么", "Лавка", "eleme market", "饿了么APP", "Market"])
def test_an_app_opens_by_its_label_in_any_language(android, phone, packages, name):
    names = {b"": "Eleme Market", b"zhCN": "饿了么", b"ru": "Лавка"}
    android.labels[packages["Shop"]] = LABEL, table(names)
    assert opens(android, phone, name) == packages["Shop"]


def test_the_very_name_wins_over_one_that_contains_it(android, phone, packages):
    android.labels[packages["Clock"]] = "快手极速版"
    android.labels[packages["Player"]] = LABEL, table({b"": "快手"})
    assert opens(android, phone, "快手") == packages["Player"]


@pytest.mark.parametrize(
    ("name", "app"), [("Disney+", "Clock"), ("Disney", "Player"), ("cafe muller", "Shop")]
)
def test_marks_tell_labels_apart_but_may_be_left_out(android, phone, packages, name, app):
    labels = {"Clock": "Disney+", "Player": "Disney", "Shop": "Café Müller"}
    android.labels |= {packages[each]: label for each, label in labels.items()}
    assert opens(android, phone, name) == packages[app]


@pytest.mark.parametrize(("name", "activity"), [("电话", "a.Dial"), ("Contacts", "a.People")])
def test_each_icon_of_one_package_opens_its_own_page(name, activity):
    icons = {"a.Dial": "电话", "a.People": "Contacts"}
    started = []

    def shell(*words):
        if words[0] == "am":
            started.append(words[-1])
        if "--brief" in words:
            return "\n".join(f"com.android.contacts/{each}" for each in reversed(icons))
        return "".join(
            f"ActivityInfo:\n name={each}\n packageName=com.android.contacts\n"
            f" labelRes=0x0 nonLocalizedLabel={label} icon=0x0\n"
            for each, label in reversed(icons.items())
        )

    Launcher(None, shell, None).open(name)
    assert started == [f"com.android.contacts/{activity}"]


@pytest.mark.parametrize("name", ["手机淘宝", "淘宝 (Taobao)"])
def test_a_longer_name_is_not_guessed_at_but_the_app_in_it_is_offered(
    android, phone, packages, name
):
    android.labels[packages["Shop"]] = "淘宝"
    with pytest.raises(InputRefusedError, match="It has '淘宝'"):
        opens(android, phone, name)


def test_a_table_is_fetched_once_and_only_when_it_is_needed(android, phone, packages):
    android.labels[packages["Shop"]] = LABEL, table({b"": "快手"})
    fetched = []
    for name in ("Settings", "快手", "快手"):
        opens(android, phone, name)
        fetched.append([words[0] for words in android.commands].count("unzip"))
    assert fetched == [0, 1, 1]


def test_where_labels_cannot_be_read_the_icon_is_tapped(android, phone, finger, packages):
    android.labels[packages["Clock"]] = LABEL, b"unzip: inaccessible or not found"
    android.rewrite_tree = lambda xml: xml.replace('"Clock"', '"Wecker"')
    finger.open("Settings")
    assert opens(android, phone, "Wecker") == packages["Clock"]


def test_a_shortcut_that_needs_approval_is_not_tapped_as_an_app(android, phone):
    android.has_cmd = False
    android.rewrite_tree = lambda xml: xml.replace('"Clock"', '"Pay now"')
    with pytest.raises(InputRefusedError, match="No app called"):
        opens(android, phone, "Pay now")
    assert android.inputs == []


def test_the_icons_label_comes_before_the_apps_and_language_archives_are_found():
    [label] = parse_labels(
        "  ActivityInfo:\r\n    packageName=a.b\r\n"
        "    labelRes=0x7f010002 nonLocalizedLabel=null icon=0x0 banner=0x0\r\n"
        "    ApplicationInfo:\r\n      labelRes=0x0 nonLocalizedLabel=Suite icon=0x1\r\n"
        "      sourceDir=/data/app/~~x==/base.apk\r\n"
        "      splitSourceDirs=[/d/split_config.xxhdpi.apk, /d/split_config.de.apk]\r\n"
    )
    assert label.resource == 0x7F010002
    assert label.archives == ("/data/app/~~x==/base.apk", "/d/split_config.de.apk")


@pytest.mark.parametrize("utf8", [True, False])
@pytest.mark.parametrize("layout", ["plain", "sparse", "compact"])
def test_each_layout_of_a_table_is_read(layout, utf8):
    made = table({b"": "Clock", b"zhCN": "时钟"}, layout, utf8)
    assert read_strings(made, LABEL) == {"": "Clock", "zh-CN": "时钟"}
    assert read_strings(made, LABEL - 1) == {}


def test_a_table_made_by_androids_own_tools_is_read():
    with zipfile.ZipFile(files("uiautomator2") / "assets/app-uiautomator.apk") as archive:
        real = archive.read("resources.arsc")
    firsts = [read_strings(real, 0x7F000000 | kind << 16) for kind in range(1, 20)]
    [home] = [each for each in firsts if each.get("") == "Navigate home"]
    assert len(set(home.values())) > 50


@given(st.integers(0, 140), st.binary(max_size=4), st.integers(0, 200))
def test_a_damaged_table_never_raises(at, junk, length):
    sound = table({b"": "Clock", b"de": "Uhr"})
    assert len(read_strings((sound[:at] + junk + sound[at + len(junk) :])[:length], LABEL)) <= 2
