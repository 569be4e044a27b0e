"""Correcting a field, in the formats whose only way to write is to type at the cursor.

Their models clear a field as a person does: hold it, and type over what that selects.
"""

from collections.abc import Mapping
from dataclasses import replace

from mobile_explorer_core._actions import Action
from mobile_explorer_core._reasoners.prompting.reply_text import text_argument
from mobile_explorer_core._record.request import Request

HOW_TO_RETYPE = (
    "Typing adds to a field. To replace its text, long-press it and then type, "
    "or first empty it by typing an empty text."
)
EMPTY_THE_FIELD = Action("type", clear=True)

#: A long press in more than a line or two means the word under it, and the rest must not be lost.
_SHORT_TEXT = 80


def typing(arguments: Mapping[str, object], name: str) -> Action:
    """The typing of the argument `name`. An empty text empties the field."""
    if arguments.get(name) == "":
        return EMPTY_THE_FIELD
    clear = any(str(arguments.get(key)).lower() == "true" for key in ("clear", "clear_text"))
    return Action("type", text=text_argument(arguments, name), clear=clear)


def as_meant(action: Action, request: Request) -> Action:
    """Typing replaces a text that the last step selected, and a password, which nobody adds to."""
    if action.kind != "type" or not action.text:
        return action
    fields = [each for each in request.elements if each.role == "input"]
    focused = next((each for each in fields if each.focused), None)
    aimed = next((each for each in fields if action.point and each.contains(action.point)), None)
    if focused and not aimed:
        # The tap that comes before typing would land on something else.
        action = replace(action, point=None, model_point=None)
    if (field := aimed or focused) is None:
        return action
    last = request.history[-1].action if request.history else None
    held = (
        last is not None
        and (last.kind == "long_press" or last.taps == 2)
        # The keyboard may have moved the field since.
        and (last.label == field.label != "" or bool(last.point and field.contains(last.point)))
    )
    short = len(field.value) <= _SHORT_TEXT and "\n" not in field.value
    return replace(action, clear=True) if field.password or (held and short) else action
