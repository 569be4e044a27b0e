"""`map`."""

import shutil
from pathlib import Path

import networkx as nx
import pytest

RECORDER = "com.example.recorder"


@pytest.fixture(autouse=True)
def stored(home):
    fixture = Path(__file__).parents[2] / "fixtures" / "maps" / "format-1"
    return shutil.copytree(fixture, home / "maps" / "virtual-phone")


def test_maps_are_listed_shown_and_cleared(command):
    assert command.json("map", "list") == {"maps": {"virtual-phone": [RECORDER]}}
    assert "Channels → Settings  (had a side effect)" in command.text("map", "show", RECORDER)
    assert "--all" in command.refusal("map", "clear")
    command.text("map", "clear", RECORDER)
    assert "No app has a map" in command.text("map", "list")
    assert "no map of" in command.refusal("map", "show", RECORDER)


def test_a_map_exports_as_graphml_and_never_over_a_file(command, tmp_path):
    export = "map", "export", RECORDER, "--output", tmp_path / "map.graphml"
    command.text(*export)
    titles = nx.get_node_attributes(nx.read_graphml(export[-1]), "title")
    assert {"Audio Recorder", "Settings", "Advanced"} <= set(titles.values())
    assert "exists already" in command.refusal(*export)


def test_with_two_phones_one_must_be_named(command, stored):
    shutil.copytree(stored, stored.with_name("pixel"))
    assert "pixel, virtual-phone" in command.refusal("map", "show", RECORDER)
    assert "Advanced" in command.text("map", "show", RECORDER, "--phone", "pixel")


def test_a_map_that_cannot_be_read_is_reported(command, stored, tmp_path):
    path = stored / f"{RECORDER}.json"
    path.write_bytes(path.read_bytes()[:500])
    (problem,) = command.json("map", "list")["problems"]
    assert "cannot be read" in problem and RECORDER in problem
    assert "cannot be read" in command.refusal("map", "show", RECORDER)
    output = tmp_path / "map.graphml"
    assert "cannot be read" in command.refusal("map", "export", RECORDER, "--output", output)
    assert not output.exists()


def test_an_export_that_runs_out_of_room_leaves_nothing(command, tmp_path):
    resource = pytest.importorskip("resource")
    (folder := tmp_path / "out").mkdir()
    command.text("map", "show", RECORDER)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        said = command.refusal("map", "export", RECORDER, "--output", folder / "map.graphml")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write" in said and not list(folder.iterdir())
