import json

import pytest

from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_files import names


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_long_session(tmp_path / "here" / "run.mxs", 1, probes=0)
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


@pytest.mark.parametrize(
    ("output", "options", "beginning"),
    [
        ("my report.HTML", (), "<!doctype html>"),
        ("run.jsonl", (), '{"type":"session"'),
        ("spans.json", ("--format", "OTLP"), '{"resourceSpans"'),
        ("run.html", ("--format", "jsonl"), '{"type":"session"'),
    ],
)
def test_the_format_is_the_one_asked_for_or_else_follows_the_name(
    command, folder, output, options, beginning
):
    assert command.text("export", "run.mxs", "--output", output, *options) == f"Wrote {output}.\n"
    assert (folder / output).read_text(encoding="utf-8").startswith(beginning)


def test_an_export_is_replaced_by_a_redacted_one_when_asked(command, folder):
    arguments = ("export", "run.mxs", "--output", "run.jsonl")
    command.text(*arguments)
    assert "already exists" in command.refusal(*arguments, "--redact")
    command.text(*arguments, "--redact", "--overwrite")
    assert json.loads((folder / "run.jsonl").read_text().splitlines()[0])["redacted"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--output"),
        (("--output", "out.txt"), "--format html, jsonl or otlp"),
        (("--output", "out", "--format", "pdf"), "pdf"),
        (("--output", "missing/out.html"), "No such file"),
        (("--output", ".", "--format", "html"), "is not a file"),
        (("--output", "run.mxs", "--format", "html", "--overwrite"), "the name of a session"),
    ],
)
def test_an_unusable_output_is_refused(command, folder, options, message):
    assert message in command.refusal("export", "run.mxs", *options)
    assert names(folder) == ["run.mxs"]
