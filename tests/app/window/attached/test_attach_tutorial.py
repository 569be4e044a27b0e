"""The walk in docs/tutorials/attach.md, with the command that it shows."""

import os
import re
import runpy
import shlex
import sys
import threading
from pathlib import Path

import pytest

from mobile_explorer_app import main
from mobile_explorer_app._window import launch
from mobile_explorer_core._record import events as ev

ROOT = Path(__file__).parents[4]

pytestmark = pytest.mark.slow


@pytest.fixture
def arguments(monkeypatch):
    example = runpy.run_path(ROOT / "docs/examples/model.py")
    page = (ROOT / "docs/tutorials/attach.md").read_text("utf-8").replace("\\\n", "")
    line = re.search(r"^mobile-explorer (.*)", page, re.M)[1]
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with example["ThreadingHTTPServer"](("127.0.0.1", 0), example["Handler"]) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield shlex.split(line.replace(":8000", f":{server.server_port}"))
        server.shutdown()


def test_the_tutorial_goes_from_a_loop_to_a_fixed_agent(arguments, user, monkeypatch, capfd):
    def show(begin, *_):
        begin(user.window)
        walk(user)
        return user.window, 0

    monkeypatch.setattr(launch, "_show", show)
    assert main(arguments) == 0
    assert "Step 4: done" in capfd.readouterr().out


def walk(user):
    assert user.wait_for_end().outcome == "error"
    user.tab("Output")
    assert "Gave up after 6 steps." in user.panels.output.toPlainText()

    user.wait(lambda: any("Loop: Steps 3 to 6" in str(row) for row in user.rows("Problems")))
    user.press("First wrong step: 4")
    user.tab("Prompt")
    assert "Dark theme" in user.read("Prompt") and "(on)" not in user.read("Prompt")

    user.key("F9")
    user.press("Run")
    assert user.wait_for_pause().step == 4
    user.wait(lambda: user.status().endswith("Reply: tap Dark theme"))
    user.press("Edit prompt…")
    asked = user.find("Prompt text 2").toPlainText()
    user.fill("Prompt text 2", asked.replace("Dark theme", "Dark theme (on)"))
    user.press("Ask the model")
    user.wait(lambda: user.status().endswith("Reply: done"))
    user.press("Resume")
    assert user.wait_for_end().outcome == "done"

    user.press("Run")
    user.wait_for_pause()
    user.press("Step")
    assert user.wait_for_pause().pending.label == "Dark theme"
    user.press("Skip action")
    assert user.wait_for_pause().step == 5
    user.press("Pick target")
    user.tap("Night Light")
    user.press("Step")
    user.wait_for_pause()
    user.press("Stop")
    assert user.wait_for_end().outcome == "stopped"
    assert [x.action.label for x in user.events(ev.InputStarted)][2:] == [
        "Dark theme",
        "Night Light",
    ]

    user.press("Clear")
    user.press("Attach an agent…")
    user.fill("Command", user.find("Command").text() + " --switches")
    user.press("Attach")
    assert (user.wait_for_end().outcome, len(user.state.steps)) == ("done", 4)

    user.wait(lambda: len(user.window.bench.library.entries) == 4)
    user.press("Compare…")
    user.click_row("Sessions", 2)
    user.press("Compare")
    user.wait(lambda: "The runs part at step 4" in user.find("First divergence").text())
    assert "Dark theme (on)" in user.read("Prompts")
