"""JSON lines: a header, then every event, each after the blobs that it needs."""

import base64
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from mobile_explorer_sessions._export.run import Progress, Run
from mobile_explorer_sessions._store import payloads


def render(run: Run, progress: Progress) -> Iterator[str]:
    # In ASCII, so that no reader takes a character inside a string for the end of a line.
    return (json.dumps(record, separators=(",", ":")) + "\n" for record in _records(run, progress))


def _records(run: Run, progress: Progress) -> Iterator[dict[str, Any]]:
    yield {
        "type": "session",
        "version": payloads.current_version(),
        "title": run.title,
        "notes": run.notes,
        "redacted": run.redacted,
        **asdict(run.summary),
        "verdict": run.verdict and run.verdict.word,
        "reason": run.verdict.reason if run.verdict else "",
        "problems": [asdict(each) for each in run.problems],
    }
    for event, blobs in run.with_new_blobs(progress):
        for sha, kind in blobs:
            if kind is None:
                data = base64.b64encode(run.blobs.blob(sha)).decode()
                yield {"type": "picture", "sha": sha, "base64": data}
            else:
                value = json.loads(kind.dump(kind.load(run.blobs, sha)))
                yield {"type": "detail", "sha": sha, "value": value}
        yield json.loads(payloads.dump(event))
