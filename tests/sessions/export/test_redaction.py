import base64
import io
import json

import numpy as np
import pytest
from lxml import html
from PIL import Image

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Library
from tests.support.scripted_run import SETTINGS, record
from tests.support.sessions.session_files import sql

TYPED = "Zanzibar 4471"


@pytest.fixture(scope="module")
def typing(tmp_path_factory):
    path = tmp_path_factory.mktemp("typing") / "run.mxs"
    moves = (SETTINGS, "Search settings", Action("type", text=TYPED), Action("enter"))
    record(path, moves, 'Search for zanzibar 4471, and then for "Timbuktu"')
    Library().rename(path, f"Looking for {TYPED.upper()}")
    return path


def pictures(file):
    if file.suffix == ".html":
        encoded = html.parse(file).xpath("//script[@type='text/plain']/text()")
    else:
        lines = map(json.loads, file.read_text().splitlines())
        encoded = [line["base64"] for line in lines if line["type"] == "picture"]
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]


def sharpest_edge(picture):
    return np.abs(np.diff(np.asarray(picture.convert("L").resize((180, 400)), int))).max()


@pytest.mark.parametrize("form", ["html", "jsonl", "otlp"])
def test_typed_text_and_what_the_goal_quotes_are_masked_everywhere(typing, export, form):
    before = typing.read_bytes()
    plain = export(typing, form).read_text(encoding="utf-8").lower()
    redacted = export(typing, form, redact=True).read_text(encoding="utf-8").lower()
    for secret in ("zanzibar", "timbuktu"):
        assert secret in plain
        assert secret not in redacted
    assert "search settings" in redacted
    assert typing.read_bytes() == before


def test_text_that_a_plan_never_came_to_type_is_masked(path, export):
    plan = Action("tap", label="Nowhere"), Action("type", text=TYPED)
    record(path, [Reply(SETTINGS, f"then type {TYPED}", then=plan)], switches={"plans": True})
    assert TYPED in export(path, "jsonl").read_text()
    assert TYPED not in export(path, "jsonl", redact=True).read_text()


def test_a_redacted_export_says_so_and_has_no_checksum_of_what_it_hides(typing, export):
    text = export(typing, "jsonl", redact=True).read_text()
    header = json.loads(text.partition("\n")[0])
    assert (header["redacted"], header["title"]) == (True, f"Looking for {MASK}")
    telling = "hex(substr(data, 1, 2)) = 'FFD8' OR instr(lower(CAST(data AS TEXT)), 'zanzibar')"
    for (sha,) in sql(typing, f"SELECT sha FROM blobs WHERE {telling}"):
        assert sha not in text


@pytest.mark.parametrize("form", ["html", "jsonl"])
def test_every_picture_is_blurred(typing, export, form):
    assert min(map(sharpest_edge, pictures(export(typing, form)))) > 80
    assert max(map(sharpest_edge, pictures(export(typing, form, redact=True)))) < 30
