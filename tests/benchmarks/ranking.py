"""How often the control that a person tapped next is ranked first."""

from collections import Counter, defaultdict

from mobile_explorer_core._exploration.memory import Tried
from mobile_explorer_core._exploration.ranking import plain_relevance, rank, weigh_ahead
from mobile_explorer_core._exploration.useful_findings import GoalScorer
from mobile_explorer_core._relevance import shared_embedder
from mobile_explorer_core._settings import Settings
from tests.benchmarks.droidtask import apps, shown
from tests.benchmarks.reporting import run_on_folder, share


def measure(folder):
    embedder, penalty = shared_embedder(), Settings().revisit_penalty
    answers, counts, by_app = {}, Counter(), defaultdict(list)
    for app, app_map, tasks in apps(folder):
        for task in tasks:
            scorer, tried = GoalScorer(task["goal"], embedder), Tried()
            for step in task["steps"]:
                view = shown(app, step)
                elements = [each for each in view.screen.elements if each.tappable]
                used = tried.on(view.screen)
                scores = weigh_ahead(view.screen, elements, app_map, scorer, used)
                order = [view.indices[c.element] for c in rank(elements, *scores, used, penalty)]
                answers[step["id"]] = order
                if (tapped := step.get("tapped")) is None:
                    continue
                cosines = plain_relevance(scorer, elements)
                plain = rank(elements, cosines, [None] * len(elements), (), 0)
                counts["taps"] += 1
                counts["top1"] += tapped in order[:1]
                counts["top3"] += tapped in order[:3]
                counts["cosine"] += tapped in [view.indices[c.element] for c in plain[:1]]
                by_app[app].append(tapped in order[:1])
                if element := view.element(tapped):
                    used.add(element.key)
    return {
        "taps": counts["taps"],
        "top1": share(counts["top1"], counts["taps"]),
        "top3": share(counts["top3"], counts["taps"]),
        "cosine_top1": share(counts["cosine"], counts["taps"]),
        "top1_by_app": {app: share(sum(hits), len(hits)) for app, hits in by_app.items()},
        "answers": answers,
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
