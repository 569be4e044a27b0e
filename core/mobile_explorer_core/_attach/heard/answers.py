"""The phone's answers that a session keeps for a replay. None tells of a person's own data."""

import re
from dataclasses import dataclass

from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._devices.adb_server.meaning import plain_words
from mobile_explorer_core._devices.adb_server.shell_line import (
    LAST_STATUS,
    ShellSyntaxError,
    split_line,
)


@dataclass(frozen=True, slots=True)
class Rule:
    most_characters: int
    lines: str = ""
    """A pattern for the lines to keep, if the others may hold more than that."""


_FOCUS = r"mCurrentFocus|mFocusedApp|ResumedActivity|^\s*ACTIVITY "
_RULES = {
    r"wm (size|density)|date( .*)?": Rule(200),
    r"getprop ro\.(build\.version|product)\.[\w.]+": Rule(200),
    r"settings get (secure default_input_method|system (user|accelerometer)_rotation)": Rule(200),
    r"ime list( -[sa])*": Rule(20_000),
    r"pm list packages.*": Rule(200_000),
    r"pm (path|resolve-activity) .*": Rule(10_000),
    r"pm query-activities .*": Rule(200_000),
    r"dumpsys (window|activity)( (windows|displays|activities|top))?": Rule(4_000, _FOCUS),
    r"dumpsys (display|input)": Rule(8_000, r"mScreenState|Viewport|(Current|Surface)Orientation"),
}
#: uiautomator2's `deviceInfo`: the size, the rotation and the app in front.
DEVICE_INFO = Rule(2_000)
_FILTER = re.compile(r"[ef]?grep( -[a-zA-Z]+| -m ?\d+)* [^-/][^/]*|(head|tail)( -n)?( -?\d+)?")
#: adbutils learns the exit status this way.
_STATUS_MARK = "X4EXIT:"


@dataclass(frozen=True, slots=True)
class Answer:
    command: str
    output: Output
    rule: Rule
    exit_code: int = 0

    def text(self) -> str:
        """Whole lines, up to the rule's cap."""
        rule, kept, room = self.rule, [], self.rule.most_characters
        text, mark, status = self.output.text().partition(_STATUS_MARK)
        for line in text.splitlines(keepends=True):
            if re.search(rule.lines, line) and (room := room - len(line)) >= 0:
                kept.append(line)
        return "".join([*kept, mark, status[:5]])


def rule_for(line: str) -> Rule | None:
    """For a line that is one such read, perhaps through a filter."""
    try:
        first, *others = split_line(line)
    except (ShellSyntaxError, ValueError):
        return None
    for each in others:
        filters = each.joint == "|" and _FILTER.fullmatch(" ".join(plain_words(each.words)))
        if not filters and each.words != ("echo", _STATUS_MARK + LAST_STATUS):
            return None
    read = " ".join(plain_words(first.words))
    return next((rule for form, rule in _RULES.items() if re.fullmatch(form, read)), None)
