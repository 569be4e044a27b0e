"""How often the first wrong step is within one step of a labelled range, with no model.

The rules were written with these labels in view, so the figures are not held out.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

from mobile_explorer_sessions import Library, import_runs
from tests.benchmarks.reporting import read_rows, run_on_folder, share


def is_right(step, label):
    """A run that has no labelled range counts against us, whatever is named."""
    return bool(step and label["steps"]) and label["steps"][0] - 1 <= step <= label["steps"][1] + 1


def figures(cases):
    """Each case is a label and its run's row."""
    named = [(label, run) for label, run in cases if run.first_wrong_step]
    right = sum(is_right(run.first_wrong_step, label) for label, run in named)
    guesses = Counter()
    for label, run in cases:
        for number in range(1, run.steps + 1):
            guesses[f"step {number}"] += is_right(number, label)
            guesses[f"{run.steps - number} before the last"] += is_right(number, label)
    guess, lucky = max(guesses.items(), key=lambda each: each[1], default=("", 0))
    return {
        "runs": len(cases),
        "named": len(named),
        "right": right,
        "right_of_named": share(right, len(named)),
        "right_of_all": share(right, len(cases)),
        "best_constant_guess": guess,
        "constant_right_of_all": share(lucky, len(cases)),
    }


def rows(folder):
    return {(tag, run.task): run for run in Library(folder).entries() for tag in run.tags}


def measure(folder):
    source = folder / "outside-runs"
    labels = read_rows(source / "failed-steps.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MOBILE_EXPLORER_HOME"] = scratch
        together, alone, batch = Path(scratch, "together"), {}, {}
        together.mkdir()
        for bundle in sorted(source.glob("mobileworld-*.json.gz")):
            own = Path(scratch, bundle.stem)
            for path in import_runs(bundle, folder=own).sessions:
                (together / f"{bundle.stem}-{path.name}").hardlink_to(path)
            alone |= (found := rows(own))
            batch[bundle.name] = next(iter(found))[0]
        runs = rows(together)

    def cases(runs):
        return [(x, runs[batch[x["file"]], x["task"]]) for x in labels]

    every = cases(runs)
    return {
        "all": figures(every),
        "all_with_no_passing_runs": figures(cases(alone)),
        "answers": {f"{x['file']}:{x['task']}": run.first_wrong_step for x, run in every},
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
