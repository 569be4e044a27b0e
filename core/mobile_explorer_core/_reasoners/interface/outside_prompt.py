"""A prompt that another agent wrote, with the rest of its request."""

from dataclasses import dataclass, field
from typing import Any

from mobile_explorer_core._record.request import Prompt

#: The parts of a request that bear on the answer. The model and the streaming are ours to choose.
ANSWER_OPTIONS = frozenset(
    {"tools", "tool_choice", "response_format", "stop", "seed"}
    | {"temperature", "top_p", "frequency_penalty", "presence_penalty"}
)


@dataclass(frozen=True, slots=True)
class OutsidePrompt(Prompt):
    options: dict[str, Any] = field(default_factory=dict)
    """Some of ANSWER_OPTIONS. Only a server takes them."""
