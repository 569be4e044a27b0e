"""The keys that type a text on Android's built-in key map, which has printable ASCII."""

from string import ascii_lowercase, digits

#: Sent by code: a named key waits for the screen to change, and reports failure if it does not.
NAMED_KEYS = {"home": 3, "back": 4, "enter": 66}

_SHIFT = 0x41  # META_SHIFT_ON and META_SHIFT_LEFT_ON
_ROWS = (
    (7, digits, ")!@#$%^&*("),
    (29, ascii_lowercase, ascii_lowercase.upper()),
    (55, ",.", "<>"),
    (62, " ", ""),
    (68, "`-=[]\\;'/", '~_+{}|:"?'),
)

#: For each character, its key code and meta state. No Enter or Tab: they would leave the field.
KEYS: dict[str, tuple[int, int]] = {
    character: (code, meta)
    for first, plain, shifted in _ROWS
    for row, meta in ((plain, 0), (shifted, _SHIFT))
    for code, character in enumerate(row, first)
}
