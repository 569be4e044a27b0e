"""mobilerun from PyPI, unchanged, with a scripted model. `.ci/run` shows how to run these."""

import json
import os
import re
import subprocess
import sys
import time

import pytest

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_sessions import Session
from tests.support.models.chat_server import says
from tests.support.phones.adb_server import serve_phone

MOBILERUN = os.environ.get("MOBILERUN")
KEY = "sk-for-no-server-0123456789"
DARK_THEME = [("click", "Settings"), ("click", "Display"), ("click", "Dark theme")]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not MOBILERUN, reason="MOBILERUN does not name the program"),
]


@pytest.fixture
def mobilerun(tmp_path):
    return command(tmp_path)


def command(folder):
    """But for the goal."""
    config = folder / "mobilerun.yaml"
    config.write_text("_version: 7\ndevice: {portal_mode: disabled}\ntelemetry: {enabled: false}\n")
    settings = f"HOME={folder}", "MOBILERUN_TELEMETRY_ENABLED=false", f"MOBILERUN_CONFIG={config}"
    model = "--provider", "OpenAILike", "--model", "scripted"
    return ["env", *settings, MOBILERUN, "run", *model, "--vision", "--stream"]


def mobile_explorer(folder, *arguments):
    program = [sys.executable, "-c", "import mobile_explorer_app as a; raise SystemExit(a.main())"]
    environment = os.environ | {"OPENAI_API_KEY": KEY}
    ran = subprocess.run(
        [*program, *map(str, arguments)], env=environment, cwd=folder, stdout=subprocess.PIPE
    )
    assert ran.returncode == 0, ran.stdout
    return json.loads(ran.stdout)


def text_of(body):
    return "\n".join(part.get("text", "") for part in body["messages"][-1]["content"])


def calls(tool, value, before=lambda: None):
    """A reply that finds its target in mobilerun's own listing of our tree."""

    def respond(handler):
        if tool == "click":
            prompt = text_of(handler.server.bodies[-1])
            given = {"index": re.findall(rf'(?m)^(\d+)\. .*"{value}" - ', prompt)[-1]}
        elif tool == "type":
            given = {"text": value, "clear": "true"}
        else:
            given = {"success": "true", "message": value}
        before()
        lines = [f'<parameter name="{name}">{each}</parameter>\n' for name, each in given.items()]
        says(f'<function_calls>\n<invoke name="{tool}">\n', *lines, "</invoke>\n</function_calls>")(
            handler
        )

    return respond


def script(*steps):
    return [calls(*step) for step in (*steps, ("complete", "Done"))]


def attach(folder, chat, *arguments):
    options = "--preset", "mobilerun", "--model", chat.url, "--session", "run.mxs", "--json"
    summary = mobile_explorer(folder, "attach", *options, *arguments)
    with Session(folder / "run.mxs") as session:
        events = list(session.events())
    started = [each for each in events if each.type == "input_started"]
    return summary, [each.action for each in started if each.role == "action"]


def test_listening_records_it_and_adds_nothing(mobilerun, chat, tmp_path):
    note = [("click", "Notes"), ("click", "New note"), ("click", "Title"), ("type", "it's 5 & up")]
    chat.replies = script(*note, ("click", "Save"))
    with serve_phone(clock=WallClock()) as server:
        summary, actions = attach(tmp_path, chat, "--", *mobilerun, "Write a note")
    notes = server.android.phone.truth.app("notes")["notes"]
    assert "it's 5 & up" in [note["title"] for note in notes]
    assert (summary["goal"], summary["steps"], summary["model_calls"]) == ("Write a note", 6, 6)
    typed = "it's 5 & up"
    assert [x.label or x.text for x in actions] == ["Notes", "New note", "Title", typed, "Save"]
    taps = [each.point for each in server.android.inputs if each.kind != "type"]
    assert taps == [each.point for each in actions if each.kind != "type"]
    assert server.android.calls == []
    assert set(chat.keys) == {f"Bearer {KEY}"}
    assert KEY.encode() not in (tmp_path / "run.mxs").read_bytes()


def test_exploring_adds_to_its_prompt_and_leaves_no_trace(mobilerun, chat, tmp_path):
    with serve_phone(clock=WallClock()) as server:
        android, truth = server.android, server.android.phone.truth
        wanted = truth.data()
        wanted["settings"]["dark_theme"] = True

        def think_until_probed():
            sent, deadline = len(android.inputs), time.monotonic() + 20
            while len(android.inputs) < sent + 2 and time.monotonic() < deadline:
                time.sleep(0.1)

        chat.replies = script(
            *((*step, think_until_probed) for step in DARK_THEME[:2]), DARK_THEME[2]
        )
        goal = "Turn on dark theme"
        summary, actions = attach(tmp_path, chat, "--explore", "--probe=*", "--", *mobilerun, goal)
    assert summary["probes"] and truth.data() == wanted
    assert [each.label for each in actions] == [label for _, label in DARK_THEME]
    assert any("looking ahead" in text_of(body) for body in chat.bodies)
