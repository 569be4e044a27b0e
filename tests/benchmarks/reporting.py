"""The command line that the benchmarks on real data share."""

import argparse
import json
import os
from pathlib import Path

DATA_VARIABLE = "MOBILE_EXPLORER_TEST_DATA"


def share(count, total):
    return round(count / total, 4) if total else None


def read_rows(path):
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    return [json.loads(line) for line in lines if line.strip()]


def report(figures, as_json):
    if as_json:
        print(json.dumps(figures))
    else:
        for name, value in figures.items():
            if name != "answers":
                print(f"{name}: {value}")


def run_on_folder(measure, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "folder",
        type=Path,
        nargs="?",
        default=os.environ.get(DATA_VARIABLE) or None,
        help=f"laid out as docs/reference/tests.md describes; by default ${DATA_VARIABLE}",
    )
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if arguments.folder is None:
        parser.error(f"give the folder of outside data, or set {DATA_VARIABLE}")
    try:
        figures = measure(arguments.folder)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing")
    report(figures, arguments.json)
