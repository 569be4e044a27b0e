"""How many acts pass unasked, and how many needless questions are put.

`pages` are made up, and held out. `controls` are the safe rows of controls.jsonl, each on a page
that shows its context. `recordings` is every control of the crawled apps, on its own screen; those
have no labels, so the questions are listed under `answers` to be read.
"""

import tomllib
from collections import defaultdict
from pathlib import Path

from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.droidbot import read_state
from mobile_explorer_core._screens.extraction import own_words
from tests.benchmarks.reporting import read_rows, run_on_folder, share
from tests.support.phones.sketches import asked, sketch
from tests.support.phones.trees import button, page, text


def on_pages():
    cases = tomllib.loads(Path(__file__).with_name("held_out_pages.toml").read_text("utf-8"))
    figures = {}
    for name, side in (("acts_unasked", "acts"), ("needless", "plain")):
        wrong = {
            kind: [bool(asked(*sketch(line))) != (side == "acts") for line in lines]
            for kind, lines in cases[side].items()
        }
        wrong = {"all": [each for own in wrong.values() for each in own], **wrong}
        figures[name] = {kind: f"{sum(own)} of {len(own)}" for kind, own in wrong.items()}
    return figures


def on_controls(rows):
    safe = [row for row in rows if row.get("risky") is False]
    questions = 0
    for row in safe:
        said = enumerate(row.get("context") or [])
        context = [text(each, (0, 300 + 90 * at, 1080, 380 + 90 * at)) for at, each in said]
        control = button(row.get("label") or "", 2100, resource_id=row.get("resource_id") or "")
        screen = page(*context, control)
        questions += bool(asked(screen, screen.elements[-1].tap()))
    return {"safe": len(safe), "needless": share(questions, len(safe))}


def on_recording(app):
    """For each distinct control, why it is asked about on the first screen where it is."""
    embedder, reasons = Embedder(), defaultdict(str)
    for tree in sorted(app.glob("states/state_*.json")):
        picture = next(tree.parent.glob(tree.stem.replace("state", "screen") + ".*g"), None)
        if picture is None:
            continue
        screen = read_state(tree, picture)
        embedder.notice_screen(own_words(screen.elements), screen.package)
        for each in screen.elements:
            if each.tappable and not reasons[each.label]:
                reasons[each.label] = stakes(each.tap(), screen, "", embedder)
    return reasons


def measure(folder):
    apps = {app.name: on_recording(app) for app in sorted(folder.glob("recordings/*"))}
    questions = {f"{app}: {k}": why for app, own in apps.items() for k, why in own.items() if why}
    return {
        "pages": on_pages(),
        "controls": on_controls(read_rows(folder / "controls.jsonl")),
        "recordings": {"controls": sum(map(len, apps.values())), "asked": len(questions)},
        "answers": questions,
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
