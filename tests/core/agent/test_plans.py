"""Several actions in one reply, and the notes that a model keeps."""

from dataclasses import replace

import pytest

from mobile_explorer_core import Action, Reply
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from tests.support.engine_run import Phone, play
from tests.support.trees import PagedPhone

FINISH = Action("finish")


def plan(*moves, **more):
    """A move is a label on the screen to tap, a label with text to type into it, or an action."""

    def reply(request):
        def action(move):
            if isinstance(move, Action):
                return move
            label, text = (move, "") if isinstance(move, str) else move
            tap = next(e for e in request.elements if e.tappable and e.label == label).tap()
            return replace(tap, kind="type", text=text) if text else tap

        first, *then = map(action, moves)
        return Reply(first, then=tuple(then), **more)

    return reply


def new_note(**options):
    phone = Phone("Notes", "New note", real=options.pop("real", False))
    form = plan(("Title", "Milk"), ("Note", "Two litres"), "Save", FINISH)
    return play("Make a note", [form], phone, depth=0, **options)


def test_a_form_is_filled_saved_and_finished_in_one_call():
    run = new_note()
    saved = [each for each in run.phone.truth.app("notes")["notes"] if each["title"] == "Milk"]
    assert "Two litres" in str(saved)
    summary = run.summary
    assert (summary.outcome, summary.model_calls, summary.calls_saved) == ("done", 1, 3)


def test_sequential_takes_one_action_a_call():
    run = new_note(agent="sequential")
    assert (run.summary.model_calls, run.events(ev.ActionPlanned)) == (2, [])
    assert not run.model.requests[0].plans


def test_each_action_can_be_stepped_through_and_skipping_one_ends_the_plan():
    control, pending = RunControl(), []
    control.step()

    def hear(event):
        if isinstance(event, ev.Paused):
            pending.append(event.pending.describe())
            if event.pending.label == "Save":
                control.skip_action()
            control.step()

    run = new_note(control=control, hear=hear)
    assert pending[:3] == [
        "type 'Milk' into 'Title'",
        "type 'Two litres' into 'Note'",
        "tap 'Save'",
    ]
    assert run.summary.model_calls == 2


@pytest.mark.parametrize(
    ("moves", "surprise"),
    [
        (("Nothing", FINISH), "did not go as planned"),
        (("Options", "Save"), "'Save' was not there"),
        (("Options", Action("tap", label="Missing")), "'Missing' was not there"),
        (("Loud", "Loud"), "not as it had been"),
        ((Action("wait"), FINISH), "no visible effect"),
    ],
)
def test_a_plan_is_handed_back_at_the_first_surprise(moves, surprise):
    phone = PagedPhone({"App": ["Options", "Nothing", "Save", "?Loud"], "Options": ["Save"]})
    run = play("Do it", [plan(*moves)], phone, depth=0)
    assert len(phone.sent) <= 1
    assert surprise in run.model.requests[1].history[-1].result


def test_a_control_that_is_yet_to_appear_is_tapped_by_its_label():
    phone = PagedPhone({"App": ["Options"], "Options": ["?Loud"]})
    run = play("Be loud", [plan("Options", Action("tap", label="loud"), FINISH)], phone, depth=0)
    assert (phone.on, run.summary.model_calls) == ({"?Loud"}, 1)


def test_a_planned_payment_needs_approval():
    phone = PagedPhone({"App": ["?Gift wrap", "Buy now"]})
    run = play("Wrap it", [plan("Gift wrap", "Buy now", FINISH)], phone, depth=0)
    assert (run.summary.outcome, len(phone.sent)) == ("stopped", 1)


def test_finish_does_not_count_while_a_dialog_asks():
    phone = Phone("Notes", "Bike lock", "More options")
    run = play("Delete the note", [plan("Delete", FINISH)], phone, depth=0)
    assert "dialog" in run.notes("plan_left")[0]


def test_a_note_is_in_every_later_prompt():
    moves = [plan(Action("home"), note="The code is 4821"), Action("wait")]
    run = play("Copy the code", moves, Phone("Messages"), depth=0)
    last = run.model.requests[-1]
    assert last.notes == ("The code is 4821",)
    assert "The code is 4821" in str(run.model.prompt(last).messages[1].parts[0])
