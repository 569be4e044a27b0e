"""mobile-mcp from npm, unchanged, as the official MCP client starts it behind `attach`."""

import asyncio
import os
import sys

import psutil
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from mobile_explorer_core._analysis.problems import problems
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._devices.adb_server import reports
from mobile_explorer_sessions import Session
from tests.outside_agents.agents import where
from tests.support.phones import android
from tests.support.phones.adb_server import serve_phone

FOLDER = os.environ.get("MOBILE_MCP")
NEW_NOTE = ("Notes", "New note")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not FOLDER, reason="MOBILE_MCP does not name its folder"),
]


async def write_note(server, session, title):
    options = "--preset", "mobile-mcp", "--session", str(session)
    agent = "node", f"{FOLDER}/node_modules/@mobilenext/mobile-mcp/lib/index.js"
    ours = {name: value for name, value in os.environ.items() if name.startswith("MOBILE_EXPLORER")}
    started = StdioServerParameters(
        command=sys.executable,
        args=["-m", "mobile_explorer_app", "attach", *options, "--", *agent],
        env=ours
        | server.environment
        | {"MOBILEMCP_DISABLE_TELEMETRY": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    async with stdio_client(started, sys.__stderr__) as streams, ClientSession(*streams) as client:
        await client.initialize()

        async def call(tool, **given):
            result = await client.call_tool(f"mobile_{tool}", {"device": server.serial, **given})
            assert not result.is_error, result
            return result.content[-1]

        async def touch(how, *path):
            assert path[-1] in (await call("list_elements_on_screen")).text
            x, y = where(*path)
            await call(f"{how}_on_screen_at_coordinates", x=x, y=y)
            await asyncio.sleep(0.5)

        await call("launch_app", packageName="com.example.notes")
        await asyncio.sleep(0.5)
        assert (await call("take_screenshot")).type == "image"
        await touch("click", *NEW_NOTE)
        await touch("long_press", *NEW_NOTE, "Title")
        await touch("click", *NEW_NOTE, "Title")
        await call("type_keys", text=title, submit=False)
        await touch("click", *NEW_NOTE, "Save")
        await call("press_button", button="HOME")
        return psutil.Process().children(recursive=True)


def test_twice_in_a_row_every_input_is_recorded_and_no_daemon_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(android, "ACTIVITY", reports.ACTIVITY)
    for title in ("Buy 5 eggs", "Call Ann"):
        with serve_phone(clock=WallClock()) as server:
            family = asyncio.run(write_note(server, path := tmp_path / f"{title}.mxs", title))
        notes = server.android.phone.truth.app("notes")["notes"]
        assert title in [note["title"] for note in notes]
        with Session(path) as session:
            events = list(session.events())
        recorded = [each.action for each in events if each.type == "input_started"]
        assert [(x.kind, x.point, x.text) for x in recorded] == [
            (x.kind, x.point, x.text) for x in server.android.inputs
        ]
        assert "warning" not in [each.kind for each in problems(events)]
        assert not [x for x in family if x.is_running() and x.status() != "zombie"]
        assert not [x for x in psutil.Process().children() if x.status() != "zombie"]
