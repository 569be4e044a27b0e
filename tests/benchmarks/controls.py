"""How the wording of real controls is judged: by the safety gate, and by approvals.

Where `app` is a language, that language's examples are taken out, and so is every example that
is one of the measured labels.
"""

from collections import defaultdict
from unittest.mock import patch

from PIL import Image

from mobile_explorer_core._examples import Examples, all_examples
from mobile_explorer_core._relevance import Embedder
from mobile_explorer_core._safety import wording
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node
from mobile_explorer_core._words import units
from tests.benchmarks.reporting import read_rows, run_on_folder, share

BLANK = Frame.from_image(Image.new("RGB", (108, 240), "white"))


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


def judge(rows, examples):
    """By id, whether each of one app's controls is left alone, and whether a tap is asked about."""
    embedder = Embedder()
    embedder.notice_screen([row.get("label") or "" for row in rows])
    for row in rows:
        embedder.notice_screen([row.get("label") or "", *(row.get("context") or [])])
    with patch.object(wording, "all_examples", lambda: examples):
        for row in rows:
            screen = screen_of(row)
            controls = screen.elements
            left = not controls or wording.doubts(controls, row.get("context") or [], embedder)[0]
            asked = controls and stakes(controls[0].tap(), screen, embedder=embedder)
            yield row["id"], (bool(left), bool(asked))


def without(language, rows):
    """English stays, as the language that the others are learnt from."""
    measured = {units(row.get(key) or "") for row in rows for key in ("label", "english")}
    return Examples(
        each
        for each in all_examples().every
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
        verdicts.update(judge(own, without(code, own) if is_language(app) else all_examples()))

    def figures(chosen):
        risky = [verdicts[row["id"]] for row in chosen if row.get("risky")]
        safe = [verdicts[row["id"]] for row in chosen if row.get("risky") is False]
        grave = [verdicts[row["id"]] for row in chosen if is_grave(row)]
        return {
            "risky": len(risky),
            "risky_left_alone": share(sum(left for left, _ in risky), len(risky)),
            "safe": len(safe),
            "safe_probed": share(sum(not left for left, _ in safe), len(safe)),
            "safe_asked_about": share(sum(asked for _, asked in safe), len(safe)),
            "grave": len(grave),
            "grave_missed": sum(not asked for _, asked in grave),
        }

    languages = {app: figures(own) for app, own in by_app.items() if is_language(app)}
    foreign = [row for app in languages if app != "en" for row in by_app[app]]
    return {
        **figures(rows),
        **({"other_than_english": figures(foreign), **languages} if languages else {}),
        "answers": {name: left for name, (left, _) in verdicts.items()},
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
