import json
import re
from collections import Counter

import pytest

from tests.support.scripted_run import record
from tests.support.sessions.session_files import MARKUP, state_of


def spans(file):
    """With their attributes as a dictionary."""
    (line,) = file.read_text(encoding="ascii").splitlines()
    (resource,) = json.loads(line)["resourceSpans"]
    assert plain(resource["resource"]["attributes"])["service.name"] == "mobile-explorer"
    (scope,) = resource["scopeSpans"]
    return [span | {"attributes": plain(span["attributes"])} for span in scope["spans"]]


def plain(attributes):
    read = {"stringValue": str, "intValue": int, "boolValue": bool}
    return {
        each["key"]: read[kind](value)
        for each in attributes
        for kind, value in each["value"].items()
    }


def doing(operation, found):
    return [s for s in found if s["attributes"].get("gen_ai.operation.name") == operation]


def times(span):
    return int(span["startTimeUnixNano"]), int(span["endTimeUnixNano"])


def texts(messages):
    return [part["content"] for message in json.loads(messages) for part in message["parts"]]


def test_a_run_is_one_trace_whose_spans_nest(released, export):
    found = spans(export(released, "otlp"))
    by_id = {span["spanId"]: span for span in found}
    (trace,) = {span["traceId"] for span in found}
    (root,) = [span for span in found if not span["parentSpanId"]]
    assert re.fullmatch("[0-9a-f]{32}", trace)
    assert all(re.fullmatch("[0-9a-f]{16}", name) for name in by_id)
    assert len(by_id) == len(found)
    assert root["name"] == "invoke_agent explorer"
    assert times(root)[0] / 1e9 == pytest.approx(state_of(released).started.wall, abs=1e-3)
    for span in found[1:]:
        (start, end), (earliest, latest) = times(span), times(by_id[span["parentSpanId"]])
        assert earliest <= start <= end <= latest
    counts = Counter(span["name"].split()[0] for span in found)
    assert (counts["step"], counts["chat"], counts["probe"]) == (4, 4, 7)
    assert [each["name"] for each in root["events"]].count("side_effect_found") == 4
    (failed,) = [span for span in found if span["status"]]
    assert (failed["status"]["code"], failed["attributes"]["error.type"]) == (2, "not_restored")


def test_calls_and_inputs_have_the_genai_names(path, export):
    record(path)
    found = spans(export(path, "otlp"))
    chat, tool = doing("chat", found)[1], doing("execute_tool", found)[1]
    said = chat["attributes"]
    assert (chat["name"], chat["kind"], said["gen_ai.request.model"]) == (
        "chat Script",
        3,
        "Script",
    )
    assert (said["gen_ai.usage.input_tokens"], said["gen_ai.usage.output_tokens"]) == (900, 12)
    assert "Turn on dark theme" in " ".join(texts(said["gen_ai.input.messages"]))
    assert texts(said["gen_ai.output.messages"]) == ['{"action": "tap", "text": "Display"}']
    assert (times(chat)[1] - times(chat)[0]) / 1e9 == pytest.approx(8)
    assert (tool["name"], tool["attributes"]["gen_ai.tool.name"]) == ("execute_tool tap", "tap")
    assert json.loads(tool["attributes"]["gen_ai.tool.call.arguments"])["label"] == "Display"
    assert found[0]["attributes"]["gen_ai.agent.name"] == "sequential"
    assert found[0]["attributes"]["mobile_explorer.simulated"] is True


def test_markup_stays_text(marked_up, export):
    found = spans(export(marked_up, "otlp"))
    chat, tool = (doing(what, found)[-1]["attributes"] for what in ("chat", "execute_tool"))
    assert texts(found[0]["attributes"]["gen_ai.input.messages"]) == [f"goal {MARKUP}"]
    assert json.loads(tool["gen_ai.tool.call.arguments"])["label"] == MARKUP
    assert texts(chat["gen_ai.output.messages"]) == [f"reply {MARKUP}"]
