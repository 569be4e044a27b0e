"""A page and an action on it in one line, such as "#Basket | =Total $9 | _ | >@fab".

Bars part its items, from the top down. `#` is the title, `=` plain text, `?` a switch, `~` a row
with its second line after a slash, `@` an icon with only an id, and `[hint:text]` a field. Anything
else is a button. Items after `_` stand side by side at the foot. A leading `!` makes it a dialog.
`>` marks the item that is tapped, unless it ends in ` :enter`, ` :long_press` or a swipe's ` :up`.
"""

from mobile_explorer_core import Action, Node
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.extraction import own_words
from mobile_explorer_core._screens.tree import centre
from tests.support.phones.trees import button, group, screen_of, text, window

_SWIPES = {"up": (0, -500), "down": (0, 200), "left": (-400, 0), "right": (400, 0)}


def sketch(line):
    """The screen and the action."""
    frame = (60, 500, 1020, 1900) if line.startswith("!") else (0, 0, 1080, 2400)
    upper, _, foot = line.lstrip("!").partition(" | _ | ")
    left, top, right, _ = frame
    placed = [
        (item, (left, top + 120 + 190 * at, right, top + 280 + 190 * at))
        for at, item in enumerate(upper.split(" | "))
    ]
    bar = foot.split(" | ") if foot else []
    for at, item in enumerate(bar):
        placed.append((item, (1080 * at // len(bar), 2160, 1080 * (at + 1) // len(bar), 2320)))
    nodes, action = [], None
    for item, bounds in placed:
        if aimed := item.startswith(">"):
            item, _, verb = item[1:].partition(" :")
            action = _action(verb or "tap", centre(bounds))
        nodes.append(_node(item, bounds, aimed))
    return screen_of(window("app", frame, *nodes)), action


def asked(screen, action):
    """Why the action waits for approval in a run that begins here; empty if it does not."""
    embedder = Embedder()
    embedder.notice_screen(own_words(screen.elements))
    return stakes(action, screen, "", embedder)


def _action(verb, point):
    if verb in _SWIPES:
        return Action("swipe", point, (point[0] + _SWIPES[verb][0], point[1] + _SWIPES[verb][1]))
    return Action(verb, None if verb == "enter" else point)


def _node(item, bounds, focused):
    match item[0]:
        case "#" | "=":
            return text(item[1:], bounds)
        case "?":
            return button(item[1:], bounds, checkable=True)
        case "~":
            lines = (text(each, bounds) for each in item[1:].split("/", 1))
            return group(bounds, *lines, clickable=True)
        case "@":
            return button("", bounds, resource_id=f"app:id/{item[1:]}")
        case "[":
            hint, _, value = item[1:-1].partition(":")
            return Node("android.widget.EditText", bounds, value, hint=hint, focused=focused)
    return button(item, bounds)
