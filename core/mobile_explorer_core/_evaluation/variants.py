"""The rows of an experiment: an agent, with some parts turned off, at some settings."""

import hashlib
import os
import shlex
from collections.abc import Sequence
from itertools import product
from typing import Any, get_args

from pydantic import BaseModel, field_serializer

from mobile_explorer_core._basics.credentials import masked_address
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_core._settings.switches import AGENTS, Switch

_SWITCHES: tuple[str, ...] = get_args(Switch)
ABLATIONS = tuple(
    f"explorer:no-{name.replace('_', '-')}" for name in _SWITCHES if name != "explore"
)

#: The name of an outside agent's row.
COMMAND = "command"
_DIGEST = "sha256:"


class Command(BaseModel, frozen=True):
    """An outside agent."""

    words: tuple[str, ...]
    seconds: int
    """How long one episode may take."""
    preset: str | None = None
    explore: bool = False

    @classmethod
    def parse(cls, line: str, seconds: int, preset: str | None) -> "Command":
        """Split before any goal is put in, so that a goal stays one argument."""
        try:
            words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
        except ValueError as error:
            raise UsageError(f"--command cannot be split into arguments: {error}.") from error
        if not any("{goal}" in word for word in words[1:]):
            raise UsageError('--command must take the goal, as in "python main.py {goal}".')
        return cls(words=tuple(words), seconds=seconds, preset=preset)

    @field_serializer("words", when_used="json")
    def _digest(self, words: tuple[str, ...]) -> list[str]:
        """Enough to know it again. It may hold a key, and no stored plan should run a program."""
        if len(words) == 1 and words[0].startswith(_DIGEST):
            return list(words)
        return [_DIGEST + hashlib.sha256(os.fsencode(shlex.join(words))).hexdigest()]


class Variant(BaseModel, frozen=True):
    name: str
    settings: Settings
    warm: bool = False
    """Each episode follows an uncounted run of its task with another seed, and keeps its map."""
    command: Command | None = None
    """The outside agent that plays this row in place of ours."""


def parse_variant(spec: str, base: Settings, command: Command | None = None) -> Variant:
    """`explorer`, `explorer:warm`, `paper:no-alignment`, `paper:safety-gate:no-alignment`."""
    name = spec.strip().lower()
    agent, *changes = name.split(":")
    if agent == COMMAND:
        if command is None or changes not in ([], ["explore"]):
            raise UsageError(f"--agent {spec}: use command or command:explore, with --command.")
        command = command.model_copy(update={"explore": bool(changes)})
        return Variant(name=name, settings=base, command=command)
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
            each.model_copy(
                update={"name": each.name + label, "settings": each.settings.changed(**point)}
            )
            for each in variants
        ]
    return swept
