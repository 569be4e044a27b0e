"""A plan names a control, and the explorer finds the way to it."""

import pytest

from mobile_explorer_core import Action, Reply
from mobile_explorer_core._analysis.ask_again import requests
from mobile_explorer_core._reasoners.dialects.indexed import Indexed
from mobile_explorer_core._record import events as ev
from tests.support.engine_run import Model, Phone, play
from tests.support.phones.trees import PagedPhone


def says(*lines):
    """A reply in the dialect's own words. The first line is the action."""
    text = "Reason: I expect it.\nAction: " + "\nThen: ".join(lines)
    return lambda request: Indexed().parse(text, request)


def told(run, call=1):
    prompt = run.model.prompt(run.model.requests[call])
    return "".join(part for part in prompt.messages[1].parts if isinstance(part, str))


def settings(**pages):
    return PagedPhone({"Settings": ["Display", "Sound", "Storage"], "Storage": ["=Full"]} | pages)


def test_a_way_that_the_probes_found_is_taken_with_no_call():
    moves = [says('open "Settings"', 'tap "Dark theme"', "finish")]
    run = play("Turn on dark theme", moves)
    assert run.inputs("action", "route")[1:] == ["tap 'Display'", "tap 'Dark theme'"]
    assert (run.summary.outcome, run.summary.model_calls) == ("done", 1)


def searched(**options):
    """The first call is too short for a probe, so the map knows nothing when the plan begins."""

    class SlowAfterTheFirst(Model):
        def decide(self, request, prompt, call):
            reply = super().decide(request, prompt, call)
            return Reply(reply.action, then=reply.then, seconds=40.0)

    moves = [says('open "Settings"', 'tap "Dark theme"', "finish")]
    return play("Spare my eyes at night", SlowAfterTheFirst(moves), Phone("Notes"), **options)


def test_the_call_is_cancelled_once_the_control_is_found_and_its_time_counts():
    run = searched()
    (call,) = run.state.steps[1].calls
    assert (call.asked.sought, call.answered.cancelled) == ("Dark theme", True)
    assert (
        0 < call.answered.seconds == pytest.approx(call.answered.time - call.asked.time, abs=0.01)
    )
    assert call.answered.seconds < 15
    assert run.inputs("action")[-1] == "tap 'Dark theme'"
    assert (run.summary.model_calls, run.notes("plan_left")) == (2, [])


def test_without_the_switch_the_model_is_asked():
    run = searched(switches={"search": False})
    assert not any(each.cancelled for each in run.events(ev.ModelAnswered))
    assert "'Dark theme' was not there" in told(run)
    assert "anywhere" not in str(run.model.prompt(run.model.requests[0]))


def test_a_cancelled_call_leaves_no_setback_in_the_history():
    moves = [says('open "Settings"', 'tap "Dark theme"'), Action("wait")]
    run = play("Spare my eyes at night", moves, Phone("Notes"))
    last = run.model.requests[-1]
    assert [turn.result for turn in last.history] == ["", "", ""]
    *_, (_, recorded) = requests(run.state, run.blobs)
    assert [turn.result for turn in recorded.history] == ["", "", ""]


def test_a_control_that_is_nowhere_is_left_to_the_answer():
    phone = settings(Display=["?Bold text"])
    run = play("Do it", [says("wait", 'tap "Teleport"', "finish"), "Display"], phone)
    assert phone.on == set()
    assert "tap 'Teleport' and the rest was not done, as 'Teleport' was not there" in told(run)
    assert run.inputs("action") == ["tap 'Display'"]


def test_the_first_action_may_be_a_name_too():
    phone = settings(Display=["?Bold text"])
    run = play("Bold text", [says('tap "Bold text"', "finish")], phone)
    assert (phone.on, run.summary.model_calls) == ({"?Bold text"}, 1)


def test_the_way_may_begin_with_back():
    phone = settings(Display=["?Bold text"], Sound=["?Touch sounds"])
    plan = says('tap "Bold text"', 'tap "Touch sounds"', "finish")
    run = play("Change the display and the sound", [plan], phone)
    assert (phone.on, run.summary.model_calls) == ({"?Bold text", "?Touch sounds"}, 1)
    assert run.inputs("route") == ["tap 'Display'", "back", "tap 'Sound'"]


def test_where_two_fit_the_model_decides():
    phone = settings(Display=["?Vibrate"], Sound=["?Vibrate"])
    run = play("Change the display and the sound", [says('tap "Vibrate"', "finish")], phone)
    assert phone.on == set()
    assert "there was more than one 'Vibrate'" in told(run)


def test_a_shortened_name_finds_its_switch():
    plan = says('tap "Delivery reports" on', "finish")
    run = play("Get delivery reports", [plan], Phone("Messages", "More options", "Settings"))
    assert run.inputs("action") == ["tap 'Get SMS delivery reports'"]
    assert (run.summary.outcome, run.summary.model_calls) == ("done", 1)


def test_a_name_without_its_idle_words_finds_its_row():
    run = play("Where is my order?", [says('open "Shop"', 'tap "Orders"')], Phone("Notes"))
    assert run.inputs("action")[-1] == "tap 'Your orders'"


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("Delete", "Delete account"),
        ("History", "Clear history"),
        ("Dark mode", "?Dark theme"),
        ("Notifications", "?Block notifications"),
        ("Show previews", "?Don't show previews"),
    ],
)
def test_a_loose_match_on_an_act_is_left_to_the_model(name, row):
    phone = PagedPhone({"App": [row, "About"]})
    run = play("Do it", [says(f'tap "{name}"')], phone, depth=0)
    assert (phone.sent, len(run.notes("plan_left"))) == ([], 1)


def test_a_part_of_a_name_waits_for_the_control_of_that_very_name():
    phone = settings(Display=["?Double-tap to wake"], Sound=["?Tap to wake"])
    run = play("Do it", Model([says('tap "Tap to wake"', "finish")], 60), phone, budget=None)
    assert (phone.on, run.summary.outcome) == ({"?Tap to wake"}, "done")


def test_approval_is_asked_for_the_control_that_was_found():
    phone = PagedPhone({"App": ["Settings", "About"], "Settings": ["Delete account"]})
    run = play("Leave, in the settings", [says('tap "delete account"', "finish")], phone)
    assert run.inputs("action", "route") == ["tap 'Settings'"]
    assert run.summary.outcome == "stopped" and "Delete account" in run.summary.error


def test_no_item_is_chosen_for_the_model():
    cards = {name: [f"={name}", "Details"] for name in ("Kettle", "Toaster", "Blender")}
    phone = PagedPhone({"Kitchen": [*cards], **cards, "Kettle": ["Remove"]})
    run = play("Drop the kitchen thing that I never use", [says('tap "Remove"')], phone)
    assert "Kettle" in run.probed() and run.inputs("action", "route") == []
    assert "other items may have a 'Remove' too" in told(run)


def test_a_switch_that_stands_as_wanted_is_left_alone():
    phone = settings(Display=["?Bold text"])
    phone.on.add("?Bold text")
    run = play("Bold text", [says('tap "Bold text" on', "finish")], phone)
    assert (phone.on, run.summary.outcome, run.summary.model_calls) == ({"?Bold text"}, "done", 1)


def test_a_named_tap_that_only_opens_a_page_finishes_nothing():
    phone = PagedPhone({"Gestures": ["Lift to wake"], "Lift to wake": ["?Lift to wake"]})
    run = play("Turn it on", [says('tap "Lift to wake"', "finish")], phone, depth=0)
    assert "'Lift to wake' only opened a page" in told(run)


def test_nor_does_it_when_that_page_has_been_open_before():
    phone = PagedPhone({"Gestures": ["Lift to wake"], "Lift to wake": ["?Lift to wake"]})
    moves = ["Lift to wake", Action("back"), says('tap "Lift to wake"', "finish")]
    assert "only opened a page" in told(play("Turn it on", moves, phone, depth=0), call=-1)


def test_a_row_that_resembles_the_name_may_be_the_way_to_it():
    phone = PagedPhone({"Settings": ["Night light"], "Night light": ["?Use night light"]})
    run = play("Turn it on", [says('tap "Use night light"', "finish")], phone, depth=0)
    assert (phone.on, run.summary.model_calls) == ({"?Use night light"}, 1)


def test_typing_and_pressing_take_names():
    plan = says(
        'tap "New note"',
        'type "Title" "Mlik"',
        'replace "title" "Milk"',
        'tap "Save"',
        'long_press "Milk"',
    )
    run = play("Make a note", [plan], Phone("Notes"), depth=0)
    assert run.inputs("action")[-1] == "long press 'Milk'"
    assert "replace 'Title' with 'Milk'" in told(run)


def test_focusing_a_field_does_not_end_a_plan():
    plan = says('tap "Title"', 'tap "Title"', 'type "Milk"', 'tap "Save"', "finish")
    run = play("Make a note", [plan], Phone("Notes", "New note"), depth=0)
    assert (run.summary.outcome, run.summary.model_calls) == ("done", 1)


def test_tapping_the_chosen_tab_does_not_end_a_plan():
    run = play("Look", [says('tap "Home"', 'tap "Account"')], Phone("Shop"), depth=0)
    assert (run.inputs("action"), run.notes("plan_left")) == (["tap 'Home'", "tap 'Account'"], [])


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (("fly 3", "finish"), "line 1 on. 'fly' is not an action"),
        (("wait", "tap 99", "finish"), "line 2 on. There is no element 99."),
        (("wait",) * 9, "line 9 on. A plan holds at most 8"),
    ],
)
def test_the_next_prompt_says_which_line_was_dropped_and_why(lines, why):
    run = play("Do it", [says("wait", *lines), Action("wait")], settings(), depth=0)
    assert why in told(run) and why not in told(run, 2)


def test_the_next_prompt_says_what_a_changed_screen_dropped():
    phone = settings(Display=["?Bold text"])

    def too_late(request):
        phone.stack.append("Storage")
        return says("tap 1", "finish")(request)

    run = play("Do it", [too_late], phone, depth=0)
    assert "Not done: \"tap 'Display' and the rest. While the model thought" in told(run)
