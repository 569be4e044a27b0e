"""How many model calls routes save, for a chooser that never errs."""

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.findings import choose_routes
from mobile_explorer_core._exploration.useful_findings import GoalScorer, useful_findings
from mobile_explorer_core._relevance import shared_embedder
from tests.benchmarks.droidtask import apps, shown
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
    for app, app_map, tasks in apps(folder):
        for task in tasks:
            scorer, visited = GoalScorer(task["goal"], shared_embedder()), set()
            for step in task["steps"]:
                view = Place.of(shown(app, step).screen)
                visited.add(app_map.locate(view))
                routes = choose_routes(useful_findings(app_map, view, scorer, visited))
                answers[step["id"]] = [list(route.names) for route in routes]
            steps += len(task["steps"])
            calls += calls_needed(task["steps"], answers)
    return {
        "calls_without_routes": steps,
        "calls": calls,
        "saved": share(steps - calls, steps),
        "answers": answers,
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
