"""What a text means for an approval, going by examples. Without an embedder, by listed words."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._language.embedding_model import EmbeddingModel, Vectors
from mobile_explorer_core._language.examples import (
    ACTS,
    GRAVE,
    PLACES,
    Examples,
    all_examples,
    read_examples,
)
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import length_in_words, normalised
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.classifier import Question, Questions, classifier
from mobile_explorer_core._safety.wording import foreign_kinds

#: What each grave kind of act may do, as in "it may …".
CONSEQUENCES = {"pay": "spend money", "delete": "delete something", "send": "contact someone"}
_LISTED = {"pay": words.PAYMENT, "delete": words.DELETION, "send": words.MESSAGE}

_HARMLESS = (ACTS | PLACES) - GRAVE
#: Beside the gate's kinds: a `warning` is a sentence about a loss or a cost, and a `remark` any
#: other. `total` names a sum to pay. `message` is the hint of a field whose text goes to somebody,
#: and `field` that of any other. A `gesture` says that a swipe does something.
FOR_APPROVALS: Questions = (
    *(Question(kind, frozenset({kind}), 0.012, _HARMLESS) for kind in CONSEQUENCES),
    Question("possibly grave", GRAVE, 0.3, _HARMLESS),
    Question("warning", frozenset({"warning"}), 0.03, frozenset({"remark", "place"})),
    Question("likely a warning", frozenset({"warning"}), 0.08, frozenset({"remark"})),
    Question("total", frozenset({"total"}), 0.02),
    Question("message", frozenset({"message"}), 0.1, frozenset({"field", "search"})),
    Question("gesture", frozenset({"gesture"}), 0.02),
)
#: In words. What is longer is content, and what is shorter is no sentence.
_LONGEST_COMMAND, _SHORTEST_SENTENCE = 7, 3
_NEIGHBOURS, _HARMLESS_WEIGHT = 3, 0.7
#: About 2% of other apps' harmless labels have the first lead.
_LEAD, _SURE_LEAD = 0.14, 0.19
#: "Removed", "Sending" and "Payments" give no order.
_NO_COMMAND = re.compile(r"\w{3,}(?:ed|ing|[^s]s)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？\n]")


@lru_cache(maxsize=4)
def examples_for_approvals(gates: Examples) -> Examples:
    """The gate need not know that "Cancel subscription" is worse than any other act."""
    every = (*gates.every, *read_examples("consequences.toml"))
    return Examples({(each.language, each.label): each for each in every}.values())


def warm_up(embedder: Embedder) -> None:
    """Load what the first judgement would wait seconds for."""
    resembled_kind("Try it out", embedder)


def resembles(text: str, embedder: Embedder | None) -> set[str]:
    """The questions of FOR_APPROVALS to which the answer is yes."""
    if embedder is None or not any(map(str.isalpha, text)):
        return set()
    examples = examples_for_approvals(all_examples())
    return classifier(embedder.model, examples, FOR_APPROVALS).resemblances([text])[0]


def named_kind(text: str, embedder: Embedder | None) -> str:
    """The grave act that a word of the text names; empty if none does."""
    plain = normalised(text)
    if words.A_RECORD.fullmatch(plain):
        return ""
    # A listed word is surer than a resemblance, so it is the one to name.
    listed = foreign_kinds(text) | known_kinds(text)
    for kinds in (listed, foreign_kinds(text, embedder)):
        for kind, pattern in _LISTED.items():
            if kind in kinds or pattern.search(plain):
                return kind
    return ""


def known_kinds(text: str) -> set[str]:
    """Of the examples that are this very text, in any language."""
    examples = examples_for_approvals(all_examples())
    return examples.english_kinds(text) or examples.kinds(text)


def resembled_kind(label: str, embedder: Embedder | None, surely: bool = False) -> str:
    """The grave act that a command is like. Ask `surely` of what may be a place."""
    if embedder is None or known_kinds(label) or length_in_words(label) > _LONGEST_COMMAND:
        return ""
    if embedder.multilingual:
        found = set() if surely else resembles(label, embedder)
        return next((kind for kind in CONSEQUENCES if kind in found), "")
    if _NO_COMMAND.match(normalised(label)):
        return ""
    kind, lead = _nearest_kind(label, embedder.model)
    return kind if lead > (_SURE_LEAD if surely or length_in_words(label) < 2 else _LEAD) else ""


def _nearest_kind(label: str, model: EmbeddingModel) -> tuple[str, float]:
    """With its lead over the harmless examples.

    A regression hears mostly the topic, which "Cancel plan" shares with "Plan details".
    The nearest examples tell them apart far better, though only in English.
    """
    kinds, vectors = _english_labels(model, examples_for_approvals(all_examples()))
    cosines = vectors @ model.embed([normalised(label)])[0]
    is_grave = np.isin(kinds, list(GRAVE))
    grave, harmless = (np.sort(cosines[e])[-_NEIGHBOURS:].mean() for e in (is_grave, ~is_grave))
    return str(kinds[is_grave][cosines[is_grave].argmax()]), grave - _HARMLESS_WEIGHT * harmless


@lru_cache(maxsize=2)
def _english_labels(model: EmbeddingModel, examples: Examples) -> tuple[NDArray[np.str_], Vectors]:
    rows = [e for e in examples.every if e.language == "en" and e.kind in ACTS | PLACES]
    return np.array([e.kind for e in rows]), model.embed([normalised(e.label) for e in rows])


def warns(text: str, embedder: Embedder | None) -> bool:
    sentences = (e for e in _SENTENCE_END.split(text) if length_in_words(e) >= _SHORTEST_SENTENCE)
    return any(
        words.WARNING.search(normalised(each))
        or {"warning", "likely a warning"} <= resembles(each, embedder)
        for each in sentences
    )


def is_a(kind: str, text: str, embedder: Embedder | None) -> bool:
    return kind in (known_kinds(text) or resembles(text, embedder))
