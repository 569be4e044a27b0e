"""The App maps window."""

import shutil
from pathlib import Path

import networkx as nx
import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def stored(user, home):
    fixture = Path(__file__).parents[2] / "fixtures" / "maps" / "format-1"
    folder = shutil.copytree(fixture, home / "maps" / "virtual-phone")
    user.menu("App maps…")
    user.wait(lambda: " links" in user.labels())
    return folder


def test_a_map_shows_where_controls_lead_and_which_did_harm(user, stored):
    screens = user.find("Screens")
    assert user.rows("Screens") == [["Opening the app", "Audio Recorder", ""]]
    (channels,) = screens.findItems("Channels", Qt.MatchFlag.MatchRecursive)
    assert channels.text(2) == "Had a side effect"
    user.click(screens.viewport(), screens.visualItemRect(channels.parent()).center())
    assert ["Sample rate"] in user.rows("Contents")


def test_a_map_is_exported_and_cleared(user, stored, tmp_path):
    user.press("Export as GraphML")
    user.pick_file(tmp_path / "map.graphml")
    user.wait(lambda: "Wrote" in user.labels())
    assert nx.read_graphml(tmp_path / "map.graphml").number_of_edges() > 2
    user.press("Clear this map")
    user.press("Clear")
    user.wait(lambda: not user.rows("Apps"))
    assert not list(stored.iterdir())


def test_maps_can_be_turned_off(user, stored):
    user.press("Keep maps between runs")
    assert not user.window.bench.settings.value.resolved_agent().app_map
