"""A field that is called a password is one, although it shows its text."""

from dataclasses import replace

import pytest
from PIL import Image

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.tree import Node
from mobile_explorer_sessions import Recorder
from tests.support.engine_run import play
from tests.support.phones.trees import StillPhone, page
from tests.support.sessions.session_files import state_of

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
