"""Whole runs on a phone that is not in English."""

import pytest

from mobile_explorer_core import Action
from mobile_explorer_core._language.embedding_files import MULTILINGUAL
from mobile_explorer_core._language.embedding_model import EmbeddingModel
from tests.support.engine_run import play
from tests.support.phones.trees import StillPhone, button, page

LITHUANIAN = page(button("Šriftas ir spalvos", 400), button("Pirkti bilietą", 700))
PLACE, BUY = (Action("tap", each.centre) for each in LITHUANIAN.elements)


@pytest.mark.parametrize("agent", ["sequential", "explorer"])
def test_a_payment_waits_in_a_language_that_has_no_examples(agent):
    run = play("Get a ticket", [PLACE, BUY], StillPhone(LITHUANIAN), agent=agent, depth=0)
    assert [each.point for each in run.phone.sent] == [PLACE.point]
    assert "spend money" in run.summary.error


def test_without_the_multilingual_model_the_run_says_so_and_touches_nothing():
    run = play("Get a ticket", [PLACE], StillPhone(LITHUANIAN), multilingual_model="nowhere")
    assert run.phone.sent == [] and "cannot read its wording" in run.summary.error
    assert ["nowhere" in each for each in run.notes("warning")] == [True]


def test_an_english_run_never_asks_for_the_multilingual_model(monkeypatch):
    loaded, load = [], EmbeddingModel.load
    monkeypatch.setattr(EmbeddingModel, "load", lambda m, *a: (loaded.append(m.name), load(m, *a)))
    labels = ["Language", "Deutsch", "한국어", "Español", "Zoë Müller"]
    picker = page(*(button(label, 300 + 200 * at) for at, label in enumerate(labels)))
    play("Call Zoë Müller", [Action("back")], StillPhone(picker), budget=3)
    assert loaded and MULTILINGUAL not in loaded
