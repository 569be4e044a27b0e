"""The App maps window."""

import shutil
from itertools import combinations
from pathlib import Path

import networkx as nx
import pytest


@pytest.fixture
def stored(user, home):
    fixture = Path(__file__).parents[3] / "fixtures" / "maps" / "format-1"
    folder = shutil.copytree(fixture, home / "maps" / "virtual-phone")
    user.menu("App maps…")
    user.wait(lambda: " links" in user.labels())
    return folder


def test_a_map_shows_where_controls_lead_and_which_did_harm(user, stored):
    graph = user.find("Graph of the map")
    boxes = [each.sceneBoundingRect() for each in graph.places.values()]
    assert len(boxes) > 2 and not any(a.intersects(b) for a, b in combinations(boxes, 2))
    listed = []
    for place in graph.places.values():
        graph.ensureVisible(place)
        user.click(graph.viewport(), graph.mapFromScene(place.sceneBoundingRect().center()))
        listed.append(dict(user.rows("Contents")))
    (settings,) = (each for each in listed if each.get("Channels") == "Had a side effect")
    assert "Sample rate" in settings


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
