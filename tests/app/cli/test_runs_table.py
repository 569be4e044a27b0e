"""From a batch of runs to a cause and a test."""

import pytest

from mobile_explorer_core import Action
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_sessions import import_runs
from tests.support.scripted_run import DARK_THEME, SETTINGS, record
from tests.support.sessions.outside_runs import ANSWER, FAILED, bundle, click, task


@pytest.fixture
def batches(tmp_path):
    good = [click(1), click(2), ANSWER]
    monday = {
        "Mail": task(good),
        "Alarm": task([ANSWER], FAILED, "Wake me"),
        "Old": task([ANSWER], FAILED, "Go"),
    }
    tuesday = {
        "Mail": task([click(1), *[click(5)] * 3], FAILED),
        "Alarm": task(good, goal="Wake me"),
    }
    import_runs(
        bundle(tmp_path / "monday.json.gz", monday), bundle(tmp_path / "tuesday.json.gz", tuesday)
    )


def listed(command, *options):
    return command.json("sessions", "list", *options)["sessions"]


def test_runs_are_filtered_sorted_and_counted(command, batches):
    (looping,) = listed(command, "--problem", "LOOP")
    assert (looping["verdict"], looping["problems"]) == ("failed", ["loop", "step_limit"])
    assert [x["steps"] for x in listed(command, "--sort", "steps", "--reverse")] == [4, 3, 3, 1, 1]
    assert len(listed(command, "no email", "--tag", "Monday")) == 2
    rows = command.text("sessions", "list", "--verdict", "failed", "--group-by", "problem")
    assert rows.splitlines()[1].split() == ["2", "0", "2", "false_finish"]
    assert "Choose from" in command.refusal("sessions", "list", "--group-by", "colour")


def test_two_batches_are_compared_task_by_task(command, batches):
    tasks = command.json("sessions", "compare", "monday", "tuesday")["tasks"]
    changes = [(each["task"], each["change"]) for each in tasks]
    assert changes == [("Mail", "broken"), ("Alarm", "fixed"), ("Old", "only_before")]
    assert "1 broken, 1 fixed, 1 only before" in command.text(
        "sessions", "compare", "monday", "tuesday"
    )
    assert "no batch 'friday'" in command.refusal("sessions", "compare", "monday", "friday")


@pytest.mark.parametrize("indexed", [False, True])
def test_show_says_where_a_run_went_wrong_and_parts_from_a_passed_one(
    command, batches, home, indexed
):
    if indexed:
        listed(command)
    shown = [command.json("show", path) for path in (home / "sessions").glob("Mail*")]
    failed, passed = sorted(shown, key=lambda each: each["verdict"])
    assert [(x["kind"], x["step"]) for x in failed["problems"]] == [("loop", 2), ("step_limit", 4)]
    assert (failed["first_wrong_step"], failed["parting"]["step"]) == (3, 2)
    assert (failed["parting"]["passed"], passed["parting"]) == (passed["session"], None)
    assert "Parts at   step 2" in command.text("show", failed["session"])


def test_a_task_is_added_to_a_suite_as_its_owner_saved_it(command, tmp_path):
    record(run := tmp_path / "run.mxs", DARK_THEME, goal='Turn on {dark} "theme"')
    suite = tmp_path / "my suite.toml"
    lines = [
        "# Mine",
        "[[task]]",
        'id = "turn-on-dark-theme"',
        'goal = "x"',
        "checks = [{app='x'}]",
    ]
    own = "\r\n".join(lines).encode("utf-8-sig")
    suite.write_bytes(own)
    assert "not known to have passed" in command.text("sessions", "make-task", run, suite)
    assert suite.read_bytes().startswith(own)
    added = load_suite(suite).tasks[1]
    assert (added.id, added.instantiate(0).goal) == (
        "turn-on-dark-theme-2",
        'Turn on {dark} "theme"',
    )
    assert added.checks[:2] == ({"switch": "Dark theme", "on": True}, {"text": "Display"})


def test_a_tasks_checks_hold_what_was_typed_and_answered(command, tmp_path):
    moves = [SETTINGS, "Search settings", Action("type", text="blue"), Action("answer", text="3")]
    record(run := tmp_path / "run.mxs", moves)
    command.text("sessions", "make-task", run, tmp_path / "new.toml")
    assert load_suite(tmp_path / "new.toml").tasks[0].checks[:2] == (
        {"answer": "3"},
        {"text": "blue"},
    )


def test_a_run_with_no_elements_needs_a_text_to_check(command, batches, tmp_path):
    looping = listed(command, "loop")[0]["path"]
    command.text("sessions", "judge", looping, "passed")
    arguments = (
        "sessions",
        "make-task",
        looping,
        tmp_path / "s.toml",
    )
    assert "nothing to check" in command.refusal(*arguments)
    assert '{ text = "Sent" }' in command.text(*arguments, "--text", "Sent")


@pytest.mark.parametrize(("limit", "verdict"), [(30, "failed"), (2, "none")])
def test_a_failure_does_not_become_a_tasks_check(command, tmp_path, limit, verdict):
    record(run := tmp_path / "run.mxs", DARK_THEME, max_steps=limit)
    command.text("sessions", "judge", run, verdict)
    suite = tmp_path / "suite.toml"
    assert "from a run that passed" in command.refusal("sessions", "make-task", run, suite)
    assert not suite.exists()
    command.text("sessions", "judge", run, "passed")
    assert "Added" in command.text("sessions", "make-task", run, suite)
