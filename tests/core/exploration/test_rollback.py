"""Probes go out and come back, judged by the virtual phone's true state."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings
from tests.support.engine_run import Phone, play
from tests.support.wanderer import wander


def first_probe(run, label):
    return next(probe for probe in run.state.probes() if probe.started.label == label)


def levels(probe):
    return [(each.started.level, each.finished.restored) for each in probe.rollbacks]


def undoing(probe):
    return [sent.started.action.describe() for each in probe.rollbacks for sent in each.inputs]


@pytest.mark.parametrize("agent", ["explorer", "paper"])
def test_level_1_backs_out_of_a_page(agent):
    phone = Phone("Settings")
    start = phone.truth.position()
    run = play("Battery", phone=phone, agent=agent, depth=1, budget=4)
    probe = first_probe(run, "Battery")
    assert (levels(probe), undoing(probe)) == ([(1, True)], ["back"])
    assert phone.truth.position() == start


def test_level_2_reopens_a_menu_that_back_does_not_return_to():
    phone = Phone()
    run = play("Open the settings of Notes", ["Notes", "More options"], phone, depth=1)
    probe = run.state.steps[2].probes[0]
    assert levels(probe) == [(1, False), (2, True)]
    assert undoing(probe) == ["back", "tap 'More options'"]
    assert (phone.truth.position().app, len(phone.truth.position().overlays)) == ("notes", 1)
    assert run.audit.false_restores == 0


def test_with_no_known_way_back_a_menu_is_left_open():
    run = play("Open the settings", phone=Phone("Notes", "More options"))
    assert run.summary.probes == 0
    assert "no safe route" in run.candidates()["Settings"].skipped


def test_level_2_reopens_the_menu_of_the_same_row():
    phone = Phone()
    moves = ["Player", "Options for Paper Boats"]
    run = play("Show the details and options in Player", moves, phone, depth=1)
    assert run.summary.rollbacks.level2 and not run.summary.rollbacks.failed
    assert phone.truth.position().overlays == (("track_sheet", ("Paper Boats",)),)


def test_the_published_level_2_goes_home_and_replays():
    phone, control = Phone(), RunControl(attended=False)
    paper = {"agent": "paper", "depth": 0, "budget": 1}

    def arm(event):
        if event.step == 2:
            control.change_settings(Settings(**paper).changed(depth=1))

    run = play("Navigate up", ["Settings", "Battery"], phone, control=control, hear=arm, **paper)
    probe = run.state.steps[2].probes[0]
    assert levels(probe) == [(1, False), (2, True)]
    assert undoing(probe) == ["back", "home", "tap 'Settings'", "tap 'Battery'"]
    assert phone.truth.position().screen == "battery"


def test_a_tab_is_undone_by_its_tab():
    run = play("Open the stopwatch", phone=Phone("Clock"), depth=1)
    assert undoing(first_probe(run, "Stopwatch")) == ["tap 'Alarm'"]
    assert run.phone.truth.position().tab == 0


def test_a_scroll_is_undone_to_the_pixel():
    phone = Phone("Contacts")
    phone.finger.scroll(300).look()
    start = phone.truth.position()
    run = play("Find Zoe", phone=phone, depth=1)
    assert first_probe(run, "(scroll down)").finished.result == "restored"
    assert start.scroll > 0 and phone.truth.position() == start


def test_a_keyboard_that_swallows_back_gets_another():
    run = play("Search", phone=Phone("Shop"), depth=1)
    probe = first_probe(run, "Search")
    assert (levels(probe), undoing(probe)) == ([(1, True)], ["back", "back"])


def test_no_back_follows_a_tap_that_changed_nothing():
    class Numb(Phone):
        def perform(self, action):
            if action.label != "Battery":
                super().perform(action)

    run = play("Battery", phone=Numb("Settings"), depth=1)
    probe = first_probe(run, "Battery")
    assert (probe.finished.result, probe.rollbacks) == ("unchanged", [])
    assert run.phone.truth.position().app == "settings"


def test_a_failed_rollback_drops_the_pending_action():
    class NoWayBack(Phone):
        def perform(self, action):
            if action.kind not in ("back", "home", "open_app") or not self.clock.now():
                super().perform(action)

    run = play("Battery", ["Display"], NoWayBack("Settings"), depth=1)
    assert run.summary.rollbacks.failed == 1
    assert run.inputs("action") == []
    assert "The rollback failed" in run.notes("dropped")[0]


def test_level_2_opens_the_app_anew_when_a_screen_does_not_take_back():
    class Deaf(Phone):
        step = 1

        def perform(self, action):
            if action.kind != "back" or self.step == 1:
                super().perform(action)

    def follow(event):
        phone.step = event.step

    phone = Deaf()
    run = play("Open Settings", ["Settings"], phone, hear=follow, depth=1, budget=20)
    level_2 = run.state.steps[1].probes[0].rollbacks[1]
    sent = [each.started.action.kind for each in level_2.inputs]
    assert sent == ["back", "back", "home", "open_app"]


def test_a_pop_up_during_a_probe_is_waited_out_and_left_alone():
    phone = Phone("Settings")
    start = phone.truth.position()

    def ring(event):
        if isinstance(event, ev.InputStarted) and event.seq < 8:
            phone.truth.interrupt(every=8, kinds=("call",))

    run = play("Battery", phone=phone, hear=ring)
    assert run.summary.probes and not run.summary.rollbacks.failed
    assert phone.truth.position()._replace(popup="") == start


def test_a_value_changed_by_a_probe_is_reported_and_never_probed_again(tmp_path):
    def record():
        phone = Phone("Audio Recorder", "Settings")
        allow = [{"label": "Channels"}]
        return play("Change the channels", [Action("wait")] * 3, phone, maps=tmp_path, allow=allow)

    first, second = record(), record()
    (effect,) = first.state.side_effects
    assert (effect.label, effect.undone) == ("Channels", False)
    assert "Stereo" in effect.change and "Mono" in effect.change
    assert first.probed().count("Channels") == 1
    assert "Channels" not in second.probed()
    assert second.candidates()["Channels"].skipped == "it had a side effect before"


def test_a_row_with_a_value_is_left_to_the_model_that_can_see_it():
    run = play("Change the channels", phone=Phone("Audio Recorder", "Settings"))
    assert run.candidates()["Channels"].skipped == "a tap may change its value"


def test_a_value_changed_a_screen_further_on_is_reported():
    run = play(
        "Show distances in other units", phone=Phone("Trips", "Account"), allow=[{"label": "Units"}]
    )
    assert ["Units" in each.change for each in run.state.side_effects] == [True]


def test_a_switch_flipped_by_an_allowed_probe_is_flipped_back():
    phone = Phone("Settings", "Battery")
    before = phone.truth.data()
    run = play("Battery Saver", phone=phone, allow=[{"label": "Battery Saver"}], depth=1)
    assert [each.undone for each in run.state.side_effects] == [True]
    assert phone.truth.data() == before


def check_walk(seed):
    run = wander(seed, steps=3)
    assert run.summary.outcome == "step_limit"
    audit = run.audit
    assert (audit.false_restores, audit.wrong_screen_actions, audit.visible_unreported) == (0, 0, 0)


@settings(max_examples=12)
@given(st.integers(0, 10_000))
def test_no_walk_ends_in_a_false_restore(seed):
    check_walk(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(48))
def test_no_walk_from_any_start_ends_in_a_false_restore(seed):
    check_walk(seed)


def test_the_audit_does_see_the_false_restores_of_the_published_agent():
    run = play("Battery Saver", phone=Phone("Audio Recorder", "Settings"), agent="paper", delta=64)
    assert run.audit.false_restores


def test_a_list_that_scrolls_by_only_a_few_pixels_is_put_back():
    phone = Phone("Notes", traits=("sticky_bar",))
    before = phone.screen()
    run = play("Find the zxq", phone=phone, depth=1)
    assert any(each.startswith("swipe") for each in run.inputs("probe"))
    assert run.summary.rollbacks.failed == 0 and phone.screen().elements == before.elements


def test_a_control_that_changes_its_own_page_is_not_undone_by_back():
    run = play("Add an event", phone=Phone("Calendar", "30"))
    assert undoing(first_probe(run, "Today")) == ["tap '30'"]
    assert (run.summary.rollbacks.failed, run.audit.false_restores) == (0, 0)


def test_nor_is_it_probed_on_another_page_where_what_it_changes_would_not_show():
    run = play("Add an event", ["Schedule", Action("wait")], Phone("Calendar", "30"))
    assert (run.probed().count("Today"), run.audit.false_restores) == (1, 0)


def test_a_control_that_no_rollback_could_undo_is_not_probed_again():
    moves = [Action("wait"), "11", "Schedule", Action("wait")]
    run = play("Add an event", moves, Phone("Calendar", "30", traits=("poor_tree",)))
    assert first_probe(run, "Today").finished.result == "failed"
    assert [probe.started.label for probe in run.state.probes()].count("Today") == 1


def test_an_app_is_not_left_waiting_on_a_page_from_which_a_probe_reached_another_app():
    run = play("In Settings, see what documents take up storage", ["Settings"], budget=30)
    assert "Documents & other" in run.probed()
    assert run.model.requests[1].screen_title == "Settings"
