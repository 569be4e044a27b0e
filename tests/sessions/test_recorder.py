import io

import pytest
from PIL import Image

from mobile_explorer_core import Action, UsageError
from mobile_explorer_core._analysis.diff import diff_runs
from mobile_explorer_core._analysis.step_actions import describe_step
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_sessions import Library, Recorder, Session, export_session
from tests.support.phones.finger import Finger, centre
from tests.support.phones.rigged import RiggedPhone
from tests.support.scripted_run import TO_PASSWORD, record
from tests.support.sessions.session_files import (
    names,
    prompt_text,
    read_whole,
    state_of,
    summary_of,
)

PICTURE = Image.linear_gradient("L")


class OwnAgent:
    """Works the virtual phone with no engine, and logs as it goes."""

    def __init__(self, recorder):
        clock = VirtualClock()
        self.recorder, self.phone = recorder, RiggedPhone(clock)
        self.finger = Finger(self.phone, clock)

    def step(self, kind, label=None, text=""):
        point = label and centre(self.finger.node(label))
        self.recorder.screen(self.finger.look().frame.data, self.phone.hierarchy_xml())
        reply = f"{kind} {label or text}"
        self.recorder.model_call("What next?", reply, prompt_tokens=700, reply_tokens=9)
        self.recorder.action(kind, point, text=text)
        if kind != "finish":
            self.phone.perform(Action(kind, point, text=text))


def test_another_agents_run_replays_and_compares_with_ours(path, folder):
    with Recorder("Turn on dark theme", path, agent="mine", model="m-7b", settings={"t": 1}) as log:
        agent = OwnAgent(log)
        agent.step("open_app", text="Settings")
        agent.step("tap", "Display")
        agent.step("tap", "Dark theme")
        agent.step("finish", text="It is on.")
    assert names(folder) == ["run.mxs"]
    state, summary = read_whole(path), summary_of(path)
    assert (summary.outcome, summary.answer, summary.model_calls) == ("done", "It is on.", 4)
    assert (summary.agent, summary.model, state.started.settings["t"]) == ("mine", "m-7b", 1)
    assert describe_step(state.steps[1]) == "tap 'Display'"
    assert state.steps[1].inputs[0].finished.screen == state.steps[2].started.screen
    assert state.steps[1].calls[0].answered.usage.prompt_tokens == 700
    assert [event.time for event in state.events] == sorted(event.time for event in state.events)

    record(folder / "ours.mxs")
    with Session(path) as theirs, Session(folder / "ours.mxs") as ours:
        assert prompt_text(theirs, state.steps[0]) == "What next?"
        diff = diff_runs(state, theirs, ours.state(), ours)
    assert diff.first_divergence is None
    assert {each.name for each in diff.settings} == {"agent", "device in use", "model in use"}
    for form in ("html", "jsonl", "otlp"):
        export_session(path, folder / form, form)


def test_without_a_path_the_run_goes_to_the_library_and_can_be_watched():
    with Recorder("Look", simulated=True) as recorder:
        recorder.screen(PICTURE)
        (entry,) = Library().entries()
    assert (entry.path, entry.outcome, entry.steps) == (recorder.path, "running", 1)
    assert entry.simulated


def test_a_picture_may_be_an_image_a_file_or_bytes(path, folder):
    PICTURE.convert("RGBA").save(png := folder / "écran 1.png")
    PICTURE.save(jpeg := io.BytesIO(), "JPEG")
    with Recorder("Look", path) as recorder:
        for picture in (PICTURE, png, str(png), jpeg.getvalue(), bytearray(jpeg.getvalue())):
            recorder.screen(picture)
    assert [step.started.screen.size for step in read_whole(path).steps] == [(256, 256)] * 5


def test_every_action_of_a_step_is_kept_in_order(path):
    with Recorder("Search", path) as recorder:
        recorder.screen(PICTURE)
        recorder.model_call("First?", "tap")
        recorder.action("tap", [10.4, 20.6])
        recorder.model_call("Then?", "type and enter")
        recorder.action("type", text="cats")
        recorder.action("enter")
        recorder.screen(PICTURE)
        recorder.action("swipe", (9, 200), (9, 20))
        recorder.model_call("Done?", "yes")
        recorder.action("answer", text="3")
    assert list(map(describe_step, state_of(path).steps)) == [
        "tap (10, 21), type 'cats', enter",
        "swipe up, answer '3'",
    ]
    assert summary_of(path).answer == "3"


@pytest.mark.parametrize(
    ("raised", "outcome", "error"),
    [
        (ValueError("no quota"), "error", "ValueError: no quota"),
        (KeyboardInterrupt(), "stopped", None),
    ],
)
def test_an_exception_becomes_the_outcome_and_goes_on_its_way(path, raised, outcome, error):
    with pytest.raises(type(raised)), Recorder("Look", path) as recorder:
        recorder.screen(PICTURE)
        recorder.model_call("What next?", "hm")
        raise raised
    assert (summary_of(path).outcome, summary_of(path).error) == (outcome, error)
    assert state_of(path).steps[0].calls[0].answered.raw == "hm"


def test_finishing_closes_the_file_without_a_with_block(path, folder):
    recorder = Recorder("Look", path)
    recorder.finish("gave_up")
    assert (summary_of(path).outcome, names(folder)) == ("gave_up", ["run.mxs"])
    with pytest.raises(UsageError, match="has finished"):
        recorder.screen(PICTURE)


def test_text_typed_into_a_password_field_is_masked_without_being_told(path):
    with Recorder("Join Studio with paper7lantern", path) as recorder:
        agent = OwnAgent(recorder)
        agent.finger.open("Settings").tap(*TO_PASSWORD[1:])
        agent.step("type", text="paper7lantern")
    assert summary_of(path).goal == f"Join Studio with {MASK}"
    assert b"paper7lantern" not in path.read_bytes()


def test_text_said_to_be_secret_is_masked_without_a_tree(path):
    with Recorder("Unlock", path) as recorder:
        recorder.screen(PICTURE)
        recorder.model_call("The code is open-sesame.", "type open-sesame")
        recorder.action("type", text="open-sesame", secret=True)
    assert read_whole(path).steps[0].action.text == MASK
    assert b"open-sesame" not in path.read_bytes()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda r: r.action("click", (1, 2)), "action.kind"),
        (lambda r: r.action("tap"), "needs a point"),
        (lambda r: r.action("swipe", (1, 2)), "needs a point and an end"),
        (lambda r: r.action("tap", (1, 2, 3)), "two numbers"),
        (lambda r: r.action("tap", (float("nan"), 2)), "two numbers"),
        (lambda r: r.action("tap", (1e12, 2)), "impossible point"),
        (lambda r: r.model_call("?", None), "raw"),
        (lambda r: r.model_call("?", "x" * 4_000_001), "over 4 MB"),
        (lambda r: r.model_call("?", "!", seconds=-1), "impossible time"),
        (lambda r: r.model_call("?", "!", prompt_tokens="many"), "prompt_tokens"),
        (lambda r: r.screen(b"GIF89a"), "not a whole PNG or JPEG"),
        (lambda r: r.screen("no such picture.png"), "Cannot read"),
        (lambda r: r.screen(Image.new("1", (20_000, 4))), "impossible screen size"),
        (lambda r: r.screen(PICTURE, "<hierarchy>"), "not valid XML"),
        (lambda r: r.screen(PICTURE, "<node>" * 222 + "</node>" * 222), "limit of 200 levels"),
        (lambda r: r.finish("success"), "outcome"),
    ],
)
def test_a_mistake_is_refused_and_the_record_goes_on(path, mistake, message):
    with Recorder("Look", path) as recorder:
        recorder.screen(PICTURE)
        recorder.action("back")
        with pytest.raises(UsageError, match=message):
            mistake(recorder)
        recorder.screen(PICTURE)
        recorder.action("finish")
    assert (len(read_whole(path).steps), summary_of(path).outcome) == (2, "done")


def test_a_step_must_begin_with_a_screen(path):
    with Recorder("Look", path) as recorder, pytest.raises(UsageError, match="screen first"):
        recorder.action("back")


def test_a_recorder_that_cannot_begin_leaves_no_file(path, folder):
    with pytest.raises(UsageError, match="over 4 MB"):
        Recorder("x" * 4_000_001, path)
    assert names(folder) == []


def test_the_seconds_that_are_stated_add_up(path):
    with Recorder("Wait", path) as recorder:
        for _ in range(9):
            recorder.screen(Image.new("RGB", (54, 120)))
            recorder.model_call("What next?", "Wait.", seconds=2)
            recorder.action("wait")
    with Session(path) as session:
        calls = [step.calls[0] for step in session.state().steps]
        assert session.summary().seconds >= 18
    assert [call.answered.time - call.asked.time for call in calls] == pytest.approx([2] * 9)


def test_a_verdict_in_words_is_not_taken_for_a_pass(tmp_path):
    with Recorder("Go", tmp_path / "run.mxs") as recorder, pytest.raises(UsageError):
        recorder.verdict("failed")
