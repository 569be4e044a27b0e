"""Alarms, messages, calls and notifications that appear by themselves."""

import random
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["alarm", "message", "call", "notification"]
KINDS: tuple[Kind, ...] = ("alarm", "message", "call", "notification")


class Popup(NamedTuple):
    kind: Kind
    title: str
    text: str
    icon: str
    app: str
    """The app that a tap on it opens."""
    seconds: float
    """How long it stays if it is left alone."""


_POPUPS = (
    Popup("alarm", "Alarm", "Stretch break", "alarm", "clock", 12),
    Popup("message", "Priya Nair", "Are you free later?", "chat", "messages", 6),
    Popup("message", "Tom Becker", "Just got here", "chat", "messages", 6),
    Popup("call", "Lena Fischer", "Incoming call", "call", "contacts", 12),
    Popup("notification", "Calendar", "Team stand-up in 10 minutes", "event", "calendar", 5),
    Popup("notification", "Shop", "Deals end tonight", "local_offer", "shop", 5),
)


class Interruptions:
    """One pop-up in each period, at a moment that depends only on the seed."""

    def __init__(self, seed: int, start: float, every: float, kinds: tuple[Kind, ...]) -> None:
        self._seed, self._start, self._every, self._kinds = seed, start, every, kinds
        self._dismissed = -1

    def showing(self, now: float) -> Popup | None:
        period, offset = divmod(now - self._start, self._every)
        if period == self._dismissed:
            return None
        popup, share = _draw(self._seed, int(period), self._kinds)
        seconds = min(popup.seconds, self._every / 2)
        begins = share * (self._every - seconds)
        return popup if begins <= offset < begins + seconds else None

    def dismiss(self, now: float) -> None:
        self._dismissed = int((now - self._start) // self._every)


@lru_cache(maxsize=64)
def _draw(seed: int, period: int, kinds: tuple[Kind, ...]) -> tuple[Popup, float]:
    chance = random.Random(f"{seed} {period}")
    kind = chance.choice(kinds)
    return chance.choice([popup for popup in _POPUPS if popup.kind == kind]), chance.random()
