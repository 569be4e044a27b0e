"""Follows the how-to "I changed my agent: is it fixed?", command by command."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from runpy import run_path
from xml.etree import ElementTree

import pytest

from mobile_explorer_app._cli.main import main

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "how-to" / "is-it-fixed.md").read_text("utf-8")
CUT_OFF = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def commands():
    """Each with the lines that the page shows it printing."""
    for block in re.findall(r"^```console\n(.*?)^```", PAGE.replace("\\\n", ""), re.M | re.S):
        for command in block.split("$ ")[1:]:
            line, *printed = command.splitlines()
            yield line, printed


def words_of(line, url):
    line = line.replace("http://localhost:8000/v1", url)
    return [sys.executable if word == "python" else word for word in shlex.split(line)]


@pytest.fixture
def model(tmp_path, monkeypatch):
    shutil.copytree(DOCS / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)

    class Counting(run_path(str(DOCS / "examples" / "model.py"))["Handler"]):
        def log_message(self, *_):
            server.calls += 1

    with ThreadingHTTPServer(("127.0.0.1", 0), Counting) as server:
        server.calls, server.url = 0, f"http://127.0.0.1:{server.server_address[1]}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_from_the_failure_to_a_ci_job(model, capfd):
    calls = []
    for line, shown in commands():
        program, *words = words_of(line, model.url)
        if program == "mkdir":
            Path(*words).mkdir()
            continue
        before, status = model.calls, main(words)
        printed = capfd.readouterr().out.splitlines()
        assert set(shown) <= set(printed), (line, printed)
        assert status == bool(re.search("error|unfixed|differs", "".join(shown[:1]))), line
        calls.append(model.calls - before)
    assert calls == [6, 0, 0, 0, 0, 4, 0, 2]

    job = " ".join(re.search(r"run: >\n(.*?)\n- uses", PAGE, re.S)[1].split())
    assert main(words_of(job, "")[1:]) == 0
    assert ElementTree.parse("results/replay.xml").getroot().get("failures") == "0"
    assert main(words_of(job.removesuffix(" --switches"), "")[1:]) == 1
    assert "+ Dark theme\n" in ElementTree.parse("results/replay.xml").find(".//failure").text


@pytest.mark.slow
def test_it_needs_nothing_but_loopback(model):
    if not shutil.which("unshare") or subprocess.run([*CUT_OFF, "true"]).returncode:
        pytest.skip("There are no network namespaces here.")
    agent = [sys.executable, "docs/examples/agent.py"]
    recording = ["--device", "virtual", "--model", model.url, "--session", "failed.mxs"]
    main(["attach", *recording, "--", *agent, "Turn on dark theme"])
    main(["sessions", "mark", "failed.mxs", "4", "finish"])
    python = shlex.quote(sys.executable)
    replay = (
        f"{python} -m mobile_explorer_app replay failed.mxs --json "
        f"--model http://127.0.0.1:8000/v1 -- {shlex.join(agent)} '{{goal}}'"
    )
    script = f"{python} docs/examples/model.py >&2 & {replay}; {replay} --switches; kill $!"
    ran = subprocess.run([*CUT_OFF, "sh", "-c", script], capture_output=True, text=True)
    runs = [json.loads(line)["runs"][0] for line in ran.stdout.splitlines()]
    assert [(x["result"], x["step"]) for x in runs] == [("unfixed", 4), ("fixed", 4)], ran.stderr
