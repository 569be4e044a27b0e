"""What a session holds for a replay: whole screens, the phone's answers, and calls as sent.

Older sessions and imports have less of it. A field that names no blob is the empty string.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import (
    OUTPUT,
    RECALLED,
    REPLY,
    REQUEST,
    TREE,
    RecordedNode,
    RecordedTree,
    TapedReply,
    TapedRequest,
)
from mobile_explorer_core._record.inline_pictures import InlinePicture, InlinePictures
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import MAX_DEPTH, Node

T = TypeVar("T")

#: In a stored body, an object with this key stands for a picture.
PICTURE = "$picture"
#: Well above a million tokens.
MAX_BODY_CHARACTERS = 8_000_000

_MOST_LEVELS = 100
#: A body's own key that looks like one of ours is stored with one more dollar sign.
_MARKER = re.compile(r"\$+(picture|piece|items)")


def screen_of(blobs: Blobs, ref: ev.ScreenRef) -> Screen:
    """Without a tree, if the session holds none for it."""
    frame = Frame(blobs.blob(ref.frame))
    if not ref.tree:
        return Screen(frame, package=ref.package)
    tree = TREE.load(blobs, ref.tree)
    return Screen(
        frame,
        nested(tree.nodes),
        ref.package,
        tree.activity,
        tree.problem,
        frozenset(tree.lasting),
        tree.dump,
    )


def request_of(blobs: Blobs, sha: str, pictures: bool = True) -> TapedRequest:
    """Without `pictures`, each stays an object whose PICTURE is the name of its blob."""
    stored = REQUEST.load(blobs, sha)
    return replace(stored, body=_as_sent(stored.body, blobs if pictures else None))


def reply_of(blobs: Blobs, sha: str) -> TapedReply:
    stored = REPLY.load(blobs, sha)
    return replace(stored, body=_as_sent(stored.body, blobs))


def answer_of(blobs: Blobs, answered: ev.PhoneAnswered) -> str:
    return OUTPUT.load(blobs, answered.output).text if answered.output else ""


def recalled_of(blobs: Blobs, recalled: ev.Recalled) -> Any:
    return RECALLED.load(blobs, recalled.known).value if recalled.known else None


def recalled(events: Iterable[ev.Event], blobs: Blobs, what: str, kind: type[T]) -> list[T]:
    """All of one sort, in order. Raises UsageError if one is not of that `kind`."""
    told = (each for each in events if isinstance(each, ev.Recalled) and each.what == what)
    try:
        return [TypeAdapter(kind).validate_python(recalled_of(blobs, each)) for each in told]
    except ValidationError:
        raise UsageError(f"The {what} in that session is damaged, or a newer release's.") from None


def without_tape(event: ev.Event) -> ev.Event:
    """It then names only the blobs that views show."""
    match event:
        case ev.StepStarted() | ev.CandidatesRanked() | ev.InputFinished() | ev.Looked() if (
            event.screen
        ):
            return replace(event, screen=replace(event.screen, tree=""))
        case ev.ModelAsked():
            return replace(event, sent="", own="", conversation="")
        case ev.ModelAnswered() | ev.PersonIntervened():
            return replace(event, received="")
        case ev.PhoneAnswered():
            return replace(event, output="")
        case ev.Recalled():
            return replace(event, known="")
    return event


def recorded_tree(screen: Screen) -> RecordedTree:
    """A password field may show its text, or the letter typed last. That is stored as dots."""
    nodes, shown = [], False
    for depth, node in _flat(screen.windows):
        if node.password and node.text != node.hint and node.text.strip("•"):
            node, shown = replace(node, text="•" * len(node.text)), True
        nodes.append(RecordedNode(depth, replace(node, children=()) if node.children else node))
    lasting, dump = tuple(sorted(screen.lasting)), "" if shown else screen.dump
    return RecordedTree(tuple(nodes), screen.activity, screen.tree_problem, lasting, dump)


def storable_body(
    body: Any,
    pictures: InlinePictures,
    keep: Callable[[Frame], str],
    scrubbed: Callable[[str], str],
) -> Any:
    """With its pictures kept apart. Raises ValueError if it is too long or too deep."""
    room = MAX_BODY_CHARACTERS

    def stored(value: Any, level: int) -> Any:
        nonlocal room
        room -= 4
        if level > _MOST_LEVELS or room < 0:
            raise ValueError("too large")
        if isinstance(value, dict):
            return {_escaped(key): stored(each, level + 1) for key, each in value.items()}
        if isinstance(value, list):
            return [stored(each, level + 1) for each in value]
        if not isinstance(value, str):
            return value
        if picture := pictures.read(value):
            spelling = {"prefix": picture.prefix, "url_safe": picture.url_safe}
            return {PICTURE: keep(picture.frame), **spelling}
        if (room := room - len(value)) < 0:
            raise ValueError("too large")
        return scrubbed(value)

    return stored(body, 0)


def _escaped(key: str) -> str:
    return f"${key}" if key[:1] == "$" and _MARKER.fullmatch(key) else key


def _as_sent(value: Any, pictures: Blobs | None) -> Any:
    if isinstance(value, list):
        return [_as_sent(each, pictures) for each in value]
    if not isinstance(value, dict):
        return value
    if PICTURE not in value:
        return {
            key[1:] if key[:2] == "$$" and _MARKER.fullmatch(key) else key: _as_sent(each, pictures)
            for key, each in value.items()
        }
    if pictures is None:
        return dict(value)
    frame = Frame(pictures.blob(str(value[PICTURE])))
    return InlinePicture(frame, str(value.get("prefix", "")), bool(value.get("url_safe"))).text()


def _flat(windows: tuple[Node, ...]) -> Iterator[tuple[int, Node]]:
    waiting = [(0, window) for window in reversed(windows)]
    while waiting:
        depth, node = waiting.pop()
        yield depth, node
        waiting += [(depth + 1, child) for child in reversed(node.children)]


def nested(nodes: tuple[RecordedNode, ...]) -> tuple[Node, ...]:
    found: dict[int, list[Node]] = {}
    for each in reversed(nodes):
        below = found.pop(each.depth + 1, []) if each.depth < MAX_DEPTH else []
        found.setdefault(each.depth, []).append(replace(each.node, children=(*reversed(below),)))
    return tuple(reversed(found.get(0, [])))
