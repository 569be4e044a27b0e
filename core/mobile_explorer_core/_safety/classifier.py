"""What a label resembles: a logistic regression for each kind, on a model's embeddings.

Thresholds are set on languages that were left out of the fit, to hold for one with no examples.
"""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import home, write_whole
from mobile_explorer_core._language.embedding_files import ENGLISH
from mobile_explorer_core._language.embedding_model import EmbeddingModel
from mobile_explorer_core._language.examples import CUES, FOLDER, GRAVE, PLACES, Examples
from mobile_explorer_core._language.words import normalised


class Question(NamedTuple):
    name: str
    yes: frozenset[str]
    """The kinds of example that answer yes."""
    share: float
    """Of the others, how many may pass for them."""
    no: frozenset[str] = frozenset()
    """The kinds to tell them from, if not all others."""


Questions = tuple[Question, ...]

#: A place must be sure, a grave act need only be likely, and `busy` stops a whole screen.
FOR_THE_GATE: Questions = (
    Question("surely a place", PLACES, 0.03),
    Question("likely a place", PLACES, 0.12),
    Question("possibly a place", PLACES, 0.3),
    *(Question(f"surely {kind}", frozenset({kind}), 0.012) for kind in sorted(GRAVE)),
    *(
        Question(kind, frozenset({kind}), share)
        for kinds, share in (
            (("pay", "send"), 0.03),
            (("delete", "confirm"), 0.06),
            (("settings", "conversations", "media", "connections"), 0.005),
            (("busy",), 0.001),
        )
        for kind in kinds
    ),
)
_FOLDS = 5
#: Inverse strength of the penalty. Weaker ones did worse on languages that were left out.
_C = 2.0


@dataclass(frozen=True)
class Classifier:
    model: EmbeddingModel
    weights: dict[str, list[float]]
    """For each question, a weight for each dimension and then the threshold."""

    def resemblances(self, labels: Sequence[str]) -> list[set[str]]:
        """For each label, the questions to which the answer is yes."""
        if not labels:
            return []
        vectors = self.model.embed([normalised(label) for label in labels])
        table = np.array(list(self.weights.values()))
        passes = np.round(vectors @ table[:, :-1].T - table[:, -1], 3) > 0
        return [
            {name for name, yes in zip(self.weights, row, strict=True) if yes} for row in passes
        ]


@lru_cache(maxsize=16)
def classifier(
    model: EmbeddingModel, examples: Examples, questions: Questions = FOR_THE_GATE
) -> Classifier:
    """The default models' come with the program. Another's is learnt once, in about a minute."""
    name = file_name(model, examples, questions)
    kept = home() / "wording" / name
    for path in (Path(str(FOLDER / name)), kept):
        with suppress(OSError, ValueError):
            return Classifier(model, json.loads(path.read_bytes()))
    weights = learn(model, examples, questions)
    with suppress(OSError, UsageError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_whole(kept, json.dumps(weights).encode())
    return Classifier(model, weights)


def file_name(model: EmbeddingModel, examples: Examples, questions: Questions) -> str:
    """Changes with whatever the weights depend on."""
    asked = [(name, sorted(yes), share, *sorted(no)) for name, yes, share, no in questions]
    recipe = zlib.crc32(repr((model.name, examples.digest, asked, _FOLDS, _C)).encode())
    return f"{Path(model.name).name}-{recipe:08x}.json"


def learn(
    model: EmbeddingModel, examples: Examples, questions: Questions
) -> dict[str, list[float]]:
    english = model.name == ENGLISH
    rows = [e for e in examples.every if e.kind not in CUES and (e.language == "en" or not english)]
    vectors = model.embed([normalised(each.label) for each in rows]).astype(np.float64)
    languages = list(dict.fromkeys(each.language for each in rows))
    folds = np.array(
        [
            (at if each.language == "en" else languages.index(each.language)) % _FOLDS
            for at, each in enumerate(rows)
        ]
    )
    weights = {}
    for name, yes, share, no in questions:
        used = np.array([each.kind in yes | no or not no for each in rows])
        wanted = np.array([each.kind in yes for each in rows])
        unseen = np.zeros(len(rows))
        for left_out in (folds == fold for fold in range(_FOLDS)):
            slope, offset = _fit(vectors[used & ~left_out], wanted[used & ~left_out])
            unseen[left_out] = vectors[left_out] @ slope + offset
        slope, offset = _fit(vectors[used], wanted[used])
        threshold = np.quantile(unseen[used & ~wanted], 1 - share) - offset
        weights[name] = [round(float(each), 3) for each in (*slope, threshold)]
    return weights


def _fit(
    vectors: NDArray[np.float64], wanted: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], float]:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=_C, class_weight="balanced", max_iter=500).fit(vectors, wanted)
    return fitted.coef_[0], float(fitted.intercept_[0])
