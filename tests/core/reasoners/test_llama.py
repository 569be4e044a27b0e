import ctypes
import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from mobile_explorer_core._basics.errors import ReasonerError, UsageError
from mobile_explorer_core._reasoners.dialects.indexed import Indexed
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record.request import Message, Prompt, Route, Turn
from mobile_explorer_core._screens.actions import Action
from tests.support.models import smolvlm
from tests.support.models.model_requests import ELEMENTS, a_request, frame, no_progress

pytestmark = pytest.mark.vlm

QUICK = a_request(picture="none")
ROOT = Path(__file__).parents[3]


def loaded(**changes):
    reasoner = open_reasoner(smolvlm.settings(**changes))
    reasoner.load(no_progress)
    return closing(reasoner)


@pytest.fixture(scope="module")
def model():
    with loaded(context_size=2048) as reasoner:
        yield reasoner


def forced(grammar, *parts):
    return Prompt((Message("user", parts or ("Speak.",)),), f"root ::= {grammar}")


def say_back(model):
    return model.start(QUICK, forced('"Action: back"')).result()


def test_answers_with_a_valid_action_and_accounts_for_its_time(model):
    pieces = []
    reply = model.start(a_request(), on_text=pieces.append).result()
    usage = reply.usage
    assert reply.action is not None
    assert len(pieces) > 1
    assert "".join(pieces) == reply.raw
    assert 0 < usage.image_tokens < usage.prompt_tokens
    phases = usage.encode_seconds, usage.prefill_seconds, usage.decode_seconds
    assert min(phases) > 0
    assert sum(phases) <= reply.seconds


def test_the_model_sees_the_screenshot(model):
    prompt = Prompt((Message("user", (frame(), "What does the heading say?")),))
    assert "settings" in model.start(QUICK, prompt).result().raw.lower()


def test_only_what_changed_is_evaluated_again(model):
    first = a_request(frame=frame(1), goal="Find the font size")
    second = replace(first, frame=frame(2), history=(Turn(Action("back")),))
    retry = replace(second, correction="The reply is empty.")
    one, two, three = (
        model.start(each, replace(model.prompt(each), grammar='root ::= "back"')).result().usage
        for each in (first, second, retry)
    )
    words = one.prompt_tokens - one.image_tokens
    # The instructions and the goal, which are most of the words, come before what changed.
    assert words * 2 / 3 < two.cached_tokens < words
    assert three.cached_tokens > two.prompt_tokens - 10
    assert three.encode_seconds == 0


def test_a_reused_cache_gives_the_answer_of_a_fresh_one(model):
    def name(animal):
        words = f"Here is a fact. My pet is a {animal}. What animal is my pet? Answer in one word."
        return model.start(QUICK, forced('" "? ([Hh] "orse" | [Rr] "abbit")', words)).result()

    assert name("horse").raw.strip().lower() == "horse"
    second = name("rabbit")
    assert second.usage.cached_tokens > 8
    assert second.raw.strip().lower() == "rabbit"


def test_characters_split_over_tokens_stream_whole(model):
    pieces = []
    reply = model.start(QUICK, forced('"answer \\"שלום 你好 🙂\\""'), pieces.append).result()
    assert reply.action == Action("answer", text="שלום 你好 🙂")
    assert "�" not in "".join(pieces)


def test_a_reply_that_reaches_its_limit_is_no_action(model, monkeypatch):
    monkeypatch.setattr(model, "_settings", smolvlm.settings(reply_tokens=64))
    reply = model.start(QUICK, forced('"tap 3" "\\n."{100}')).result()
    assert reply.raw.startswith("tap 3\n")
    assert (reply.action, reply.usage.reply_tokens) == (None, 64)


def test_a_long_run_fits_the_real_context(model):
    turn = Turn(Action("type", text="xq7 你好 zzkj " * 9), "设置")
    request = replace(QUICK, history=(turn,) * 500)
    prompt = replace(model.prompt(request), grammar='root ::= "back"')
    assert 500 < model.start(request, prompt).result().usage.prompt_tokens <= 2048 - 512


def test_a_goal_that_cannot_fit_says_so(model):
    with pytest.raises(ReasonerError, match="context_size of 2048"):
        model.start(replace(QUICK, goal="1 2 3 " * 1000)).result()


@pytest.mark.parametrize(
    "prompt",
    [
        forced('"a"', frame(3), frame(4), frame(5)),
        forced('"a"', "one two " * 700),
        forced('"ab "{400}'),
    ],
    ids=["encoding", "prefill", "decoding"],
)
def test_a_cancelled_reply_never_reaches_the_next_call(model, prompt):
    say_back(model)
    call = model.start(QUICK, prompt)
    assert not call.done(0.3)
    call.cancel()
    assert call.done()
    with pytest.raises(CancelledError):
        call.result()
    assert say_back(model).raw == "Action: back"


def test_a_child_that_crashes_while_answering_is_replaced(model):
    say_back(model)
    child, began = psutil.Process(model.backend.pid), threading.Event()
    call = model.start(QUICK, forced('"ab "{60} "\\nAction: home"'), lambda _: began.set())
    assert began.wait(60)
    child.kill()
    assert call.result().action == Action("home")
    assert model.backend.pid != child.pid


def test_a_stuck_child_is_replaced():
    with loaded(model_timeout=4) as model:
        child = psutil.Process(model.backend.pid)
        child.suspend()
        assert say_back(model).action == Action("back")
        assert not child.is_running()


def test_closing_ends_the_child_even_while_it_works():
    with loaded() as model:
        child = psutil.Process(model.backend.pid)
        call = model.start(a_request())
    assert not child.is_running()
    with pytest.raises((CancelledError, ReasonerError)):
        call.result()
    assert model.backend.pid is None


def test_a_plain_script_runs_quietly_and_its_child_dies_with_it(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import time\n"
        "from mobile_explorer_core._reasoners.registry import open_reasoner\n"
        "from tests.support.models import model_requests, smolvlm\n"
        "model = open_reasoner(smolvlm.settings(mmproj=str(smolvlm.PROJECTOR)))\n"
        "model.load(model_requests.no_progress)\n"
        "model.start(model_requests.a_request()).done(1)\n"
        "print(model.backend.pid, flush=True)\n"
        "time.sleep(120)\n"
    )
    with subprocess.Popen(
        [sys.executable, script],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as program:
        try:
            child = psutil.Process(int(program.stdout.readline()))
        finally:
            program.kill()
        _, alive = psutil.wait_procs([child], timeout=5)
        assert not alive or child.status() == psutil.STATUS_ZOMBIE
        assert program.communicate() == (b"", b"")


def test_a_signal_to_the_whole_group_is_the_programs_to_act_on():
    script = (
        "import os, sys\n"
        "from mobile_explorer_core._reasoners.registry import open_reasoner\n"
        "from mobile_explorer_core._basics.stopping import STOP_SIGNALS, stopping_on_signals\n"
        "from tests.support.models import model_requests, smolvlm\n"
        "def signal_all(*_):\n"
        "    for number in STOP_SIGNALS:\n"
        "        with stopping_on_signals(lambda: None):\n"
        "            os.killpg(0, number)\n"
        "model = open_reasoner(smolvlm.settings())\n"
        "model.load(signal_all)\n"
        "child = model.backend.pid\n"
        "signal_all()\n"
        "model.start(model_requests.a_request(picture='none')).result()\n"
        "sys.exit(model.backend.pid != child)\n"
    )
    # It also ends without closing the model, which must not hold it up.
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, start_new_session=True, check=True)


def test_wrong_files_are_explained(tmp_path, capfd):
    half = tmp_path / "half é.gguf"
    with smolvlm.MODEL.open("rb") as whole:
        half.write_bytes(whole.read(5_000_000))
    with pytest.raises(UsageError, match=r"cannot load half é\.gguf \(.+\).* delete /.*half"):
        loaded(model=str(half))
    with pytest.raises(UsageError, match="as the vision projector"):
        loaded(mmproj=str(smolvlm.MODEL))
    assert capfd.readouterr() == ("", "")


def test_whatever_the_grammar_allows_is_a_valid_action():
    from llama_cpp import llama_cpp as llama

    from mobile_explorer_core._reasoners.llama.sampling import Sampler

    parameters = llama.llama_model_default_params()
    parameters.vocab_only = True
    words = llama.llama_model_load_from_file(os.fsencode(smolvlm.settings().model), parameters)
    vocab = llama.llama_model_get_vocab(words)
    pieces = [_piece(llama, vocab, token) for token in range(llama.llama_vocab_n_tokens(vocab))]
    # Single characters give each action its chance, and these two bring free text to an end.
    bias = np.array([(len(p) == 1) + 0.03 * (p in (b"\n", b'"')) for p in pieces], np.float32)
    random, kinds = np.random.default_rng(0), set()
    routes = (Route(3, ("a", "b")), Route(4, ("c",)))
    for elements in [ELEMENTS, ELEMENTS[2:], ELEMENTS[:1], ()] * 15:
        request, raw = replace(QUICK, elements=elements, routes=routes), b""
        with closing(Sampler(vocab, Indexed().grammar(request))) as sampler:
            while not llama.llama_vocab_is_eog(
                vocab, token := sampler.next(bias + random.random(len(bias), np.float32))
            ):
                raw += pieces[token]
        reply = Indexed().parse(raw.decode(errors="replace"), request)
        assert reply.action is not None, (raw, reply.problem)
        kinds.add(reply.action.kind)
    assert len(kinds) >= 11


def _piece(llama, vocab, token):
    buffer = ctypes.create_string_buffer(256)
    size = llama.llama_token_to_piece(vocab, token, buffer, len(buffer), 0, True)
    return buffer.raw[:size]
