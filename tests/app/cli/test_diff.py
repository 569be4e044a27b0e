import pytest

from tests.support.scripted_run import SETTINGS, record
from tests.support.sessions.long_session import write_long_session


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    record(folder / "a.mxs")
    record(folder / "b.mxs", (SETTINGS, "Battery"), "Save power", delta=4)
    return folder / "a.mxs", folder / "b.mxs"


def test_json_gives_the_first_divergence_or_null(command, runs):
    diff = command.json("diff", *runs)
    assert diff["first_divergence"] == 2
    assert {"name": "delta", "a": 8, "b": 4} in diff["settings"]
    assert (diff["a"]["model_calls"], diff["b"]["model_calls"]) == (4, 3)
    assert command.json("diff", runs[0], runs[0])["first_divergence"] is None


def test_the_text_shows_steps_settings_and_prompts_side_by_side(command, runs):
    lines = [" ".join(line.split()) for line in command.text("diff", *runs).splitlines()]
    assert lines[0].startswith("The runs part at step 2: the actions differ")
    for line in (
        "model calls 4 3",
        "delta 8 4",
        "other action 2. tap 'Display' 2. tap 'Battery'",
        "The prompts of step 2 differ:",
    ):
        assert line in lines
    assert any(line.startswith("+") and "Save power" in line for line in lines)
    assert "the same screens" in command.text("diff", runs[0], runs[0])


def test_long_stretches_are_folded(command, tmp_path):
    paths = [write_long_session(tmp_path / f"{n}.mxs", n, probes=0) for n in (20, 50)]
    text = command.text("diff", *paths)
    assert "… 15 more" in text and "… 26 more" in text


def test_it_takes_two_files(command, runs):
    assert "Missing argument" in command.refusal("diff", runs[0])
