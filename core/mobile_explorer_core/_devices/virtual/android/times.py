"""Times of day as the virtual phone shows and reads them."""

import re
from datetime import datetime

#: The phone's date and time when its clock reads zero.
EPOCH = datetime(2025, 5, 14, 10, 8)

_TIME = re.compile(r"([0-9]{1,2})(?:[:.]?([0-5][0-9]))?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)


def minutes_and_seconds(seconds: float) -> str:
    return f"{int(seconds) // 60:02}:{int(seconds) % 60:02}"


def parse_time(text: str) -> str | None:
    """A typed time such as `6:30 pm` as `18:30`, or None if it is not one."""
    match = _TIME.fullmatch(text.strip())
    if match is None:
        return None
    hour = int(match[1])
    if match[3]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if match[3].lower() == "p" else 0)
    return f"{hour:02}:{match[2] or '00'}" if hour < 24 else None


def shown_time(time: str, use_24_hour: bool) -> str:
    """`18:30` in the format that the phone is set to."""
    hour = int(time[:2])
    return time if use_24_hour else f"{hour % 12 or 12}{time[2:]} {'AM' if hour < 12 else 'PM'}"
