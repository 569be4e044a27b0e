import base64
import json

from mobile_explorer_sessions import Session
from mobile_explorer_sessions._store import payloads
from tests.support.sessions.session_files import MARKUP, sql, state_of


def records(file):
    return [json.loads(line) for line in file.read_text(encoding="ascii").splitlines()]


def test_it_holds_the_summary_every_event_and_every_blob(released, export):
    header, *rest = records(export(released, "jsonl"))
    assert (header["type"], header["outcome"], header["probes"]) == ("session", "done", 7)
    events = [payloads.load(json.dumps(each)) for each in rest if "seq" in each]
    blobs = [each for each in rest if "sha" in each]
    assert events == state_of(released).events
    assert sorted((each["sha"],) for each in blobs) == sorted(
        sql(released, "SELECT sha FROM blobs")
    )
    with Session(released) as session:
        for each in blobs:
            if each["type"] == "picture":
                assert base64.b64decode(each["base64"]) == session.blob(each["sha"])
            else:
                assert each["value"] == json.loads(session.blob(each["sha"]))


def test_a_blob_comes_before_whatever_names_it(released, export):
    text = export(released, "jsonl").read_text()
    for (sha,) in sql(released, "SELECT sha FROM blobs"):
        assert text.index(f'"sha":"{sha}"') + len('"sha":"') == text.index(sha)


def test_markup_stays_text(marked_up, export):
    header, *rest = records(export(marked_up, "jsonl"))
    assert (header["goal"], header["notes"]) == (f"goal {MARKUP}", f"notes {MARKUP}")
    assert [each["raw"] for each in rest if "raw" in each][-1] == f"reply {MARKUP}"
    lists = [each["value"] for each in rest if isinstance(each.get("value"), list)]
    assert MARKUP in [element["label"] for elements in lists for element in elements]
