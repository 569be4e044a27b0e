"""A finished prompt, changed to suit a server that cannot take it as it is."""

from dataclasses import replace
from itertools import count

from mobile_explorer_core._reasoners.prompting.dialect import merged
from mobile_explorer_core._record.request import Message, Prompt
from mobile_explorer_core._screens.frame import Frame

_LEFT_OUT = "(An earlier screen, not shown.)\n"


def count_pictures(prompt: Prompt) -> int:
    return sum(isinstance(part, Frame) for message in prompt.messages for part in message.parts)


def with_latest_pictures(prompt: Prompt, most: int) -> Prompt:
    surplus, seen = count_pictures(prompt) - most, count()

    def kept(part: str | Frame) -> str | Frame:
        return _LEFT_OUT if isinstance(part, Frame) and next(seen) < surplus else part

    messages = (Message(each.role, tuple(map(kept, each.parts))) for each in prompt.messages)
    return replace(prompt, messages=merged(messages))


def without_system_role(prompt: Prompt) -> Prompt:
    messages = (
        Message("user", (*each.parts, "\n\n")) if each.role == "system" else each
        for each in prompt.messages
    )
    return replace(prompt, messages=merged(messages))
