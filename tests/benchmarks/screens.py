"""How well the rollback check tells real screens apart."""

from dataclasses import replace
from functools import cache

from mobile_explorer_core._screens.comparison import compare, compare_by_phash
from mobile_explorer_core._screens.droidbot import read_state
from mobile_explorer_core._settings.settings import Settings
from tests.benchmarks.reporting import read_rows, run_on_folder, share


def measure(folder):
    @cache
    def screen(tree, image):
        return read_state(folder / tree, folder / image)

    delta = Settings().delta
    pairs = read_rows(folder / "screen-pairs.jsonl")
    ours, stale, paper = {}, {}, {}
    for pair in pairs:
        a, b = (screen(pair[side]["tree"], pair[side]["image"]) for side in "ab")
        ours[pair["id"]] = compare(a, b, delta).same
        stale[pair["id"]] = compare(a, replace(a, frame=b.frame), delta).same
        paper[pair["id"]] = compare_by_phash(a, b, delta).same

    different = [pair["id"] for pair in pairs if pair.get("same") is False]
    same = [pair["id"] for pair in pairs if pair.get("same")]
    toggles = [pair["id"] for pair in pairs if pair.get("kind") == "checked"]

    def figures(answers):
        return {
            "different_called_same": share(sum(answers[i] for i in different), len(different)),
            "toggles_missed": sum(answers[i] for i in toggles),
            "same_rejected": share(sum(not answers[i] for i in same), len(same)),
        }

    return {
        "pairs": {"different": len(different), "toggles": len(toggles), "same": len(same)},
        **figures(ours),
        "stale_tree": figures(stale),
        "phash_alone": figures(paper),
        "answers": ours,
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
