"""Agents that had to be led to the proxies by a preset: all that they do is in the record."""

import os
import socket
from contextlib import closing
from pathlib import Path

import pytest

from mobile_explorer_core._analysis.problems import problems
from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._attach.presets import find_preset
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._control.run_control import RunControl
from tests.outside_agents.agents import KEY, AppAgent, GelabZero, Minitap, if_installed
from tests.support.attached_run import attached
from tests.support.phones.adb_server import serve_phone

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

NEW_NOTE = ("Notes", "New note")


def write_note(title):
    return [
        ("tap", NEW_NOTE[:1]),
        ("tap", NEW_NOTE),
        ("long_press", (*NEW_NOTE, "Title")),
        ("tap", (*NEW_NOTE, "Title")),
        ("type", title),
        ("tap", (*NEW_NOTE, "Save")),
    ]


@pytest.mark.parametrize("through", ["virtual", "a second adb server"])
@pytest.mark.parametrize("agent", [if_installed(x()) for x in (AppAgent, GelabZero, Minitap)])
def test_twice_in_a_row_every_call_and_input_is_recorded(
    agent, through, chat, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = Path(os.environ[agent.variable])
    command = ["env", f"HOME={tmp_path}", *agent.prepare(folder, port, "Write a note")]
    options = {"clock": WallClock(), "preset": find_preset(agent.preset)}
    for title in ("Buy 5 eggs", "Call Ann"):
        chat.replies, chat.bodies = agent.replies(write_note(title)), []
        with serve_phone(clock=WallClock()) as server:
            phone, arrived = server.android.phone, []
            perform = phone.perform
            phone.perform = lambda x, perform=perform, to=arrived: to.append(x) or perform(x)
            device = phone if through == "virtual" else open_target("adb", WallClock(), False)
            # With nobody to ask, a needless question would stop the run.
            nobody = RunControl(attended=False)
            with (
                closing(device),
                attached(command, device, chat.url, control=nobody, **options) as run,
            ):
                run.thread.join(400)
                assert (run.run.finished.outcome, run.run.finished.error) == ("done", None)
        assert title in [note["title"] for note in phone.truth.app("notes")["notes"]]
        recorded = [each.action for each in run.events("input_started")]
        assert [(x.kind, x.point, x.text) for x in recorded] == [
            (x.kind, x.point, x.text) for x in arrived
        ]
        assert "long_press" in [each.kind for each in recorded]
        assert len(run.events("model_answered")) == len(chat.bodies) > len(write_note(title))
        assert "not understood" not in run.notes
        assert "warning" not in [each.kind for each in problems(run.sink.events)]
    assert set(chat.keys) == {f"Bearer {KEY}"}
