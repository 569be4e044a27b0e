"""How often the control that a person tapped next is ranked first."""

from collections import Counter, defaultdict

from mobile_explorer_core._exploration.ranking import plain_relevance
from tests.benchmarks.droidtask import shown, tasks
from tests.benchmarks.reporting import run_on_folder, share


def measure(folder):
    answers, counts, by_app = {}, Counter(), defaultdict(list)
    for app, explorer, steps in tasks(folder):
        ranker = explorer.ranker
        for step in steps:
            view = shown(app, step)
            # By promise, since a probe's priority also counts what it would teach.
            table = sorted(
                ranker.rank(view.screen, None, explorer.depth),
                key=lambda each: (
                    ranker.revisit_penalty * each.probed_before - each.promise,
                    each.element,
                ),
            )
            order = answers[step["id"]] = [view.indices[each.element] for each in table]
            if (tapped := step.get("tapped")) is None:
                continue
            elements = [each for each in view.screen.elements if each.tappable]
            cosines = plain_relevance(ranker.scorer, elements)
            plain = [view.indices[elements[cosines.index(max(cosines))].index]] if elements else []
            counts["taps"] += 1
            counts["top1"] += tapped in order[:1]
            counts["top3"] += tapped in order[:3]
            counts["cosine"] += tapped in plain
            by_app[app].append(tapped in order[:1])
            if element := view.element(tapped):
                explorer.memory.tried.on(view.screen).add(element.key)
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
