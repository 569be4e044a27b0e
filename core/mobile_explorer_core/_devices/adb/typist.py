"""Typing any text exactly, without installing or switching a keyboard."""

import re
import time
from collections.abc import Callable
from functools import partial

from uiautomator2 import Selector

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.adb.clipboard import Clipboard
from mobile_explorer_core._devices.adb.connection import CallError, Connection
from mobile_explorer_core._devices.adb.hierarchy import KEYBOARD, Tree
from mobile_explorer_core._devices.adb.key_codes import KEYS
from mobile_explorer_core._devices.adb.shell_inputs import ONLY_ASCII, ShellInputs, can_type
from mobile_explorer_core._devices.adb.typed_text import took
from mobile_explorer_core._screens.layers import SYSTEM_UI
from mobile_explorer_core._screens.tree import Node

_POLL = 0.1
_FIELD_CLASS = re.compile("EditText|AutoComplete")
_NOT_EXACT = (
    "The field does not show exactly what was typed. It may limit, change or ignore text; "
    "look at it before typing again."
)
_NO_WAY_FOR_PASSWORD = (
    "This password field could only be pasted into, and keyboards keep what is pasted. "
    "Replace its whole text, or type it on the phone."
)
_PASSWORD_UNSEEN = (
    "The password field shows no sign of what was typed, though it may be hiding it. "
    "Look at it before typing again."
)
_NO_CLIPBOARD = (
    "The phone does not let adb use its clipboard, so nothing was typed. "
    "Replace the field's whole text, or type on the phone."
)
_CLIPBOARD_IN_USE = (
    "This text must be pasted, and the phone's clipboard holds something that could not be put "
    "back, such as a picture. So nothing was typed. Replace the field's whole text, or copy some "
    "plain text on the phone first."
)
_LENGTH_UNKNOWN = (
    "With no service on the phone, a field that is not in the tree cannot be emptied, so nothing "
    "was typed. Empty it on the phone."
)


class Typist:
    """Sets a field's text through accessibility, else pastes it, else presses its keys.

    Setting touches nothing else, but rewrites the whole field: adding to a note that way would
    strip its formatting. No message here may hold the text, which can be a password.
    """

    def __init__(
        self,
        connection: Connection,
        clipboard: Clipboard,
        look: Callable[[], Tree],
        patience: float,
    ) -> None:
        self._connection = connection
        self._clipboard = clipboard
        self._look = look
        self._patience = patience

    def type(self, text: str, clear: bool) -> None:
        field = self._await_field()
        if not text and not clear:
            return
        secret = field is not None and field.password
        whole = clear or (field is not None and not _content(field))
        # Each returns false, having sent nothing, if it cannot be used here.
        methods: list[Callable[[bool], bool]] = [
            *([lambda _: self._set(field, text)] if field and whole else []),
            *([partial(self._paste, text)] if text and not secret else []),
            partial(self._press_keys, text),
        ]
        if field is None:
            # It may be a password, which must not reach the clipboard if keys will do.
            methods.reverse()
        refusal = _NO_WAY_FOR_PASSWORD if secret else _NO_CLIPBOARD
        if self._connection.without_service:
            methods, refusal = [partial(self._by_command, field, text)], ONLY_ASCII
        before = self._app_windows() if secret else []
        for method in methods:
            try:
                sent = method(clear)
            except CallError:
                if field is None:
                    raise
                # As when the field is redrawn meanwhile. Only reading it tells what came of that.
                sent = True
            if sent:
                if field is None or self._arrives(field, text, whole):
                    return
                # A wrong PIN empties its field too. Entering it again would use up an attempt.
                if secret and self._app_windows() != before:
                    return
                # Should the ignored text turn up late, it must not be there twice.
                refusal, clear = _NOT_EXACT, whole
        raise InputRefusedError(_PASSWORD_UNSEEN if secret and refusal == _NOT_EXACT else refusal)

    def _await_field(self) -> Node | None:
        """The focused field, or None for one that takes keys but is not in the tree."""
        deadline = time.monotonic() + self._patience / 2
        while (field := self._focused()) is None and time.monotonic() < deadline:
            time.sleep(_POLL)
        # Outside a field, the keys for clearing would select all and delete it: files, or mail.
        if field is None and "mInputShown=true" not in self._connection.shell(
            "dumpsys", "input_method"
        ):
            raise InputRefusedError("No text field has the focus. Tap one first.")
        return field

    def _app_windows(self) -> list[Node]:
        return [each for each in self._look().windows if each.package not in (KEYBOARD, SYSTEM_UI)]

    def _focused(self) -> Node | None:
        windows = [window for window in self._look().windows if window.package != KEYBOARD]
        nodes = (node for window in reversed(windows) for node in window.walk())
        return next((n for n in nodes if n.focused and _FIELD_CLASS.search(n.class_name)), None)

    def _set(self, field: Node, text: str) -> bool:
        """False if the field does not take text this way, and is as it was."""
        selector = Selector(focused=True, className=field.class_name, packageName=field.package)
        try:
            # By handle, since setting by selector taps the field first.
            handle = self._connection.call("getUiObject", selector)
        except CallError:
            return False
        if not isinstance(handle, str):
            return False
        taken = self._connection.call("setText", handle, text)
        self._connection.call("removeUiObject", handle)
        return bool(taken)

    def _paste(self, text: str, clear: bool) -> bool:
        if not self._clipboard.can_be_put_back():
            if can_type(text):
                return False
            raise InputRefusedError(_CLIPBOARD_IN_USE)
        if not self._clipboard.put(text):
            return False
        if clear:
            self._connection.call("clearInputText")
        self._connection.call("pasteClipboard")
        return True

    def _press_keys(self, text: str, clear: bool) -> bool:
        if not can_type(text):
            return False
        if clear:
            self._connection.call("clearInputText")
        for character in text:
            if not self._connection.call("pressKeyCode", *KEYS[character]):
                raise InputRefusedError(_NOT_EXACT)
        return True

    def _by_command(self, field: Node | None, text: str, clear: bool) -> bool:
        if not can_type(text):
            return False
        inputs = ShellInputs(self._connection)
        if clear:
            if field is None:
                raise InputRefusedError(_LENGTH_UNKNOWN)
            inputs.delete(len(_content(field)))
        inputs.type(text)
        return True

    def _arrives(self, field: Node, text: str, whole: bool) -> bool:
        """Wait for the text to show. False if the field ignored it; raises if it lost some."""
        wanted, before = _as_dumped(text), _content(field)
        deadline = time.monotonic() + self._patience
        reacted = False
        while True:
            now, late = self._focused(), time.monotonic() >= deadline
            if now and (now.resource_id, now.hint) == (field.resource_id, field.hint):
                shown = _content(now)
                if took(wanted, before, shown, whole, field.password):
                    return True
                reacted = reacted or shown not in (before, "")
                if late and now.text == now.hint == text:
                    # A field that holds its own hint looks just like an empty one.
                    return True
                if late and reacted:
                    raise InputRefusedError(_NOT_EXACT)
                if late:
                    return False
            elif late or field.password:
                # The field is gone, as when the last digit of a code moves the app on.
                return True
            else:
                reacted = True
            time.sleep(_POLL)


def _content(field: Node) -> str:
    """An empty field gives its hint as its text."""
    return "" if field.text == field.hint else _as_dumped(field.text)


def _as_dumped(text: str) -> str:
    """A dump has two dots for an emoji, and one for a character that XML forbids."""
    text = re.sub("[\U00010000-\U0010ffff]", "..", text)
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]", ".", text)
