"""What each known agent needs in order to go through the proxies."""

import tomllib
from functools import cache

from pydantic import BaseModel, ConfigDict

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_resources import ROOT


class Preset(BaseModel):
    """The keys are explained in agent-presets.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str = ""
    environment: dict[str, str] = {}
    options: dict[str, str] = {}
    reply_seconds: float | None = None
    input_seconds: float | None = None


@cache
def presets() -> dict[str, Preset]:
    tables = tomllib.loads((ROOT / "agent-presets.toml").read_text(encoding="utf-8"))
    return {name: Preset.model_validate(table) for name, table in tables.items()}


def find_preset(name: str | None) -> Preset:
    if name is None:
        return Preset()
    if (preset := presets().get(name.strip().lower())) is None:
        raise UsageError(f"There is no preset {name!r}. Choose from: {', '.join(presets())}.")
    return preset
