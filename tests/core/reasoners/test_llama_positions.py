"""Qwen-VL numbers a picture by rows and columns. llama.cpp's own helper is the judge of ours."""

import ctypes
import threading
from contextlib import ExitStack

import numpy as np
import pytest

from mobile_explorer_core._reasoners.llama.messages import Ask, Options
from mobile_explorer_core._record.request import Message, Prompt
from tests.support.models import tiny_qwen3vl
from tests.support.models.model_requests import frame, pictures_of

pytestmark = pytest.mark.vlm

TALL, WIDE = frame(1, (320, 704)), frame(2, (704, 320))


def prompt(*parts):
    return Prompt((Message("system", ("Operate the phone.",)), Message("user", parts)))


FIRST = prompt("Goal: one\n", TALL, "What now?")


def last_logits_and_position(loaded):
    from llama_cpp import llama_cpp as llama

    shape = (llama.llama_vocab_n_tokens(loaded.vocab),)
    logits = np.ctypeslib.as_array(llama.llama_get_logits_ith(loaded.context, -1), shape).copy()
    return logits, llama.llama_memory_seq_pos_max(llama.llama_get_memory(loaded.context), 0)


def by_the_helper(loaded, asked):
    from llama_cpp import llama_cpp as llama
    from llama_cpp import mtmd_cpp as mtmd

    from mobile_explorer_core._reasoners.llama.inference import _bitmap

    llama.llama_memory_clear(llama.llama_get_memory(loaded.context), True)
    text, add_start = loaded.render(asked)
    source = ctypes.byref(mtmd.mtmd_input_text(text, len(text), add_start, True))
    with ExitStack() as native:
        each = [_bitmap(picture, native) for picture in pictures_of(asked)]
        bitmaps = (mtmd.mtmd_bitmap_p_ctypes * len(each))(*each)
        chunks = mtmd.mtmd_input_chunks_init()
        native.callback(mtmd.mtmd_input_chunks_free, chunks)
        assert mtmd.mtmd_tokenize(loaded.vision, chunks, source, bitmaps, len(each)) == 0
        end = ctypes.byref(llama.llama_pos())
        arguments = loaded.vision, loaded.context, chunks, 0, 0, loaded.batch, True, end
        assert mtmd.mtmd_helper_eval_chunks(*arguments) == 0
    return last_logits_and_position(loaded)


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    from llama_cpp import llama_cpp as llama
    from llama_cpp import mtmd_cpp as mtmd

    files = tiny_qwen3vl.write(tmp_path_factory.mktemp("qwen"))
    yield Options(*files, threads=1, gpu_layers=0, context_size=2048, image_tokens=1024)
    # The log's callback goes with the models, and other tests share this process.
    mtmd.mtmd_helper_log_set(llama.llama_log_callback(), None)
    llama.llama_log_set(llama.llama_log_callback(), None)


@pytest.mark.parametrize(
    ("earlier", "asked", "keeps_the_picture"),
    [
        (None, FIRST, False),
        (None, prompt(TALL, "Before.\n" * 80, WIDE, "After."), False),
        (FIRST, FIRST, True),
        (FIRST, prompt("Goal: one\n", TALL, "That was unusable. Again?"), True),
        (FIRST, prompt("Goal: one\n", TALL, "What now?", WIDE, "And now?"), True),
        (FIRST, prompt("Goal: one\n", WIDE, "What now?"), False),
        (FIRST, prompt("Goal: two\n", TALL, "What now?"), False),
    ],
    ids=["empty", "two pictures", "same", "new question", "longer", "new picture", "new goal"],
)
def test_our_logits_equal_the_helpers(options, earlier, asked, keeps_the_picture):
    from mobile_explorer_core._reasoners.llama.inference import Inference

    inference = Inference(options, threading.Event(), lambda fraction: None)
    if earlier:
        assert inference.complete(Ask(earlier, 8), lambda text: None).usage.reply_tokens
    usage = inference.complete(Ask(asked, 0), lambda text: None).usage
    ours, our_position = last_logits_and_position(inference._loaded)
    theirs, their_position = by_the_helper(inference._loaded, asked)
    assert (usage.cached_tokens > 0) == bool(earlier)
    assert (usage.cached_tokens > 10 * 22) == keeps_the_picture
    assert our_position == their_position
    # Batches of other sizes round differently in the cache's half precision.
    np.testing.assert_allclose(ours, theirs, atol=0.02 if earlier else 1e-5)
