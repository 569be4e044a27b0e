"""What a model said, whichever API brought it, and the one text in which we show and edit it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._wire.loose_json import obj, parsed, written

#: `cut_short`: by a limit or a filter. `stop`: the model ended it. Empty if the server gave none.
Ending = Literal["", "stop", "cut_short"]

_TOOL_CALL = re.compile(r"\s*<tool_call>((?:(?!<tool_call>).)*?)</tool_call>", re.S)
_THINKING = re.compile(r"<think>(.*?)</think>\n?", re.S)


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Any
    """An object, or its JSON, which may be broken."""

    def as_object(self) -> dict[str, Any]:
        return obj(parsed(self.arguments) if isinstance(self.arguments, str) else self.arguments)

    def as_text(self) -> str:
        name = f'"name": {json.dumps(self.name)}, ' if self.name else ""
        return f'<tool_call>\n{{{name}"arguments": {written(self.arguments or {})}}}\n</tool_call>'


@dataclass(frozen=True, slots=True)
class Said:
    words: str = ""
    thinking: str = ""
    """What the server gave apart from the words."""
    calls: tuple[ToolCall, ...] = ()
    usage: Usage = field(default_factory=Usage)
    ending: Ending = ""

    @property
    def text(self) -> str:
        """All of it, as an open model would have written it."""
        text = f"<think>{self.thinking}</think>" if self.thinking else ""
        said = self.words.lstrip() if self.thinking else self.words
        for part in filter(None, (said, *(call.as_text() for call in self.calls))):
            text += f"\n{part}" if text and not text.endswith("\n") else part
        return text


def read_text(text: str, thinking_apart: bool, calls_apart: bool) -> Said:
    """The reverse of `Said.text`. Calls of which one cannot be read stay among the words."""
    thought = _THINKING.match(text) if thinking_apart else None
    words = text[thought.end() :] if thought else text
    found = [obj(parsed(each)) for each in _TOOL_CALL.findall(words)] if calls_apart else []
    calls: tuple[ToolCall, ...] = ()
    if found and all(isinstance(each.get("name"), str) for each in found):
        calls = tuple(ToolCall(each["name"], each.get("arguments", {})) for each in found)
        words = _TOOL_CALL.sub("", words)
    return Said(words, thought[1] if thought else "", calls, ending="stop")
