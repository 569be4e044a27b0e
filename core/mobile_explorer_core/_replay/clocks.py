"""Whether a time or a date in a text is a clock's: one that tells the time of its own run."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from mobile_explorer_core._screens.screen import Screen

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_ENGLISH_DAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"
_ASIAN_DAY = "(?:星期|周|週)[一二三四五六日天]|[月火水木金土日]曜日|[월화수목금토일]요일"
_WEEKDAY = f"(?:{_ENGLISH_DAY}|{_ASIAN_DAY})"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_BARE_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{4}|(?:\d{4}[年년] ?)?\d\d?[月월] ?\d\d?[日일]"
    rf"|{_MONTH} {{1,2}}{_DAY}(?:,? \d{{4}})?|{_DAY} {_MONTH}(?:,? \d{{4}})?"
)
DATE = rf"(?:{_WEEKDAY},? )?(?:{_BARE_DATE})(?![\d:])(?:,? ?{_WEEKDAY})?"
TIME = r"\d\d?:\d\d(?::\d\d)?(?!\d)(?:\s?[AaPp][Mm]\b)?"
CLOCK = rf"{DATE}|{TIME}|{_ENGLISH_DAY}|[12]\d{{9}}(?:\d{{3}}|\.\d+)?(?!\d)"

_CLOCK = re.compile(rf"(?<![0-9A-Za-z])({CLOCK})")
_HOUR_AND_MINUTE = re.compile(r"(\d\d?):(\d\d)")
#: A clock is read a little before it is shown, and a phone's may be a little off.
_SLACK = 90.0
_HALF_A_DAY = 12 * 60


@dataclass(frozen=True, slots=True)
class Period:
    """From a run's start to some point in it, in seconds since the Unix epoch."""

    start: float
    end: float
    phone_time: str = ""
    """What the status bar showed, if that is known. A phone keeps its own time."""

    def is_told_by(self, text: str) -> bool:
        """`text` is a match of `CLOCK`."""
        if (minute := _minute_of(text)) is not None:
            return self._holds_minute(minute)
        if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", text):
            return self.start - _SLACK <= int(text[:10]) <= self.end + _SLACK
        return any(_is_day(text, day) for wall in (self.start, self.end) for day in _zoned(wall))

    def _holds_minute(self, minute: int) -> bool:
        shown = _minute_of(self.phone_time)
        if shown is not None and (shown - minute + 1) % _HALF_A_DAY <= 2:
            return True
        length = (self.end - self.start + 2 * _SLACK) / 60
        firsts = (each.hour * 60 + each.minute for each in _zoned(self.start - _SLACK))
        return any((minute - first) % _HALF_A_DAY <= length for first in firsts)


def phone_time(screen: Screen) -> str:
    """What its status bar shows; empty if the tree has none."""
    bars = (window for window in screen.windows if window.bounds in screen.layers.bars)
    texts = (node.text for bar in bars for node in bar.walk())
    return next((found[0] for text in texts if (found := _HOUR_AND_MINUTE.search(text))), "")


def without_clocks(text: str, period: Period) -> str:
    return _CLOCK.sub(lambda found: "\0" if period.is_told_by(found[0]) else found[0], text)


def same_but_for_clocks(old: str, new: str, then: Period, now: Period) -> bool:
    """ "Alarm 7:00" is not "Alarm 8:00", unless each was the time."""
    was, has = _CLOCK.split(old), _CLOCK.split(new)
    return was[::2] == has[::2] and all(
        # Without its status bar, nothing says what time the recorded phone kept.
        one == other or (now.is_told_by(other) and (then.is_told_by(one) or not then.phone_time))
        for one, other in zip(was[1::2], has[1::2], strict=True)
    )


def _minute_of(text: str) -> int | None:
    found = _HOUR_AND_MINUTE.match(text)
    return int(found[1]) * 60 + int(found[2]) if found else None


def _zoned(wall: float) -> tuple[datetime, datetime]:
    universal = datetime.fromtimestamp(0, UTC) + timedelta(seconds=min(max(wall, 1e5), 1e11))
    return universal, universal.astimezone()


def _is_day(text: str, day: datetime) -> bool:
    numbers = sorted(map(int, re.findall(r"\d+", text)))
    if not numbers:
        return text.startswith(_WEEKDAYS[day.weekday()])
    wanted = [day.day] if _MONTHS[day.month - 1] in text else [day.day, day.month]
    return numbers in (sorted(wanted), sorted([*wanted, day.year]))
