"""The rows of an experiment: an agent, with some parts turned off, at some settings."""

from collections.abc import Sequence
from itertools import product
from typing import Any, get_args

from pydantic import BaseModel

from mobile_explorer_core._credentials import masked_address
from mobile_explorer_core._errors import UsageError
from mobile_explorer_core._settings import Settings
from mobile_explorer_core._switches import AGENTS, Switch

_SWITCHES: tuple[str, ...] = get_args(Switch)
ABLATIONS = tuple(
    f"explorer:no-{name.replace('_', '-')}" for name in _SWITCHES if name != "explore"
)


class Variant(BaseModel, frozen=True):
    name: str
    settings: Settings
    warm: bool = False
    """Each episode follows an uncounted run of its task with another seed, and keeps its map."""


def parse_variant(spec: str, base: Settings) -> Variant:
    """`explorer`, `explorer:warm`, `paper:no-alignment`, `paper:safety-gate:no-alignment`."""
    name = spec.strip().lower()
    agent, *changes = name.split(":")
    if agent not in AGENTS:
        raise UsageError(f"--agent: there is no agent '{agent}'. Choose from {', '.join(AGENTS)}.")
    switches: dict[str, bool] = dict(base.model_dump()["switches"])
    for change in changes:
        switch = change.removeprefix("no-").replace("-", "_")
        if switch in _SWITCHES:
            switches[switch] = not change.startswith("no-")
        elif change != "warm":
            known = ", ".join(f"no-{each.replace('_', '-')}" for each in _SWITCHES)
            raise UsageError(f"--agent {spec}: '{change}' is not one of warm, {known}.")
    return Variant(
        name=name, settings=base.changed(agent=agent, switches=switches), warm="warm" in changes
    )


def sweep(variants: Sequence[Variant], **values: Sequence[Any]) -> list[Variant]:
    """Every variant at every combination. Only what varies goes into the names."""
    axes = {name: list(dict.fromkeys(options)) for name, options in values.items() if options}
    swept = []
    for combination in product(*axes.values()):
        point = dict(zip(axes, combination, strict=True))
        label = "".join(
            f" {name}={masked_address(str(value))}"
            for name, value in point.items()
            if len(axes[name]) > 1
        )
        swept += [
            Variant(name=each.name + label, settings=each.settings.changed(**point), warm=each.warm)
            for each in variants
        ]
    return swept
