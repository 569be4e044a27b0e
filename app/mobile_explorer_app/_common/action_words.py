"""An action as a person or an assistant writes it."""

import re
from typing import TYPE_CHECKING

from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_core import Action

ACTION_WORDS = (
    "tap or long_press with X Y or a control's label; swipe X Y X Y; type, open_app, ask or "
    "answer with text; back, home, enter, wait or finish"
)


def parsed_action(words: str) -> "Action":
    from mobile_explorer_core import Action

    kind, _, given = words.strip().partition(" ")
    pixels = re.fullmatch(r"\(?\d{1,6}([, ]+\d{1,6})+\)?", given)
    match kind.lower(), [int(each) for each in re.findall(r"\d+", given)] if pixels else []:
        case ("tap" | "long_press") as press, [x, y]:
            return Action(press, (x, y))
        case ("tap" | "long_press") as press, [] if given:
            return Action(press, label=given)
        case "swipe", [x, y, to_x, to_y]:
            return Action("swipe", (x, y), (to_x, to_y))
        case ("type" | "open_app" | "ask" | "answer") as worded, _ if given:
            return Action(worded, text=given)
        case ("back" | "home" | "enter" | "wait" | "finish") as plain, _ if not given:
            return Action(plain)
    raise UsageError(f"That is no action. Give {ACTION_WORDS}.")
