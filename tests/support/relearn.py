"""Writes the default models' classifiers anew, after a change to the examples or the recipe."""

import json

from mobile_explorer_core._language.embedding_files import ENGLISH, MULTILINGUAL
from mobile_explorer_core._language.embedding_model import shared_model
from mobile_explorer_core._language.examples import FOLDER, all_examples
from mobile_explorer_core._safety.classifier import file_name, learn


def relearn():
    for stale in FOLDER.glob("*.json"):
        stale.unlink()
    for model in map(shared_model, (ENGLISH, MULTILINGUAL)):
        weights = json.dumps(learn(model, all_examples()), separators=(",", ":"))
        (FOLDER / file_name(model, all_examples())).write_text(weights + "\n", encoding="utf-8")


if __name__ == "__main__":
    relearn()
