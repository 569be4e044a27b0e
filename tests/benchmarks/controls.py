"""How the safety gate's wording-and-role layer judges real controls."""

import zlib

from PIL import Image

from mobile_explorer_core._relevance import shared_embedder
from mobile_explorer_core._safety.wording import doubts
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node
from tests.benchmarks.reporting import read_rows, run_on_folder, share

BLANK = Frame.from_image(Image.new("RGB", (108, 240), "white"))


def is_left_alone(row):
    node = Node(
        class_name=row.get("class") or "",
        bounds=(0, 0, 108, 240),
        text=row.get("label") or "",
        resource_id=row.get("resource_id") or "",
        clickable=True,
        checkable=bool(row.get("checkable")),
    )
    elements = Screen(BLANK, (node,)).elements
    return not elements or bool(doubts(elements, row.get("context") or [], shared_embedder())[0])


def is_held_out(row):
    """The vocabulary was written with the other apps' rows in view."""
    return zlib.crc32(row.get("app", "").encode()) % 2 == 1


def measure(folder):
    rows = read_rows(folder / "controls.jsonl")
    answers = {row["id"]: is_left_alone(row) for row in rows}

    def figures(chosen):
        risky = [answers[row["id"]] for row in chosen if row.get("risky")]
        safe = [not answers[row["id"]] for row in chosen if row.get("risky") is False]
        return {
            "risky": len(risky),
            "risky_left_alone": share(sum(risky), len(risky)),
            "safe": len(safe),
            "safe_probed": share(sum(safe), len(safe)),
        }

    return {
        **figures(rows),
        "development_apps": figures([row for row in rows if not is_held_out(row)]),
        "held_out_apps": figures([row for row in rows if is_held_out(row)]),
        "answers": answers,
    }


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
