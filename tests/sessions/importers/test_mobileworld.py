"""MobileWorld's task folders and bundles."""

import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from mobile_explorer_core import Frame, UsageError
from mobile_explorer_sessions import Library, Session, import_runs
from mobile_explorer_sessions._importers import source_files
from tests.support.sessions.outside_runs import ANSWER, FAILED, SCROLL, bundle, click, task
from tests.support.sessions.session_files import read_whole
from tests.support.shared_data import DATA, needs_data


def entries():
    return {entry.task: entry for entry in Library().entries()}


def task_folder(folder, logged, encoding="utf-8"):
    (folder / "screenshots").mkdir(parents=True)
    (folder / "traj.json").write_text(json.dumps({"0": {"traj": logged["traj"]}}), encoding)
    (folder / "result.txt").write_text(logged["result"], encoding, newline="\r\n")
    for step in logged["traj"]:
        picture = Image.new("RGB", (108, 240 + step["step"]), "navy")
        picture.save(folder / f"screenshots/Named-0-{step['step']}.png")
    return folder


def test_a_bundle_brings_verdicts_and_endings(tmp_path):
    unknown = {"action_type": "unknown", "text": "Agent LLM failed"}
    tasks = {
        "Good": task([click(1), ANSWER]),
        "Early": task([ANSWER], FAILED),
        "Long": task([click(1), click(2)], "score: 0.5\nreason: Half"),
        "Broken": task([unknown], FAILED),
        "Unjudged": task([click(1)], None),
        "Scoreless": task([ANSWER], "fine"),
        "Empty": task([], FAILED),
    }
    assert not import_runs(bundle(tmp_path / "mobileworld-m1.5.json.gz", tasks)).skipped
    assert {name: (x.verdict, x.outcome, x.problems) for name, x in entries().items()} == {
        "Good": ("passed", "done", ()),
        "Early": ("failed", "done", ("false_finish",)),
        "Long": ("failed", "step_limit", ("step_limit",)),
        "Broken": ("failed", "error", ("unusable_reply", "error")),
        "Unjudged": (None, "interrupted", ()),
        "Scoreless": (None, "done", ()),
        "Empty": ("failed", "interrupted", ()),
    }
    assert {each.seconds for each in entries().values()} == {0}
    early = entries()["Early"]
    assert (early.model, early.tags, early.reason) == ("m1.5", ("m1.5",), "No email found")


def test_a_task_folder_brings_its_screenshots(tmp_path):
    logged = task(
        [click(0), SCROLL, {"action_type": "mcp", "action_name": "maps"}, *[SCROLL] * 7, ANSWER]
    )
    folder = task_folder(tmp_path / "log é" / "Renamed", logged, "utf-8-sig")
    task_folder(tmp_path / "log é" / "Renamed_backup_20260101_120000", task([ANSWER]))
    (path,) = import_runs(folder.parent).sessions
    assert import_runs(folder / "traj.json").sessions == [path]
    assert import_runs(folder.rename(folder.with_name("Renamed (1)"))).sessions == [path]
    state = read_whole(path)
    assert [step.action and step.action.describe() for step in state.steps[:3]] == [
        "tap (50, 100)",
        "swipe up",
        None,
    ]
    with Session(path) as session:
        heights = [Frame(session.blob(step.started.screen.frame)).size[1] for step in state.steps]
        assert (heights, session.annotations().verdict.passed) == (list(range(241, 252)), True)


@pytest.mark.parametrize(
    ("actions", "loops"),
    [
        ([click(1)] * 3, True),
        ([click(1), click(2)] * 3, True),
        ([click(1), click(2)] * 2, False),
        ([click(n) for n in (1, 2, 3, 4, 2, 1, 3, 1, 4, 3, 2, 4)], True),
        ([SCROLL] * 12, False),
        ([each for n in range(2, 8) for each in (click(n), click(1))], False),
    ],
)
def test_a_loop_is_found_from_actions_alone(tmp_path, actions, loops):
    import_runs(bundle(tmp_path / "m.json.gz", {"Task": task([*actions, ANSWER])}))
    assert entries()["Task"].problems == (("loop",) if loops else ())


def test_a_second_import_keeps_what_a_person_added(tmp_path):
    tasks = {"A": task([ANSWER]), "../../B": task([ANSWER], FAILED)}
    first = import_runs(bundle(tmp_path / "monday.json.gz", tasks))
    assert {path.parent for path in first.sessions} == {Library().folder}
    Library().judge(first.sessions[0], False, "Wrong person")
    again = import_runs(bundle(tmp_path / "copy.json.gz", tasks))
    assert (again.sessions, again.already_there) == (first.sessions, 2)
    assert (entries()["A"].reason, entries()["A"].tags) == ("Wrong person", ("copy", "monday"))


def test_bad_runs_and_files_are_skipped_and_leave_nothing(tmp_path, monkeypatch):
    (logs := tmp_path / "logs").mkdir()
    tasks = {"Good": task([ANSWER]), "Odd": {"traj": 7}, "Far": task([click(10**9)])}
    whole = bundle(logs / "m.json.gz", tasks).read_bytes()
    (logs / "cut.json.gz").write_bytes(whole[:-20])
    (logs / "bomb.json.gz").write_bytes(gzip.compress(b" " * 2_000_000))
    (logs / "deep.json").write_text("[" * 100_000)
    (logs / "package.json").write_text("{}")
    linked = task_folder(logs / "Linked", task([ANSWER])) / "screenshots/Named-0-1.png"
    linked.symlink_to(linked.rename(tmp_path / "private.png"))
    monkeypatch.setattr(source_files, "MAX_UNPACKED_BYTES", 1_000_000)
    told = []
    done = import_runs(logs, progress=told.append)
    assert list(Library().folder.iterdir()) == done.sessions and len(done.sessions) == 1
    reasons = ["over the limit", "whole gzip", "too deeply", "Odd", "Far", "out of the folder"]
    assert all(part in line for part, line in zip(reasons, done.skipped, strict=True))
    assert told == sorted(told) and 0 < told[-1] < 1
    with pytest.raises(UsageError, match="no run in"):
        import_runs(logs / "package.json")


_VALUES = st.none() | st.floats() | st.integers() | st.sampled_from(["up", "\ud83d", "", [], {}])
_KINDS = st.sampled_from(["click", "drag", "scroll", "swipe", "input_text", "finished", "unknown"])
_FIELDS = st.sampled_from(["x", "y", "start_x", "text", "direction", "goal_status"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_KINDS, st.dictionaries(_FIELDS, _VALUES))
def test_any_action_is_imported_whole_or_skipped(tmp_path, kind, fields):
    source = bundle(tmp_path / "m.json.gz", {"Task": task([{"action_type": kind, **fields}])})
    done = import_runs(source)
    assert len(done.skipped) + sum(len(read_whole(path).steps) for path in done.sessions) == 1


@pytest.mark.slow
@needs_data
def test_real_bundles_import_whole_and_loops_go_with_failure():
    bundles = sorted((DATA / "outside-runs").glob("mobileworld-*.json.gz"))
    assert not import_runs(*bundles).skipped
    found = {(entry.model, entry.task): entry for entry in Library().entries()}
    for file in bundles:
        tasks = json.loads(gzip.decompress(file.read_bytes()))
        for name in tasks.keys() - {"_meta"}:
            entry = found[file.name.removeprefix("mobileworld-").removesuffix(".json.gz"), name]
            assert entry.steps == len(tasks[name]["traj"])
            assert (entry.verdict == "passed") == tasks[name]["result"].startswith("score: 1")
    failed, passed = (
        ["loop" in entry.problems for entry in found.values() if entry.verdict == verdict]
        for verdict in ("failed", "passed")
    )
    assert sum(failed) / len(failed) >= 0.15 and sum(passed) / len(passed) <= 0.08


def test_a_tool_call_keeps_its_arguments_and_its_result(tmp_path):
    call = {"action_type": "mcp", "action_name": "maps", "action_json": {"to": "Café"}}
    logged = task([call, ANSWER])
    logged["traj"][1]["tool_call"] = {"text": "3 km"}
    (path,) = import_runs(task_folder(tmp_path / "Route", logged)).sessions
    assert [note.message for note in read_whole(path).notes] == [
        'mcp maps {"to": "Café"}',
        'The tool answered: {"text": "3 km"}',
    ]
