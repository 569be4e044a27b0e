"""Why imported runs failed, as the commands tell it."""

import pytest

from mobile_explorer_sessions import import_runs
from tests.support.sessions.outside_runs import (
    ANSWER,
    FAILED,
    SCROLL,
    answer,
    ask,
    bundle,
    click,
    failed,
    task,
    typed,
)

NO_REPLY = {"action_type": "unknown", "text": "Agent LLM failed"}, "Agent LLM failed"
GARBLED = {"action_type": "unknown", "text": "<tap"}, "I will tap. <tap"
SLIDE = {"action_type": "drag", "start_x": 100, "start_y": 900, "end_x": 800, "end_y": 900}


@pytest.fixture
def imported(tmp_path):
    def run(name="mine", **tasks):
        return import_runs(bundle(tmp_path / f"{name}.json.gz", tasks)).sessions

    return run


def cause_of(command, path):
    shown = command.json("show", path)
    rows = command.json("sessions", "list")["sessions"]
    (row,) = (each for each in rows if each["path"] == str(path))
    assert (row["cause"], row["first_wrong_step"]) == (shown["cause"], shown["first_wrong_step"])
    return shown["cause"] and (shown["cause"]["kind"], shown["first_wrong_step"])


LETTER = [click(1), typed("Ines"), click(2), typed("Lunch?"), click(3), ANSWER]
READ = [click(1), (click(2), "The bill is for 1,480.00 euros."), click(3), click(4)]
CASES = {
    "quoted": (LETTER, "Sent to wrong recipient: ines, expected: ines@x.org", ("wrong_value", 2)),
    "versus": (LETTER, "Subject mismatch: Lunch? != Dinner", ("wrong_value", 4)),
    "only wanted": (LETTER, "No message 'Lunch?' was found", None),
    "misread": ([*READ, answer("1480")], "got 1480.0 but expected 1430", ("wrong_value", 2)),
    "set by touch": (
        [click(1), (SLIDE, "I turn the volume up."), ANSWER],
        "Volume is too low, current: 12/15",
        ("wrong_value", 2),
    ),
    "scrolled": ([click(1), *[SCROLL] * 20], "Nothing", ("only_scrolled", 4)),
    "long list": ([click(1), *[SCROLL] * 20, click(2), ANSWER], "Nothing", None),
    "stuck": ([click(1), click(2), *[click(3), click(4)] * 6], "Nothing", ("stuck", 5)),
    "late": ([*map(click, range(22)), *[click(30)] * 20], "Nothing", ("stuck", None)),
    "routine": ([*[click(1), click(2), click(3), click(4)] * 5], "Nothing", ("stuck", None)),
    "circling": ([*map(click, range(12)), *[click(30)] * 20], "Nothing", ("stuck", None)),
    "guessed": (
        [click(1), (click(2), "They didn’t specify a size, so I take M."), click(3), ANSWER],
        "Nothing",
        ("did_not_ask", 2),
    ),
    "small answer": (
        [click(1), (click(2), "This is page 17."), answer("17")],
        "Expected 19, got 17",
        ("wrong_value", 3),
    ),
    "price in a sentence": (
        [(click(1), "It is 160cm wide."), (click(2), "It costs 349."), typed("160cm, 349"), ANSWER],
        "Mismatch: 160cm, 349 does not contain 329",
        ("wrong_value", 2),
    ),
    "signed off": (LETTER, "No mail with the correct answer", None),
    "hasty": ([click(1), ANSWER], "Nothing", ("stopped_early", 2)),
    "never began": ([], "Nothing", ("harness", None)),
    "no reply": ([click(1), NO_REPLY], "Nothing", ("harness", 2)),
    "garbled": ([click(1), GARBLED], "Nothing", ("bad_reply", 2)),
    "quit": ([click(1), answer("task failed")], "Nothing", ("gave_up", 2)),
    "apology": ([click(1), answer("Sorry, I couldn’t find it.")], "Nothing", ("gave_up", 2)),
    "dead end": (
        [click(1), typed("bils"), (answer("task failed"), "The search gave no results.")],
        "Nothing",
        ("dead_end", 2),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_cause_is_named_only_on_evidence(command, imported, case):
    actions, reason, expected = CASES[case]
    (path,) = imported(Task=task(actions, failed(reason), "Turn up the volume"))
    assert cause_of(command, path) == expected


def test_a_search_that_found_nothing_is_not_where_it_failed_to_ask(command, imported):
    def each(*actions, result):
        return {name: task([*actions], result, name) for name in ("Quits", "Guesses")}

    imported("polite", **each(ask("To whom?"), typed("ines@x.org"), ANSWER, result="score: 1"))
    search = [click(1), typed("Ines"), (click(2), "There are no results.")]
    guesses, quits = sorted(
        imported(
            Quits=task([*search, click(3), answer("task failed")], FAILED, "Quits"),
            Guesses=task([*search, typed("ines@y.org"), ANSWER], FAILED, "Guesses"),
        )
    )
    assert cause_of(command, quits) == ("did_not_ask", 5)
    assert cause_of(command, guesses) == ("did_not_ask", 4)


@pytest.mark.parametrize("case", ["quit", "apology"])
def test_giving_up_is_no_false_finish(command, imported, case):
    (path,) = imported(Task=task(CASES[case][0], FAILED))
    assert [each["kind"] for each in command.json("show", path)["problems"]] == ["gave_up"]


def test_a_passing_run_brings_evidence_and_takes_it_away_again(command, imported):
    (path,) = imported(Task=task([click(1), typed("At 7:30"), click(2), ANSWER], FAILED))
    assert cause_of(command, path) is None
    (good,) = imported("theirs", Task=task([click(1), typed("at 7:45"), ANSWER]))
    assert cause_of(command, path) == ("wrong_value", 2)
    assert "where a run that passed typed 'at 7:45'" in command.text("show", path)
    good.unlink()
    assert cause_of(command, path) is None


def test_what_sets_a_batch_apart_is_said(command, imported):
    def each(*actions, result):
        return {f"T{n}": task(actions, result, f"Goal {n}") for n in range(4)}

    imported("polite", **each(ask("To whom?"), typed("ines@x.org"), ANSWER, result="score: 1"))
    tasks = each(click(1), typed("Ines"), ANSWER, result=FAILED)
    first, *_ = imported("bold", **tasks | {"T3": task([NO_REPLY], FAILED, "Goal 3")})
    assert cause_of(command, first) == ("did_not_ask", 2)
    sentence = "bold: never asked the user in 3 of its 3 failures that needed it."
    assert sentence in command.text("sessions", "list", "--group-by", "cause")
    compared = command.json("sessions", "compare", "polite", "bold")
    assert (compared["broken"], compared["not_tried"]) == (3, 1)
    assert sentence in compared["contrasts"]
    assert len(command.json("sessions", "list", "--cause", "Did not ask")["sessions"]) == 3


def test_a_persons_cause_stands_above_ours_until_it_is_taken_back(command, imported):
    (path,) = imported(Task=task(CASES["stuck"][0], FAILED))
    command.text("sessions", "cause", path, "Wrong place", "That is the old app.", "--step", 2)
    assert cause_of(command, path) == ("wrong_place", 2)
    assert "(your mark). That is the old app." in command.text("show", path)
    command.text("sessions", "cause", path, "Café's Wi-Fi")
    assert cause_of(command, path) == ("Café's Wi-Fi", None)
    assert "no step 99" in command.refusal("sessions", "cause", path, "stuck", "--step", 99)
    command.text("sessions", "cause", path, "none")
    assert cause_of(command, path) == ("stuck", 5)


def test_the_transcript_has_each_step_whole(command, imported):
    thought = "The address is not given, " * 30 + "so I ask."
    reply = f'<think>{thought}</think>\nAction: {{"action_type": "ask_user"}}'
    run = task([(ask("To whom?"), reply), typed("\x1b[2Jines@x.org"), ANSWER])
    run["traj"][1]["ask_user_response"] = "To Ines."
    (path,) = imported(Task=run)
    assert command.json("show", path, "--steps")["transcript"][0] == {
        "step": 1,
        "reasoning": thought,
        "action": "ask 'To whom?'",
        "result": ["The user answered: To Ines."],
    }
    printed = command.text("show", path, "--steps")
    assert f"Step 1\n  {thought}\n  > ask 'To whom?'\n  = The user answered: To Ines." in printed
    assert "\x1b" not in printed


def test_steps_are_aligned_by_what_they_are_for(command, imported):
    def tap(x, y, what):
        return {"action_type": "click", "x": x, "y": y}, f"I will tap {what} to go on."

    start = tap(400, 1200, "the Files app")
    one = [start, tap(300, 700, "plan.pdf"), SCROLL, SCROLL, typed("12"), ANSWER]
    two = [start, tap(310, 900, '"plan.pdf"'), typed("14"), ANSWER]
    other = [start, tap(310, 900, "bill.pdf"), ANSWER]
    first, second, third = imported(A=task(one), B=task(two), C=task(other))
    diff = command.json("diff", first, second)
    assert diff["first_divergence"] == 3
    rows = [(pair["a"], pair["b"]) for pair in diff["pairs"]]
    assert rows == [(1, 1), (2, 2), (3, None), (4, None), (5, 3), (6, 4)]
    assert command.json("diff", first, third)["first_divergence"] == 2
