"""Our own agent, run again against its own session."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._evaluation.episode import Episode, run_episode
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_core._evaluation.variants import parse_variant
from mobile_explorer_core._reasoners.navigator import Navigator
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.annotations import Annotations, RunVerdict
from mobile_explorer_core._record.shown_passwords import PAINT
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions._store.tapes import open_tape
from tests.core.agent.test_search import searched
from tests.support.attached_run import replies
from tests.support.engine_run import Model, Phone, play
from tests.support.models.chat_server import ChatServer
from tests.support.replayed_run import inputs, replay
from tests.support.scripted_run import TO_PASSWORD, HurriedClock, record

GOAL = "Turn on dark theme"
MOVES = ["Settings", "Battery", Action("back"), "Display", "Dark theme"]


@pytest.fixture(scope="module")
def recorded():
    return play(GOAL, MOVES, budget=6)


def assert_repeats(recorded, **options):
    again = replay(recorded, **options)
    assert (again.judgement.result, again.judgement.difference) == ("same", "")
    assert inputs(again.state) == inputs(recorded.state)
    return again


def episode(task, agent, folder):
    sink, variant = MemorySink(), parse_variant(agent, Settings())
    played = Episode(variant=variant, task=task, seed=0)
    run_episode(played, Navigator(30, jitter=0.3), sink, RunControl(False), folder)
    return SimpleNamespace(state=fold(sink.events), blobs=sink)


@pytest.mark.slow
@pytest.mark.parametrize("task", load_suite("builtin").tasks, ids=lambda task: task.id)
def test_every_task_of_the_suite_repeats_with_its_probes(task, tmp_path):
    assert_repeats(episode(task, "explorer", tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["paper", "m3a", "offline"])
def test_so_does_a_baseline(agent):
    assert_repeats(play(GOAL, Navigator(8), Phone("Settings"), agent=agent, max_steps=4))


class BusyClock(HurriedClock):
    """Time passes whenever it is read, as it does on a computer that has other work too."""

    def __init__(self, seed):
        super().__init__()
        self._chance = random.Random(seed)

    def now(self):
        self.sleep(self._chance.expovariate(1 / 0.03))
        return super().now()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_run_on_the_wall_clock_repeats_though_computing_took_time(seed):
    chance, model = random.Random(seed), Model(["Trips", *[Action("wait")] * 4])
    decide = model.decide
    model.decide = lambda *asked: replace(decide(*asked), seconds=chance.uniform(4, 14))
    recorded = play("Find a hotel", model, Phone(clock=BusyClock(seed), seed=seed))
    assert len(list(recorded.state.probes())) > 3
    assert_repeats(recorded)


def test_it_goes_by_the_map_that_the_run_began_with_and_leaves_ours_alone(tmp_path, home):
    play(GOAL, MOVES, maps=tmp_path, budget=6)
    warm = play(GOAL, MOVES, Phone(real=True), maps=tmp_path, budget=6, approve_all=True)
    assert warm.model.requests[1].routes, "they can only have come from the map"
    again = assert_repeats(warm)
    assert not again.state.started.device.real and not list(home.rglob("*tape*"))


@pytest.mark.parametrize("agreed", [True, False])
def test_consent_and_a_refused_approval_are_as_they_were(agreed):
    control = RunControl()

    def answer(event):
        if isinstance(event, ev.Paused):
            control.decide(agreed and event.pending is None)

    phone = Phone("Shop", real=True)
    risky = lambda request: Action("tap", (540, 900), sensitive=True)  # noqa: E731
    recorded = play(
        "Buy", [risky, Action("wait")], phone, control=control, hear=answer, budget=5, may_probe=()
    )
    assert recorded.events(ev.PersonIntervened)[-1].what == "declined"
    assert bool(recorded.probed()) == agreed
    assert_repeats(recorded)


def test_a_search_that_made_its_call_needless_repeats():
    recorded = searched()
    assert any(each.cancelled for each in recorded.events(ev.ModelAnswered))
    assert_repeats(recorded)


@pytest.mark.parametrize("role", ["probe", "action"])
def test_a_run_that_was_stopped_repeats_as_far_as_it_went(role):
    control = RunControl()

    def stop(event):
        if isinstance(event, ev.InputStarted) and (event.step, event.role) == (2, role):
            control.stop()

    stopped = play("Find a hotel", ["Trips", Action("back")], control=control, hear=stop, budget=8)
    assert stopped.summary.outcome == "stopped"
    assert replay(stopped).judgement == Judgement("same")


def test_other_settings_change_a_prompt_and_that_is_told_at_its_step(recorded):
    judgement = replay(recorded, depth=0).judgement
    assert (judgement.result, judgement.step) == ("differs", 2)
    assert "Add --model" in judgement.difference and "\n- " in judgement.difference


def test_a_live_model_is_asked_on_the_taped_screens(recorded):
    same = replay(recorded, model=Model(MOVES, seconds=0.1))
    assert same.judgement.result == "same" and inputs(same.state) == inputs(recorded.state)
    other = replay(recorded, model=Model(["Settings", "Display"])).judgement
    assert (other.result, other.step, other.came.kind) == ("differs", 2, "tap")
    later = Model(MOVES[3:])
    assert replay(recorded, model=later, until=4).judgement.result == "same"
    assert len(later.requests[0].history) == 3


def test_with_other_probes_a_live_model_still_gets_to_the_end():
    recorded = play("Find a hotel", ["Trips", Action("wait")], budget=8)
    again = replay(recorded, model=Model(["Trips", Action("wait")]), depth=1, budget=15)
    assert again.judgement.result == "same" and inputs(again.state) != inputs(recorded.state)


def test_a_marked_step_makes_a_test(recorded):
    right = next(each for each in recorded.model.requests[1].elements if each.label == "Display")
    marked = Annotations(right_actions={2: right.tap()})
    assert replay(recorded, annotations=marked).judgement.result == "unfixed"
    mended = replay(recorded, annotations=marked, model=Model(["Settings", "Display"])).judgement
    assert (mended.result, mended.step) == ("fixed", 2)
    failed = Annotations(verdict=RunVerdict(False))
    assert replay(recorded, annotations=failed).judgement.result == "unfixed"


def test_on_a_live_phone_a_reply_is_given_only_for_its_screen(recorded):
    phone = Phone()
    assert replay(recorded, phone=phone).judgement.result == "same"
    assert phone.truth.data() == recorded.phone.truth.data()
    dark = Phone()
    dark.truth.app("settings").update(recorded.phone.truth.app("settings"))
    before, judgement = dark.truth.data(), replay(recorded, phone=dark).judgement
    assert judgement.result == "differs" and "not the recorded one" in judgement.difference
    assert dark.truth.data() == before


def test_a_route_is_taken_again_on_a_live_phone():
    recorded = play(GOAL, ["Settings", Action("route", route=0)])
    phone = Phone()
    assert replay(recorded, phone=phone).judgement.result == "same"
    assert phone.truth.data() == recorded.phone.truth.data() != Phone().truth.data()


def test_with_both_live_it_goes_on_past_the_tape(recorded):
    phone, model = Phone(), Model(["Battery Saver"])
    again = replay(recorded, phone=phone, model=model, until=3)
    assert again.state.finished.outcome == "done" and len(model.requests) == 2
    assert phone.truth.data() != Phone().truth.data()


def test_a_masked_password_is_given_again_and_never_typed_as_dots(tmp_path):
    moves = [*TO_PASSWORD, Action("type", text="correct horse")]
    record(tmp_path / "wifi.mxs", moves, "Join Studio")
    with open_tape(tmp_path / "wifi.mxs") as tape:
        assert replay(tape).judgement.result == "same"
        assert replay(tape, phone=(phone := Phone())).judgement.result == "error"
        assert phone.truth.field_text() == ""
        assert replay(
            tape, phone=(phone := Phone()), passwords={5: "another horse"}
        ).judgement.passes
        assert phone.truth.field_text() == "another horse"


@pytest.mark.slow
@pytest.mark.parametrize("known", ["from the goal", "once it is typed"])
def test_a_run_whose_pictures_were_painted_over_repeats(tmp_path, known):
    word = "tethering"
    moves = [*TO_PASSWORD, Action("type", text=word)]
    goal = "Join Studio" + f' with the password "{word}"' * (known == "from the goal")
    record(tmp_path / "wifi.mxs", moves, goal)
    with open_tape(tmp_path / "wifi.mxs") as tape:
        screens = (tape.screen(each.started.screen) for each in tape.state.steps)
        [(screen, row)] = [(x, e) for x in screens for e in x.elements if MASK in e.label][:1]
        assert screen.frame.image().getpixel(row.centre) == pytest.approx(PAINT, abs=3)
        assert replay(tape).judgement.result == "same"
        assert replay(tape, phone=Phone(), passwords={5: word}).judgement.passes


@pytest.mark.slow
def test_a_password_in_the_goal_has_no_say_in_what_is_probed(tmp_path):
    goal = "Join Studio with the password loud-volume-77"
    record(tmp_path / "wifi.mxs", TO_PASSWORD, goal, agent="explorer")
    with open_tape(tmp_path / "wifi.mxs") as tape:
        assert_repeats(tape)


def test_a_served_models_text_is_read_anew_and_its_prompt_file_never_opened(tmp_path):
    (instructions := tmp_path / "mine.txt").write_text("Be brief.")
    with ChatServer() as server:
        server.replies = replies("Action: open Settings", "Nonsense", "Action: finish")
        settings = Settings(model=server.url, prompt_file=str(instructions), agent="sequential")
        recorded, phone = SimpleNamespace(blobs=MemorySink()), Phone()
        Run(
            Engine(GOAL, open_reasoner(settings)), settings, phone, recorded.blobs, phone.clock
        ).run()
    recorded.state = fold(recorded.blobs.events)
    assert recorded.state.finished.outcome == "done"
    instructions.write_text("Be thorough.")
    assert_repeats(recorded)
    changed = replay(recorded, prompt_file=str(instructions)).judgement
    assert changed.step == 1 and "- Be brief.\n+ Be thorough." in changed.difference


def test_a_breakpoint_holds_it_and_changes_nothing(recorded):
    control = RunControl()
    control.breakpoints = Breakpoints(before_probe=True)

    def resume(event):
        if isinstance(event, ev.Paused):
            control.resume()

    again = assert_repeats(recorded, control=control, hear=resume)
    assert any(event.type == "paused" for event in again.state.events)
