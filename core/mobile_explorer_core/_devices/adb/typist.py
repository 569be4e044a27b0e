"""Typing any text exactly, without installing or switching a keyboard."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from uiautomator2 import Selector

from mobile_explorer_core._devices.adb.hierarchy import KEYBOARD, Tree
from mobile_explorer_core._devices.adb.link import CallError, Link
from mobile_explorer_core._errors import DeviceError, InputRefusedError
from mobile_explorer_core._screens.tree import Node

_POLL = 0.1
_FIELD_CLASS = re.compile("EditText|AutoComplete")


class Typist:
    """Sets a field's text through accessibility where it can, and otherwise pastes.

    Setting touches nothing else, but rewrites the whole field: adding to a note that way would
    strip its formatting. No message here may hold the text, which can be a password.
    """

    def __init__(self, link: Link, look: Callable[[], Tree], patience: float) -> None:
        self._link = link
        self._look = look
        self._patience = patience
        self._borrowed: str | None = None
        """The person's clipboard, until it is put back."""

    def type(self, text: str, clear: bool) -> None:
        field = self._await_field()
        if not text and not clear:
            return
        if field and (clear or not _content(field)) and self._set(field, text):
            self._confirm(field, text, whole=True)
        elif field and field.password:
            raise InputRefusedError(
                "This password field can only be pasted into, and keyboards keep what is pasted. "
                "Replace its whole text, or type it on the phone."
            )
        else:
            self._paste(field, text, clear)

    def return_clipboard(self) -> None:
        """Put the person's clipboard back. If the phone is gone, a later call tries again."""
        if self._borrowed is not None:
            self._link.call("setClipboard", None, self._borrowed)
            self._borrowed = None

    def _await_field(self) -> Node | None:
        """The focused field, or None for one that takes keys but is not in the tree."""
        deadline = time.monotonic() + self._patience / 2
        while (field := self._focused()) is None and time.monotonic() < deadline:
            time.sleep(_POLL)
        # Outside a field, the keys for clearing would select all and delete it: files, or mail.
        if field is None and "mInputShown=true" not in self._link.shell("dumpsys", "input_method"):
            raise InputRefusedError("No text field has the focus. Tap one first.")
        return field

    def _focused(self) -> Node | None:
        windows = [window for window in self._look().windows if window.package != KEYBOARD]
        nodes = (node for window in reversed(windows) for node in window.walk())
        return next((n for n in nodes if n.focused and _FIELD_CLASS.search(n.class_name)), None)

    def _set(self, field: Node, text: str) -> bool:
        """False if the field does not take text this way, and is as it was."""
        selector = Selector(focused=True, className=field.class_name, packageName=field.package)
        try:
            # By handle, since setting by selector taps the field first.
            handle = self._link.call("getUiObject", selector)
        except CallError:
            return False
        if not isinstance(handle, str):
            return False
        taken = self._link.call("setText", handle, text)
        self._link.call("removeUiObject", handle)
        return bool(taken)

    def _paste(self, field: Node | None, text: str, clear: bool) -> None:
        try:
            if text:
                self._borrow_clipboard(text)
            if clear:
                self._link.call("clearInputText")
            if text:
                self._link.call("pasteClipboard")
            # The keys are only queued. Were the clipboard put back now, that would be pasted.
            if field:
                self._confirm(field, text, whole=clear)
            else:
                time.sleep(self._patience / 2)
        except DeviceError:
            with suppress(DeviceError):
                self.return_clipboard()
            raise
        self.return_clipboard()

    def _borrow_clipboard(self, text: str) -> None:
        if self._borrowed is None:
            self._borrowed = self._link.call("getClipboard") or ""
        self._link.call("setClipboard", None, text)
        if self._link.call("getClipboard") != text:
            # Nor was what it held readable, so there is nothing true to put back.
            self._borrowed = self._borrowed or None
            raise InputRefusedError(
                "The phone does not let adb use its clipboard, so nothing was typed. "
                "Replace the field's whole text, or type on the phone."
            )

    def _confirm(self, field: Node, text: str, whole: bool) -> None:
        """Wait for the text to show in the field."""
        if field.password:
            return
        wanted, before = _as_dumped(text), _content(field)
        deadline = time.monotonic() + self._patience
        while True:
            now = self._focused()
            if now and (now.resource_id, now.hint) == (field.resource_id, field.hint):
                shown = _content(now)
                if shown == wanted if whole else wanted in shown and shown != before:
                    return
                if time.monotonic() >= deadline:
                    if now.text == now.hint == text:
                        # A field that holds its own hint looks just like an empty one.
                        return
                    raise InputRefusedError(
                        "The field does not show exactly what was typed. It may limit, "
                        "reformat or ignore text; look at it before typing again."
                    )
            elif time.monotonic() >= deadline:
                # The field is gone, as when the last digit of a code moves the app on.
                return
            time.sleep(_POLL)


def _content(field: Node) -> str:
    """An empty field gives its hint as its text."""
    return "" if field.text == field.hint else _as_dumped(field.text)


def _as_dumped(text: str) -> str:
    """A dump has two dots for an emoji, and one for a character that XML forbids."""
    text = re.sub("[\U00010000-\U0010ffff]", "..", text)
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]", ".", text)
