"""Correcting a field, in the formats whose only way to write is to type at the cursor.

Their models clear a field as a person does: hold it, and type over what that selects.
"""

from collections.abc import Mapping
from dataclasses import replace

from mobile_explorer_core._reasoners.prompting.reply_text import text_argument
from mobile_explorer_core._record.request import Request
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element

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
    last = request.history[-1].action if request.history else None
    held = [each for each in fields if last and _holds(last, each)]
    # AndroidWorld's trees do not say which field has the focus.
    if (field := aimed or focused or next(iter(held), None)) is None:
        return action
    short = len(field.value) <= _SHORT_TEXT and "\n" not in field.value
    return replace(action, clear=True) if field.password or (field in held and short) else action


def _holds(action: Action, field: Element) -> bool:
    # The keyboard may have moved the field since.
    on_it = action.label == field.label != "" or bool(action.point and field.contains(action.point))
    return on_it and (action.kind == "long_press" or action.taps == 2)
