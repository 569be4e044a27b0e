"""An outside agent as a person types it, and as it may be remembered."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel, ConfigDict

from mobile_explorer_core._basics.credentials import (
    MASK,
    SHORTEST_KEY,
    masked_address,
    without_credentials,
)
from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_core._attach.command import OutsideAgent

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_VARIABLE = re.compile(r"(^|(?<==))\$\{?([A-Za-z_]\w*)\}?$")
_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
#: Given another value, these would lead the agent round the adb proxy or its shim.
_OURS = re.compile(r"PATH|ANDROID_ADB_SERVER_\w+|ADB_SERVER_SOCKET")

_SECRET_NAME = r"(?:key|token|secret|passw(?:or)?d|pwd|auth|credentials?)(?![a-z])[\w-]*+"
_NAMED_SECRET = re.compile(
    rf"""((?<![\w-])-[\w-]*?{_SECRET_NAME}\s+|{_SECRET_NAME}\\?["']?(?:=|:\s*)|bearer\s+)"""
    r"""(?!["']?\$|-)("[^"]+"|'[^']+'|[^\s"']+)""",
    re.I,
)
_WORD = re.compile(r"[\w.-]+", re.ASCII)
#: No word, and no part of a model's name, mixes this many letters and digits.
_RANDOM = re.compile(r"^sk-|(?<![A-Za-z\d])(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z\d]{16}")


class AttachForm(BaseModel):
    model_config = ConfigDict(frozen=True)

    command: str = ""
    folder: str = ""
    model: str = ""
    model_port: int = 0
    preset: str = ""
    device: str = ""
    goal: str = ""
    explore: bool = False

    def agent(self) -> "OutsideAgent":
        """Raises UsageError if it could not be started."""
        from mobile_explorer_core._attach.command import MODEL_VARIABLES, OutsideAgent
        from mobile_explorer_core._attach.presets import find_preset

        if MASK in self.command + self.goal:
            raise UsageError(
                f"Keys and passwords are not remembered. Type it in place of {MASK}, or write "
                "$NAME for a variable that holds it."
            )
        words, preset = _words(self.command), find_preset(self.preset or None)
        variables = {}
        while words and (assigned := _ASSIGNMENT.fullmatch(words[0])):
            if _OURS.fullmatch(name := assigned[1]) or name in MODEL_VARIABLES | preset.environment:
                raise UsageError(f"Leave out {name}. It is set for the agent, to lead it to us.")
            variables[name] = assigned[2]
            del words[0]
        if not words:
            raise UsageError("Type the command that starts the agent, such as: python main.py")
        if "{goal}" in self.command and not self.goal:
            raise UsageError("Type the goal that {goal} stands for.")
        folder = Path(os.path.expanduser(self.folder)) if self.folder else None  # noqa: PTH111
        if folder and not os.path.isdir(folder):  # noqa: PTH112 (pathlib raises on odd names)
            raise UsageError(f"There is no folder {folder}.")
        preset = preset.model_copy(update={"environment": variables | preset.environment})
        agent = OutsideAgent(
            words,
            self.model,
            preset,
            folder=folder,
            goal=self.goal or None,
            model_port=self.model_port,
        )
        agent.check()
        return agent

    def without_secrets(self, known: Iterable[str] = ()) -> Self:
        """Less those `known`, and whatever is named like a key or looks like one."""
        secrets = {*known} | {
            value
            for name, value in os.environ.items()
            if name != "PWD" and re.search(rf"(?<!OLD){_SECRET_NAME}", name, re.I)
            if len(value) >= SHORTEST_KEY and not os.path.exists(value)  # noqa: PTH110
        }

        def masked(text: str) -> str:
            for secret in sorted(filter(None, secrets), key=len, reverse=True):
                text = text.replace(shlex.quote(secret), MASK).replace(secret, MASK)
            text = _NAMED_SECRET.sub(rf"\1{MASK}", without_credentials(text))
            return _WORD.sub(lambda word: MASK if _RANDOM.search(word[0]) else word[0], text)

        safe = {"command": masked(self.command), "goal": masked(self.goal)}
        return self.model_copy(update=safe | {"model": masked_address(self.model)})


def _words(command: str) -> list[str]:
    splitter = shlex.shlex(command, posix=True)
    splitter.whitespace_split, splitter.commenters = True, ""
    splitter.escape = "" if os.name == "nt" else "\\"
    try:
        words = list(splitter)
    except ValueError:
        raise UsageError("The command has a quote that is not closed, or ends in \\.") from None
    if operator := next((word for word in words if word in _OPERATORS), ""):
        raise UsageError(f"No shell runs the command, so {operator} would not work. Use sh -c '…'.")
    return [_VARIABLE.sub(_value, os.path.expanduser(word)) for word in words]  # noqa: PTH111


def _value(variable: re.Match[str]) -> str:
    if (name := variable[2]) not in os.environ:
        raise UsageError(f"${name} was not set when the workbench was started.")
    return os.environ[name]
