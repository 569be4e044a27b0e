"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
import typer

import mobile_explorer_app
import mobile_explorer_core
import mobile_explorer_sessions
from mobile_explorer_app._cli.main import cli, main
from mobile_explorer_core._analysis import problems
from mobile_explorer_core._analysis.causes import kinds
from mobile_explorer_core._attach.presets import presets
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS
from mobile_explorer_core._record.events import Event
from mobile_explorer_core._settings.settings import load_settings
from tests.support import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
TEXTS = {page: page.read_text("utf-8").replace("\\\n", "") for page in PAGES}
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
#: tests/app/cli/test_is_it_fixed.py follows that page, with the model that it needs.
WALKS = [each for each in PAGES if "```console" in TEXTS[each] and each.stem != "is-it-fixed"]


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix()


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TEXTS[page], re.M | re.S)


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(fenced(page, language), 1)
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


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_shown_are_accepted(page):
    for line in re.findall(r"^(?:\$ )?mobile-explorer (?!.*\[OPTIONS)(.*)", TEXTS[page], re.M):
        command, words = typer.main.get_command(cli), shlex.split(line, comments=True)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        words = words[: words.index("--")] if "--" in words else words
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {w.partition("=")[0] for w in words if w.startswith("--")} <= known | {"--help"}, (
            line
        )
        assert not hasattr(command, "commands") or not words or words[0].startswith("-"), line


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in LINK.findall(TEXTS[page]):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_every_page_and_picture_is_linked_to():
    linked = {(page.parent / x).resolve() for page in PAGES for x, _ in LINK.findall(TEXTS[page])}
    assert {each.resolve() for each in (*PAGES[1:], *ROOT.glob("docs/images/*"))} <= linked


@pytest.mark.slow
@pytest.mark.parametrize("page", WALKS, ids=name_of)
def test_a_page_s_commands_print_what_it_shows(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for command in "".join(fenced(page, "console")).split("$ ")[1:]:
        line, *shown = command.splitlines()
        program, *words = shlex.split(line)
        if program == "python":
            monkeypatch.setattr(sys, "argv", words)
            runpy.run_path(str(ROOT / words[0]), run_name="__main__")
        else:
            assert main(words) == 0, (line, capfd.readouterr())
        printed = capfd.readouterr().out
        for each in shown:
            pattern = ".*".join(map(re.escape, each.split("…")))
            assert re.search(f"^{pattern} *$", printed, re.M), (line, each, printed)


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_generated_reference_is_current(name):
    stored = (reference.FOLDER / name).read_text("utf-8")
    assert stored == reference.PAGES[name](), "Run: python -m tests.support.reference"


PACKAGES = (mobile_explorer_app, mobile_explorer_core, mobile_explorer_sessions)
EVENTS = get_args(get_args(Event)[0])
LISTED = {
    "python-api": [name for package in PACKAGES for name in package.__all__],
    "session-format": [each.__dataclass_fields__["type"].default for each in EVENTS],
    "reviewing": [*problems.TITLES, *kinds.CAUSES],
    "models": DIALECTS,
    "attach": presets(),
}


@pytest.mark.parametrize("name", LISTED)
def test_the_written_reference_lists_every_name(name):
    text = TEXTS[ROOT / "docs" / "reference" / f"{name}.md"]
    assert [each for each in LISTED[name] if f"`{each}`" not in text] == []


def test_the_manual_stays_short():
    prose = [TEXTS[page] for page in PAGES if page.parent.name != "reference"]
    assert sum(len(text.split()) for text in prose) <= 15_000
