"""The keys that agents press. One that is not named here, such as Call, may do anything."""

from collections.abc import Sequence
from typing import Literal

from mobile_explorer_core._devices.adb.key_codes import KEYS
from mobile_explorer_core._screens.actions import Action, ActionKind

#: What keys do to whatever has the focus.
FocusUse = Literal["", "press", "edit"]

#: Agents empty a field with dozens of deletes in one command. A few are a correction.
_DELETES_THAT_CLEAR = 20

_NAMED_KEYS = {"HOME": 3, "BACK": 4, "SPACE": 62, "ENTER": 66, "DEL": 67, "FORWARD_DEL": 112}
_NAMED_KEYS |= {"CTRL_LEFT": 113, "MOVE_HOME": 122, "MOVE_END": 123, "NUMPAD_ENTER": 160}
_NAMED_KEYS |= {"DPAD_UP": 19, "DPAD_DOWN": 20, "DPAD_LEFT": 21, "DPAD_RIGHT": 22, "TAB": 61}
_NAMED_KEYS |= {"DPAD_CENTER": 23, "VOLUME_UP": 24, "VOLUME_DOWN": 25, "CLEAR": 28, "MENU": 82}
_NAMED_KEYS |= {"NOTIFICATION": 83, "SEARCH": 84, "PAGE_UP": 92, "PAGE_DOWN": 93, "ESCAPE": 111}
_NAMED_KEYS |= {"VOLUME_MUTE": 164, "APP_SWITCH": 187, "SLEEP": 223, "WAKEUP": 224}
_NAMED_KEYS |= {"CUT": 277, "COPY": 278, "PASTE": 279}
#: uiautomator2's names, where they are not Android's.
SERVICE_KEYS = {"DELETE": "DEL", "RECENT": "APP_SWITCH"}
SERVICE_KEYS |= {way: f"DPAD_{way}" for way in ("UP", "DOWN", "LEFT", "RIGHT", "CENTER")}
_KEY_ACTIONS: dict[int | None, ActionKind] = {3: "home", 4: "back", 66: "enter", 160: "enter"}
DELETES, _CURSOR_JUMPS, _CENTRE = {67, 112}, {122, 123}, 23
_EDITING = DELETES | {28, 277, 279}
#: After one of these, the focus may be anywhere.
_MOVING = {3, 4, 19, 20, 21, 22, 23, 61, 66, 82, 83, 84, 92, 93, 111, 160, 187}
_CHARACTERS = {(code, bool(meta)): character for character, (code, meta) in KEYS.items()}
#: With Ctrl: A and C, and V and X.
SHORTCUTS: dict[int | None, FocusUse] = {29: "", 31: "", 50: "edit", 52: "edit"}
CTRL_KEY, CTRL_META = 113, 0x3000


def key_code(key: str) -> int | None:
    """The number of a key that is given as `4`, `BACK` or `KEYCODE_BACK`."""
    if key.isascii() and key.isdigit() and len(key) < 4:
        return int(key)
    name = key.removeprefix("KEYCODE_")
    return KEYS[name.lower()][0] if name.lower() in KEYS else _NAMED_KEYS.get(name)


def read_keys(keys: Sequence[str], shift: bool = False) -> tuple[list[Action], FocusUse] | None:
    """Their actions, and what else they do to the focus. None if that cannot be told."""
    codes = [key_code(key) for key in keys]
    deletes = sum(code in DELETES for code in codes)
    if deletes >= _DELETES_THAT_CLEAR and set(codes) <= DELETES | _CURSOR_JUMPS:
        return [Action("type", clear=True)], "edit"
    actions, moved = [], False
    for code in codes:
        character = _CHARACTERS.get((code or 0, shift))
        uses_focus = character or code in (*_EDITING, _CENTRE) or _KEY_ACTIONS.get(code) == "enter"
        if (moved and uses_focus) or not (character or code in _NAMED_KEYS.values()):
            return None
        moved |= code in _MOVING
        if character:
            actions.append(Action("type", text=character))
        elif code in _KEY_ACTIONS:
            actions.append(Action(_KEY_ACTIONS[code]))
    if _EDITING.intersection(codes):
        return None if _CENTRE in codes else (actions, "edit")
    return actions, "press" if _CENTRE in codes else ""
