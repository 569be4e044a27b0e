"""Taking a reply apart. Nothing in it is ever evaluated."""

import re
from collections.abc import Mapping

MAX_REPLY_CHARACTERS = 20_000
#: Above what the largest `reply_tokens` comes to, so it stops only a server that ignores that.
MAX_CHARACTERS_WITH_THINKING = 250_000
LONGEST_WAIT = 60.0

#: What models put round an action, and what means nothing.
WRAPPER = r"```\w*|`|</?answer>|<\|(?:box_start|box_end|begin_of_box|end_of_box)\|>"

# Mistral writes [THINK], Kimi ◁think▷ and Seed <seed:think>.
_THINK = r"(?:seed:)?th?ink(?:ing)? ?[>\]▷]"
_THINKING_START = re.compile(rf"[<\[◁] ?{_THINK}", re.IGNORECASE)
_THINKING_END = re.compile(rf"[<\[◁] ?/{_THINK}", re.IGNORECASE)
_DECORATION = re.compile(rf"{WRAPPER}|(?i:< ?/?(?:tool_call|conclusion) ?>|[<\[◁] ?/?{_THINK})")
_LABEL = re.compile(
    r"^\W{0,4}(?:Thought|Reason|Action)\W{0,2}[:：]\**", re.IGNORECASE | re.MULTILINE
)


class BadReplyError(Exception):
    """Says why a reply cannot be used, in words for both the model and the person."""


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking block and what follows it. An action that is only thought about is none."""
    thinking, rest = _split_once(text)
    # A server may wrap reasoning of its own before the block that the format asks for.
    if thinking and _THINKING_START.match(rest.lstrip()):
        more, rest = _split_once(rest)
        thinking += f"\n{more}"
    return thinking, rest


def _split_once(text: str) -> tuple[str, str]:
    opened = _THINKING_START.match(text.lstrip())
    if end := _THINKING_END.search(text):
        thinking, rest = text[: end.start()], text[end.end() :]
        # Some chat templates write the opening tag themselves. Within quotes it is text to type.
        if opened or not thinking.rpartition("\n")[2].replace('\\"', "").count('"') % 2:
            return thinking, rest
    if opened:
        raise BadReplyError("The reply ends before its thinking does.")
    return "", text


def prose(*pieces: str) -> str:
    """The words of a thought, on one line, without tags and labels."""
    return " ".join(_LABEL.sub("", _DECORATION.sub("\n", "\n".join(pieces))).split())


def text_argument(arguments: Mapping[str, object], *names: str) -> str:
    """The first of these arguments that has any text."""
    for name in names:
        value = arguments.get(name)
        if isinstance(value, str | int | float) and not isinstance(value, bool) and value != "":
            return str(value)
    raise BadReplyError(f"The action lacks its {names[0]}.")


def seconds_argument(written: object) -> float | None:
    """A time such as 2 or "2 seconds"; None if there is none."""
    number = re.match(r"\s*(\d+(?:\.\d+)?)", str(written))
    return min(float(number[1]), LONGEST_WAIT) if number else None


def unknown_action(name: object) -> BadReplyError:
    return BadReplyError(f"There is no action called {str(name)[:40]!r}.")
