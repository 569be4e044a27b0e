"""A command against the taped phone: each result, and how a difference is told."""

import shutil
import time

import pytest

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.tape import without_tape
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Library, Session, SessionWriter
from tests.support import scripted_run
from tests.support.attached_run import whole
from tests.support.engine_run import Phone
from tests.support.models.chat_server import fails
from tests.support.replaying import DARK_THEME, Settled, outcome, pages, record, replay
from tests.support.sessions.session_files import state_of

CLEAR = "am broadcast -a ADB_CLEAR_TEXT"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record(tmp_path_factory.mktemp("tapes") / "dark.mxs")


@pytest.fixture
def tape(recorded, tmp_path):
    return shutil.copyfile(recorded, tmp_path / "dark.mxs")


def test_an_unchanged_agent_is_the_same_and_its_replay_is_a_run_that_cites_the_original(tape):
    run = replay(tape)
    assert (outcome(run), run.asked) == (("same", None), [])
    first, again = state_of(tape), state_of(run.sink.path)
    assert (again.started.replay_of, again.started.goal) == ("dark.mxs", first.started.goal)
    assert [x.started.screen for x in again.steps] == [x.started.screen for x in first.steps]
    assert [x.message for x in again.notes if x.kind == "replay"] == ["Replay of dark.mxs: same."]
    assert outcome(replay(run.sink.path)) == ("same", None)


@pytest.mark.slow
def test_it_may_read_more_stream_and_tap_elsewhere_on_the_control(tape):
    act = "lambda reply: (shell('wm size'), picture(), tap(reply[4:], across=300))"
    assert outcome(replay(tape, f"loop(act={act}, stream=True)")) == ("same", None)


def test_a_changed_tap_is_told_at_its_step(tape):
    run = replay(tape, "loop(act=lambda reply: obey(reply.replace('Dark theme', 'Night Light')))")
    assert outcome(run) == ("differs", 2)
    assert run.judgement.difference == (
        "The recording has tap 'Dark theme' at (540, 585), "
        "and the agent took tap 'Night Light' at (540, 785)."
    )
    assert state_of(run.sink.path).steps[-1].inputs[-1].finished.status == "not_recorded"


@pytest.mark.parametrize(
    ("code", "step", "shown"),
    [
        ("loop(lambda: [texts().replace('Night', 'Day')])", 2, "- Night Light\n+ Day Light"),
        ("loop(temperature=1)", 1, '+  "temperature": 1'),
        ("loop(lambda: [texts(), picture()])", 1, "+ [a picture]"),
    ],
)
@pytest.mark.slow
def test_a_changed_prompt_is_told_at_its_step_as_a_diff(tape, code, step, shown):
    run = replay(tape, code)
    assert outcome(run) == ("differs", step)
    assert "Add --model" in run.judgement.difference
    assert shown in run.judgement.difference


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("obey(ask(goal, texts()))", ("differs", 2)),
        ("[obey(ask(goal, texts())) for _ in 'ab']", ("differs", 3)),
        ("loop(); shell('input keyevent 4')", ("differs", 3)),
        ("loop(); ask('And now?')", ("differs", 3)),
        ("obey(ask(goal, texts())); sys.exit(3)", ("error", 2)),
        ("loop(); sys.exit(3)", ("error", 3)),
    ],
)
@pytest.mark.slow
def test_ending_sooner_later_or_worse(tape, code, expected):
    assert outcome(replay(tape, code)) == expected


@pytest.mark.slow
def test_a_command_that_is_no_action_counts_by_its_name(tmp_path):
    stops = "texts(); shell('am force-stop app'); loop()"
    path = record(tmp_path / "stops.mxs", code=stops)
    assert outcome(replay(path, stops)) == ("same", None)
    run = replay(path, stops.replace("am force-stop", "pm clear"))
    assert outcome(run) == ("differs", 1)
    assert "pm clear" in run.judgement.difference


@pytest.mark.slow
def test_the_list_of_models_has_those_that_were_asked(tape):
    listing = "json.load(urllib.request.urlopen(os.environ['OPENAI_BASE_URL'] + '/models'))"
    code = f"import urllib.request; loop(model={listing}['data'][0]['id'])"
    assert outcome(replay(tape, code)) == ("same", None)


@pytest.mark.slow
def test_a_failure_that_repeats_is_the_same_until_a_verdict_says_that_it_was_one(tmp_path):
    path = record(tmp_path / "gave-up.mxs", code="loop(); sys.exit(3)")
    assert outcome(replay(path, "loop(); sys.exit(3)")) == ("same", None)
    assert outcome(replay(path, "loop(); sys.exit(4)")) == ("error", 3)
    assert outcome(replay(path)) == ("differs", 3)
    Library().judge(path, False, "It stayed light")
    run = replay(path, "loop(); sys.exit(3)")
    assert run.judgement.result == "unfixed"
    assert "It stayed light" in run.judgement.difference


def test_a_mark_makes_it_a_regression_test(tape):
    Library().mark(tape, 2, Action("tap", label="Night Light"))
    Library().mark(tape, 3, Action("back"))
    assert outcome(replay(tape)) == ("unfixed", 2)
    assert outcome(replay(tape, said=["tap Display", "tap Night Light"])) == ("fixed", 2)
    assert outcome(replay(tape, said=["tap Display", "done"])) == ("unfixed", 2)
    assert outcome(replay(tape, said=["tap Sound"])) == ("differs", 1)


@pytest.mark.parametrize(
    ("lines", "result"),
    [
        (["input text hi%sthere"], "fixed"),
        (["input tap 500 300", CLEAR, "input text hi%s", "input text there"], "fixed"),
        (["input text hi"], "unfixed"),
        (["input text ho"], "unfixed"),
    ],
)
@pytest.mark.slow
def test_marked_typing_may_take_several_inputs(tape, lines, result):
    Library().mark(tape, 1, Action("type", text="hi there"))
    code = f"ask(texts()); [shell(line) for line in {lines}]; ask(texts())"
    assert outcome(replay(tape, code, said=["x"])) == (result, 1)


@pytest.mark.slow
def test_a_live_model_gets_yesterdays_screens_from_the_step_that_is_asked_for(tape):
    run = replay(tape, "loop(lambda: ['A new prompt', texts()])", said=DARK_THEME)
    assert outcome(run) == ("same", None)
    assert ["Night Light" in str(body) for body in run.asked] == [False, True, True]
    run = replay(tape, said=["done"], until=3)
    assert (outcome(run), len(run.asked)) == (("same", None), 1)
    assert outcome(replay(tape, until=2)) == ("same", 2)


@pytest.mark.slow
def test_a_screen_that_changed_during_a_wait_comes_after_that_call(tmp_path):
    phone = pages()

    def loads(handler):
        time.sleep(0.3)  # The run takes its own look first.
        phone.stack.append("Display")
        fails(500, "Busy")(handler)

    code = "loop(act=lambda reply: reply == 'status 500' or obey(reply))"
    path = record(tmp_path / "waits.mxs", [loads, "tap Dark theme", "done"], code, phone)
    assert outcome(replay(path, code)) == ("same", None)
    assert outcome(replay(path, said=["wait", "tap Dark theme", "done"])) == ("same", None)
    Library().mark(path, 1, Action("tap", label="Sound"))
    assert outcome(replay(path, code)) == ("unfixed", 1)


@pytest.mark.slow
def test_ids_are_bound_in_replies_and_calls_may_swap(tmp_path):
    def quotes(handler):
        whole(handler.server.bodies[-1]["messages"][0]["content"][0]["text"])(handler)

    code = (
        "import random, uuid, time; texts()\n"
        "asks = [f'plan {uuid.uuid4()}', f'check n{random.random()}'][::ORDER]\n"
        "assert all(ask(each, time.ctime(), stream=ORDER < 0) == each for each in asks)"
    )
    path = record(tmp_path / "ids.mxs", [quotes], code.replace("ORDER", "1"))
    swapped = code.replace("ORDER", "-1")
    assert outcome(replay(path, swapped)) == ("differs", 1)
    assert outcome(replay(path, swapped, ignore=(r"check (\S+)",))) == ("same", None)


@pytest.mark.slow
def test_pictures_and_the_phones_other_answers_repeat(tmp_path):
    code = (
        "loop(lambda: [picture(), tree(), shell('date +%s').decode(), shell('wm size').decode()])"
    )
    path = record(tmp_path / "seen.mxs", code=code, phone=Settled("Settings"))
    assert outcome(replay(path, code)) == ("same", None)
    stale = "first = picture(); " + code.replace("[picture()", "[first")
    run = replay(path, stale)
    assert outcome(run) == ("differs", 2)
    assert "Picture 1 differs" in run.judgement.difference


@pytest.mark.slow
def test_a_masked_password_matches_any_and_the_new_one_is_kept_out_too(tmp_path):
    phone = Settled("Settings", "Network & internet", "Wi-Fi", "Studio")
    said = ["input text hunter2-old", "tap Cancel", "done"]
    path = record(tmp_path / "wifi.mxs", said, phone=phone, goal="Join with hunter2-old")
    assert state_of(path).started.goal == f"Join with {MASK}"
    assert outcome(replay(path)) == ("same", None)
    own = (
        "goal = 'Join with s3cret-new'; loop(act=lambda r: obey(r.replace('•' * 6, 's3cret-new')))"
    )
    run = replay(path, own)
    assert outcome(run) == ("same", None)
    changed = replay(path, own.replace("Join with s3cret-new", "Now join with s3cret-new."))
    assert outcome(changed) == ("differs", 1)
    assert "s3cret" not in changed.judgement.difference
    assert not any(b"s3cret" in each.sink.path.read_bytes() for each in (run, changed))


@pytest.mark.slow
def test_an_explored_run_lets_a_changed_agent_take_another_way(tmp_path):
    phone, path = Phone("Settings"), tmp_path / "explored.mxs"
    scripted_run.record(
        path,
        ["Display", "Dark theme"],
        "Turn off Wi-Fi",
        phone=phone,
        clock=phone.clock,
        agent="explorer",
    )
    hops = (probe.hops[0].started.action.label for probe in state_of(path).steps[0].probes)
    detour = next(label for label in hops if label not in ("", "Display")).replace("&", "&amp;")
    said = [f"tap {detour}", "input keyevent 4", "tap Display", "tap Dark theme", "done"]
    run = replay(path, said=said)
    assert (outcome(run), len(run.asked)) == (("differs", 1), 5)
    Library().mark(path, 2, Action("tap", label="Dark theme"))
    assert outcome(replay(path, said=said)) == ("fixed", 2)


@pytest.mark.slow
def test_a_session_with_no_tape_replays_by_its_elements_and_its_texts(tmp_path):
    with Session(record(tmp_path / "new.mxs", phone=Settled("Settings"))) as session:
        events = map(without_tape, session.events())
        with SessionWriter(old := tmp_path / "old.mxs") as writer:
            journal = Journal(writer, lambda: 0.0)
            for event in events:
                journal.copy_blobs(event, session)
                journal.copy(event)
    assert outcome(replay(old, "loop(lambda: [picture()])", said=DARK_THEME)) == ("same", None)
    run = replay(old, "loop(stream=True)")
    assert outcome(run) == ("same", None), run.judgement.difference


@pytest.mark.slow
def test_a_prompt_that_a_person_edited_is_expected_as_the_agent_sent_it(tmp_path):
    control, watcher = RunControl(), Watcher()
    control.breakpoints = Breakpoints(before_reply=True)

    def steer(event):
        if event.type == "paused" and not edits:
            edits.append(control.edit_prompt({0: "Look under Display"}))
        if event.type == "paused":
            control.resume()

    edits, watcher.event = [], steer
    said = ("tap Sound", *DARK_THEME)
    path = record(tmp_path / "edited.mxs", said, control=control, watcher=watcher)
    assert any(call.asked.own for call in state_of(path).steps[0].calls)
    assert outcome(replay(path)) == ("same", None)


@pytest.mark.slow
def test_breakpoints_hold_it_and_an_edited_reply_is_judged_and_taped(tape):
    control, watcher = RunControl(), Watcher()
    control.breakpoints = Breakpoints(before_reply=True)

    def steer(event):
        if event.type == "paused":
            if event.step == 2:
                control.edit_reply("tap Night Light")
            control.resume()

    watcher.event = steer
    run = replay(tape, control=control, watcher=watcher)
    assert outcome(run) == ("differs", 2)
    assert "the agent took tap 'Night Light'" in run.judgement.difference
    assert outcome(replay(run.sink.path)) == ("same", None)
