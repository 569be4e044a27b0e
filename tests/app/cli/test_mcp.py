"""The MCP server, driven by the official client."""

import asyncio
import base64
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from mobile_explorer_app._mcp.server import make_server
from mobile_explorer_sessions import Session, import_runs
from tests.support.scripted_run import record
from tests.support.sessions.outside_runs import ANSWER, FAILED, bundle, click, task, typed

THOUGHT = "I look at the page, and weigh what it “offers”. " * 60 + "So I go on."


@pytest.fixture
def runs(tmp_path):
    long = [(typed(f"try {n} " * 40), f"{n}. {THOUGHT}") for n in range(50)]
    tasks = {"Long": task(long, FAILED), "Short": task([click(1), ANSWER])}
    return [str(x) for x in import_runs(bundle(tmp_path / "night.json.gz", tasks)).sessions]


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return json.loads(result.content[0].text)


@pytest.mark.slow
def test_an_assistant_goes_from_a_listing_to_a_mark_that_waits_for_the_person(command, runs):
    program = StdioServerParameters(
        command=sys.executable, args=["-m", "mobile_explorer_app", "mcp"], env=dict(os.environ)
    )

    async def debug():
        async with Client(program) as client:
            (row,) = (await ask(client, "list_runs", search="weigh", verdict="failed"))["sessions"]
            run = row["path"]
            page = (await client.call_tool("read_transcript", {"session": run})).content
            assert len(page) == 1 and len(page[0].text) < 20_000
            steps = json.loads(page[0].text)["transcript"]
            assert len(steps) == 50 and steps[6]["reasoning"].endswith("So I go on.")
            assert (await ask(client, "get_step", session=run, step=7))[
                "reasoning"
            ] == f"6. {THOUGHT}"
            shown = await ask(client, "show_run", session=run)
            diff = await ask(client, "compare_runs", first=run, second=shown["parting"]["passed"])
            await ask(client, "mark_cause", session=run, cause="misread", step=3, evidence="So.")
            return (
                row,
                shown,
                diff,
                await ask(client, "mark_action", session=run, step=3, action="back"),
            )

    row, before = (
        command.json("sessions", "list", "--verdict", "failed"),
        command.json("show", runs[0]),
    )
    listed, shown, diff, mark = asyncio.run(debug())
    assert (listed, shown, diff) == (row["sessions"][0], before, command.json("diff", *runs))
    assert mark["author"].startswith("assistant") and not mark["accepted"]
    with Session(runs[0]) as session:
        assert not session.annotations().right_actions
    assert command.json("show", runs[0])["cause"] == before["cause"]

    assert command.text("sessions", "accept", runs[0]).count("Accepted") == 2
    after = command.json("show", runs[0])
    assert (after["cause"]["kind"], after["cause"]["source"]) == ("misread", "person")
    assert [(x["author"], x["accepted"]) for x in after["marks"]] == [(mark["author"], True)] * 2
    command.text("sessions", "mark", runs[0], 3, "home")
    assert command.json("show", runs[0])["marks"][0]["author"] == "person"


def test_a_step_comes_with_its_picture_and_its_prompt(tmp_path):
    record(run := tmp_path / "run.mxs")

    async def fetch():
        async with Client(make_server()) as client:
            return (await client.call_tool("get_step", {"session": str(run), "step": 2})).content

    text, picture = asyncio.run(fetch())
    assert base64.b64decode(picture.data).startswith(b"\xff\xd8")
    step = json.loads(text.text)
    assert step["action"] == "tap 'Display'" and "Turn on dark theme" in str(step["calls"])


def test_what_is_no_session_or_no_step_is_refused_in_words(tmp_path, runs):
    (notes := tmp_path / "notes.txt").write_text("a private line")
    wrong = [
        ("read_transcript", {"session": str(notes)}, "notes.txt"),
        ("mark_cause", {"session": str(notes), "cause": "stuck"}, "notes.txt"),
        ("get_step", {"session": runs[1], "step": 0}, "no step 0"),
        ("mark_action", {"session": runs[1], "step": 1, "action": "reboot"}, "no action"),
        ("list_runs", {"group_by": "colour"}, "Choose from"),
    ]

    async def try_each():
        async with Client(make_server()) as client:
            return [await client.call_tool(tool, arguments) for tool, arguments, _ in wrong]

    for result, (*_, words) in zip(asyncio.run(try_each()), wrong, strict=True):
        said = result.content[0].text
        assert result.is_error and words in said and "private" not in said
    assert notes.read_text() == "a private line"
