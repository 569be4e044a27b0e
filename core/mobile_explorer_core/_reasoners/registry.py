"""From a `--model` value to a reasoner."""

import re
from pathlib import Path
from typing import Literal

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.plug_ins import open_plug_in, plug_in_names
from mobile_explorer_core._reasoners.dialects.catalogue import choose_dialect
from mobile_explorer_core._reasoners.interface.backend import Backend
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._reasoners.llama.child import LlamaChild
from mobile_explorer_core._reasoners.llama.files import HubFiles, LocalFiles, presets
from mobile_explorer_core._reasoners.served.endpoint import Endpoint, PhoneEndpoint
from mobile_explorer_core._reasoners.vision_model import VisionModel
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._settings.settings import Settings

#: Its entries are called with the text after the colon, if there is any, and return a Reasoner.
ENTRY_POINT_GROUP = "mobile_explorer.reasoners"


def open_reasoner(settings: Settings) -> Reasoner:
    """Check what can be checked at once, raising UsageError. The heavy work is left to `load`."""
    spec = settings.model.strip()
    choose_dialect(settings.dialect, spec)
    if spec.lower() == "navigator":
        from mobile_explorer_core._reasoners.navigator import Navigator

        return Navigator(settings.think_time, settings.think_jitter, settings.seed)
    if (backend := _backend(spec, settings)) is not None:
        return VisionModel(backend, settings)
    name, _, argument = (part.strip() for part in spec.partition(":"))
    if name.lower() in plug_in_names(ENTRY_POINT_GROUP):
        reasoner: Reasoner = open_plug_in(ENTRY_POINT_GROUP, name, argument, Reasoner)
        if not hasattr(reasoner, "info"):
            reasoner.info = ModelInfo(name)
        return reasoner
    if re.match(r"(\S*@)?[\w.-]+(:\d+(/|$)|\.\w+/v\d)", spec):
        raise UsageError("A server's address must start with http:// or https://.")
    known = ", ".join(choice for choice, _ in model_choices())
    raise UsageError(
        f"There is no model {spec!r}. Choose from: {known}, PATH.gguf, hf:OWNER/REPO[:QUANT], "
        "an http:// or https:// address, phone:PORT."
    )


def model_choices() -> list[tuple[str, str]]:
    """The models that go by a name alone, each with a line about it."""
    return [
        ("navigator", "Built-in stand-in, not a VLM"),
        *((name, preset.description) for name, preset in presets().items()),
        *((name, "Plug-in") for name in plug_in_names(ENTRY_POINT_GROUP)),
    ]


def runs_as(spec: str) -> Literal["served", "local"] | None:
    """How the model of that name is run, without opening it. None if it is no backend of ours."""
    scheme = spec.strip().lower().partition(":")[0]
    if scheme in ("http", "https", "phone"):
        return "served"
    is_local = scheme == "hf" or scheme in presets() or spec.strip().lower().endswith(".gguf")
    return "local" if is_local else None


def _backend(spec: str, settings: Settings) -> Backend | None:
    scheme, colon, rest = spec.partition(":")
    match scheme.lower() + colon:
        case "http:" | "https:":
            return Endpoint(spec, settings)
        case "phone:" | "phone":
            return PhoneEndpoint(rest, settings)
        case "hf:":
            return LlamaChild(HubFiles.from_spec(rest, settings), settings)
    if (preset := presets().get(spec.lower())) is not None:
        return LlamaChild(HubFiles.from_preset(preset, settings), settings)
    if spec.lower().endswith(".gguf") and scheme.lower() not in plug_in_names(ENTRY_POINT_GROUP):
        return LlamaChild(LocalFiles(Path(spec), settings), settings)
    return None
