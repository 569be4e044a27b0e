import logging
import traceback
from contextlib import closing

import pytest

from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.phone import AdbPhone
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.android import EMPTY_TREE, HurriedClock
from tests.support.phones.finger import Finger
from tests.support.phones.rigged import RiggedPhone

# These wait on the wall clock, as the client does.
pytestmark = pytest.mark.slow

AWKWARD = 'שלום 你好 café $a&b "x"'
MINE = "the person's clipboard"


@pytest.fixture
def field(android, finger):
    """Focuses an empty field, and gives a way to read it."""
    android.clipboard = MINE
    finger.open("Settings").tap("Search settings").look()
    return android.phone.truth.field_text


@pytest.fixture
def password(android, finger):
    android.clipboard = MINE
    finger.open("Settings").tap("Network & internet", "Wi-Fi", "Studio").look()
    return android.phone.truth.field_text


def typing(text, clear=False):
    return Action("type", text=text, clear=clear)


@pytest.mark.parametrize("settable", [True, False])
@pytest.mark.parametrize("text", [AWKWARD, "👩‍🚒 %s \\n `id` <a>", "Search settings"])
def test_any_text_types_exactly_and_leaves_nothing_changed(android, phone, field, text, settable):
    android.takes_set_text = settable
    settings, android.commands = dict(android.settings), []
    phone.perform(typing(text))
    assert field() == text
    phone.close()
    assert (android.clipboard, android.settings, android.commands) == (MINE, settings, [])
    assert len(android.inputs) == 1


def test_an_empty_field_is_filled_without_the_clipboard(android, phone, field):
    phone.perform(typing("hello"))
    assert not [call for call in android.calls if "Clipboard" in call]


@pytest.mark.parametrize("settable", [True, False])
def test_text_is_added_replaced_and_cleared(android, phone, field, settable):
    android.takes_set_text = settable
    for action, holds in [
        (typing("one"), "one"),
        (typing(" two"), "one two"),
        (typing(""), "one two"),
        (typing("three", clear=True), "three"),
        (typing("", clear=True), ""),
    ]:
        phone.perform(action)
        assert field() == holds
    phone.close()
    assert android.clipboard == MINE


def test_the_persons_clipboard_is_not_set_while_a_capture_may_follow(android, phone, field):
    for text in ("one", " two", " three"):
        phone.perform(typing(text))
        assert android.clipboard == (MINE if text == "one" else text)
    assert phone.reconnect()
    assert android.clipboard == " three"
    android.calls.clear()
    phone.close()
    assert (android.clipboard, android.calls) == (MINE, ["getClipboard", "setClipboard"])


def test_what_the_person_copies_meanwhile_is_kept(android, phone, field):
    android.takes_set_text = False
    phone.perform(typing("one"))
    android.clipboard = "newer"
    phone.perform(typing("two"))
    phone.close()
    assert android.clipboard == "newer"


@pytest.mark.parametrize("as_text", ["", "content://media/external/images/7", "Bold words"])
def test_a_clipboard_that_could_not_be_put_back_is_left_alone(android, phone, field, as_text):
    android.clipboard, android.clipboard_is_plain = as_text, False
    phone.perform(typing("café"))
    phone.perform(typing(" au lait"))
    with pytest.raises(InputRefusedError, match="could not be put back"):
        phone.perform(typing(" glacé"))
    phone.close()
    assert field() == "café au lait"
    assert (android.clipboard, android.clipboard_is_plain) == (as_text, False)


def test_so_is_a_picture_that_the_person_copies_meanwhile(android, phone, field):
    android.takes_set_text = False
    phone.perform(typing("one"))
    android.clipboard, android.clipboard_is_plain = "", False
    phone.perform(typing(" two"))
    phone.close()
    assert (field(), android.clipboard_is_plain) == ("one two", False)


def test_and_one_of_which_the_phone_cannot_tell(server, android, phone, field):
    android.takes_set_text = False
    server.fail("clipboardIsPlain", "stale")
    phone.perform(typing("one"))
    assert field() == "one" and "setClipboard" not in android.calls


def test_a_phone_opens_only_once_the_clipboards_preview_has_gone(android):
    android.previews = 2
    with closing(AdbPhone(find_phone())):
        assert android.previews == 0


@pytest.mark.parametrize("held", ["", "old"])
def test_a_field_that_ignores_set_text_is_pasted_into(held):
    clock = HurriedClock()
    virtual = RiggedPhone(clock, traits=["stubborn_field"])
    Finger(virtual, clock).open("Settings").tap("Search settings").look()
    virtual.perform(typing(held))
    with serve_phone(virtual, clock) as server, closing(AdbPhone(find_phone(), 2)) as phone:
        phone.perform(typing(AWKWARD, clear=bool(held)))
    assert virtual.truth.field_text() == AWKWARD
    assert "pasteClipboard" in server.android.calls


def test_a_field_that_also_ignores_pasting_gets_key_presses(android, phone, field):
    android.ignores = {"setText", "pasteClipboard"}
    phone.perform(typing("Me@x.org"))
    assert field() == "Me@x.org"


@pytest.mark.parametrize("method", ["setText", "setClipboard", "pasteClipboard"])
def test_a_method_that_throws_gives_way_to_the_next(server, android, impatient, field, method):
    android.takes_set_text = method == "setText"
    server.fail(method, "stale")
    impatient.perform(typing("once"))
    assert field() == "once"


def test_a_password_field_that_ignores_set_text_gets_key_presses(android, phone, password):
    android.ignores = {"setText"}
    phone.perform(typing("Paper_7!"))
    assert password() == "Paper_7!"
    assert "setClipboard" not in android.calls


def test_a_password_that_the_app_took_and_rejected_is_not_entered_again(android, phone, password):
    android.ignores = {"setText"}
    android.rewrite_tree = lambda xml: (
        xml.replace("Studio", "Wrong PIN") if "setText" in android.calls else xml
    )
    phone.perform(typing("1234"))
    assert android.inputs == []


def test_a_slow_paste_does_not_paste_the_persons_clipboard(android, phone, field):
    phone.perform(typing("ab"))
    android.paste_lag = 3
    phone.perform(typing("ab"))
    assert field() == "abab"


def test_a_field_that_drops_characters_is_an_error(android, phone, field):
    android.max_length = 4
    with pytest.raises(InputRefusedError, match="exactly what was typed"):
        phone.perform(typing("too long"))
    assert len(android.inputs) == 1


def test_a_field_that_only_formats_the_text_took_it(android, phone, field):
    android.rewrite_tree = lambda xml: xml.replace("555014219", "555 014 219")
    phone.perform(typing("555014219"))
    assert field() == "555014219" and len(android.inputs) == 1


def test_a_password_field_that_drops_characters_is_an_error(android, phone, password):
    android.max_length = 1
    with pytest.raises(InputRefusedError, match="exactly what was typed"):
        phone.perform(typing("Tr0ub4do"))
    assert len(android.inputs) == 1


def test_a_field_that_the_tree_does_not_show_gets_keys_if_they_will_do(android, phone, field):
    android.rewrite_tree = lambda xml: EMPTY_TREE
    phone.perform(typing("paper7"))
    assert field() == "paper7" and "setClipboard" not in android.calls


def test_a_clipboard_that_does_not_work_installs_no_keyboard(android, phone, field):
    android.takes_set_text = android.clipboard_works = False
    android.commands.clear()
    with pytest.raises(InputRefusedError, match="nothing was typed"):
        phone.perform(typing("héllo", clear=True))
    assert (android.inputs, android.commands, android.clipboard) == ([], [], MINE)
    phone.perform(typing("Hi, 5?", clear=True))
    assert (field(), android.commands) == ("Hi, 5?", [])


def test_with_no_field_nothing_is_cleared_or_pasted(android, phone):
    with pytest.raises(InputRefusedError, match="No text field"):
        phone.perform(typing("hello", clear=True))
    assert android.inputs == []


def test_a_field_that_the_tree_does_not_show_is_pasted_into(android, phone, field):
    android.rewrite_tree = lambda xml: EMPTY_TREE
    phone.perform(typing(AWKWARD))
    phone.close()
    assert (field(), android.clipboard) == (AWKWARD, MINE)


def test_a_password_never_goes_through_the_clipboard(android, phone, password):
    phone.perform(typing("paper7"))
    with pytest.raises(InputRefusedError, match="password field"):
        phone.perform(typing("lantérn"))
    phone.perform(typing("lantern"))
    assert password() == "paper7lantern"
    assert "setClipboard" not in android.calls


def test_the_clipboard_comes_back_after_a_drop(server, android, phone, field):
    android.takes_set_text, server.outage = False, float("inf")
    server.fail("pasteClipboard", "drop")
    with pytest.raises(DisconnectedError):
        phone.perform(typing("once"))
    server.come_back()
    assert phone.reconnect()
    phone.close()
    assert (field(), android.clipboard) == ("once", MINE)


@pytest.mark.parametrize("how", ["security", "http_500", "dead_object"])
@pytest.mark.parametrize("method", ["setText", "setClipboard"])
def test_typed_text_reaches_no_log_or_traceback(server, phone, field, caplog, method, how):
    text = "hunter" + "2"
    caplog.set_level(logging.DEBUG)
    server.android.takes_set_text = False
    server.fail(method, how)
    with pytest.raises(DeviceError) as caught:
        phone.perform(typing(text))
    assert text not in caplog.text + "".join(traceback.format_exception(caught.value))
