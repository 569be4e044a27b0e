"""The app map: learning, healing and storage."""

import shutil
from dataclasses import replace
from pathlib import Path

import networkx as nx

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.learning import learn
from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._app_map.storage import MapStore, app_graph, write_graphml
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.gestures import used_element
from tests.support.engine_run import Phone, play

FIXTURES = Path(__file__).parents[2] / "fixtures" / "maps"
RECORDER = "com.example.recorder"


def control(screen, label):
    return next(each for each in screen.elements if each.tappable and each.label == label)


def walk(app_map, app, *labels, probeable=True):
    """Returns the screens met."""
    phone = Phone(app)
    screens = [phone.screen()]
    for label in labels:
        screens.append(phone.finger.tap(label).look())
        learn(app_map, screens[-2], control(screens[-2], label), screens[-1], probeable)
    return screens


def way(app_map, start, end):
    path = app_map.safe_path(*(app_map.locate(Place.of(each)) for each in (start, end)))
    return path and [link.control.label for link in path]


def test_a_safe_path_uses_only_what_passed_the_gate_and_did_no_harm():
    for probeable, found in ((False, None), (True, ["Settings", "Advanced"])):
        app_map = AppMap()
        home, _, advanced = walk(
            app_map, "Audio Recorder", "Settings", "Advanced", probeable=probeable
        )
        assert way(app_map, home, advanced) == found
    app_map.notes(RECORDER).harmful.add(control(home, "Settings").key)
    assert way(app_map, home, advanced) is None


def test_a_link_heals_when_its_control_leads_elsewhere():
    app_map = AppMap()
    home, battery = walk(app_map, "Settings", "Battery")
    display = Phone("Settings", "Display").screen()
    learn(app_map, home, control(home, "Battery"), display, True)
    assert (way(app_map, home, battery), way(app_map, home, display)) == (None, ["Battery"])


def test_a_link_is_forgotten_when_its_control_is_gone():
    app_map = AppMap()
    home, note = walk(app_map, "Notes", "Packing list")
    changed = Phone("Notes", "Packing list", "More options", "Delete", "Delete").screen()
    assert app_map.visit(Place.of(changed)) == app_map.locate(Place.of(home))
    assert way(app_map, changed, note) is None


def test_two_contacts_pages_are_two_places():
    app_map = AppMap()
    pages = [walk(app_map, "Contacts", name)[1] for name in ("Carla Rossi", "Ben Okafor")]
    assert len({app_map.locate(Place.of(page)) for page in pages}) == 2


def test_typed_text_is_not_stored(tmp_path):
    phone = Phone("Notes", "New note")
    phone.finger.fill("Note", "my secret").look()
    play("Title it", ["Title"], phone, maps=tmp_path)
    (stored,) = tmp_path.iterdir()
    assert "Title" in stored.read_text() and "my secret" not in stored.read_text()


def test_a_map_of_format_1_opens_whole():
    app_map = MapStore(FIXTURES / "format-1").open()
    graph = app_graph(app_map, RECORDER)
    links = {link["label"]: link["side_effect"] for *_, link in graph.edges(data=True)}
    assert links["Channels"] and not links["Advanced"]
    home, advanced = (
        Phone("Audio Recorder", *to).screen() for to in ((), ("Settings", "Advanced"))
    )
    assert way(app_map, home, advanced) == ["Settings", "Advanced"]
    assert app_map.locate(Place.of(home)) in app_map.notes(RECORDER).entries


def test_with_the_map_turned_off_nothing_is_stored(tmp_path):
    run = play("Settings", maps=tmp_path, budget=5, switches={"app_map": False})
    assert run.summary.probes and not list(tmp_path.iterdir())


def test_markup_in_a_label_stays_text_in_graphml(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-1", tmp_path / "maps")
    path = folder / f"{RECORDER}.json"
    path.write_text(path.read_text("utf-8").replace('"Advanced"', '"</data><b>\\u0001&"'), "utf-8")
    write_graphml(app_graph(MapStore(folder).open(), RECORDER), tmp_path / "map.graphml")
    read = nx.read_graphml(tmp_path / "map.graphml")
    assert "</data><b>&" in [link["label"] for *_, link in read.edges(data=True)]


def test_dragging_a_row_up_is_not_learnt_as_a_scroll():
    screen, swipe = Phone("Settings").screen(), Action("swipe", (540, 1600), (540, 900))
    assert used_element(swipe, screen).role == "list"
    assert used_element(replace(swipe, hold=True), screen) is None
