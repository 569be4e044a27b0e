"""Consent to probe in the terminal: asked, listed and taken back."""

import io
import json
import sys

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._safety.consent_store import Answer, ConsentStore, kept_answers
from mobile_explorer_sessions import Session
from tests.support.phones.adb_server import serve_phone

SUITE = """[[task]]
id = "dark"
goal = "Turn on dark theme"
start = "Settings"
max_steps = 1
checks = [{text = "Dark theme"}]
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_answers_are_listed_and_taken_back(command):
    for phone in ("one", "two"):
        store = ConsentStore.for_phone(phone)
        store.keep("Pixel 8", "org.notes", Answer(name="Notes", agreed=phone == "one"))
    assert "Notes (org.notes): may be probed" in command.text("consent")
    first, second = command.json("consent", "list")["consent"]
    command.text("consent", "forget", "notes", "--phone", first["phone_id"])
    assert command.json("consent")["consent"] == [second]
    assert "No answer is kept" in command.refusal("consent", "forget", "Clock")
    command.text("consent", "forget", "*")
    assert "No answer is kept for any" in command.text("consent")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, typed, flags, said",
    [
        ("run", "y\n", [], "May Settings be probed"),
        ("run", None, ["--probe", "Settings"], ""),
        ("run", None, ["--yes"], ""),
        ("eval", None, ["--yes"], ""),
        ("eval", "y\n", [], "May Settings be probed"),
    ],
)
def test_on_an_adb_phone(name, typed, flags, said, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", Terminal(typed) if typed else io.StringIO())
    (suite := tmp_path / "suite.toml").write_text(SUITE)
    given = {
        "run": ["Turn on dark theme", "--max-steps", "1", "--session", tmp_path / "run.mxs"],
        "eval": [suite, "--agent", "explorer", "--seeds", "1", "--output", tmp_path / "out"],
    }[name]
    options = ["--device", "adb", "--think-time", "3", "--budget", "60", "--json", *flags]
    with serve_phone():
        main([name, *map(str, given), *options])
    printed = capsys.readouterr()
    assert json.loads(printed.out) and said in printed.err
    with Session(next(tmp_path.rglob("*.mxs"))) as session:
        assert bool(session.summary().probes) is bool(typed or flags)
    assert [each.name for each in kept_answers()] == (["Settings"] if typed else [])
