"""What the words around it call a password is never written."""

import json

import pytest
from PIL import Image

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.password_words import passwords_in
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Recorder, import_runs
from mobile_explorer_sessions._secrets.masking import Masker
from tests.support.scripted_run import record
from tests.support.sessions.session_files import contents

PASSWORD = "Tr0ub4dor-x9"
GOAL = f"Log in as ann with password {PASSWORD}"
PICTURE = Image.new("RGB", (90, 200))


def on_disk(folder):
    return b"".join(contents(folder).values())


def as_stored(goal):
    return Masker(passwords_in(goal)).text(goal)


@pytest.mark.parametrize(
    "goal",
    [
        "Log in as ann with password «Tr0ub4dor-x9»",
        "Log in as ann with password «swordfish» and open the inbox",
        "Log in as ann, password «butterfly»",
        "Log in with password «secret»",
        "Log in with password «CorrectHorse» on the first page",
        "Sign in using the password «sunshine».",
        "The password is «correct-horse-battery», then tap Join",
        'Join Studio. The password is "«two words»".',
        "Join Studio (password: «hunter2»)",
        "username: ann\nPassword:\n«hunter2»\nGo on",
        "user=ann pwd=«p@ss/w0rd»",
        "Log in, pw «hunter2»",
        "The password for the guest network is «Gu3st!pass».",
        "My password's «hunter2»",
        "Change the password from «0ld-one» to «n3w-one»",
        "Set my password to «swordfish»",
        "Use «hunter2» as the password",
        "Use '«open sesame»' for my Wi-Fi password",
        "«hunter2» is my password",
        "Type «hunter2» into the password field",
        "Log in with username/password ann/«hunter2»",
        "The username and password are ann and «hunter2»",
        "Unlock it with PIN «4821»",
        "My pin is «482193».",
        "Enter the PIN code «4 8 2 1» and go on",
        "Enter «4821» as the SIM PIN",
        "The passcode is «7310»",
        "passphrase: '«a long one»'",
        "Password - «hunter2»",
        "The **password** is `«hunter»`",
        '{"user": "ann", "password": "«swordfish»"}',
        '{\\"new_password\\": \\"«swordfish»\\"}',
        "{'wifiPassword': '«swordfish»'}",
        '{"pin": «4821»}',
        "<password>«swordfish»</password>",
        "Open https://shop.test/in?user=ann&password=«hunter2»&next=1",
        "用账号ann登录，密码是«abc123»，然后打开设置",
        "支付密码«135790»",
        "密码：“«中文口令»”",
        "パスワードは«hunter2»です",
        "비밀번호는 «hunter2»입니다",
        "Melde dich mit dem Passwort «Geheim123» an",
        "Das WLAN-Passwort lautet «sonnenblume».",
        "Inicia sesión con la contraseña «Niño2024»",
        "Le mot de passe est : «soleil»",
        "A senha é «abc12345»",
        "Войди с паролем «qwerty123»",
        "The new password should be «hunter2»",
        "Enter the password, which is «Zx9qL2mw», and go on",
        "Sign in, my pass is «Zx9qL2mw»",
        "Log in with ann@shop.test / «Zx9qL2mw»",
        "Use the credentials ann:«Zx9qL2mw» to sign in",
        "Open https://ann:«swordfish»@shop.test/in",
        "The Wi-Fi key is «paper7lantern»",
        "Unlock the phone with «482913»",
        "passcode -> «482913»",
        "Password\t«hunter2»",
        "Mein Passwort für das WLAN lautet «Geheim123»",
        "Le mot de passe du Wi-Fi est «soleil#42»",
        "La contraseña de mi cuenta es «Niño2024»",
        "Пароль от вайфая «qwerty123»",
        "Moje heslo je «slunce77»",
        "«Zx9qL2mw» şifresiyle giriş yap",
        "הסיסמה היא «hunter2»",
        "把密码设置为«abc123»",
        "输入«abc123»作为密码",
        "パスワードを«hunter2»に変更",
        "ＰＩＮ：«482913»",
    ],
)
def test_a_password_is_known_by_the_words_around_it(goal):
    masked = "".join(MASK if n % 2 else x for n, x in enumerate(goal.replace("»", "«").split("«")))
    assert as_stored(goal.replace("«", "").replace("»", "")) == masked


@pytest.mark.parametrize(
    "goal",
    [
        "Open the password manager and tap Add",
        "Log in with password manager",
        "Tap Forgot password? and then Next",
        "Change my password in 1Password",
        "Send the password to ann@shop.test",
        "Check that the password is hidden, and that the PIN is wrong.",
        "The password is case-sensitive.",
        "Password: required",
        "If the password is incorrect, stop",
        "Choose a password 8-20 characters long, or a PIN 4-6 digits long",
        "The password must be 12 characters",
        "Go to Passwords & accounts at 10:30",
        "Reset the password for user123",
        'Pin "Shopping list" to the top, and pin Room101 too',
        "Drop a pin at 1600 Main Street",
        'Tap the password "Show" button',
        '<node text="Password" resource-id="id/password" password="false" bounds="[0,9][9,99]"/>',
        '3 input "Password" (password) at (540,600)\n4 button "Sign in"',
        '["Password", "Login2"]',
        '{"password": {"type": "string"}, "is_password": true, "pin": null}',
        '{"password": "<your password>"}',
        "Type nothing into the password field, then use it as the password",
        "Use Face ID as the passcode, and the keypad for the PIN",
        "data:image/webp;base64,UklGRhpW03T28bio6+hy/Pw39wpsty13+pwdes9Nr2Y-pw-47fy7T==",
        "The EditText is the password field, and 1042 is the password box",
        "Go to WiFi for the password",
        "5. Password: EditText\nPassword 540,600\nWi-Fi password, WPA2",
        "Log in with password authentication, and keep the password secret",
        "修改密码，然后打开WLAN",
        "密码为6-20位",
        "Password and data are not encrypted!",
        "Log in as user2024 and open the inbox",
        "Find the boarding pass for flight LH4123",
        "Change the password. Then open Room101",
        "Open the password settings on my Pixel8Pro",
        "Pin the note called Budget2024",
        "Unlock the door at 1600 Main Street",
        "The password was changed in 2024.",
    ],
)
def test_other_words_near_such_a_word_are_left_alone(goal):
    assert as_stored(goal) == goal


def test_a_run_that_ends_before_typing_never_wrote_its_password(path, folder):
    leaks, watcher = [], Watcher()
    watcher.event = lambda event: leaks.append(PASSWORD.encode() in on_disk(folder))
    record(path, [Action("back")], GOAL, watcher=watcher)
    assert leaks and not any(leaks) and PASSWORD.encode() not in on_disk(folder)


@pytest.mark.parametrize("where", ["prompt", "reply", "verdict"])
def test_a_password_that_only_another_agents_words_name_is_never_written(path, folder, where):
    with Recorder("Log in", path) as recorder:
        recorder.screen(PICTURE)
        words = {"prompt": "Next?", "reply": "Tap.", "verdict": "", where: GOAL}
        recorder.model_call([{"role": "user", "content": words["prompt"]}], words["reply"])
        recorder.action("back")
        recorder.verdict(False, words["verdict"])
        assert PASSWORD.encode() not in on_disk(folder)
    assert PASSWORD.encode() not in on_disk(folder)


def test_an_import_leaves_the_password_out(tmp_path, folder):
    step = {"task_goal": GOAL, "prediction": PASSWORD, "action": {"action_type": "navigate_home"}}
    (tmp_path / "night.json").write_text(json.dumps({"Task": {"traj": [step], "result": None}}))
    (session,) = import_runs(tmp_path / "night.json", folder=folder).sessions
    assert MASK.encode() in session.read_bytes() and PASSWORD.encode() not in session.read_bytes()
