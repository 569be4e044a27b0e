"""What a person can do at a pause, and how it is recorded."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mobile_explorer_app._window.presenters.event_categories import category_of
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from tests.support.phones.android import HurriedClock
from tests.support.phones.rigged import RiggedPhone
from tests.support.scripted_run import SETTINGS, TO_PASSWORD
from tests.support.window_user import LEFT


@pytest.fixture
def phone():
    clock = VirtualClock()
    phone = RiggedPhone(clock)
    phone.clock = clock
    return phone


@pytest.fixture
def paused(open_window, phone):
    """On the Settings screen, before the model's tap on Display."""
    user = open_window((SETTINGS, "Display"), phone, agent="sequential")
    user.start("Step")
    user.wait_for_pause()
    user.press("Step")
    user.wait_for_pause()
    return user


def titles(user):
    return [step.started.screen.title for step in user.state.steps]


def finish(user):
    user.press("Resume")
    return user.wait_for_end()


def by_person(user):
    return [each.action for each in user.events(ev.InputStarted, role="person")]


def test_a_new_target_is_picked_on_the_mirror(paused):
    paused.press("Pick target")
    paused.tap("Battery")
    paused.wait(lambda: "Next: tap 'Battery'" in paused.status())
    assert paused.scene().gestures[0].action.label == "Battery"
    finish(paused)
    assert titles(paused)[2] == "Battery"
    assert paused.panels.timeline.spans.lanes["actions"][1].category == "person"
    assert re.search(
        "A person changed the action.*▸ tap 'Battery'", paused.rows("Steps")[1][0], re.S
    )
    (change,) = paused.events(ev.PersonIntervened, what="changed_action")
    assert "person" in [
        f.category for f in paused.panels.timeline.spans.flags if f.seq == change.seq
    ]


@pytest.mark.parametrize(
    ("kind", "text", "arrives"),
    [("Back", "", "com.android.launcher3"), ("Open app", "Notes", "notes")],
)
def test_another_kind_of_action_is_put_in_its_place(paused, kind, text, arrives):
    paused.press("Change action…")
    paused.choose("Action", kind)
    if text:
        assert not paused.find("Change").isEnabled()
        paused.fill("Text", text)
    paused.press("Change")
    finish(paused)
    assert arrives in paused.state.steps[2].started.screen.package


def test_a_skipped_action_is_never_sent_and_the_model_looks_afresh(paused):
    paused.press("Skip action")
    assert paused.wait_for_pause().step == 3
    assert titles(paused)[1:] == ["Settings", "Settings"]
    assert len(paused.events(ev.InputStarted)) == 1
    assert paused.events(ev.PersonIntervened, what="skipped_action")


def test_edited_hints_reach_the_model_in_the_same_step(paused):
    paused.press("Edit hints…")
    paused.fill("Edit hints", "Look under Battery\n")
    paused.press("OK")
    assert paused.wait_for_pause().step == 2
    prompts = [paused.session.detail(PROMPT, c.asked.prompt) for c in paused.state.steps[1].calls]
    assert [any("under Battery" in p.text for p in each.parts) for each in prompts] == [False, True]
    assert "You edited the hints" in paused.read("Step")


def test_a_chosen_element_is_probed_and_rolled_back(paused, phone):
    before = phone.truth.position()
    paused.tap("Battery")
    paused.press("Probe element")
    paused.wait(lambda: paused.events(ev.ProbeFinished, result="restored"))
    (probe,) = paused.state.steps[1].probes
    assert (probe.started.label, probe.started.by_person) == ("Battery", True)
    assert phone.truth.position() == before
    assert "Next: tap 'Display'" in paused.status()


def test_a_switch_is_not_probed_even_by_hand_and_the_window_says_why(open_window, phone):
    user = open_window((SETTINGS, "Display"), phone, agent="sequential")
    user.tab("Breakpoints")
    user.fill("Break on Text", "timeout")
    user.start()
    user.wait_for_pause()
    user.tap("Dark theme")
    user.press("Probe element")
    user.wait(lambda: "'Dark theme' was not probed" in user.notices())
    assert not phone.truth.data()["settings"]["dark_theme"]


def test_a_click_reaches_the_phone_only_after_taking_over(paused, phone):
    paused.tap("Battery")
    assert paused.session.element[1].label == "Battery"
    paused.press("Take over")
    paused.tap("Battery")
    paused.wait(lambda: phone.truth.position().screen == "battery")
    paused.press("Hand back")
    paused.wait_for_pause()
    assert paused.find("Take over")
    assert re.search(r"A person .*did tap '[^']+' by hand", paused.rows("Steps")[1][0])
    assert finish(paused).outcome == "done"
    assert [each.kind for each in by_person(paused)] == ["tap"]
    assert titles(paused)[2] == "Battery"
    assert len(paused.events(ev.InputStarted, role="action")) == 1


def test_handing_back_a_stepped_run_pauses_before_the_next_action(paused):
    paused.press("Take over")
    paused.press("Home")
    paused.wait(lambda: by_person(paused))
    paused.press("Hand back")
    assert paused.wait_for_pause().reason == "Before the action"
    assert len(paused.events(ev.InputStarted, role="action")) == 1


@pytest.mark.parametrize("presses", [("Take over", "Home", "Hand back"), ("Skip action",)])
def test_an_action_that_you_dropped_is_no_problem(paused, presses):
    for name in presses:
        paused.press(name)
        paused.wait(lambda name=name: name != "Home" or by_person(paused))
    paused.wait(lambda: any(each.kind == "dropped" for each in paused.state.notes))
    (note,) = (each for each in paused.state.notes if each.kind == "dropped")
    assert note.seq not in paused.panels.problems.seqs()
    assert category_of(paused.state, note) == "note"


def test_drags_and_keys_are_sent_and_recorded(paused):
    view = paused.panels.mirror.view
    paused.press("Take over")
    paused.drag(view, paused.on_mirror((540, 1800)), paused.on_mirror((540, 900)))
    QTest.keyClick(view, Qt.Key.Key_Escape)
    paused.press("Home")
    paused.wait(lambda: len(by_person(paused)) == 3)
    swipe, *keys = by_person(paused)
    assert (swipe.direction, [each.kind for each in keys]) == ("up", ["back", "home"])


def test_a_tap_is_stored_with_the_frame_that_the_person_saw(open_window):
    clock = HurriedClock()
    phone = RiggedPhone(clock)
    phone.clock = clock
    user = open_window([SETTINGS], phone, agent="sequential")
    user.start("Step")
    user.wait_for_pause()
    user.press("Take over")
    view, spot = user.panels.mirror.view, user.on_mirror((540, 900)).toPoint()
    seen = view.painted
    QTest.mousePress(view, LEFT, pos=spot)
    phone.truth.start_on("notes")
    user.wait(lambda: user.scene().frame.phash != seen.phash)
    QTest.mouseRelease(view, LEFT, pos=spot)
    user.wait(lambda: by_person(user))
    (tap,) = user.events(ev.InputStarted, role="person")
    assert Frame(user.session.blobs.blob(tap.frame)).phash == seen.phash


def test_the_model_asks_for_help_and_looks_afresh_once_it_is_handed_back(open_window, phone):
    user = open_window([Action("ask", text="Solve the captcha")], phone)
    user.start()
    pause = user.wait_for_pause()
    assert "Solve the captcha" in user.notices()
    user.tap("Notes")
    user.wait(lambda: phone.truth.position().app == "notes")
    assert not [each for each in user.events(ev.ProbeStarted) if each.seq > pause.seq]
    user.press("Hand back")
    user.wait_for_end()
    assert [each.kind for each in by_person(user)] == ["tap"]
    assert titles(user)[1] == "Notes"
    assert "captcha" not in user.notices()


def test_a_password_typed_on_the_mirror_is_sent_whole_and_never_stored(open_window, phone):
    user = open_window((*TO_PASSWORD, Action("ask")), phone, agent="sequential")
    user.start()
    user.wait_for_pause()
    user.tap(next(each.centre for each in user.scene().boxes if each.password))
    user.wait(lambda: user.panels.mirror.view.secret)
    QTest.keyClicks(user.panels.mirror.view, "hunter2x")
    QTest.keyClick(user.panels.mirror.view, Qt.Key.Key_Backspace)
    assert "Typing: •••••••" in user.labels()
    user.press("Hand back")
    user.wait_for_end()
    assert "hunter2" not in repr(user.state.events)
    assert phone.truth.field_text() == "hunter2"
    assert b"hunter2" not in user.session.path.read_bytes()


def test_a_password_that_the_model_typed_is_masked_once_the_run_has_ended(open_window):
    typing = Action("type", (540, 1100), text="hunter2")
    user = open_window((*TO_PASSWORD, typing), agent="sequential")
    user.start()
    user.wait_for_end()
    user.wait(lambda: "hunter2" not in repr(user.state.events))
    assert user.state.steps[-2].action.text == MASK
