"""Loading a model through llama.cpp's own interface. Imported only in the child process."""

import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llama_cpp import llama_cpp as llama
from llama_cpp import mtmd_cpp as mtmd
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners.llama.messages import Options
from mobile_explorer_core._record.request import Prompt

_BATCH = 512
_LOG_LEVEL_ERROR = 4


class LoadedModel:
    """The native handles. They are never freed, as the process ends with them."""

    def __init__(self, options: Options, progress: Callable[[float], None]) -> None:
        self.errors: list[str] = []
        # Stands for a picture in the prompt's text, so it must be nothing that a screen can show.
        self._marker = f"<{uuid.uuid4().hex}>"
        self._log = llama.llama_log_callback(self._note)
        llama.llama_log_set(self._log, None)
        mtmd.mtmd_helper_log_set(self._log, None)
        llama.llama_backend_init()
        self.model = self._load_model(options, progress)
        self.vocab = llama.llama_model_get_vocab(self.model)
        self._format = self._load_template(options)
        self.vision = self._load_projector(options) if options.projector else None
        # Some models attend both ways within a picture, which must then fit in one batch.
        whole = self.vision and mtmd.mtmd_decode_use_non_causal(self.vision, None)
        self.batch = max(_BATCH, options.image_tokens) if whole else _BATCH
        self.context = self._make_context(options)

    def render(self, prompt: Prompt) -> tuple[bytes, bool]:
        """The prompt in the model's chat template, and whether a start token is still to add."""
        messages = [
            {
                "role": "user" if message.role == "tool" else message.role,
                "content": "".join(
                    p if isinstance(p, str) else self._marker for p in message.parts
                ),
            }
            for message in prompt.messages
        ]
        text: str = self._format(messages=messages, enable_thinking=False).prompt
        start = self._format.bos_token
        return text.encode(errors="replace"), not (start and text.startswith(start))

    def cause(self) -> str:
        """llama.cpp's own words for the failure just met."""
        return f" ({self.errors[0][:200]})" if self.errors else ""

    def _note(self, level: int, text: bytes, _: object) -> None:
        if level == _LOG_LEVEL_ERROR and len(self.errors) < 10:
            self.errors.append(" ".join(text.decode(errors="replace").split()))

    def _load_model(self, options: Options, progress: Callable[[float], None]) -> Any:
        def report(fraction: float, _: object) -> bool:
            progress(fraction)
            return True

        parameters = llama.llama_model_default_params()
        parameters.n_gpu_layers = options.gpu_layers
        parameters.progress_callback = llama.llama_progress_callback(report)
        if model := llama.llama_model_load_from_file(os.fsencode(options.model), parameters):
            return model
        raise UsageError(
            f"llama.cpp cannot load {options.model.name}{self.cause()}. "
            f"Check that it is the model, not the projector. {_if_cut_short(options.model)}"
        )

    def _load_template(self, options: Options) -> Any:
        if not (template := llama.llama_model_chat_template(self.model, None)):
            raise UsageError(f"{options.model.name} has no chat template. Use an instruct model.")
        start, end = (
            llama.llama_vocab_get_text(self.vocab, token).decode() if token >= 0 else ""
            for token in (llama.llama_vocab_bos(self.vocab), llama.llama_vocab_eos(self.vocab))
        )
        return Jinja2ChatFormatter(template.decode(), eos_token=end, bos_token=start)

    def _load_projector(self, options: Options) -> Any:
        assert options.projector is not None
        parameters = mtmd.mtmd_context_params_default()
        parameters.use_gpu = options.gpu_layers != 0
        parameters.n_threads = options.threads
        parameters.print_timings = False
        parameters.warmup = False
        parameters.media_marker = self._marker.encode()
        parameters.image_max_tokens = options.image_tokens
        vision = mtmd.mtmd_init_from_file(os.fsencode(options.projector), self.model, parameters)
        if vision and mtmd.mtmd_support_vision(vision):
            return vision
        raise UsageError(
            f"llama.cpp cannot use {options.projector.name} as the vision projector of "
            f"{options.model.name}{self.cause()}. Both must come from the same model. "
            + _if_cut_short(options.projector)
        )

    def _make_context(self, options: Options) -> Any:
        parameters = llama.llama_context_default_params()
        parameters.n_ctx = options.context_size
        parameters.n_batch = parameters.n_ubatch = self.batch
        parameters.n_threads = parameters.n_threads_batch = options.threads
        if context := llama.llama_init_from_model(self.model, parameters):
            return context
        raise UsageError(
            f"llama.cpp cannot make a context of {options.context_size} tokens{self.cause()}. "
            "Lower context_size or gpu_layers."
        )


def _if_cut_short(file: Path) -> str:
    """The hub's cache holds a link, and would only link to the same bytes again."""
    return f"If it is cut short, delete {file.resolve()}, and download it again."
