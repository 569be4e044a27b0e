"""What a model said of a step, without the markup of its action."""

import re

from mobile_explorer_core._record.state import Step

_ACTION = re.compile(
    r"<(tool_call|action|function_calls)>.*?(?:</\1>|\Z)"
    r"|^[ \t]*Action:[ \t]*(?:[{`\[]|[\w.]+\().*"
    r"|\A\s*(?:```|\{).*",
    re.DOTALL | re.MULTILINE,
)
_HEADINGS = re.compile(r"</?(?:think|thinking|reasoning)>|^[ \t]*(?:Thought|Reason):", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])|\n")


def reasoning_of(step: Step) -> str:
    """Of all its calls, a paragraph to a line."""
    answers = (call.answered for call in step.calls if call.answered)
    said = (answer.thought or _ACTION.sub("", answer.raw) for answer in answers)
    lines = (line.strip() for text in said for line in _HEADINGS.sub("\n", text).splitlines())
    return "\n".join(dict.fromkeys(filter(None, lines)))


def sentences_of(step: Step) -> list[str]:
    return [each for each in _SENTENCE_END.split(reasoning_of(step)) if each]
