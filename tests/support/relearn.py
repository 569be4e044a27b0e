"""Writes the default models' classifiers anew, after a change to the examples or the recipe."""

import json

from mobile_explorer_core._language.embedding_files import ENGLISH, MULTILINGUAL
from mobile_explorer_core._language.embedding_model import shared_model
from mobile_explorer_core._language.examples import FOLDER, all_examples
from mobile_explorer_core._safety.classifier import FOR_THE_GATE, file_name, learn
from mobile_explorer_core._safety.meaning import FOR_APPROVALS, examples_for_approvals


def recipes():
    """By the file that holds what is learnt from it."""
    gates = all_examples()
    lessons = (gates, FOR_THE_GATE), (examples_for_approvals(gates), FOR_APPROVALS)
    models = map(shared_model, (ENGLISH, MULTILINGUAL))
    every = [(model, *lesson) for model in models for lesson in lessons]
    return {FOLDER / file_name(*each): each for each in every}


def relearn():
    wanted = recipes()
    for stale in set(FOLDER.glob("*.json")) - set(wanted):
        stale.unlink()
    for path, recipe in wanted.items():
        if not path.is_file():
            weights = json.dumps(learn(*recipe), separators=(",", ":"))
            path.write_text(weights + "\n", encoding="utf-8")


if __name__ == "__main__":
    relearn()
