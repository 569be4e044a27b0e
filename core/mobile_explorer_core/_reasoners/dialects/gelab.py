"""GELab-Zero: thinking, then `key:value` fields between tabs, on a scale of 0 to 1000."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from mobile_explorer_core._reasoners.prompting.dialect import Dialect, Steps
from mobile_explorer_core._reasoners.prompting.reply_text import (
    WRAPPER,
    BadReplyError,
    seconds_argument,
    split_thinking,
    text_argument,
    unknown_action,
)
from mobile_explorer_core._reasoners.prompting.retyping import HOW_TO_RETYPE, typing
from mobile_explorer_core._reasoners.prompting.space import finger_direction
from mobile_explorer_core._reasoners.prompting.wording import (
    app_names,
    describe_result,
    describe_turn,
    quoted,
    section,
)
from mobile_explorer_core._record.request import Message, Request, Turn
from mobile_explorer_core._screens.actions import Action

_KEY = r"(explain|action(?:_type)?|value|point[12]?|return|summary|direction) ?[:：]"
_AFTER_A_TAB = re.compile(rf"(?:\A|[\t\n]|\\t) *{_KEY}", re.IGNORECASE)
# Some servers and chat templates turn tabs into spaces.
_AFTER_A_SPACE = re.compile(rf"(?:\A|\s|\\t){_KEY}", re.IGNORECASE)
_WRAPPED = re.compile(rf"\A(?:{WRAPPER})(.*?)(?:{WRAPPER})?\Z", re.DOTALL)


class GELab(Dialect):
    name = "gelab"
    models = r"ge-?lab"
    rounding = math.floor
    patch = 32
    instructions = f"""\
You carry out a task on an Android phone. From the screenshot and the summary of your earlier \
steps, choose the next step. Write it like this, with a tab between fields:
<THINK> your reasoning </THINK>
explain:what this step is for\taction:ACTION\tsummary:all that is done, this step included
Points run from 0,0 at the top left to 1000,1000 at the bottom right. ACTION is one of:
CLICK\tpoint:x,y
LONGPRESS\tpoint:x,y
TYPE\tvalue:the text\tpoint:x,y
SLIDE\tpoint1:x,y\tpoint2:x,y
AWAKE\tvalue:the name of an app to open
WAIT\tvalue:seconds
INFO\tvalue:a question for the user
COMPLETE\treturn:what to tell the user
ABORT\tvalue:why the task cannot be done
{HOW_TO_RETYPE}"""

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        # The model's latest summary stands for all the steps up to it.
        done: list[str] = []
        for _, turn in steps:
            if summary := _summary(turn):
                done.clear()
            done.append((summary or describe_turn(turn)) + describe_result(turn))
        task = f"Task: {request.goal}\n" + app_names(request.apps)
        progress = section("Done so far:", done or ["Nothing yet."])
        yield Message("user", (task, progress, *self.current_screen(request)))

    def read(self, text: str, request: Request) -> tuple[Action, str]:
        fields = _fields(text)
        if "action" not in fields:
            raise BadReplyError("The reply needs fields such as: action:CLICK, a tab, point:x,y")
        return self._action(fields, request), fields.get("explain", "")

    def _action(self, fields: dict[str, str], request: Request) -> Action:
        space, point = self.space(request), fields.get("point")
        match name := fields["action"].upper().replace("_", ""):
            case "CLICK":
                return space.at("tap", point)
            case "LONGPRESS":
                return space.at("long_press", point)
            case "TYPE":
                action = typing(fields, "value")
                aimed = space.at("type", point) if point else action
                return replace(aimed, text=action.text, clear=action.clear)
            case "SLIDE":
                return space.drag(fields.get("point1"), fields.get("point2"))
            case "SCROLL":
                return space.flick(finger_direction(fields.get("direction")), point)
            case "AWAKE":
                return Action("open_app", text=text_argument(fields, "value"))
            case "WAIT":
                return Action("wait", seconds=seconds_argument(fields.get("value")))
            case "INFO":
                return Action("ask", text=text_argument(fields, "value"))
            case "COMPLETE":
                return Action("finish", text=fields.get("return") or fields.get("value", ""))
            case "ABORT":
                return Action("finish", text=fields.get("value", ""), success=False)
            case "BACK":
                return Action("back")
            case "HOME":
                return Action("home")
        raise unknown_action(name)


def _fields(text: str) -> dict[str, str]:
    """Those of the first action, as any others assume screens not yet seen."""
    text = _WRAPPED.sub(r"\1", text.strip())
    _, *pieces = (_AFTER_A_TAB if "\t" in text else _AFTER_A_SPACE).split(text)
    fields: dict[str, str] = {}
    for written, value in zip(pieces[::2], pieces[1::2], strict=True):
        if (key := written.lower().removesuffix("_type")) == "action" and key in fields:
            break
        fields.setdefault(key, value.partition("\t")[0].strip())
    return fields


def _summary(turn: Turn) -> str:
    with suppress(BadReplyError):
        if summary := _fields(split_thinking(turn.raw)[1]).get("summary"):
            return quoted(summary, 1000)
    return ""
