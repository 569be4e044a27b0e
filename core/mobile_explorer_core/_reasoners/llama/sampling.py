"""Choosing the next token. Imported only in the child process."""

import ctypes
from typing import Any

import numpy as np
from llama_cpp import llama_cpp as llama
from numpy.typing import NDArray

from mobile_explorer_core._basics.errors import ReasonerError

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
_SHORTLIST = 64


class Sampler:
    """Takes the likeliest token that the grammar allows, so the same prompt gets the same reply."""

    def __init__(self, vocab: Any, grammar: str) -> None:
        self._grammar = None
        if grammar:
            self._grammar = llama.llama_sampler_init_grammar(vocab, grammar.encode(), b"root")
            if not self._grammar:
                raise ReasonerError("llama.cpp cannot read the dialect's grammar.")

    def next(self, logits: NDArray[np.float32]) -> int:
        best = int(logits.argmax())
        if self._grammar is None:
            return best
        # Holding the whole vocabulary against the grammar can cost more than the model does.
        token = self._best_allowed(np.array([best]), logits)
        if token is None:
            token = self._best_allowed(np.argpartition(logits, -_SHORTLIST)[-_SHORTLIST:], logits)
        if token is None:
            token = self._best_allowed(np.arange(len(logits)), logits)
        if token is None:
            raise ReasonerError("The model has no token that the dialect's grammar allows.")
        llama.llama_sampler_accept(self._grammar, token)
        return token

    def close(self) -> None:
        if self._grammar is not None:
            llama.llama_sampler_free(self._grammar)

    def _best_allowed(self, tokens: NDArray[np.intp], logits: NDArray[np.float32]) -> int | None:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"], candidates["logit"] = tokens, logits[tokens]
        pointer = candidates.ctypes.data_as(llama.llama_token_data_p)
        array = llama.llama_token_data_array(pointer, len(tokens), -1, False)
        llama.llama_sampler_apply(self._grammar, ctypes.byref(array))
        best = candidates[candidates["logit"].argmax()]
        return int(best["id"]) if np.isfinite(best["logit"]) else None
