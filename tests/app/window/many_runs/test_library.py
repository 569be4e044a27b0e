"""Listing, opening, importing and exporting sessions."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Session
from tests.support.phones.droidbot import Crawler
from tests.support.scripted_run import SETTINGS, record
from tests.support.window_user import LEFT, PLAIN

TRAJECTORY = Path(__file__).parents[3] / "fixtures/sessions/mobilerun-0.7.4.zip"


@pytest.fixture
def reader(open_window, home, explored):
    (folder := home / "sessions").mkdir(parents=True)
    shutil.copy(explored, folder)
    record(folder / "limit.mxs", goal="Open the café menu", max_steps=1)
    user = open_window()
    user.wait(lambda: len(user.rows("Sessions")) == 2)
    return user


def names(user):
    return [row[0] for row in user.rows("Sessions")]


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(user.window, event)


def test_sessions_are_searched_filtered_and_opened(reader):
    reader.fill("Search sessions", "CAFÉ")
    reader.wait(lambda: names(reader) == ["Open the café menu"])
    reader.fill("Search sessions", "")
    reader.choose("Filter by outcome", "Done")
    assert names(reader) == ["Turn on dark theme"]
    reader.click_row("Sessions", 0)
    reader.wait(lambda: reader.status().startswith("Done"))
    assert reader.window.windowTitle().startswith("explored.mxs")
    reader.menu("Close session")
    assert "Watch an agent explore" in reader.labels()


def test_a_session_is_renamed_and_annotated(reader):
    reader.click_row("Sessions", 0)
    reader.wait(lambda: reader.session.path)
    reader.key("F2", reader.find("Sessions"))
    reader.fill("Rename", "Baseline")
    reader.press("OK")
    reader.wait(lambda: "Baseline" in names(reader))
    reader.panels.library.annotate.trigger()
    reader.fill("Notes", "Slow second step")
    reader.press("OK")
    reader.fill("Search sessions", "slow second")
    reader.wait(lambda: names(reader) == ["Baseline"])
    with Session(reader.session.path) as session:
        assert (session.title, session.notes) == ("Baseline", "Slow second step")


def test_a_session_goes_to_the_trash_only_after_a_yes(reader, tmp_path, monkeypatch):
    (trash := tmp_path / "trash").mkdir()
    monkeypatch.setattr(
        "mobile_explorer_sessions._library.library.send2trash", lambda f: shutil.move(f, trash)
    )
    reader.click_row("Sessions", 0)
    reader.wait(lambda: reader.session.path)
    path = reader.session.path
    reader.key("Del", reader.find("Sessions"))
    QTest.keyClick(reader.dialog, Qt.Key.Key_Return)
    assert reader.dialog is None and path.exists()
    reader.key("Del", reader.find("Sessions"))
    reader.press("Move to the trash")
    reader.wait(lambda: len(names(reader)) == 1)
    assert (trash / path.name).exists()
    assert reader.session.path is None


@pytest.mark.parametrize(
    ("choice", "name", "sign"),
    [
        ("HTML report", "out.html", "<html"),
        ("JSON lines", "out.jsonl", "run_started"),
        ("OpenTelemetry spans", "out.json", "resourceSpans"),
    ],
)
def test_the_menu_exports_each_format(user, explored, tmp_path, choice, name, sign):
    user.open(explored).menu("Export session…")
    user.press(choice)
    user.press("Export")
    user.pick_file(tmp_path / name)
    user.wait(lambda: f"Wrote {tmp_path / name}" in user.notices())
    assert sign in (tmp_path / name).read_text(encoding="utf-8")


def test_a_redacted_export_leaves_out_what_was_typed(user, tmp_path):
    record(tmp_path / "typed.mxs", (SETTINGS, "Search settings", Action("type", text="my diary")))
    user.open(tmp_path / "typed.mxs").menu("Export session…")
    for button in ("JSON lines", "Redact", "Export"):
        user.press(button)
    user.pick_file(tmp_path / "out.jsonl")
    user.wait(lambda: "Wrote" in user.notices())
    events = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert events and "diary" not in str(events)


def test_a_session_settings_and_a_trajectory_are_opened_by_dropping(user, explored, tmp_path):
    drop(user, explored)
    user.wait(lambda: user.session.path == explored)
    (tmp_path / "Mine.TOML").write_text("depth = 4")
    drop(user, tmp_path / "Mine.TOML")
    assert user.find("Depth d").value() == 4
    with zipfile.ZipFile(TRAJECTORY) as archive:
        archive.extractall(tmp_path)
    drop(user, tmp_path / "wifi")
    user.wait(lambda: user.session.path != explored)
    assert "On import" in user.read("Step")


def test_a_dropped_recording_becomes_the_device_and_shows_its_coverage(user, tmp_path):
    Crawler(tmp_path / "crawl").open("Settings").tap("Display")
    drop(user, tmp_path / "crawl")
    user.wait(lambda: "recorded screens: 3, taps: 1" in user.status() and user.scene().frame)
    assert user.find("Device").currentText() == "crawl"


def test_a_folder_that_is_no_trajectory_is_refused_by_the_import(user, tmp_path):
    (tmp_path / "photos").mkdir()
    user.menu("Import a folder of runs…")
    user.pick_file(tmp_path / "photos")
    user.wait(lambda: "photos" in user.notices())
    assert user.session.path is None


@pytest.mark.parametrize("content", [b"", b"not a session"])
def test_a_file_that_is_no_session_is_refused_and_the_open_one_stays(
    user, explored, tmp_path, content
):
    (tmp_path / "odd.mxs").write_bytes(content)
    user.open(explored).menu("Open session…")
    user.pick_file(tmp_path / "odd.mxs")
    user.wait(lambda: "odd.mxs" in user.notices())
    assert user.session.path == explored
    assert (tmp_path / "odd.mxs").read_bytes() == content
