"""No app on a person's own phone is probed until they have agreed."""

import threading
from pathlib import Path

import pytest

from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._devices.identity import identity_of
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._safety.consent_store import ConsentStore, kept_answers
from tests.support.engine_run import Model, Phone, play
from tests.support.phones.adb_server import serve_phone

GOAL, SETTINGS = "Turn on dark theme", "com.android.settings"


def own_phone(app="Settings", name="Test phone"):
    phone = Phone(app, real=True)
    phone.info = ev.DeviceInfo(name)
    return phone


def attend(answer, phone=None, model=("Battery",), **options):
    """The run, and the questions that it put."""
    control, questions = RunControl(), []

    def hear(event):
        if isinstance(event, ev.Paused):
            questions.append(event.question)
            control.decide(answer) if answer is not None else control.stop()

    options = {"control": control, "hear": hear, "may_probe": (), **options}
    return play(GOAL, model, phone or own_phone(), **options), questions


@pytest.mark.parametrize("agent", ["explorer", "paper", "offline"])
@pytest.mark.parametrize("app", ["Settings", None])
def test_with_nobody_to_ask_the_run_goes_on_unprobed_and_says_how_to_agree(agent, app):
    run = play(GOAL, (), own_phone(app), may_probe=(), agent=agent)
    assert run.summary.outcome == "done" and run.inputs() == []
    assert any("pass --probe " in each for each in run.notes("warning"))
    assert kept_answers() == []


@pytest.mark.parametrize("yes", [True, False])
def test_a_person_is_asked_once_for_an_app_and_a_phone_until_they_take_it_back(yes):
    first, questions = attend(yes)
    assert len(questions) == 1 and "Settings" in questions[0] and bool(first.probed()) is yes
    again, questions = attend(not yes, model=())
    assert not questions and bool(again.probed()) is yes
    assert attend(False, own_phone(name="Another phone"), ())[1]
    next(each for each in kept_answers() if each.phone == "Test phone").forget()
    assert attend(False, model=())[1]


def test_from_the_launcher_the_question_is_about_the_app_that_would_be_opened():
    run, questions = attend(True, own_phone(None), ())
    assert len(questions) == 1 and "Settings" in questions[0] and "Settings" in run.probed()


@pytest.mark.parametrize(
    "options, probed",
    [
        ({"may_probe": ("settings",)}, True),
        ({"may_probe": ("Clock", SETTINGS)}, True),
        ({"may_probe": ("Clock",)}, False),
        ({"may_probe": (), "approve_all": True}, True),
    ],
)
def test_consent_given_beforehand_covers_those_apps_and_that_run(options, probed):
    assert bool(play(GOAL, (), own_phone(), **options).probed()) is probed
    assert kept_answers() == []


def test_a_name_that_fits_no_app_is_warned_of():
    run = play(GOAL, (), own_phone(), may_probe=("Setings",), agent="sequential")
    assert "Setings matches no app" in run.notes("warning")[0]


def test_the_model_thinks_while_the_question_waits():
    control, thinking, model = RunControl(), threading.Event(), Model()
    decide, during = model.decide, []
    model.decide = lambda *given: (thinking.set(), decide(*given))[1]

    def hear(event):
        if isinstance(event, ev.Paused):
            during.append(thinking.wait(30))
            control.decide(True)

    play(GOAL, model, own_phone(), control=control, hear=hear, may_probe=())
    assert during == [True] and len(model.requests) == 1


def test_stopping_at_the_question_is_no_answer():
    run, _ = attend(None)
    assert run.summary.outcome == "stopped" and not run.inputs() and kept_answers() == []


def test_a_damaged_record_of_consent_is_none():
    attend(True, model=())
    kept_answers()[0].store.path.write_text('{"apps": [')
    run, questions = attend(False, model=())
    assert questions and not run.probed()


def test_a_simulated_phone_needs_none():
    run, questions = attend(False, Phone("Settings"), ())
    assert run.probed() and not questions


def test_a_phone_is_the_same_over_usb_and_wifi_and_an_emulator_is_nobodys():
    def identity(serial, **properties):
        with serve_phone(serial=serial) as server:
            server.android.properties.update({"ro.serialno": "R58M", **properties})
            server.android.settings["android_id"] = "9f2c"
            return identity_of(ev.DeviceInfo("Pixel", serial=serial))

    assert identity("R58M") == identity("adb-R58M-x._adb-tls-connect._tcp") is not None
    assert identity("R58M") != identity("R58N", **{"ro.serialno": "R58N"})
    assert identity("emulator-5554") is None
    assert identity("127.0.0.1:5555", **{"ro.kernel.qemu": "1"}) is None


def test_a_record_of_consent_of_format_1_opens_whole():
    kept = ConsentStore(Path(__file__).parents[2] / "fixtures" / "consent" / "format-1.json").read()
    assert {each.name: each.agreed for each in kept.apps.values()} == {
        "Settings": True,
        "Shop": False,
    }
