"""Whether a phone's screen is off or locked, and waking one that needs no PIN."""

import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mobile_explorer_core._devices.adb.server import AdbServer

_ASLEEP = re.compile(
    r"\b(mAwake=false|screenState=SCREEN_STATE_OFF|interactiveState=INTERACTIVE_STATE_SLEEP)\b"
)
_LOCK_SCREEN = re.compile(r"\b(showing|mIsShowing|mShowingLockscreen)=true\b")
_NEEDS_PIN = re.compile(r"\b(secure|mKeyguardSecure|mSimSecure)=true\b")
#: Unlike the power key, it does nothing to a phone that is awake.
_WAKE = "input keyevent 224"
_DISMISS = "wm dismiss-keyguard"
_LOOKS, _POLL_SECONDS = 8, 0.25


def is_locked(server: "AdbServer", serial: str) -> bool:
    """Whether the lock screen shows or the screen is off. False if the phone does not say."""
    policy = _policy(server, serial)
    return bool(_ASLEEP.search(policy) or _LOCK_SCREEN.search(policy))


def wake(server: "AdbServer", serial: str) -> bool:
    """False if it stays locked. One that asks for a PIN is left dark, and nothing is tapped."""
    sent = set()
    for _ in range(_LOOKS):
        policy = _policy(server, serial)
        asleep, covered = _ASLEEP.search(policy), _LOCK_SCREEN.search(policy)
        if not (asleep or covered):
            return True
        if covered and _NEEDS_PIN.search(policy):
            return False
        if (command := _WAKE if asleep else _DISMISS) not in sent:
            sent.add(command)
            _run(server, serial, command)
        time.sleep(_POLL_SECONDS)
    return False


def _policy(server: "AdbServer", serial: str) -> str:
    return _run(server, serial, "dumpsys window policy")


def _run(server: "AdbServer", serial: str, line: str) -> str:
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    with suppress(*LINK_ERRORS):
        return str(server.device(serial).shell(line, timeout=server.timeout))
    return ""
