"""Finding a dialect, and a user's own instructions for it."""

import importlib
import pkgutil
import re
from pathlib import Path

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners import dialects
from mobile_explorer_core._reasoners.prompting.dialect import Dialect

MAX_PROMPT_FILE_BYTES = 200_000


def _discover() -> dict[str, type[Dialect]]:
    found = {}
    for entry in pkgutil.iter_modules(dialects.__path__, f"{dialects.__name__}."):
        for value in vars(importlib.import_module(entry.name)).values():
            if isinstance(value, type) and issubclass(value, Dialect) and "name" in vars(value):
                found[value.name] = value
    return dict(sorted(found.items(), key=lambda item: (item[0] != "indexed", item[0])))


DIALECTS = _discover()


def choose_dialect(chosen: str | None, model_name: str) -> type[Dialect]:
    """The dialect that was asked for, else the one that the model's name suggests."""
    if chosen:
        if (kind := DIALECTS.get(chosen.strip().lower())) is None:
            raise UsageError(f"There is no dialect {chosen!r}. Choose from: {', '.join(DIALECTS)}.")
        return kind
    name = re.sub(r"[\s_]", "-", model_name.lower())
    fitting = [kind for kind in DIALECTS.values() if kind.models and re.search(kind.models, name)]
    # A fine-tune's name may also mention the model that it was made from.
    return min(fitting, key=lambda kind: kind.base_model, default=DIALECTS["indexed"])


def read_prompt_file(name: str) -> str:
    path = Path(name).expanduser()
    try:
        if path.stat().st_size > MAX_PROMPT_FILE_BYTES:
            raise UsageError(f"The prompt file {path} is over {MAX_PROMPT_FILE_BYTES // 1000} kB.")
        text = path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise UsageError(f"Cannot read the prompt file {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"The prompt file {path} is not UTF-8 text. Save it as UTF-8.") from error
    if "\0" in text:
        raise UsageError(f"The prompt file {path} holds NUL characters. Save it as UTF-8 text.")
    if not text:
        raise UsageError(f"The prompt file {path} is empty.")
    return text
