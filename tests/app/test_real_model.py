"""Whole runs with SmolVLM, in real time. It is too small to plan, so no test asks for success."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from mobile_explorer_app import main, run
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import OUTLINE, PROMPT
from mobile_explorer_sessions import Session
from tests.support.models import smolvlm
from tests.support.models.llama_server import llama_server
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.rigged import RiggedPhone

pytestmark = [pytest.mark.vlm, pytest.mark.timeout(600)]

GOAL = "Turn on dark theme"


def run_command(capsys, *options):
    """What `run --json` prints, and the session's state."""
    main(["run", GOAL, "--max-steps", "1", "--json", *options])
    printed = json.loads(capsys.readouterr().out)
    assert printed["outcome"] in ("done", "gave_up", "step_limit", "stopped"), printed["error"]
    with Session(printed["session"]) as session:
        return printed, session.state()


def answers(state):
    return [event for event in state.events if isinstance(event, ev.ModelAnswered)]


def test_probes_and_rollbacks_fall_within_inference_and_the_next_prompt_holds_the_hints():
    settings = smolvlm.settings(mmproj=str(smolvlm.PROJECTOR), max_steps=2)
    phone = RiggedPhone(WallClock())
    phone.truth.start_on("settings")
    with closing(open_reasoner(settings)) as model:
        # The prompt and the inference are whole. Only the choice is narrowed, since a model that
        # wanders off or finishes at once leaves no screen for the hints to be about.
        grammar = r'root ::= "Reason: " [a-zA-Z ]{1,40} "\nAction: wait"'
        whole_prompt = model.prompt
        model.prompt = lambda request: replace(whole_prompt(request), grammar=grammar)
        recorded = run(GOAL, settings, device=phone, reasoner=model)
    assert (recorded.summary.outcome, recorded.summary.error) == ("step_limit", None)
    with Session(recorded.session) as session:
        first, second = session.state().steps
        hints = OUTLINE.load(session, second.hints.guidance).given
        prompts = [PROMPT.load(session, step.calls[0].asked.prompt) for step in (first, second)]

    [call] = first.calls
    usage = call.answered.usage
    inference = usage.encode_seconds + usage.prefill_seconds + usage.decode_seconds
    within = [probe for probe in first.probes if probe.finished.time < call.asked.time + inference]
    assert any(probe.rollbacks and probe.finished.result == "restored" for probe in within)
    assert all(probe.started.time >= call.asked.time for probe in within)

    before, after = ("".join(part.text for part in prompt.parts) for prompt in prompts)
    assert any(hint.found == "Dark theme" for hint in hints)
    assert all(hint.text in after and hint.text not in before for hint in hints)
    assert second.calls[0].answered.usage.cached_tokens > 200


def test_the_command_runs_a_gguf_file_with_its_own_choices(capsys):
    settings = smolvlm.settings()
    printed, state = run_command(capsys, "--model", settings.model, "--mmproj", settings.mmproj)
    assert printed["model"] == smolvlm.MODEL.stem
    assert printed["probes"]
    assert all(answer.action and answer.usage.image_tokens for answer in answers(state))


@pytest.fixture(scope="module")
def served():
    with llama_server(smolvlm.settings()) as port:
        yield port


@pytest.mark.parametrize("model", ["http://127.0.0.1:{port}/v1", "phone:8080"])
def test_a_run_goes_through_uiautomator2_and_llama_server(served, capsys, model):
    with serve_phone(clock=WallClock()) as adb:
        adb.ports[8080] = served
        printed, state = run_command(
            capsys, "--device", "adb", "--model", model.format(port=served), "--yes"
        )
    assert (printed["model"], printed["simulated"]) == (smolvlm.MODEL.name, False)
    assert all(answer.action and answer.usage.prompt_tokens > 300 for answer in answers(state))
    sent = [event.action.kind for event in state.events if isinstance(event, ev.InputStarted)]
    assert printed["probes"]
    assert sent.count("tap") == [action.kind for action in adb.android.inputs].count("tap")
