"""Failed runs put to a model on a real socket."""

import json

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._reasoners.prompting.wording import estimate_tokens
from mobile_explorer_sessions import Library, import_runs
from tests.support.models.chat_server import ChatServer, fails, says
from tests.support.sessions.outside_runs import ANSWER, FAILED, bundle, click, task, typed

OPINION = "Evidence: It typed a bare name.\nStep: 2\nCause: did_not_ask"


@pytest.fixture
def server():
    with ChatServer() as server:
        server.replies = [says(OPINION)]
        yield server


@pytest.fixture
def runs(tmp_path):
    tasks = {
        "Bad": task([click(1), typed("Ines"), ANSWER], FAILED),
        "Good": task([click(1), typed("ines@x.org"), ANSWER]),
        "Worse": task([click(2), click(3), ANSWER], FAILED, "Wake me"),
    }
    return import_runs(bundle(tmp_path / "night.json.gz", tasks)).sessions


def sent(body):
    return json.dumps(body["messages"], ensure_ascii=False)


def test_an_opinion_is_kept_as_the_models_and_held_against_the_persons(command, server, runs):
    Library().set_cause(runs[0], "wrong_value", 3, "my private remark")
    report = command.json("explain", *runs, "--model", server.url)
    assert (report["explained"], report["skipped"], len(server.bodies)) == (2, 1, 2)
    first = report["runs"][0]
    assert (first["step"], first["same_step"], first["same_cause"]) == (2, True, False)
    asked = sent(server.bodies[0])
    assert "ines@x.org" in asked and "No email found" in asked and "private" not in asked
    shown = command.json("show", runs[2])
    assert (shown["cause"], shown["first_wrong_step"]) == (None, None)
    assert [(x["author"], x["source"]) for x in shown["opinions"]] == [("some-model", "model")]


def test_a_batch_resumes_where_it_broke_off(command, capsys, server, runs):
    server.replies = [says(OPINION), fails(401, "No key.")]
    assert main(["explain", "--tag", "night", "--model", server.url])
    capsys.readouterr()
    server.replies, server.bodies = [says(OPINION)], []
    assert "2 explained (1 kept" in command.text("explain", "--tag", "night", "--model", server.url)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("<think>Step: 1</think>**Step:** 3\n**Cause:** Wrong value (a name)", (3, "wrong_value")),
        (
            '```json\n{"step": null, "cause": "the clock app hung"}\n```',
            (None, "the clock app hung"),
        ),
        ("Step: 40\nCause: stuck", None),
        ("Action: back", None),
    ],
)
def test_a_reply_is_read_as_models_write_it_or_not_kept(command, capsys, server, runs, reply, read):
    server.replies = [says(reply)]
    assert main(["explain", str(runs[0]), "--model", server.url, "--json"]) == (read is None)
    capsys.readouterr()
    opinions = command.json("show", runs[0])["opinions"]
    assert [(each["step"], each["kind"]) for each in opinions] == ([read] if read else [])


@pytest.mark.slow
def test_a_long_run_is_fitted_to_the_context(command, server, tmp_path):
    steps = [(typed(f"entry {n}"), "I think at length. " * 40) for n in range(400)]
    (run,) = import_runs(bundle(tmp_path / "b.json.gz", {"Long": task(steps, FAILED)})).sessions
    (config := tmp_path / "small.toml").write_text("context_size = 4096")

    def size(body):
        return sum(estimate_tokens(each["content"]) for each in body["messages"])

    def within_a_smaller_context(handler):
        refusal = fails(400, "This exceeds the maximum context length.")
        (refusal if size(server.bodies[-1]) > 2000 else says(OPINION))(handler)

    server.replies = [within_a_smaller_context]
    command.json("explain", run, "--model", server.url, "--config", config)
    assert size(server.bodies[-1]) <= 2000 < size(server.bodies[0]) < 3000
    assert all(x in sent(server.bodies[-1]) for x in ("Reply to Daniel", "entry 0", "entry 399"))


def test_nothing_is_sent_without_a_model(command, runs):
    assert "--model" in command.refusal("explain", *runs)
