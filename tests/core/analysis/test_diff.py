import itertools
from dataclasses import replace

import pytest
from PIL import Image

from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._analysis.diff import Difference, diff_runs, prompt_diff
from mobile_explorer_core._analysis.step_actions import describe_step
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Recorder, Session, SessionWriter
from tests.support.engine_run import play
from tests.support.scripted_run import DARK_THEME, SETTINGS, record
from tests.support.sessions.session_files import released_session, state_of

BACK = Action("back")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Records a scripted run, and returns its state and its blobs."""
    folder, numbers = tmp_path_factory.mktemp("runs"), itertools.count()

    def run(*moves, **options):
        path = folder / f"{next(numbers)}.mxs"
        record(path, moves, **options)
        return opened(path)

    return run


@pytest.fixture(scope="module")
def usual(run):
    return run(*DARK_THEME)


def opened(path):
    return state_of(path), Session(path)


def rows(diff):
    return [(pair.a, pair.b) for pair in diff.pairs]


def test_equal_runs_do_not_diverge(run, usual):
    diff = diff_runs(*usual, *run(*DARK_THEME))
    assert (diff.first_divergence, diff.settings) == (None, ())
    assert rows(diff) == [(1, 1), (2, 2), (3, 3), (4, 4)]
    assert all(pair.same_screen and pair.same_action and pair.same_prompt for pair in diff.pairs)


def test_another_time_of_day_is_no_divergence(run, usual):
    clock = VirtualClock()
    phone = VirtualPhone(clock)
    clock.sleep(3 * 86_400 + 7 * 3600)
    later = run(*DARK_THEME, phone=phone, clock=clock)
    assert later[0].steps[0].started.screen.frame != usual[0].steps[0].started.screen.frame
    assert diff_runs(*usual, *later).first_divergence is None


def test_a_detour_diverges_at_its_action_and_shows_as_a_gap(run, usual):
    detour = run(SETTINGS, "Battery", BACK, *DARK_THEME[1:])
    diff = diff_runs(*usual, *detour)
    assert diff.first_divergence == 2
    assert diff.reason == "the actions differ: tap 'Display' against tap 'Battery'"
    assert [a for a, _ in rows(diff) if a] == [1, 2, 3, 4]
    assert [b for _, b in rows(diff) if b] == [1, 2, 3, 4, 5, 6]
    assert rows(diff)[-2:] == [(3, 5), (4, 6)]
    assert (diff.a.model_calls, diff.b.model_calls) == (4, 6)
    assert diff.a.seconds < diff.b.seconds
    assert diff_runs(*detour, *usual).first_divergence == 2


def test_a_switch_that_stands_otherwise_diverges_at_its_screen(run, usual):
    clock = VirtualClock()
    phone = VirtualPhone(clock)
    phone.truth.app("settings")["dark_theme"] = True
    diff = diff_runs(*usual, *run(*DARK_THEME, phone=phone, clock=clock))
    assert diff.first_divergence == 3
    assert diff.reason.startswith("the screens differ: 'Dark theme'")
    assert (diff.pairs[2].same_screen, diff.pairs[2].same_action) == (False, True)


def test_a_run_that_ends_sooner_diverges_at_the_step_that_it_lacks(run, usual, tmp_path):
    diff = diff_runs(*usual, *run(*DARK_THEME, max_steps=2))
    assert (diff.first_divergence, diff.reason) == (3, "the second run has ended")
    assert rows(diff)[2:] == [(3, None), (4, None)]
    assert diff.settings == (Difference("max_steps", 30, 2),)
    SessionWriter(tmp_path / "empty.mxs").close()
    empty = opened(tmp_path / "empty.mxs")
    assert diff_runs(*empty, *usual).first_divergence == 1
    assert diff_runs(*empty, *empty).first_divergence is None


def test_two_points_on_one_control_are_the_same_action(run, usual):
    x, y = usual[0].steps[1].action.point
    aside = run(SETTINGS, Action("tap", (x + 400, y + 20)), "Dark theme")
    assert diff_runs(*usual, *aside).first_divergence is None


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (Action("open_app", text="notes"), Action("open_app", text="Notes"), True),
        (Action("finish", text="Done."), Action("finish", text="All set!"), True),
        (Action("finish"), Action("finish", success=False), False),
        (Action("answer", text="3"), Action("answer", text="4"), False),
        (Action("swipe", (500, 1500), (500, 900)), Action("swipe", (99, 999), (120, 600)), True),
        (Action("swipe", (500, 1500), (500, 900)), Action("swipe", (500, 900), (500, 1500)), False),
    ],
)
def test_actions_are_compared_by_what_they_mean(run, one, other, same):
    diff = diff_runs(*run(one, max_steps=1), *run(other, max_steps=1))
    assert diff.first_divergence == (None if same else 1)


def test_typing_is_one_action_whatever_inputs_it_took(run):
    state, _ = run(SETTINGS, "Search settings")
    typing = Action("type", state.steps[1].action.point, text="wifi", submit=True)
    state, _ = run(SETTINGS, typing)
    assert [each.started.action.kind for each in state.steps[1].inputs] == ["tap", "type", "enter"]
    assert describe_step(state.steps[1]) == "type 'wifi' into 'Search settings'"


def test_an_action_that_was_never_carried_out_diverges_at_its_own_step(usual):
    state, blobs = usual
    answered = state.steps[1].calls[0].answered
    skipped = ev.PersonIntervened(what="skipped_action", step=2)
    other = fold([*state.events[: answered.seq + 1], skipped])
    diff = diff_runs(*usual, other, blobs)
    assert diff.first_divergence == 2
    assert "tap 'Display' against no action. In the second run, a person skipped" in diff.reason


def test_a_kept_probe_counts_as_the_tap_that_it_was(usual):
    state, blobs = usual
    sent = state.steps[1].inputs[0]
    probe = [
        ev.ProbeStarted(label="Display"),
        replace(sent.started, role="probe"),
        sent.finished,
        ev.ProbeFinished(result="kept"),
    ]
    kept = fold([*state.events[: sent.started.seq], *probe, *state.events[sent.finished.seq + 1 :]])
    assert diff_runs(*usual, kept, blobs).first_divergence is None


def test_a_fork_diverges_from_its_parent_only_where_it_chooses_otherwise(run, usual):
    fork = Fork(*usual, 3, "parent.mxs")
    assert diff_runs(*usual, *run("Dark theme", fork=fork)).first_divergence is None
    assert diff_runs(*usual, *run(BACK, fork=fork)).first_divergence == 3


def test_settings_goals_and_prompts_that_differ_are_named(run, usual):
    other = run(*DARK_THEME, goal="Make it dark", delta=3)
    diff = diff_runs(*usual, *other)
    assert diff.settings == (
        Difference("goal", "Turn on dark theme", "Make it dark"),
        Difference("delta", 8, 3),
    )
    assert diff.first_divergence is None
    assert not any(pair.same_prompt for pair in diff.pairs)
    lines = prompt_diff(usual[0].steps[0], usual[1], other[0].steps[0], other[1])
    (removed,), (added,) = ([line for line in lines if line[0] == sign] for sign in "-+")
    assert "Turn on dark theme" in removed and "Make it dark" in added


def test_a_setting_changed_during_a_run_is_named(usual, tmp_path):
    diff = diff_runs(*usual, *opened(released_session(tmp_path / "released.mxs")))
    assert Difference("delta from step 3", None, 6) in diff.settings


def logged(path, *steps):
    """Another agent's run, of pictures alone. A step is a turn of the picture and a tap."""
    with Recorder("Look around", path) as recorder:
        for angle, point in steps:
            recorder.screen(Image.effect_mandelbrot((200, 200), (-2, -1, 1, 2), 9).rotate(angle))
            recorder.action("tap", point)
    return opened(path)


def test_runs_without_elements_are_compared_by_picture_and_position(tmp_path):
    first = logged(tmp_path / "a.mxs", (0, (50, 50)), (90, (50, 50)))
    near = logged(tmp_path / "b.mxs", (0, (53, 48)), (180, (50, 50)))
    far = logged(tmp_path / "c.mxs", (0, (150, 50)))
    diff = diff_runs(*first, *near)
    assert (diff.first_divergence, diff.reason) == (2, "the pictures differ")
    assert diff_runs(*first, *far).first_divergence == 1


def test_an_action_that_a_person_changed_is_not_shown_as_the_agents():
    control = RunControl()
    control.breakpoints = Breakpoints(before_action=True)

    def overrule(event):
        if event.type == "paused":
            control.breakpoints = Breakpoints()
            control.change_action(Action("open_app", text="Clock"))
            control.step(None)

    plain = play("Go", [SETTINGS], agent="sequential")
    changed = play("Go", [SETTINGS], agent="sequential", control=control, hear=overrule)
    diff = diff_runs(plain.state, plain.blobs, changed.state, changed.blobs)
    mark = "person changed the action from open app 'Settings'"
    assert f"In the second run, a {mark}" in diff.reason
    assert (diff.pairs[0].a_intervention, diff.pairs[0].b_intervention) == ("", f"A {mark}.")


def test_a_value_that_a_swipe_set_counts_though_other_digits_do_not(run, usual):
    state, blobs = usual
    shown = ELEMENTS.load(blobs, state.steps[2].started.screen.elements)
    x, y = next(each.centre for each in shown if each.role == "slider")
    near, far = (
        run(SETTINGS, "Display", Action("swipe", (x - 200, y), (x + by, y))) for by in (0, 100)
    )
    diff = diff_runs(*near, *far)
    assert diff.first_divergence == 4 and "Brightness" in diff.reason


@pytest.mark.parametrize(
    ("labels", "divergence"),
    [(("Alarm 7:00", "Alarm 8:00"), 1), (("Battery 84%", "Battery 61%"), None)],
)
def test_the_figures_on_a_tapped_control_count_unless_they_tick(tmp_path, labels, divergence):
    for number, label in enumerate(labels):
        row = f'<node text="{label}" clickable="true" package="a.b" bounds="[0,200][540,300]"/>'
        tree = f'<hierarchy><node package="a.b" bounds="[0,0][540,1200]">{row}</node></hierarchy>'
        with Recorder("Go", tmp_path / f"{number}.mxs") as recorder:
            recorder.screen(Image.linear_gradient("L").resize((540, 1200)).convert("RGB"), tree)
            recorder.action("tap", (200, 250))
    diff = diff_runs(*opened(tmp_path / "0.mxs"), *opened(tmp_path / "1.mxs"))
    assert diff.first_divergence == divergence
