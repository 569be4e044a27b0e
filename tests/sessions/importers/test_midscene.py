"""Midscene's dumps and reports."""

import base64
import json

import pytest
from PIL import Image

from mobile_explorer_core import Frame
from mobile_explorer_sessions import Library, Session, import_runs
from tests.support.sessions.session_files import read_whole
from tests.support.shared_data import DATA, needs_data

PICTURE = Frame.from_image(Image.linear_gradient("L").resize((200, 400))).data
URI = "data:image/jpeg;base64," + base64.b64encode(PICTURE).decode()
REF = {"type": "midscene_screenshot_ref", "id": "shot", "storage": "inline"}
REPLY = "<thought>Tap 搜索</thought></script>"
#: A report's own program mentions its tags.
PROGRAM = """<script>let a='<script type="midscene_web_dump">'+b;if(a<b)c='<\\/script>'</script>"""


def dump(picture=REF, *more):
    """Its points count half of the screenshot's pixels."""
    seen = {"uiContext": {"size": {"width": 100, "height": 200}, "screenshot": picture}}
    tap = {"locate": {"center": [30, 40], "description": "Search"}}
    plan = {"type": "Planning", "subType": "Plan", "param": {"userInstruction": "Find tea"}}
    tasks = [
        plan
        | {
            "output": {"actions": [{}]},
            "log": {"rawResponse": REPLY},
            "usage": {"model_name": "vl"},
        },
        {"type": "Planning", "subType": "Locate"},
        {"type": "Action Space", "subType": "Tap", "param": tap},
        {"type": "Action Space", "subType": "Scroll", "param": {"direction": "down"}},
        *more,
    ]
    timed = [
        {
            "status": "finished",
            "timing": {"start": 1.7e12 + n * 2000, "end": 1.7e12 + n * 2000 + 1500},
        }
        | seen
        | task
        for n, task in enumerate(tasks)
    ]
    return {"groupName": "Shop", "executions": [{"id": "1", "name": "Act - x", "tasks": timed}]}


def report(*dumps, images=None, attributes='data-group-id="g"'):
    def escaped(value):
        return json.dumps(value).replace("<", "__midscene_lt__").replace(">", "__midscene_gt__")

    tags = [
        *(
            f'<script type="midscene-image" data-id="{k}">{v}</script>'
            for k, v in (images or {"shot": URI}).items()
        ),
        *(
            f'<script type="midscene_web_dump" {attributes}>\n{escaped(x)}\n</script>'
            for x in dumps
        ),
    ]
    return f"<!doctype html><html>{PROGRAM}</html>" + "\n".join(tags)


def imported(path, text):
    path.write_text(text, "utf-8")
    (session,) = import_runs(path).sessions
    return session


@pytest.mark.parametrize(
    "picture",
    [
        URI,
        {"base64": URI},
        {"$screenshot": "shot"},
        REF,
        REF | {"id": "x", "path": "./shots/a.jpeg"},
    ],
    ids=["inline", "object", "marker", "reference", "file"],
)
def test_a_report_replays_with_screenshots_taps_and_replies(tmp_path, picture):
    (tmp_path / "shots").mkdir()
    (tmp_path / "shots/a.jpeg").write_bytes(PICTURE)
    path = imported(tmp_path / "report.HTML", report(dump(picture)))
    state = read_whole(path)
    tap, scroll = (step.inputs[0].started.action for step in state.steps)
    assert (tap.point, tap.label, scroll.direction) == ((60, 80), "Search", "up")
    answer = state.steps[0].calls[0].answered
    assert (answer.raw, answer.seconds) == (REPLY, 1.5)
    assert (state.started.goal, state.started.model.name) == ("Find tea", "vl")
    with Session(path) as session:
        assert session.blob(state.steps[0].started.screen.frame) == PICTURE
        assert session.annotations().verdict is None


def test_a_growing_report_and_its_dump_are_one_run(tmp_path):
    whole = dump(REF, {"type": "Action Space", "subType": "AndroidBackButton"})
    (logs := tmp_path / "logs").mkdir()
    (logs / "a.json").write_text(json.dumps(whole))
    (logs / "b.html").write_text(report(dump(), whole))
    (path,) = import_runs(logs).sessions
    assert [step.started.screen.size for step in read_whole(path).steps] == [(200, 400)] * 3


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ({"subType": "Assert", "output": True}, ("passed", "done", "Every assertion held.")),
        ({"subType": "Assert", "output": False, "thought": "No tea"}, ("failed", "done", "No tea")),
        (
            {"subType": "Locate", "status": "failed", "errorMessage": "Lost"},
            ("failed", "error", "Lost"),
        ),
        ({"subType": "Query", "status": "running"}, (None, "interrupted", "")),
    ],
)
def test_assertions_and_failures_give_the_verdict(tmp_path, last, expected):
    both = {"dump": dump(REF, {"type": "Insight"} | last), "images": {"shot": URI}}
    imported(tmp_path / "run.json", json.dumps(both))
    (entry,) = Library().entries()
    assert (entry.verdict, entry.outcome, entry.reason) == expected


def test_a_tests_own_status_and_title_are_kept(tmp_path):
    attributes = 'playwright_test_status="timedOut" playwright_test_title="buy%20tea"'
    imported(tmp_path / "report.html", report(dump(), attributes=attributes))
    assert [(entry.verdict, entry.task) for entry in Library().entries()] == [("failed", "buy tea")]


def test_paths_that_escape_and_damaged_reports_are_refused(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    (tmp_path / "private.jpeg").write_bytes(PICTURE)
    (logs / "a.html").write_text(report(dump({"id": "x", "path": "../private.jpeg"})))
    (logs / "b.html").write_text(report(dump({"$screenshot": str(tmp_path / "private.jpeg")})))
    (logs / "c.html").write_text(report(dump())[:-200])
    (logs / "d.html").write_text(report(dump(REF, {"type": "Log", "timing": {"start": 5}})))
    done = import_runs(logs)
    reasons = ["out of the folder", "out of the folder", "not whole JSON", "impossible time"]
    assert all(part in line for part, line in zip(reasons, done.skipped, strict=True))
    assert Library().entries() == []


@needs_data
def test_a_real_run_replays_from_its_dump_and_from_a_report(tmp_path):
    source = DATA / "outside-runs" / "midscene-booking.json"
    real = json.loads(source.read_text("utf-8"))
    path = imported(tmp_path / "report.html", report(real["dump"], images=real["images"]))
    assert import_runs(source).sessions == [path]
    state, tasks = read_whole(path), real["dump"]["executions"][0]["tasks"]
    sent = [each.started.action for step in state.steps for each in step.inputs]
    taps = [tuple(x["param"]["locate"]["center"]) for x in tasks if x["subType"] == "Tap"]
    assert [action.point for action in sent if action.kind == "tap"] == taps
    replies = [x["log"]["rawResponse"] for x in tasks if x["subType"] == "Plan"]
    assert [step.calls[0].answered.raw for step in state.steps] == replies
    assert len({step.started.screen.frame for step in state.steps}) > 15


def plan(said="", error=""):
    """A reply with no action in it."""
    task = {"type": "Planning", "subType": "Plan", "output": {"actions": [], "output": said}}
    return task | ({"status": "failed", "errorMessage": error} if error else {})


LIMIT = {"type": "Action Space", "subType": "Error", "errorMessage": "Replanned 2 times, and so"}


@pytest.mark.parametrize(
    ("last", "outcome", "answer", "problem", "steps"),
    [
        (plan("It costs 4"), "done", "It costs 4", None, 3),
        (plan("No tea", "Task failed: No tea\n"), "gave_up", "No tea", "gave_up", 3),
        (plan(error="Failed to continue: Closed"), "error", "", "unusable_reply", 3),
        (LIMIT, "step_limit", "", "step_limit", 2),
    ],
)
def test_a_run_ends_as_it_did_in_midscene(tmp_path, last, outcome, answer, problem, steps):
    state = read_whole(imported(tmp_path / "report.html", report(dump(REF, last))))
    assert (state.finished.outcome, state.finished.answer) == (outcome, answer)
    (entry,) = Library().entries()
    found = {"gave_up", "unusable_reply", "step_limit"} & set(entry.problems)
    assert (found, entry.steps) == ({problem} - {None}, steps)


def test_a_scripts_log_is_no_model_call_and_an_assertion_keeps_its_reply(tmp_path):
    log = {"type": "Log", "subType": "Screenshot", "param": {"content": "Before paying"}}
    asked = {"type": "Insight", "subType": "Assert", "log": {"taskInfo": {"rawResponse": "Yes"}}}
    state = read_whole(imported(tmp_path / "report.html", report(dump(REF, log, asked))))
    assert [call.answered.raw for step in state.steps for call in step.calls] == [REPLY, "Yes"]
    assert [note.message for note in state.notes] == ["Before paying"]


def test_a_report_with_its_parts_beside_it_is_one_run_named_after_its_project(tmp_path):
    (folder := tmp_path / "thé shop/midscene_run/report/android-1").mkdir(parents=True)
    first, second = dump(), dump(REF, plan())
    second["executions"][0]["id"] = "2"
    (folder / "index.html").write_text(report(first, second))
    (folder / "1.execution.json").write_text(json.dumps(first))
    import_runs(tmp_path / "thé shop")
    assert [entry.tags for entry in Library().entries()] == [("thé shop",)]
