"""Stored maps: bans that last, saves that merge, damage, passwords and limits."""

import codecs
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from mobile_explorer_core._app_map import storage, stored_map
from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._exploration.findings import findings
from mobile_explorer_core._exploration.scoring import GoalScorer
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.tree import Node
from tests.core.app_map.test_app_map import FIXTURES, RECORDER, control, walk, way
from tests.support.big_maps import big_map
from tests.support.engine_run import Phone, play
from tests.support.scripted_run import TO_PASSWORD

SETTINGS = Phone("Settings").screen().package
WHOLE = (FIXTURES / "format-1" / f"{RECORDER}.json").read_bytes()


def bans(folder, package=RECORDER):
    return MapStore(folder).open().notes(package).harmful


def probe_channels(maps, **more):
    phone = Phone("Audio Recorder", "Settings")
    return play(
        "Record on one channel, in mono",
        phone=phone,
        maps=maps,
        allow=[{"label": "Channels"}],
        **more,
    )


def test_a_ban_is_on_disk_by_the_time_it_is_reported(tmp_path):
    stored = []

    def hear(event):
        if isinstance(event, ev.SideEffectFound):
            stored.extend(bans(tmp_path))

    probe_channels(tmp_path, hear=hear)
    assert any("Channels" in key for key in stored)


@pytest.mark.parametrize(
    "switches", [{}, {"app_map": False}], ids=["another map, as in eval", "no map"]
)
def test_a_real_phones_bans_hold_however_it_is_attached(switches):
    def probed(name, maps=None, **more):
        phone = Phone("Audio Recorder", "Settings")
        phone.info = ev.DeviceInfo(name)
        goal, allow = "Record on one channel, in mono", [{"label": "Channels"}]
        return play(goal, phone=phone, maps=maps, allow=allow, **more).probed()

    assert "Channels" in probed("Pixel 8 (USB)", MapStore.for_device("Pixel 8 (USB)").folder)
    assert "Channels" not in probed("Pixel 8 (Wi-Fi)", switches=switches)
    assert "Channels" in probed("Pixel 8 Pro (Wi-Fi)", switches=switches)


@pytest.mark.parametrize(
    "switches", [{}, {"app_map": False}], ids=["another map, as in eval", "no map"]
)
def test_a_real_phones_ban_holds_from_the_moment_that_any_run_finds_it(tmp_path, switches):
    own, stored = MapStore.for_device("Pixel 8 (USB)"), []

    def hear(event):
        if isinstance(event, ev.SideEffectFound):
            stored.extend(bans(own.folder))

    def probed(maps):
        phone = Phone("Audio Recorder", "Settings")
        phone.info = ev.DeviceInfo("Pixel 8 (USB)")
        how = {"allow": [{"label": "Channels"}], "switches": switches, "hear": hear}
        return play("Record on one channel, in mono", phone=phone, maps=maps, **how).probed()

    assert "Channels" in probed(tmp_path / "first")
    assert any("Channels" in key for key in stored)
    assert "Channels" not in probed(tmp_path / "second")
    assert not json.loads((own.folder / f"{RECORDER}.json").read_text())["places"]


def test_a_ban_that_cannot_be_stored_is_reported(tmp_path):
    (tmp_path / "maps").touch()
    run = probe_channels(tmp_path / "maps")
    assert run.summary.outcome == "done" and "ban" in run.notes("warning")[0]


def test_runs_that_save_at_once_keep_each_others_bans_and_screens(tmp_path):
    labels = ("Battery", "Display", "Network & internet")
    maps = [MapStore(tmp_path).open() for _ in labels]
    ends = [walk(each, "Settings", label) for each, label in zip(maps, labels, strict=True)]
    for number, each in enumerate(maps):
        each.notes(SETTINGS).harmful.add(f"|control {number}")
    with ThreadPoolExecutor() as pool:
        list(pool.map(MapStore(tmp_path).save, maps))
    assert len(bans(tmp_path, SETTINGS)) == 3
    assert [way(MapStore(tmp_path).open(), *each) for each in ends] == [[each] for each in labels]


def test_a_run_does_not_put_back_a_link_that_another_has_healed(tmp_path):
    store = MapStore(tmp_path)
    home, battery = walk(first := store.open(), "Settings", "Battery")
    store.save(first)
    stale, healing = store.open(), store.open()
    stale.visit(Place.of(home))
    link = healing.link(healing.visit(Place.of(home)), control(home, "Battery").key)
    healing.connect(replace(link, replayable=False))
    store.save(healing)
    store.save(stale)
    assert way(store.open(), home, battery) is None


def test_the_lock_of_a_killed_run_holds_up_no_other(tmp_path):
    lock = tmp_path / "saving.lock"
    code = "import filelock, os, sys; (a := filelock.SoftFileLock(sys.argv[1])).acquire(); "
    subprocess.run([sys.executable, "-c", code + "os._exit(0)", lock], check=True)
    assert lock.exists()
    walk(app_map := MapStore(tmp_path).open(), "Settings", "Battery")
    MapStore(tmp_path).save(app_map)
    assert [each.name for each in tmp_path.iterdir()] == [f"{SETTINGS}.json"]


def test_a_map_saved_by_an_editor_keeps_its_bans(tmp_path):
    spread = json.dumps(json.loads(WHOLE), indent=1).replace("\n", "\r\n").encode()
    (tmp_path / f"{RECORDER}.json").write_bytes(codecs.BOM_UTF8 + spread)
    assert bans(tmp_path) == bans(FIXTURES / "format-1") != set()


@pytest.mark.parametrize(
    "content",
    [b"", WHOLE[:-40], b'{"format": 2}', WHOLE.decode().encode("utf-16")],
    ids=["empty", "cut short", "newer", "utf-16"],
)
def test_an_app_whose_map_cannot_be_read_is_not_probed_and_the_run_says_so(tmp_path, content):
    path = tmp_path / f"{RECORDER}.json"
    path.write_bytes(content)
    run = probe_channels(tmp_path)
    assert run.summary.outcome == "done" and run.probed() == []
    (warning,) = run.notes("warning")
    assert str(path) in warning and "map clear" in warning
    assert path.read_bytes() == content


@pytest.mark.parametrize("remedy", ["restore", "clear"])
def test_a_ban_found_while_the_map_is_unreadable_outlasts_the_remedy(tmp_path, remedy):
    store, path = MapStore(tmp_path), tmp_path / f"{RECORDER}.json"
    path.write_text("{")
    (app_map := store.open()).notes(RECORDER).harmful.add("|Shuffle")
    store.save(app_map)
    assert path.read_text() == "{"
    if remedy == "restore":
        shutil.copy(FIXTURES / "format-1" / path.name, path)
    else:
        store.clear(RECORDER)
    assert "|Shuffle" in bans(tmp_path) and not store.problem(RECORDER)
    store.clear(RECORDER)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("password", ["Tr0ub4dor&3", 'say "héllo"  twice', "739184"])
def test_a_password_that_shows_in_a_label_is_not_stored(tmp_path, password):
    class Telltale(Phone):
        def capture(self):
            screen = super().capture()
            shown = Node(bounds=(0, 300, 1080, 340), text=f"Key: {password.upper()} shared")
            windows = (replace(w, children=(*w.children, shown)) for w in screen.windows)
            return replace(screen, windows=tuple(windows))

    moves = [*TO_PASSWORD, Action("type", text=password), "Connect"]
    play("Join Studio", moves, Telltale(), maps=tmp_path, depth=0)
    stored = "".join(path.read_text("utf-8") for path in tmp_path.iterdir()).casefold()
    assert "key: •••••• shared" in stored
    assert not any(part in stored for part in ("tr0ub", "tr#ub", "héllo", "739184"))


def test_a_ban_holds_with_the_password_in_it_masked(tmp_path):
    store = MapStore(tmp_path)
    (app_map := store.open()).notes(RECORDER).harmful.add("row|Share hunter# [now]")
    store.save_bans(app_map, {"hunter22"})
    assert "hunter" not in Path(tmp_path, f"{RECORDER}.json").read_text("utf-8")
    notes = store.open().notes(RECORDER)
    assert notes.bans("row|Share hunter# [now]") and not notes.bans("row|About")


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(stored_map, "MOST_PLACES", 30), (storage, "MAX_MAP_BYTES", 90_000)],
)
def test_a_full_map_loads_with_its_entry_and_bans(tmp_path, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    app_map = big_map(Phone("Settings").screen(), 60, padding=50)
    app_map.notes(SETTINGS).harmful.add("|Reset")
    MapStore(tmp_path).save(app_map)
    loaded = MapStore(tmp_path).open()
    (entry,) = loaded.notes(SETTINGS).entries
    assert loaded.notes(SETTINGS).harmful == {"|Reset"} and 20 < len(loaded.graph) <= 32
    assert all(loaded.safe_path(entry, node) is not None for node in loaded.graph)


def test_a_map_over_the_size_that_is_now_saved_still_opens(monkeypatch):
    monkeypatch.setattr(storage, "MAX_MAP_BYTES", 100)
    assert bans(FIXTURES / "format-1")


def test_little_of_a_big_map_is_embedded_and_its_farthest_match_is_found(tmp_path):
    embedded = []

    class Counter:
        def relevance(self, goal, texts):
            embedded.extend(texts)
            return [0.0] * len(texts)

    screen = Phone("Settings").screen()
    MapStore(tmp_path).save(big_map(screen, 500))
    scorer = GoalScorer("Turn on telescope mode", Counter())
    best = findings(MapStore(tmp_path).open(), Place.of(screen), scorer)[0]
    assert (best.control.label, len(best.path)) == ("Telescope mode", 4)
    assert len(embedded) <= 200
