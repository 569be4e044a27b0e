"""An editor for each setting, with its limits taken from `Settings`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.widgets.basic import button, holding, named, row
from mobile_explorer_app._window.widgets.dialogs import choose_path
from mobile_explorer_core._settings.settings import Settings

_AUTOMATIC = "automatic"
_MODELS = "GGUF models (*.gguf)"


@dataclass(frozen=True, slots=True)
class Field:
    title: str
    about: str
    unit: str = ""
    files: str = ""
    """The kinds of file to browse for."""


FIELDS = {
    "max_steps": Field("Step limit", "The run ends after this many steps"),
    "budget": Field(
        "Probing budget τ", "Time for probes in a step; by default, the model's latency", " s"
    ),
    "hint_tokens": Field("Hint tokens", "The most that hints may add to a prompt"),
    "alignment_delta": Field(
        "Alignment threshold", "The pHash distance within which a probe saw this screen", " bits"
    ),
    "seed": Field("Seed", "For the virtual phone, the navigator and random choices"),
    "multilingual_model": Field(
        "Multilingual model", "A sentence-transformers model, for languages other than English"
    ),
    "think_time": Field("Navigator's think time", "How long the stand-in pretends to think", " s"),
    "think_jitter": Field("Think time jitter", "The fraction by which that varies either way"),
    "model": Field(
        "Model",
        "A preset, PATH.gguf, hf:OWNER/REPO[:QUANT], http://HOST/v1 or phone:PORT",
        files=_MODELS,
    ),
    "mmproj": Field("Projector", "The mmproj file that goes with a GGUF file", files=_MODELS),
    "model_name": Field("Name on the server", "Needed if the server offers several models"),
    "dialect": Field(
        "Dialect", "The format of prompts and replies; by default, by the model's name"
    ),
    "prompt_file": Field(
        "Prompt file", "The model's own instructions, in place of ours", files="*"
    ),
    "resolution": Field("Screenshot size", "Screenshots are shrunk to fit this, as in 540x1200"),
    "gpu_layers": Field("GPU layers", "How many layers llama.cpp puts on the GPU; -1 for all"),
    "threads": Field("Threads", "Processor threads for llama.cpp"),
    "context_size": Field("Context size", "The model's context", " tokens"),
    "image_tokens": Field("Image tokens", "The most that one screenshot may take", " tokens"),
    "reply_tokens": Field("Reply tokens", "The most for one reply, thinking included", " tokens"),
    "model_timeout": Field("Timeout", "How long to wait for an answer", " s"),
    "outage_timeout": Field("Outage timeout", "How long to wait for a server that is away", " s"),
}


@dataclass(frozen=True, slots=True)
class Editor:
    widget: QWidget
    read: Callable[[], object]


def editor(name: str, settings: Settings) -> Editor:
    value, optional = getattr(settings, name), Settings.model_fields[name].default is None
    if name == "dialect":
        return _dialects(value)
    described = _schemas()[name]
    schema = described.get("anyOf", [described])[0]
    if schema["type"] == "string" or name == "seed":
        return _text(FIELDS[name], "" if value is None else str(value), optional)
    return _number(FIELDS[name], value, optional, schema)


@cache
def _schemas() -> dict[str, dict[str, Any]]:
    return dict(Settings.model_json_schema()["properties"])


def _text(field: Field, value: str, optional: bool) -> Editor:
    line = named(QLineEdit(value, placeholderText=field.about), field.title, field.about)
    widget: QWidget = line
    if field.files:
        browse = button(
            "Browse…",
            lambda: choose_path(
                line, field.title, lambda path: line.setText(str(path)), field.files
            ),
        )
        widget = holding(row(line, named(browse, f"Browse for the {field.title.lower()}")))
    return Editor(widget, lambda: line.text().strip() or (None if optional else ""))


def _number(field: Field, value: float | None, optional: bool, schema: dict[str, Any]) -> Editor:
    box = named(QDoubleSpinBox(suffix=field.unit), field.title, field.about)
    fraction = schema["maximum"] <= 1
    box.setDecimals(0 if schema["type"] == "integer" else 2 if fraction else 1)
    box.setSingleStep(0.05 if fraction else 1)
    least = schema.get("minimum", 1)
    box.setRange(least - optional, schema["maximum"])
    box.setSpecialValueText(_AUTOMATIC if optional else "")
    box.setValue(box.minimum() if value is None else value)
    shown = box.value()

    def read() -> float | None:
        # Left alone, it keeps digits that the box does not show.
        return value if box.value() == shown else None if box.value() < least else box.value()

    return Editor(box, read)


def _dialects(value: str | None) -> Editor:
    def names() -> list[str]:
        from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS

        return [name for name in DIALECTS if name != value]

    box = named(QComboBox(), FIELDS["dialect"].title, FIELDS["dialect"].about)
    box.addItems([_AUTOMATIC, *filter(None, [value])])
    box.setCurrentIndex(box.count() - 1)
    run_job(box, names, box.addItems, box.setStatusTip)
    return Editor(box, lambda: box.currentText() if box.currentIndex() else None)
