import codecs
import json
import time

import pytest
from PIL import Image

from mobile_explorer_core._analysis.diff import diff_runs
from mobile_explorer_core._analysis.step_actions import describe_step
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_sessions import Library, Session, import_runs
from mobile_explorer_sessions._importers import source_files
from tests.support.scripted_run import record
from tests.support.sessions.session_files import (
    import_trajectory,
    names,
    read_whole,
    state_of,
    summary_of,
    trajectories,
)

THEME = ["tap 'Settings'", "tap 'Display'", "tap 'Dark theme'", "finish"]


@pytest.fixture
def source(tmp_path):
    return trajectories(tmp_path / "their runs é")


@pytest.fixture
def theme(source):
    return source / "theme"


def told(path):
    return list(map(describe_step, read_whole(path).steps))


def change(file, how):
    file.write_text(json.dumps(how(json.loads(file.read_text()))))


def test_a_fast_agents_run_is_imported_step_by_step(source, path, folder):
    assert import_trajectory(source / "wifi", path) == path
    assert told(path) == [
        "tap 'Settings'",
        "tap 'Network & internet'",
        "tap 'Wi-Fi'",
        "tap 'Studio'",
        f"type '{MASK}' into 'Password'",
        "enter",
        "tap 'element 999'",
        "swipe up",
        "wait",
        "finish",
    ]
    state, summary = state_of(path), summary_of(path)
    assert (summary.outcome, summary.answer, summary.agent) == ("done", "Joined.", "mobilerun")
    assert state.steps[0].action.point == (162, 1956)
    assert state.steps[0].calls[0].answered.thought == "Next I click."
    assert state.steps[6].inputs[0].finished.status == "refused"
    first, second = (step.inputs[0].started.time for step in state.steps[:2])
    assert second - first == pytest.approx(0.584)
    assert names(folder) == ["run.mxs"]


def test_a_password_is_masked_on_import(source, path):
    import_trajectory(source / "wifi", path)
    assert summary_of(path).goal == f'Join Studio with the password "{MASK}"'
    assert b"paper7lantern" not in path.read_bytes()


def test_a_manager_and_its_executor_share_a_step(theme):
    path = import_trajectory(theme)
    assert told(path) == THEME
    assert [len(step.calls) for step in state_of(path).steps] == [2, 2, 2, 1]
    assert [entry.path for entry in Library().entries(agent="mobilerun")] == [path]


def test_what_was_only_inferred_is_marked(theme, path):
    (theme / "screenshots/0002.png").unlink()
    inferred = " ".join(state_of(import_trajectory(theme, path)).started.inferred)
    for admission in ("order alone", "guessed", "Only inputs are timed", "1 of the steps"):
        assert admission in inferred
    assert "0 to 1000" not in inferred


@pytest.mark.parametrize("in_place", [False, True], ids=["beside the pixels", "in their place"])
def test_bounds_from_0_to_1000_end_up_in_pixels(source, folder, in_place):
    if in_place:
        for file in source.glob("theme-normalised/ui_states/*"):
            change(file, lambda rows: [row | {"bounds": row["displayBounds"]} for row in rows])
    rows = []
    for name in ("theme", "theme-normalised"):
        with Session(import_trajectory(source / name, folder / name)) as session:
            state = session.state()
            elements = ELEMENTS.load(session, state.steps[1].started.screen.elements)
        rows.append(next(each for each in elements if each.label == "Display"))
    assert rows[1].bounds == pytest.approx(rows[0].bounds, abs=3)
    assert ("0 to 1000" in " ".join(state.started.inferred)) == in_place
    assert told(session.path) == THEME


def test_an_import_compares_with_a_run_of_ours(theme, path, folder):
    # The fixture's launcher has lost the colours of its wallpaper.
    VirtualPhone(VirtualClock()).peek().frame.image().save(theme / "screenshots/0000.png")
    record(folder / "same.mxs", ["Settings", "Display", "Dark theme"])
    record(folder / "other.mxs", ["Settings", "Battery"])
    with Session(import_trajectory(theme, path)) as theirs:
        for name, divergence in (("same.mxs", None), ("other.mxs", 2)):
            with Session(folder / name) as ours:
                diff = diff_runs(theirs.state(), theirs, ours.state(), ours)
            assert diff.first_divergence == divergence


def test_a_bare_macro_of_version_1_is_imported_with_made_up_times(theme, path):
    actions = [
        {"action_type": "start_app", "package": "com.android.settings", "activity": None},
        {
            "action_type": "drag",
            "start_x": 9,
            "start_y": 9,
            "end_x": 900,
            "end_y": 9,
            "duration": 2,
        },
        {"action_type": "swipe", "start_x": 5, "start_y": 5, "end_x": 5, "end_y": 5},
        {"action_type": "input_text", "text": "dark", "clear": True},
        {"action_type": "button_press", "button": "BACK"},
    ]
    macro = {"version": "1.0", "description": "Old", "actions": actions}
    (theme / "macro.json").write_text(json.dumps(macro))
    (theme / "trajectory.json").unlink()
    assert told(import_trajectory(theme, path)) == [
        "open app 'com.android.settings'",
        "drag right",
        "long press (5, 5)",
        "replace the text with 'dark'",
        "back",
    ]
    assert "Times are made up" in " ".join(state_of(path).started.inferred)


def test_a_run_that_was_cut_off_and_has_no_macro_is_interrupted(theme, path):
    change(theme / "trajectory.json", lambda events: events[:16])
    (theme / "macro.json").unlink()
    dated = theme.rename(theme.with_name("20250131_093000_1a2b3c4d"))
    assert told(import_trajectory(dated, path)) == THEME[:2]
    assert (summary_of(path).outcome, summary_of(path).goal) == ("interrupted", dated.name)
    assert time.localtime(state_of(path).started.wall)[:5] == (2025, 1, 31, 9, 30)


def test_files_as_windows_saves_them_import_alike(theme, path):
    for file in theme.rglob("*.json"):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert told(import_trajectory(theme, path)) == THEME


def test_tools_and_events_that_we_do_not_know_become_notes_or_are_passed_over(theme, path):
    unknown = [
        {"type": "NextYearsEvent", "success": {"nested": 1}, "code": [404]},
        {"type": "ToolExecutionEvent", "tool_name": "remember", "summary": "Noted."},
    ]
    change(theme / "trajectory.json", lambda events: [*events[:7], *unknown, *events[7:]])
    assert told(import_trajectory(theme, path)) == THEME
    assert [note.message for note in state_of(path).notes] == ["remember: Noted."]


def test_an_existing_session_is_replaced_only_when_asked(theme, released):
    before = released.read_bytes()
    with pytest.raises(UsageError, match="already exists"):
        import_trajectory(theme, released)
    (theme / "ui_states/0003.json").rename(theme / "aside")
    (theme / "ui_states/0003.json").write_text("[")
    with pytest.raises(UsageError, match=r"0003\.json"):
        import_trajectory(theme, released, overwrite=True)
    assert released.read_bytes() == before
    (theme / "aside").replace(theme / "ui_states/0003.json")
    assert told(import_trajectory(theme, released, overwrite=True)) == THEME


def link_out(theme):
    (theme / "screenshots/0001.png").unlink()
    (theme / "screenshots/0001.png").symlink_to(theme.parent / "wifi/screenshots/0000.png")


def writing(name, data):
    return lambda theme: (theme / name).write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (writing("trajectory.json", b""), "not as mobilerun writes it"),
        (writing("trajectory.json", b'{"type": 1}'), "not as mobilerun writes it"),
        (writing("trajectory.json", "[]".encode("utf-16")), "Save it as UTF-8"),
        (writing("ui_states/0001.json", b'[{"bounds": "1,2,3"}]'), "bounds"),
        (writing("ui_states/0001.json", b'[{"children":' * 9999), "not as mobilerun writes it"),
        (writing("ui_states/0001.json", b"[" + b"{}," * 20_000 + b"{}]"), "over the limit"),
        (writing("screenshots/0001.png", b"\x89PNG"), "not a whole PNG"),
        (lambda t: Image.new("1", (7000, 7000)).save(t / "screenshots/0000.png"), "megapixels"),
        (link_out, "leads out of the folder"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_and_leaves_no_file(
    theme, path, folder, spoil, message
):
    spoil(theme)
    with pytest.raises(UsageError, match=message):
        import_trajectory(theme, path)
    assert names(folder) == []


def test_a_file_over_the_limit_and_an_impossible_name_are_refused(theme, path, monkeypatch):
    with pytest.raises(UsageError, match="too long"):
        import_runs(theme / ("x" * 300))
    monkeypatch.setattr(source_files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(UsageError, match="over the limit"):
        import_trajectory(theme, path)
