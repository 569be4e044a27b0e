"""UI-TARS 1.5: a thought and a Python-like call, in the picture's pixels."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from mobile_explorer_core._reasoners.prompting.calls import read_arguments
from mobile_explorer_core._reasoners.prompting.conversation import conversation
from mobile_explorer_core._reasoners.prompting.dialect import Dialect, Steps
from mobile_explorer_core._reasoners.prompting.reply_text import (
    WRAPPER,
    BadReplyError,
    text_argument,
    unknown_action,
)
from mobile_explorer_core._reasoners.prompting.retyping import HOW_TO_RETYPE, typing
from mobile_explorer_core._reasoners.prompting.space import finger_direction
from mobile_explorer_core._record.request import Message, Request, Turn
from mobile_explorer_core._screens.actions import Action

_CALL = rf"(?:{WRAPPER}|\s)*+(\w++)[(（]"
#: Where the call may stand, surest first.
_PLACES = [
    re.compile(start + _CALL)
    for start in (r"(?m)^\**[Aa]ction[ *]*[:：]\**", r"(?a:\b)Action[:：]", r"\A")
]
_BOX = re.compile(r"(?<=_box=')(\([\d, ]+\))")

#: Doubao's versions are its own. UI-TARS 1.0 is named by its size or training, with no version.
THOUSANDTHS_MODELS = r"doubao|ui-?tars(?!\W*v?1[.-]?5|.*\b1\.5).*(\db\b|sft|dpo|\b1\.0)"


class UiTars(Dialect):
    name = "ui-tars"
    models = rf"^(?!.*(?:{THOUSANDTHS_MODELS})).*ui-?tars"
    scale: ClassVar[int | None] = None
    patch = 28
    pixel_limits = (78_400, 12_845_056)
    instructions = f"""\
You carry out a task on an Android phone. From the screenshots and your earlier steps, choose the \
next step, and write it in two lines:
Thought: your plan, ending with what you will do now
Action: one of these calls
click(start_box='<|box_start|>(x,y)<|box_end|>')
long_press(start_box='<|box_start|>(x,y)<|box_end|>')
type(content='...') # end the text with \\n to submit it
scroll(start_box='<|box_start|>(x,y)<|box_end|>', direction='down|up|left|right') # where the \
content to see lies
drag(start_box='<|box_start|>(x,y)<|box_end|>', end_box='<|box_start|>(x,y)<|box_end|>')
open_app(app_name='...')
press_home()
press_back()
finished(content='...') # with the answer, if the task asks for one
{HOW_TO_RETYPE}"""

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        yield Message("user", (f"Task: {request.goal}\n",))
        yield from conversation(self, request, steps, pictures=5, said=_with_box_tokens)

    def read(self, text: str, request: Request) -> tuple[Action, str]:
        # Of several actions only the first is taken, as the rest assume screens not yet seen.
        call = next(filter(None, (place.search(text) for place in _PLACES)), None)
        if call is None:
            raise BadReplyError("The reply needs a line such as: Action: press_back()")
        action = self._action(call[1], read_arguments(text, call.end()), request)
        return action, text[: call.start()]

    def _action(self, name: str, arguments: dict[str, str], request: Request) -> Action:
        space = self.space(request)
        start = arguments.get("start_box") or arguments.get("point") or arguments.get("start_point")
        end = arguments.get("end_box") or arguments.get("end_point")
        match name:
            case "click":
                return space.at("tap", start)
            case "left_double" | "double_click":
                return replace(space.at("tap", start), taps=2)
            case "long_press":
                return space.at("long_press", start)
            case "type":
                typed = typing(arguments, "content")
                text = typed.text.removesuffix("\n")
                return replace(typed, text=text, submit=text != typed.text)
            case "scroll" if end is None:
                return space.flick(finger_direction(arguments.get("direction")), start)
            case "drag":
                return space.drag(start, end, hold=True)
            case "scroll" | "swipe":
                return space.drag(start, end)
            case "open_app":
                return Action("open_app", text=text_argument(arguments, "app_name"))
            case "press_home":
                return Action("home")
            case "press_back":
                return Action("back")
            case "press_enter" | "hotkey" if arguments.get("key", "enter").lower() == "enter":
                return Action("enter")
            case "wait":
                return Action("wait")
            case "call_user":
                return Action("ask", text="The model needs your help to go on.")
            case "finished":
                return Action("finish", text=arguments.get("content", ""))
        raise unknown_action(name)


def _with_box_tokens(turn: Turn) -> str:
    """Servers strip these tokens from a reply, but the model expects them in its history."""
    return _BOX.sub(r"<|box_start|>\1<|box_end|>", turn.raw.strip())
