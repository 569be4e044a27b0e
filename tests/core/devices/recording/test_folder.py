import codecs
import json
import shutil

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import NotRecordedError, UsageError
from mobile_explorer_core._devices.recording import folder as limits
from mobile_explorer_core._devices.registry import open_device
from tests.support.phones.droidbot import Crawler
from tests.support.phones.finger import Finger


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Crawler(tmp_path_factory.mktemp("crawl")).open("Settings").tap("Display").back().folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my crawl: café")


def opened(folder):
    clock = VirtualClock()
    return Finger(open_device(f"recording:{folder}", clock), clock).open("Settings")


def file(folder, pattern, index=-1):
    """In the order of the crawl: the launcher, Settings, Display."""
    return sorted(folder.glob(pattern))[index]


def test_files_as_windows_saves_and_names_them_replay_alike(folder):
    for path in list(folder.glob("*/*")):
        if path.suffix == ".json":
            text = json.dumps(json.loads(path.read_text()), indent=2).replace("\n", "\r\n")
            path.write_bytes(codecs.BOM_UTF8 + text.encode())
        path.rename(path.with_name(path.name.upper()))
    (folder / "states" / "Thumbs.db").write_bytes(b"\0")
    assert opened(folder).tap("Display").back().look().title == "Settings"


@pytest.mark.parametrize(
    "content", [b"", b"{", b"[]", b"\xff\xfe", b'{"event": 3}', b"[" * 100_000]
)
def test_an_unreadable_event_or_state_costs_only_itself(folder, content):
    file(folder, "events/*").write_bytes(content)
    file(folder, "states/*.json", 0).write_bytes(content)
    finger = opened(folder).tap("Display")
    with pytest.raises(NotRecordedError):
        finger.back()


def test_a_damaged_picture_makes_its_screen_not_recorded(folder):
    picture = file(folder, "states/*.jpg")
    picture.write_bytes(picture.read_bytes()[:2000])
    finger = opened(folder)
    with pytest.raises(NotRecordedError, match="not a whole PNG or JPEG"):
        finger.tap("Display")
    assert finger.look().title == "Settings"


@pytest.mark.parametrize("views", [[], None])
def test_an_empty_tree_leaves_the_picture_and_says_so(folder, views):
    path = file(folder, "states/*.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), "views": views}))
    screen = opened(folder).tap("Display").look()
    assert (screen.size, screen.elements) == ((1080, 2400), ())
    assert "empty" in screen.tree_problem


def test_a_folder_that_is_no_recording_is_explained(folder):
    with pytest.raises(UsageError, match="not a DroidBot output folder"):
        opened(folder / "states")
    with pytest.raises(UsageError, match="There is no folder"):
        opened(file(folder, "events/*"))


@pytest.mark.parametrize("pattern", ["states", "states/*.jpg", "states/*.json", "events/*"])
def test_a_link_out_of_the_folder_is_refused(folder, tmp_path, pattern):
    path = file(folder, pattern)
    path.symlink_to(path.rename(tmp_path / "private"))
    with pytest.raises(UsageError, match="link out of the recording"):
        opened(folder)


def test_the_folder_itself_may_be_a_link(folder, tmp_path):
    (tmp_path / "latest").symlink_to(folder)
    assert opened(tmp_path / "latest").look().title == "Settings"


def test_a_path_named_within_a_file_is_never_opened(folder, tmp_path):
    file(folder, "states/*.jpg").rename(tmp_path / "screen_private.jpg")
    path = file(folder, "states/*.json")
    outside = {"tag": "/../../../screen_private", "screenshot_path": "../../screen_private.jpg"}
    path.write_text(json.dumps({**json.loads(path.read_text()), **outside}))
    with pytest.raises(NotRecordedError):
        opened(folder).tap("Display")


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("MAX_FILES", "too many to replay"),
        ("MAX_EVENT_BYTES", "too large for a recording"),
        ("MAX_TREE_BYTES", "too large for a recording"),
        ("MAX_JSON_BYTES_IN_ALL", "too much to replay"),
    ],
)
def test_a_recording_past_a_limit_is_refused(folder, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(UsageError, match=words):
        opened(folder)
