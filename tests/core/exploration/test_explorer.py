"""The explorer by itself, with no agent and no reasoner."""

import ast
import re
from pathlib import Path

import pytest

import mobile_explorer_core
from mobile_explorer_core import Settings
from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._exploration.assembly import build_explorer
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.pace import Deadline
from tests.support.engine_run import Phone, door


@pytest.fixture
def explorer():
    phone = door(Phone("Settings"))
    return build_explorer("Turn on dark theme", Settings(), phone, Memory(AppMap()))


def test_it_probes_until_a_deadline_and_then_outlines_what_it_saw(explorer):
    phone, truth = explorer.phone, explorer.phone.device.truth
    start, before = phone.settle(), (truth.position(), truth.data())
    assert explorer.explore(start, Deadline(lambda: 15 - phone.time.now())) == "restored"
    assert (truth.position(), truth.data()) == before
    assert phone.time.now() <= 15
    assert ("Display", "Dark theme") in [each.labels for each in explorer.outline(start).routes]


def test_it_probes_one_element_on_request(explorer):
    start = explorer.phone.settle()
    assert explorer.probe(next(each for each in start.elements if each.label == "Display"))
    assert explorer.outline(start).routes[0].labels == ("Display", "Dark theme")


def test_it_learns_from_an_input_that_somebody_else_sends(explorer):
    phone = explorer.phone
    start = phone.settle()
    tap = next(each for each in start.elements if each.label == "Display").tap()
    explorer.observe(*phone.act(tap, "action").moves)
    assert explorer.outline(start).routes[0].labels == ("Display", "Dark theme")


def test_code_outside_its_folder_uses_nothing_but_its_interface():
    core = Path(mobile_explorer_core.__file__).parent
    outside = (x for x in core.rglob("*.py") if "_exploration" not in x.relative_to(core).parts)
    used = {
        node.attr
        for text in (path.read_text(encoding="utf-8") for path in outside)
        if "explorer." in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Attribute) and re.search(r"\b_?explorer$", ast.unparse(node.value))
    }
    assert used == {"explore", "probe", "observe", "outline", "refusal"}
