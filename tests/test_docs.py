"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from mobile_explorer_app._cli.main import cli
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_core._settings.settings import load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S), 1
        )
    ]


@pytest.mark.slow
@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, tmp_path):
    (tmp_path / "example.py").write_text(code, "utf-8")
    ran = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()


@pytest.mark.parametrize("code", [b for b in blocks("toml") if "entry-points" not in b.values[0]])
def test_toml_examples_load(code, tmp_path):
    (path := tmp_path / "example.toml").write_text(code, "utf-8")
    assert load_suite(path).tasks if "[[task" in code else load_settings(path).model_fields_set


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_shown_are_accepted(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?mobile-explorer (.*)", text, re.M):
        command, words = typer.main.get_command(cli), shlex.split(line, comments=True)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        words = words[: words.index("--")] if "--" in words else words
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {w.partition("=")[0] for w in words if w.startswith("--")} <= known | {"--help"}, (
            line
        )
        assert not hasattr(command, "commands") or not words or words[0].startswith("-"), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"
