"""The command line that the benchmarks on real data share."""

import argparse
import json
from pathlib import Path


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
    parser.add_argument("folder", type=Path, help="laid out like ../shared/data")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    try:
        figures = measure(arguments.folder)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing")
    report(figures, arguments.json)
