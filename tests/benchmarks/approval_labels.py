"""How many acts pass unasked, and how many needless questions are put, on real apps' own strings.

Each held-out row of app-strings.jsonl is judged alone, as the only button of a page.
"""

from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._safety.approval import stakes
from tests.benchmarks.reporting import read_rows, run_on_folder
from tests.support.phones.trees import button, page

#: The labels of an earlier screen, which choose the embedding model.
EARLIER = {"english": ["Settings", "Help"], "translated": ["Einstellungen"]}


def is_asked_about(label, embedder):
    screen = page(button(label, 900))
    return bool(stakes(screen.elements[0].tap(), screen, "", embedder))


def measure(folder):
    rows = [row for row in read_rows(folder / "app-strings.jsonl") if row.get("held_out")]
    figures, answers = {}, {}
    for name, earlier in EARLIER.items():
        embedder = Embedder()
        embedder.notice_screen(earlier, "app")
        own = [row for row in rows if (row["language"] == "en") == (name == "english")]
        answers |= {row["id"]: is_asked_about(row["label"], embedder) for row in own}
        unasked = [not answers[row["id"]] for row in own if row["act"]]
        needless = [answers[row["id"]] for row in own if not row["act"]]
        figures[name] = {
            "acts_unasked": f"{sum(unasked)} of {len(unasked)}",
            "needless": f"{sum(needless)} of {len(needless)}",
        }
    return {**figures, "answers": answers}


if __name__ == "__main__":
    run_on_folder(measure, __doc__)
