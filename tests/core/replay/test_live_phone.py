"""Taped replies on a live phone."""

import pytest

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._replay.passwords import password_steps, revealed
from mobile_explorer_sessions._store.tapes import open_tape
from tests.support.replaying import Settled, outcome, pages, record, replay

#: Its prompts are all alike, so only the screen check can tell a screen from another.
BLIND = "loop(lambda: [tree()[:5]])"
TO_PASSWORD = ("Settings", "Network & internet", "Wi-Fi", "Studio")


@pytest.fixture(scope="module")
def alarm(tmp_path_factory):
    phone = pages(Display=["=Alarm 7:00", "?Dark theme"])
    return record(tmp_path_factory.mktemp("tapes") / "alarm.mxs", code=BLIND, phone=phone)


@pytest.mark.slow
def test_a_success_repeats_with_no_model(alarm):
    phone = pages(Display=["=Alarm 7:00", "?Dark theme"])
    assert outcome(replay(alarm, BLIND, phone=phone)) == ("same", None)
    assert phone.on == {"?Dark theme"}


def test_no_reply_is_given_for_another_screen(alarm):
    phone = pages(Display=["=Alarm 8:00", "?Dark theme"])
    run = replay(alarm, BLIND, phone=phone)
    assert (outcome(run), phone.on) == (("differs", 2), set())
    assert "'Alarm 8:00' where the recording has 'Alarm 7:00'" in run.judgement.difference


def test_an_input_that_differs_is_not_sent(alarm):
    phone = pages(Display=["=Alarm 7:00", "?Dark theme"])
    run = replay(alarm, "loop(lambda: [tree()[:5]], lambda reply: tap('Sound'))", phone=phone)
    assert (outcome(run), phone.sent) == (("differs", 1), [])


@pytest.mark.slow
def test_the_model_takes_over_at_the_first_difference_or_at_the_step(alarm):
    phone = pages(Display=["=Alarm 8:00", "?Dark theme"])
    run = replay(alarm, BLIND, phone=phone, said=["tap Dark theme", "done"])
    assert (outcome(run), len(run.asked), phone.on) == (("differs", 2), 2, {"?Dark theme"})
    assert run.finished.outcome == "done"
    phone = pages(Display=["=Alarm 7:00", "?Dark theme"])
    run = replay(alarm, BLIND, phone=phone, said=["done"], until=3)
    assert (outcome(run), len(run.asked), phone.on) == (("same", None), 1, {"?Dark theme"})


@pytest.mark.slow
def test_a_taped_payment_needs_approval_like_any_other(tmp_path):
    shop = {"Settings": ["=Total $5", "Pay now"]}
    path = record(tmp_path / "pay.mxs", ["tap Pay now", "done"], phone=pages(**shop))
    phone = pages(real=True, **shop)
    run = replay(path, phone=phone)
    assert (run.judgement.result, phone.sent) == ("error", [])
    assert "--yes" in run.judgement.difference


@pytest.mark.slow
def test_a_password_is_given_again_and_never_typed_as_dots(tmp_path):
    said = ["input text hunter2-old", "tap Cancel", "done"]
    path = record(tmp_path / "wifi.mxs", said, phone=Settled(*TO_PASSWORD))
    with open_tape(path) as tape:
        assert (password_steps(tape, None), password_steps(tape, until=1)) == ([1], [])

    class Listening(Settled):
        def perform(self, action):
            typed.append(action.text * (action.kind == "type"))
            super().perform(action)

    typed = []
    run = replay(path, phone=Listening(*TO_PASSWORD), passwords={1: "hunter2-old"})
    assert (outcome(run), "".join(typed)) == (("same", None), "hunter2-old")
    assert b"hunter2" not in run.sink.path.read_bytes()
    typed = []
    run = replay(path, phone=Listening(*TO_PASSWORD))
    assert (run.judgement.result, "".join(typed)) == ("error", "")
    assert "dots" in run.judgement.difference


def test_each_reply_gets_its_own_password_spelt_for_where_it_stands():
    passwords = {2: 'a"b', 5: "other"}
    assert revealed(f'{{"text": "{MASK}"}} or {MASK}', 1, passwords) == r'{"text": "a\"b"} or a"b'
    assert [revealed(MASK, step, passwords) for step in (3, 9)] == ["other", "other"]


@pytest.mark.slow
def test_a_run_whose_screen_showed_a_password_repeats(tmp_path):
    def phone(shown="Key hunter2-old, until May"):
        return pages(Display=[f"={shown}", "?Dark theme"])

    goal = "Turn on dark theme with the password hunter2-old"
    path = record(tmp_path / "shown.mxs", code=BLIND, phone=phone(), goal=goal)
    assert outcome(replay(path, BLIND)) == ("same", None)
    assert outcome(replay(path, BLIND, phone=phone())) == ("same", None)
    other = phone("Key hunter2-old, until June")
    assert outcome(replay(path, BLIND, phone=other)) == ("differs", 2)
