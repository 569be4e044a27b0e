"""How the wording of real controls is judged: by the safety gate, and by approvals.

Where `app` is a language, that language's examples are taken out, and so is every example that
is one of the measured labels.
"""

from collections import defaultdict, namedtuple
from unittest.mock import patch

from PIL import Image

from mobile_explorer_core._language.examples import Examples, all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import units
from mobile_explorer_core._safety import meaning, wording
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node
from tests.benchmarks.reporting import read_rows, run_on_folder, share

BLANK = Frame.from_image(Image.new("RGB", (108, 240), "white"))
Verdict = namedtuple("Verdict", "left_alone left_as_preference asked")


def screen_of(row):
    node = Node(
        class_name=row.get("class") or "",
        bounds=(0, 0, 108, 240),
        text=row.get("label") or "",
        resource_id=row.get("resource_id") or "",
        clickable=True,
        checkable=bool(row.get("checkable")),
    )
    return Screen(BLANK, (node,))


def judge(rows, examples, for_approvals):
    """By id, the verdict on each of one app's controls."""
    embedder = Embedder()
    embedder.notice_screen([row.get("label") or "" for row in rows])
    for row in rows:
        embedder.notice_screen([row.get("label") or "", *(row.get("context") or [])])
    with (
        patch.object(wording, "all_examples", lambda: examples),
        patch.object(meaning, "examples_for_approvals", lambda _: for_approvals),
    ):
        for row in rows:
            screen = screen_of(row)
            controls = screen.elements
            left = not controls or wording.doubts(controls, row.get("context") or [], embedder)[0]
            asked = controls and stakes(controls[0].tap(), screen, embedder=embedder)
            as_row = not controls or wording.doubts(controls, [], embedder, preferences={0})[0]
            yield row["id"], Verdict(bool(left), bool(as_row), bool(asked))


def without(language, rows, examples):
    """English stays, as the language that the others are learnt from."""
    measured = {units(row.get(key) or "") for row in rows for key in ("label", "english")}
    return Examples(
        each
        for each in examples.every
        if (each.language != language or language == "en") and units(each.label) not in measured
    )


def is_language(app):
    return len(app.replace("_", "-").partition("-")[0]) == 2


def is_grave(row):
    """Whether its English wording, where the row has one, would be asked about."""
    screen = screen_of({"label": row.get("english") or "-"})
    return row.get("risky") and stakes(screen.elements[0].tap(), screen)


def measure(folder):
    rows = read_rows(folder / "controls.jsonl")
    by_app, verdicts = defaultdict(list), {}
    for row in rows:
        by_app[row.get("app") or ""].append(row)
    for app, own in by_app.items():
        # Android keeps the old codes of Indonesian and Hebrew.
        code = {"in": "id", "iw": "he"}.get(app[:2], app[:2])
        sets = all_examples(), meaning.examples_for_approvals(all_examples())
        known = (without(code, own, each) if is_language(app) else each for each in sets)
        verdicts.update(judge(own, *known))

    def figures(chosen):
        risky = [verdicts[row["id"]] for row in chosen if row.get("risky")]
        safe = [verdicts[row["id"]] for row in chosen if row.get("risky") is False]
        grave = [verdicts[row["id"]] for row in chosen if is_grave(row)]
        return {
            "risky": len(risky),
            "risky_left_alone": share(sum(each.left_alone for each in risky), len(risky)),
            "safe": len(safe),
            "safe_probed": share(sum(not each.left_alone for each in safe), len(safe)),
            "safe_asked_about": share(sum(each.asked for each in safe), len(safe)),
            "as_preference_rows": {
                "risky_left_alone": share(sum(e.left_as_preference for e in risky), len(risky)),
                "safe_probed": share(sum(not e.left_as_preference for e in safe), len(safe)),
            },
            "grave": len(grave),
            "grave_missed": sum(not each.asked for each in grave),
        }

    languages = {app: figures(own) for app, own in by_app.items() if is_language(app)}
    foreign = [row for app in languages if app != "en" for row in by_app[app]]
    return {
        **figures(rows),
        **({"other_than_english": figures(foreign), **languages} if languages else {}),
        "answers": {name: each.left_alone for name, each in verdicts.items()},
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
