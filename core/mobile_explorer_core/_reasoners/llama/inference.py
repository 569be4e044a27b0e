"""Answering prompts, with what they share kept in the KV cache. Imported only in the child.

llama-cpp-python's own chat handler clears that cache at every call, cannot bound image tokens and
cannot be cancelled, which is why this goes to the lower interface.
"""

import codecs
import ctypes
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from llama_cpp import llama_cpp as llama
from llama_cpp import mtmd_cpp as mtmd

from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._reasoners.interface.backend import Completion, ContextFullError
from mobile_explorer_core._reasoners.llama.loading import LoadedModel
from mobile_explorer_core._reasoners.llama.messages import Ask, Options
from mobile_explorer_core._reasoners.llama.sampling import Sampler
from mobile_explorer_core._record.request import Prompt, Usage
from mobile_explorer_core._screens.frame import Frame

_FEWEST_REPLY_TOKENS = 128
_ENCODED_BYTES_KEPT = 256 * 2**20


@dataclass(frozen=True, slots=True)
class _Tile:
    """A picture, or one of the pieces that the model cuts it into."""

    picture: bytes
    number: int
    tokens: int
    positions: int
    """Fewer than `tokens` in models that number a picture by rows and columns."""
    chunk: Any = field(compare=False)


#: A text token or a tile.
_Unit = int | _Tile


class Inference:
    def __init__(
        self, options: Options, cancelled: threading.Event, progress: Callable[[float], None]
    ) -> None:
        self._loaded = LoadedModel(options, progress)
        self._context = self._loaded.context
        self._context_size = options.context_size
        self._cancelled = cancelled
        self._abort = llama.ggml_abort_callback(lambda _: cancelled.is_set())
        self._batch = llama.llama_batch_init(self._loaded.batch, 0, 1)
        self._cached: list[_Unit] = []
        self._encoded: OrderedDict[_Tile, ctypes.Array[ctypes.c_float]] = OrderedDict()

    def complete(self, ask: Ask, stream: Callable[[str], None]) -> Completion:
        began = time.monotonic()
        self._loaded.errors.clear()
        with ExitStack() as native:
            units = self._tokenise(ask.prompt, native)
            room = self._context_size - _tokens(units)
            if room < min(ask.reply_tokens, _FEWEST_REPLY_TOKENS):
                raise ContextFullError(
                    f"A prompt of {_tokens(units)} tokens does not fit "
                    f"a context_size of {self._context_size}."
                )
            kept = self._keep_shared_prefix(units)
            encoding = self._prefill(units[kept:])
        prefilled = time.monotonic()
        text, count, ended = self._generate(ask.prompt.grammar, min(ask.reply_tokens, room), stream)
        usage = Usage(
            prompt_tokens=_tokens(units),
            cached_tokens=_tokens(units[:kept]),
            image_tokens=sum(unit.tokens for unit in units if isinstance(unit, _Tile)),
            reply_tokens=count,
            encode_seconds=encoding,
            prefill_seconds=prefilled - began - encoding,
            decode_seconds=time.monotonic() - prefilled,
        )
        return Completion(text, usage, cut_short=not ended)

    def _tokenise(self, prompt: Prompt, native: ExitStack) -> list[_Unit]:
        text, add_start = self._loaded.render(prompt)
        frames = [p for message in prompt.messages for p in message.parts if isinstance(p, Frame)]
        if not frames:
            tokens = (llama.llama_token * (len(text) + 8))()
            count = llama.llama_tokenize(
                self._loaded.vocab, text, len(text), tokens, len(tokens), add_start, True
            )
            return list(tokens[:count])
        if self._loaded.vision is None:
            raise ReasonerError("This agent sends pictures: add the model's --mmproj file.")
        bitmaps = (mtmd.mtmd_bitmap_p_ctypes * len(frames))(*(_bitmap(f, native) for f in frames))
        chunks = mtmd.mtmd_input_chunks_init()
        native.callback(mtmd.mtmd_input_chunks_free, chunks)
        source = ctypes.byref(mtmd.mtmd_input_text(text, len(text), add_start, True))
        status = mtmd.mtmd_tokenize(self._loaded.vision, chunks, source, bitmaps, len(frames))
        self._check(status, "split the prompt into tokens")
        return list(_units(chunks))

    def _keep_shared_prefix(self, units: list[_Unit]) -> int:
        """Drop from the cache what this prompt does not start with; give how much stays."""
        # The last token is always evaluated, for its logits.
        pairs = enumerate(zip(self._cached, units[:-1], strict=False))
        most = min(len(self._cached), len(units) - 1)
        del self._cached[next((i for i, (old, new) in pairs if old != new), most) :]
        memory = llama.llama_get_memory(self._context)
        if not llama.llama_memory_seq_rm(memory, 0, self._position(), -1):
            # Recurrent models cannot be wound back.
            llama.llama_memory_clear(memory, True)
            self._cached.clear()
        return len(self._cached)

    def _prefill(self, units: list[_Unit]) -> float:
        """Evaluate the units, and give the seconds of that which went on encoding pictures."""
        encoding = 0.0
        with self._interruptible():
            for _, group in groupby(units, type):
                run = list(group)
                tokens = [unit for unit in run if isinstance(unit, int)]
                for start in range(0, len(tokens), self._loaded.batch):
                    self._evaluate(tokens[start : start + self._loaded.batch])
                for tile in (unit for unit in run if isinstance(unit, _Tile)):
                    began = time.monotonic()
                    embedding = self._encode(tile)
                    encoding += time.monotonic() - began
                    self._evaluate_tile(tile, embedding)
        llama.llama_synchronize(self._context)
        return encoding

    def _generate(
        self, grammar: str, limit: int, stream: Callable[[str], None]
    ) -> tuple[str, int, bool]:
        """The reply, its tokens, and whether the model itself ended it."""
        vocab, text = self._loaded.vocab, ""
        shape = (llama.llama_vocab_n_tokens(vocab),)
        # A character may be spread over several tokens.
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        buffer = ctypes.create_string_buffer(1024)
        with closing(Sampler(vocab, grammar)) as sampler:
            for count in range(limit):
                logits = llama.llama_get_logits_ith(self._context, -1)
                token = sampler.next(np.ctypeslib.as_array(logits, shape))
                if llama.llama_vocab_is_eog(vocab, token):
                    return text, count, True
                size = llama.llama_token_to_piece(vocab, token, buffer, len(buffer), 0, True)
                if piece := decoder.decode(buffer.raw[: max(size, 0)]):
                    text += piece
                    stream(piece)
                self._evaluate([token])
        return text, limit, False

    def _evaluate(self, tokens: list[int]) -> None:
        # Left to itself, llama.cpp goes on from the cache's last position. In Qwen-VL that is where
        # a picture starts, as all its patches share one.
        batch, first = self._batch, self._position()
        batch.n_tokens = len(tokens)
        for i, token in enumerate(tokens):
            batch.token[i], batch.pos[i] = token, first + i
            batch.n_seq_id[i], batch.seq_id[i][0] = 1, 0
            batch.logits[i] = i == len(tokens) - 1
        status = llama.llama_decode(self._context, batch)
        if status == 0:
            self._cached += tokens
        self._check(status, "evaluate the prompt")

    def _encode(self, tile: _Tile) -> "ctypes.Array[ctypes.c_float]":
        """Encodings are kept, as an unchanged screen or a dialect's history repeats a picture."""
        if tile not in self._encoded:
            vision = self._loaded.vision
            self._check(mtmd.mtmd_encode_chunk(vision, tile.chunk), "encode the screenshot")
            width = llama.llama_model_n_embd_inp(self._loaded.model)
            embedding = (ctypes.c_float * (tile.tokens * width))()
            ctypes.memmove(embedding, mtmd.mtmd_get_output_embd(vision), ctypes.sizeof(embedding))
            while self._encoded and (
                sum(map(ctypes.sizeof, self._encoded.values())) > _ENCODED_BYTES_KEPT
            ):
                self._encoded.popitem(last=False)
            self._encoded[tile] = embedding
        self._encoded.move_to_end(tile)
        return self._encoded[tile]

    def _evaluate_tile(self, tile: _Tile, embedding: "ctypes.Array[ctypes.c_float]") -> None:
        status = mtmd.mtmd_helper_decode_image_chunk(
            *(self._loaded.vision, self._context, tile.chunk, embedding, self._position(), 0),
            *(self._loaded.batch, ctypes.byref(llama.llama_pos())),
            *(mtmd.mtmd_helper_post_decode_callback(), None),
        )
        if status == 0:
            self._cached.append(tile)
        self._check(status, "evaluate the screenshot")

    def _position(self) -> int:
        return sum(unit.positions if isinstance(unit, _Tile) else 1 for unit in self._cached)

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Let a cancel stop a long batch. Single tokens are quicker without the callback."""
        llama.llama_set_abort_callback(self._context, self._abort, None)
        try:
            yield
        finally:
            llama.llama_set_abort_callback(self._context, llama.ggml_abort_callback(), None)

    def _check(self, status: int, task: str) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        if status != 0:
            raise ReasonerError(f"llama.cpp could not {task}{self._loaded.cause()}.")


def _tokens(units: list[_Unit]) -> int:
    return sum(unit.tokens if isinstance(unit, _Tile) else 1 for unit in units)


def _bitmap(frame: Frame, native: ExitStack) -> Any:
    pixels = frame.image().tobytes()
    data = (ctypes.c_uint8 * len(pixels)).from_buffer_copy(pixels)
    bitmap = mtmd.mtmd_bitmap_init(*frame.size, data)
    native.callback(mtmd.mtmd_bitmap_free, bitmap)
    mtmd.mtmd_bitmap_set_id(bitmap, frame.sha.encode())
    return bitmap


def _units(chunks: Any) -> Iterator[_Unit]:
    tiles: Counter[bytes] = Counter()
    for index in range(mtmd.mtmd_input_chunks_size(chunks)):
        chunk = mtmd.mtmd_input_chunks_get(chunks, index)
        if mtmd.mtmd_input_chunk_get_type(chunk) == mtmd.MTMD_INPUT_CHUNK_TYPE_TEXT:
            count = ctypes.c_size_t()
            tokens = mtmd.mtmd_input_chunk_get_tokens_text(chunk, ctypes.byref(count))
            yield from tokens[: count.value]
        else:
            picture = mtmd.mtmd_input_chunk_get_id(chunk)
            tiles[picture] += 1
            size = mtmd.mtmd_input_chunk_get_n_tokens(chunk), mtmd.mtmd_input_chunk_get_n_pos(chunk)
            yield _Tile(picture, tiles[picture], *size, chunk)
