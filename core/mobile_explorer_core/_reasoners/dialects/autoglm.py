"""AutoGLM-Phone: thinking, then `do(...)` or `finish(...)`, on a scale of 0 to 1000."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace

from mobile_explorer_core._reasoners.prompting.calls import read_arguments
from mobile_explorer_core._reasoners.prompting.conversation import conversation
from mobile_explorer_core._reasoners.prompting.dialect import Dialect, Steps
from mobile_explorer_core._reasoners.prompting.reply_text import (
    BadReplyError,
    seconds_argument,
    text_argument,
    unknown_action,
)
from mobile_explorer_core._reasoners.prompting.wording import app_names, quoted
from mobile_explorer_core._record.request import Message, Request, Turn
from mobile_explorer_core._screens.actions import Action

_CALL = re.compile(r"\b(do|finish)[(（](?=\s*(?:action|message)\s*=)", re.ASCII)


class AutoGLM(Dialect):
    name = "autoglm"
    models = r"auto-?glm"
    rounding = math.floor
    says_replace = True
    instructions = """\
You carry out a task on an Android phone. From the screenshot and your earlier steps, choose the \
next step, and write it as <think>your reasoning</think><answer>one call</answer>.
Points run from [0,0] at the top left to [999,999] at the bottom right. The calls are:
do(action="Tap", element=[x,y]); add message="..." if it pays or touches private data
do(action="Double Tap", element=[x,y])
do(action="Long Press", element=[x,y])
do(action="Type", text="..."), which replaces what the focused field holds
do(action="Swipe", start=[x,y], end=[x,y])
do(action="Launch", app="...")
do(action="Back")
do(action="Home")
do(action="Wait", duration="2 seconds")
do(action="Take_over", message="..."), when only the user can go on
do(action="Interact"), when the user must choose
do(action="Note", message="..."), to remember something
finish(message="..."), once the task is complete"""

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        yield Message("user", (f"{request.goal}\n", app_names(request.apps)))
        yield from conversation(self, request, steps, pictures=1, said=_tagged)
        yield Message("user", (f'{{"current_app": {quoted(request.app)}}}',))

    def read(self, text: str, request: Request) -> tuple[Action, str]:
        call = _find_call(text)
        if call is None:
            raise BadReplyError('The reply needs a call such as: do(action="Back")')
        arguments, words = read_arguments(text, call.end()), text[: call.start()]
        if call[1] == "finish":
            if _CALL.search(arguments.get("message", "")):
                raise BadReplyError("The reply both finishes and goes on. Give one call.")
            return Action("finish", text=arguments.get("message", "")), words
        return self._action(arguments, request), words

    def _action(self, arguments: dict[str, str], request: Request) -> Action:
        space, name = self.space(request), text_argument(arguments, "action")
        point, message = arguments.get("element"), arguments.get("message", "")
        match name.lower().replace("_", " "):
            case "tap":
                return replace(space.at("tap", point), sensitive="message" in arguments)
            case "double tap":
                return replace(space.at("tap", point), taps=2)
            case "long press":
                return space.at("long_press", point)
            case "type" | "type name" if "text" in arguments:
                return Action("type", text=arguments["text"], clear=True)
            case "type" | "type name":
                raise BadReplyError("The action lacks its text.")
            case "swipe":
                return space.drag(arguments.get("start"), arguments.get("end"))
            case "launch":
                return Action("open_app", text=text_argument(arguments, "app"))
            case "back":
                return Action("back")
            case "home":
                return Action("home")
            case "wait":
                return Action("wait", seconds=seconds_argument(arguments.get("duration")))
            case "take over" | "interact":
                return Action("ask", text=message or "The model needs you to choose.")
            case "note" | "call api":
                # These touch nothing: their words simply stay in the history.
                return Action("wait", seconds=0.0)
        raise unknown_action(name)


def _find_call(text: str) -> re.Match[str] | None:
    return _CALL.search(text, max(text.find("<answer>"), 0))


def _tagged(turn: Turn) -> str:
    call = _find_call(turn.raw)
    answer = turn.raw[call.start() if call else 0 :].strip().removesuffix("</answer>")
    return f"<think>{turn.thought}</think><answer>{answer}</answer>"
