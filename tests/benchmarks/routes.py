"""How many model calls the three best routes save, for a chooser that never errs."""

from tests.benchmarks.droidtask import shown, tasks
from tests.benchmarks.reporting import run_on_folder, share


def calls_needed(steps, answers):
    """Takes the longest route, whole or short of its last tap, that matches the next taps."""
    taps = [
        next((row["label"] for row in step["elements"] if row["index"] == step.get("tapped")), None)
        for step in steps
    ]
    position = calls = 0
    while position < len(steps):
        options = [way for route in answers[steps[position]["id"]] for way in (route, route[:-1])]
        matching = [len(way) for way in options if way == taps[position : position + len(way)]]
        position += max([1, *matching])
        calls += 1
    return calls


def measure(folder):
    answers, steps, calls = {}, 0, 0
    for app, explorer, its_steps in tasks(folder):
        for step in its_steps:
            routes = explorer.outline(shown(app, step).screen).routes[:3]
            answers[step["id"]] = [list(route.labels) for route in routes]
        steps += len(its_steps)
        calls += calls_needed(its_steps, answers)
    return {
        "calls_without_routes": steps,
        "calls": calls,
        "saved": share(steps - calls, steps),
        "answers": answers,
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
