"""Reading JSON that another program wrote, where anything may be missing or of another type."""

import json
import math
from typing import Any

Body = dict[str, Any]


def obj(value: object) -> Body:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Body]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def first(value: object) -> Body:
    return next(iter(objects(value)), {})


def words(content: object) -> str:
    """The text of a string, a part or a list of parts."""
    if isinstance(content, GrowingText):
        return "".join(content.pieces)
    if isinstance(content, list):
        return "".join(map(words, content))
    if isinstance(content, dict):
        return words(content.get("text"))
    return content if isinstance(content, str) else ""


def number(value: object) -> float | None:
    """An odd figure must not cost the reply."""
    try:
        figure = float(value) if isinstance(value, str | int | float) else math.nan
    except (ValueError, OverflowError):
        return None
    return figure if 0 <= figure < 1e18 else None


def count(*values: object) -> int | None:
    """The sum of those that are given."""
    known = [int(figure) for each in values if (figure := number(each)) is not None]
    return sum(known) if known else None


def seconds(value: object, per_second: float) -> float | None:
    figure = number(value)
    return None if figure is None else figure / per_second


def written(value: object) -> str:
    """As JSON, unless it is text already."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def parsed(text: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


class GrowingText:
    """Stands for a text while a stream brings it. Adding to a string would copy it each time."""

    def __init__(self, start: str) -> None:
        self.pieces = [start]


def grow(holder: Body, key: str, more: object) -> str:
    """Add to the text under `key`. Returns what was added."""
    if not isinstance(holder.get(key), GrowingText):
        holder[key] = GrowingText(words(holder.get(key)))
    holder[key].pieces.append(text := words(more))
    return text


def copied(value: Any) -> Any:
    """A copy to change, in which each growing text is a string."""
    if isinstance(value, dict):
        return {key: copied(each) for key, each in value.items()}
    if isinstance(value, list):
        return [copied(each) for each in value]
    if isinstance(value, GrowingText):
        # A server may send an emoji's two halves apart.
        return words(value).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return value
