"""A field that is called a password is one, although it shows its text."""

from dataclasses import replace

import pytest
from PIL import Image

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Node
from mobile_explorer_sessions import Recorder
from tests.support.engine_run import play
from tests.support.phones.trees import StillPhone, page
from tests.support.sessions.session_files import read_whole, sql, state_of

PICTURE = Image.new("RGB", (90, 200))
FIELD = Node("android.widget.EditText", (0, 600, 900, 750), focused=True, clickable=True)


@pytest.mark.parametrize(
    ("named", "secret"),
    [
        ({"hint": "Password"}, True),
        ({"hint": "Enter your PIN"}, True),
        ({"description": "请输入密码"}, True),
        ({"resource_id": "app:id/et_newPwd"}, True),
        ({"hint": "Search passwords"}, False),
        ({"hint": "Password hint"}, False),
        ({"hint": "Shipping address", "resource_id": "app:id/spinner"}, False),
    ],
)
def test_a_field_that_is_called_a_password_is_one_although_it_shows_its_text(
    named, secret, monkeypatch
):
    concealed = set()
    monkeypatch.setattr(MemorySink, "conceal", lambda _, text: concealed.add(text))
    phone = StillPhone(page(replace(FIELD, text="filled-in", **named)))
    play("Log in", [Action("type", text="swordfish")], phone, agent="sequential")
    assert concealed == ({"filled-in", "swordfish"} if secret else set())


def test_a_recorder_masks_what_goes_into_a_field_that_is_called_a_password(path):
    xml = (
        '<hierarchy><node class="android.widget.FrameLayout" package="app" bounds="[0,0][90,200]">'
        '<node class="android.widget.EditText" package="app" hint="Password" focused="true" '
        'clickable="true" bounds="[0,50][90,80]"/></node></hierarchy>'
    )
    with Recorder("Log in", path) as recorder:
        recorder.screen(PICTURE, xml)
        recorder.action("type", text="swordfish")
    assert state_of(path).steps[0].inputs[0].started.action.text == MASK


@pytest.mark.parametrize(
    ("field", "hidden"),
    [
        ('hint="Password" text="swordfish"', True),
        ('hint="Network key" text="paper7lantern"', True),
        ('password="true" text="swordfish"', True),
        ('password="true" text="•••••"', False),
        ('hint="Name" text="swordfish"', False),
    ],
)
def test_a_password_that_a_field_shows_is_painted_over_in_every_stored_picture(path, field, hidden):
    xml = (
        '<hierarchy><node class="android.widget.FrameLayout" package="app" bounds="[0,0][90,200]">'
        f'<node class="android.widget.EditText" package="app" {field} clickable="true" '
        'bounds="[0,50][90,80]"/></node></hierarchy>'
    )
    shown = Image.new("RGB", (90, 200), "white")
    shown.paste("red", (10, 56, 80, 74))
    with Recorder("Use the password paper7lantern", path) as recorder:
        recorder.screen(shown, xml)
        recorder.model_call("Next?", "Tap.", pictures=[shown.resize((45, 100))])
        recorder.action("tap", (40, 150))
    read_whole(path)
    stored = [data for (data,) in sql(path, "SELECT data FROM blobs") if data[:1] not in b"{["]
    pictures = [Frame(data).image().resize((90, 200)) for data in stored]
    assert [each.getpixel((45, 65))[1] > 100 for each in pictures] == [hidden] * 2
    assert all(min(each.getpixel((45, 150))) > 240 for each in pictures)


@pytest.mark.parametrize(
    ("replies", "typed", "hidden"),
    [
        (["The name is in. Now the password."], "hunter2", True),
        (["Tap the PIN field.", "Type it."], "4821", True),
        (["The address, and then the password."], "ann99@shop.test", False),
        (["Tap the room's field.", "Type it."], "Room101", False),
    ],
)
def test_with_no_tree_the_agents_words_tell_what_it_types(path, replies, typed, hidden):
    with Recorder("Log in", path) as recorder:
        for reply in replies:
            recorder.screen(PICTURE)
            recorder.model_call("Next?", reply)
            if reply.startswith("Tap"):
                recorder.action("tap", (9, 9))
        recorder.action("type", text=typed)
    assert state_of(path).steps[-1].inputs[0].started.action.text == (MASK if hidden else typed)


def showing(*nodes):
    rows = "".join(
        f'<node class="android.widget.TextView" package="app" {each} bounds="[0,50][90,80]"/>'
        for each in nodes
    )
    window = 'class="android.widget.FrameLayout" package="app" bounds="[0,0][90,200]"'
    return f"<hierarchy><node {window}>{rows}</node></hierarchy>"


def red_line(ground="white"):
    shown = Image.new("RGB", (90, 200), ground)
    shown.paste("red", (10, 56, 80, 74))
    return shown


def readable(path):
    """For each stored picture, whether the red line shows. The rest must not be painted."""
    read_whole(path)
    stored = [data for (data,) in sql(path, "SELECT data FROM blobs") if data[:1] not in b"{["]
    pictures = [Frame(data).image().resize((90, 200)) for data in stored]
    assert all(max(each.getpixel((45, 150))) > 240 for each in pictures)
    return sorted(each.getpixel((45, 65))[1] < 100 for each in pictures)


@pytest.mark.parametrize(
    ("node", "hidden"),
    [
        ('text="paper7lantern"', True),
        ('text="Join Studio with paper7lantern, says Ann"', True),
        ('content-desc="Key, paper7lantern"', True),
        ('text="paper7la…"', True),
        ('text="Wi-Fi password: sword9fish"', True),
        ('text="Paper lanterns"', False),
    ],
)
def test_so_is_one_that_stands_outside_a_field(path, node, hidden):
    with Recorder("Use the password paper7lantern", path) as recorder:
        recorder.screen(red_line(), showing(node))
        recorder.model_call("Next?", "Tap.", pictures=[red_line().resize((45, 100))])
        recorder.action("tap", (40, 150))
    assert readable(path) == [not hidden] * 2


def test_also_in_the_pictures_from_before_it_was_known(path):
    with Recorder("Join the network", path) as recorder:
        recorder.screen(red_line("yellow"), showing('text="Notes"'))
        recorder.action("tap", (40, 150))
        recorder.screen(red_line(), showing('text="paper7lantern"'))
        recorder.model_call("Next?", "Tap.", pictures=[red_line().resize((45, 100))])
        recorder.model_call("Next?", "The password is paper7lantern.")
        recorder.model_call("Sure?", "Tap.", pictures=[red_line().resize((72, 160))])
        recorder.action("tap", (40, 150))
    assert readable(path) == [False, False, False, True]
