"""The `mobile_use` tool, through which the Qwen family and its fine-tunes act."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from mobile_explorer_core._reasoners.prompting.dialect import Dialect, Steps
from mobile_explorer_core._reasoners.prompting.reply_text import (
    BadReplyError,
    prose,
    seconds_argument,
    split_thinking,
    text_argument,
    unknown_action,
)
from mobile_explorer_core._reasoners.prompting.retyping import (
    EMPTY_THE_FIELD,
    HOW_TO_RETYPE,
    typing,
)
from mobile_explorer_core._reasoners.prompting.space import Space
from mobile_explorer_core._reasoners.prompting.wording import (
    describe_result,
    describe_turn,
    quoted,
)
from mobile_explorer_core._record.request import Message, Request, Turn
from mobile_explorer_core._screens.actions import Action, ActionKind

Arguments = Mapping[str, object]

_MEANINGS = {
    "click": "tap at `coordinate`",
    "long_press": "hold at `coordinate` for `time` seconds",
    "swipe": "move a finger from `coordinate` to `coordinate2`",
    "type": "put `text` into the focused field",
    "system_button": "press `button`",
    "wait": "do nothing for `time` seconds",
    "terminate": "end the task with `status`",
    "open": "start the app named in `text`",
    "key": "send the key named in `text`: back, home, enter, or clear to empty a field",
    "answer": "give the user the answer in `text`",
    "interact": "ask the user to do what `text` says",
}
_SHARED = ("click", "long_press", "swipe", "type", "system_button", "wait", "terminate")
_WITH_TEXT: dict[str, ActionKind] = {
    "open": "open_app",
    "open_app": "open_app",
    "answer": "answer",
    "interact": "ask",
    "ask_user": "ask",
}
_BUTTONS: dict[str, ActionKind] = {"back": "back", "home": "home", "enter": "enter"}
_CALL_START = re.compile(r'\{\s*"|<function=([\w.]+)>')
#: Qwen3.5's template puts each value, unescaped, on lines of its own.
_PARAMETER = re.compile(r"\s*+<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_FUNCTION_END = re.compile(r"\s*+</function>")

_STRING_OR_WIDE_MARK = re.compile(r'"(?:[^"\\]|\\.)*+"?|([，：［］])', re.DOTALL)


def tool_instructions(screen: str, extras: Iterable[str]) -> str:
    """The tool's signature, in the tags that these models were trained to find it in."""
    actions = [*_SHARED, *extras]
    point = {"type": "array", "description": "[x, y], from the top left corner."}
    properties = {
        "action": {
            "type": "string",
            "enum": actions,
            "description": "; ".join(f"{name}: {_MEANINGS[name]}" for name in actions),
        },
        "coordinate": point,
        "coordinate2": point,
        "text": {"type": "string"},
        "time": {"type": "number"},
        "button": {"type": "string", "enum": ["Back", "Home", "Enter"]},
        "status": {"type": "string", "enum": ["success", "failure"]},
    }
    function = {
        "name": "mobile_use",
        "description": f"Operate an Android phone whose screen measures {screen}. "
        f"Aim at the middle of a control. {HOW_TO_RETYPE}",
        "parameters": {"type": "object", "properties": properties, "required": ["action"]},
    }
    return (
        "You carry out a task on a phone, with one call of this tool at each step.\n"
        f"<tools>\n{json.dumps({'type': 'function', 'function': function})}\n</tools>\n"
        "Write the call like this:\n"
        '<tool_call>\n{"name": "mobile_use", "arguments": {"action": ...}}\n</tool_call>\n'
    )


def find_call(text: str) -> tuple[Arguments, slice]:
    """The arguments of the first call, and where it stands."""
    start = _CALL_START.search(text, max(text.find("<tool_call>"), 0))
    if start is None:
        raise BadReplyError("The reply holds no tool call.")
    name, arguments, end = _in_tags(text, start) if start[1] else _in_json(text, start.start())
    name = name.removeprefix("functions.")
    if name in _MEANINGS and isinstance(arguments, dict):
        arguments = {"action": name, **arguments}
    elif name != "mobile_use":
        raise BadReplyError("The only tool is mobile_use.")
    if not isinstance(arguments, dict) or not isinstance(arguments.get("action"), str):
        raise BadReplyError("The tool call names no action.")
    return arguments, slice(start.start(), end)


def _in_json(text: str, start: int) -> tuple[str, object, int]:
    decoder = json.JSONDecoder(strict=False)
    # Each mark gives way to one character, so places in the text stay the same.
    text = text[:start] + _STRING_OR_WIDE_MARK.sub(_narrowed, text[start:])
    try:
        call, end = decoder.raw_decode(text, start)
        arguments = call.get("arguments", call)
        if isinstance(arguments, str):
            arguments = decoder.decode(arguments)
    except ValueError as error:
        raise BadReplyError("The tool call is not complete, valid JSON.") from error
    return str(call.get("name", "mobile_use")), arguments, end


def _in_tags(text: str, start: re.Match[str]) -> tuple[str, object, int]:
    arguments, position = {}, start.end()
    while parameter := _PARAMETER.match(text, position):
        arguments[parameter[1]], position = parameter[2], parameter.end()
    if (end := _FUNCTION_END.match(text, position)) is None:
        raise BadReplyError("The tool call lacks a closing tag.")
    return start[1], arguments, end.end()


def _narrowed(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[1]) if found[1] else found[0]


class MobileUse(Dialect):
    """One screenshot, under a line that recalls each earlier step."""

    def recall(self, turn: Turn) -> str:
        """A step as the history gives it: by default, the model's own sentence about it."""
        return sentence(turn, r"(?m)^Action[:：](.+)")

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        task = task_with_progress(request, steps, self.recall)
        yield Message("user", (task, *self.current_screen(request)))

    def read(self, text: str, request: Request) -> tuple[Action, str]:
        arguments, place = find_call(text)
        words = f"{text[: place.start]}\n{text[place.stop :]}"
        return _action(arguments, self.space(request)), words


def task_with_progress(request: Request, steps: Steps, recall: Callable[[Turn], str]) -> str:
    done = "".join(f"Step {n}: {recall(turn)}{describe_result(turn)}; " for n, turn in steps)
    return f"Task: {request.goal}\nProgress so far: {done}\n"


def sentence(turn: Turn, pattern: str) -> str:
    """What `pattern` captures in a turn's reply; failing that, our own words for its action."""
    found = None
    with suppress(BadReplyError):
        found = re.search(pattern, split_thinking(turn.raw)[1])
    words = prose(found[1].partition("<tool_call>")[0]) if found else ""
    return quoted(words.strip('"'), 300)[1:-1] if words else describe_turn(turn)


def call_json(turn: Turn) -> str:
    with suppress(BadReplyError):
        text = split_thinking(turn.raw)[1]
        return text[find_call(text)[1]]
    return describe_turn(turn)


def _action(arguments: Arguments, space: Space) -> Action:
    name = str(arguments["action"]).strip().lower()
    point = arguments.get("coordinate")
    seconds = seconds_argument(arguments.get("time"))
    match name:
        case "click" | "tap":
            return space.at("tap", point)
        case "double_click":
            return replace(space.at("tap", point), taps=2)
        case "long_press":
            return replace(space.at("long_press", point), seconds=seconds or None)
        case "swipe" if "coordinate2" in arguments:
            return space.drag(point, arguments["coordinate2"])
        case "swipe" if "direction" in arguments:
            return space.flick(arguments["direction"], point or None)
        case "swipe":
            raise BadReplyError("The swipe does not say where it goes.")
        case "drag":
            end = arguments.get("end_coordinate", arguments.get("coordinate2"))
            return space.drag(arguments.get("start_coordinate", point), end, hold=True)
        case "system_button" | "key":
            button = text_argument(arguments, "button", "text").lower().removeprefix("keycode_")
            if button == "clear":
                return EMPTY_THE_FIELD
            if button not in _BUTTONS:
                raise BadReplyError(f"Only Back, Home and Enter can be pressed. {HOW_TO_RETYPE}")
            return Action(_BUTTONS[button])
        case "type":
            return typing(arguments, "text")
        case "wait":
            return Action("wait", seconds=seconds)
        case "terminate":
            status = text_argument(arguments, "status").lower()
            if status not in ("success", "fail", "failure"):
                raise BadReplyError("The status must say success or failure.")
            return Action("finish", success=status == "success")
        case _ if name in _WITH_TEXT:
            return Action(_WITH_TEXT[name], text=text_argument(arguments, "text"))
    raise unknown_action(name)
