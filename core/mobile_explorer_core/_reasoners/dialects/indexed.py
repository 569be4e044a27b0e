"""Our own format, for general vision models: numbered elements, and a grammar for the reply."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.place import is_own_switch
from mobile_explorer_core._reasoners.prompting.dialect import (
    Dialect,
    Steps,
    correction,
    notes_so_far,
    unlisted_routes,
)
from mobile_explorer_core._reasoners.prompting.reply_text import WRAPPER, BadReplyError
from mobile_explorer_core._reasoners.prompting.space import finger_direction
from mobile_explorer_core._reasoners.prompting.wording import (
    DATA_NOTICE,
    app_names,
    describe_element,
    describe_result,
    describe_turn,
    quoted,
    section,
)
from mobile_explorer_core._record.request import Message, Request, left_out
from mobile_explorer_core._screens.actions import Action, ActionKind
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import MAX_LABEL

_NO_ELEMENTS = (
    "No controls are listed. In place of N give a point (x,y), from (0,0) at the top left to "
    "(1000,1000) at the bottom right. To slide: swipe (x,y) (x,y). "
    "To hold and move: drag (x,y) (x,y)\n"
)
_PLAIN: dict[str, Action] = {
    "back": Action("back"),
    "home": Action("home"),
    "enter": Action("enter"),
    "wait": Action("wait"),
    "finish": Action("finish"),
    "give_up": Action("finish", success=False),
}
_TOUCHES = ("tap", "double_tap", "long_press")
_WITH_TEXT: dict[str, ActionKind] = {"open": "open_app", "answer": "answer", "ask": "ask"}

_PADDING = rf"(?:{WRAPPER}|[\s*\u3000])*+"
_ACTION_LABEL = re.compile(
    rf"(?:^|{WRAPPER})[ \t*]{{0,8}}Action\**[:：]", re.IGNORECASE | re.MULTILINE
)
_POINT = r"[(（]\s*\d{1,4}\s*[,，]\s*\d{1,4}\s*[)）]"
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_COMMAND = re.compile(
    rf"""{_PADDING}(?P<verb>[a-z_]++)
    (?:\ +(?P<direction>up|down|left|right))?
    (?:\ +\[?(?P<number>\d{{1,5}})\]?|\ *(?P<point>{_POINT})(?:\ *(?P<end>{_POINT}))?)?
    (?:\ +(?P<name>{_QUOTED})(?=\ +"))?
    (?:\ +(?P<text>{_QUOTED}))?
    (?:\ +(?P<state>on|off))?
    (?:\ +(?P<flag>enter|confirm|short))?
    (?:{WRAPPER}|[ \t*.。])*+(?:\n|\Z)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_THEN = re.compile(r"^[ \t*]{0,8}Then\**[:：]", re.IGNORECASE | re.MULTILINE)
_PLAN_INSTRUCTIONS = """
To save time, follow those two lines with the further actions that you expect, one a line:
Then: action
N always means the element of this screen. In its place you may name a control {where}: \
tap "name", long_press "name", type "name" "text" or replace "name" "text". A close name will do. \
For a switch, say how it should stand: tap "name" on, or off. End with Then: finish if that will \
reach the goal. If an action fails, the rest is dropped and you are asked again."""
_ON_A_LATER_SCREEN = "that is yet to appear"
_ANYWHERE = "anywhere in the open app, and the way to it is found for you"
_TAKING_ROUTES = "route R taps through to [R]; add short to skip its last tap"
_GRAMMAR = r"""text ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\n]){1,400} "\""
direction ::= "up" | "down" | "left" | "right"
"""


class Indexed(Dialect):
    name = "indexed"
    takes_routes = True
    takes_notes = True
    says_replace = True
    instructions = f"""\
You operate an Android phone to reach a goal. Your reply has these two lines:
Reason: one short sentence
Action: one of these, where N is an element's number
tap N, double_tap N or long_press N; add confirm if it pays, deletes or sends
type N "text", or replace N "text" to clear the field first; add enter to submit
scroll down, up, left or right, to see what lies that way; add N for one list
open "app name"
back, home, enter or wait
ask "request", when only the person can go on, as at a captcha
answer "text", when the goal is a question
finish, once the goal is reached, or give_up
{DATA_NOTICE}"""

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        # What changes least comes first, so that the model's cache of it lasts.
        history = (
            f"{number}. {f'On {quoted(turn.screen_title, 40)}: ' if turn.screen_title else ''}"
            f"{describe_turn(turn)}{describe_result(turn)}"
            for number, turn in steps
        )
        hints = (
            ("" if hint.element is None or hint.routes else f"Element {hint.element}: ")
            + quoted(hint.text, 300)
            for hint in request.hints
        )
        routes = (
            f"[{number}] {quoted(route.describe(), 300)}"
            for number, route in unlisted_routes(request)
        )
        shown = {each.label for each in request.elements if each.tappable}
        # The launcher's icons are among the elements.
        at_home = request.app not in request.apps and len(shown.intersection(request.apps)) > 1
        apps = tuple(each for each in request.apps if not (at_home and each in shown))
        before = (
            f"Goal: {request.goal}\n"
            + app_names(apps, "Other apps" if at_home else "Apps")
            + section("Done so far:", history)
            + notes_so_far(request)
        )
        after = (
            f"Screen: {quoted(request.screen_title)} in {quoted(request.app)}\n"
            + section("Elements:", self._element_lines(request))
            + ("" if _has_controls(request) else _NO_ELEMENTS)
            + section(
                f"Ahead. {_TAKING_ROUTES}:" if request.routes else "Hints from looking ahead:",
                (*hints, *routes),
            )
            + (f"Not done: {quoted(request.dropped, 300)}\n" if request.dropped else "")
            + correction(request)
        )
        yield Message("user", (before, *self.picture(request), after))

    def extra_instructions(self, request: Request) -> str:
        plans = _PLAN_INSTRUCTIONS.format(
            where=_ANYWHERE if request.searches else _ON_A_LATER_SCREEN
        )
        return (plans if request.plans else "") + super().extra_instructions(request)

    def _element_lines(self, request: Request) -> Iterator[str]:
        space = self.space(request)
        elements = _rows_apart_from_switches(request.elements)
        uses = Counter((each.role, each.label) for each in elements if each.tappable)
        for element in elements:
            unclear = element.tappable and (
                not element.label or uses[element.role, element.label] > 1
            )
            place = f" at {space.written(element.centre)}" if unclear else ""
            yield f"{element.index} {describe_element(element)}{place}"

    def grammar(self, request: Request) -> str:
        elements = request.elements
        targets = _numbers(each.index for each in elements if each.role != "list")
        fields = _numbers(each.index for each in elements if each.role == "input")
        lists = _numbers(each.index for each in elements if each.role == "list")
        actions = [f'"{verb}"' for verb in _PLAIN] + [f'"{verb} " text' for verb in _WITH_TEXT]
        note = "" if request.notes is None else r' ("\nNote: " [^\n<`]{1,160})?'
        plan = r' ("\nThen: " later){0,8}' if request.plans else ""
        rules = (
            rf'root ::= "Reason: " [^\n<`]{{1,160}}{note} "\nAction: " action{plan}'
            + f"\n{_GRAMMAR}"
        )
        if not _has_controls(request):
            rules += 'value ::= "0" | [1-9] [0-9]{0,2} | "1000"\n'
            rules += 'point ::= "(" value "," value ")"\n'
            targets = f"(point | {targets})" if targets else "point"
            actions.append('"swipe " point " " point')
        actions.append(f'("tap " | "double_tap " | "long_press ") {targets} " confirm"?')
        field = f'{fields} " "' if fields else "" if _has_controls(request) else '(point " ")?'
        actions.append(f'("type " | "replace ") {field} text " enter"?')
        actions.append('"scroll " direction' + (f' (" " {lists})?' if lists else ""))
        if request.plans:
            actions += [
                '"tap " text (" on" | " off")? " confirm"?',
                '("double_tap " | "long_press ") text " confirm"?',
                '("type " | "replace ") text " " text " enter"?',
            ]
            into_the_focus = '("type " | "replace ") text " enter"?'
            rules += f"later ::= {' | '.join([*actions, into_the_focus])}\n"
        for number, route in enumerate(request.routes, 1):
            actions.append(f'"route {number}"' + (' " short"?' if len(route.labels) > 1 else ""))
        return f"{rules}action ::= {' | '.join(actions)}\n"

    def read(self, text: str, request: Request) -> tuple[Action, str]:
        label = _ACTION_LABEL.search(text)
        command = _COMMAND.match(text, label.end() if label else 0)
        # Without its label, only a reply that is an action and nothing else counts as one.
        if command is None or not (label or re.fullmatch(_PADDING, text[command.end() :])):
            raise BadReplyError("The reply needs a line such as: Action: tap 3")
        return self._action(_arguments(command), request), text[: label.start()] if label else ""

    def read_plan(self, text: str, request: Request) -> tuple[tuple[Action, ...], str]:
        first, plan = _ACTION_LABEL.search(text), list[Action]()
        try:
            for line in _THEN.finditer(text, first.end() if first else len(text)):
                if (command := _COMMAND.match(text, line.end())) is None:
                    raise BadReplyError("It is not written as listed.")
                plan.append(self._action(_arguments(command), request))
        except BadReplyError as error:
            return tuple(plan), left_out(len(plan), str(error))
        return tuple(plan), ""

    def _action(self, given: dict[str, str], request: Request) -> Action:
        verb, flag = given.pop("verb").lower(), given.pop("flag", "").lower()
        space, state = self.space(request), given.pop("state", "").lower() if verb == "tap" else ""
        if request.plans and verb in _TOUCHES and given.keys() == {"text"}:
            given = {"name": given["text"]}
        match verb, sorted(given), flag:
            case _, [], "" if verb in _PLAIN:
                return _PLAIN[verb]
            case _, ["text"], "" if verb in _WITH_TEXT and given["text"]:
                return Action(_WITH_TEXT[verb], text=given["text"])
            case "tap" | "double_tap" | "long_press", ["number" | "point" | "name"], "" | "confirm":
                return replace(
                    self._aim("long_press" if verb == "long_press" else "tap", given, request),
                    taps=2 if verb == "double_tap" else 1,
                    sensitive=bool(flag),
                    checked=state == "on" if state else None,
                )
            case "type" | "replace", ["text"] | ["number" | "point" | "name", "text"], "" | "enter":
                aimed = self._aim("type", given, request)
                return replace(
                    aimed, text=given["text"], clear=verb == "replace", submit=bool(flag)
                )
            case "scroll", ["direction"] | ["direction", "point"], "":
                return space.flick(finger_direction(given["direction"]), given.get("point"))
            case "scroll", ["direction", "number"], "":
                element = _element(given["number"], request)
                swipe = space.flick_within(finger_direction(given["direction"]), element.bounds)
                return replace(swipe, element=element.index, label=element.label)
            case "swipe" | "drag", ["end", "point"], "":
                return space.drag(given["point"], given["end"], hold=verb == "drag")
            case "route", ["number"], "" | "short":
                return _route(int(given["number"]), bool(flag), request)
        raise BadReplyError(f"{verb[:40]!r} is not an action, or is not written as listed.")

    def _aim(self, kind: ActionKind, given: dict[str, str], request: Request) -> Action:
        if "name" in given:
            if not (request.plans and given["name"].strip()):
                raise BadReplyError("Give the element's number.")
            return Action(kind, label=given["name"].strip()[:MAX_LABEL])
        if "point" in given:
            return self.space(request).at(kind, given["point"])
        if "number" not in given:
            return Action(kind)
        element = _element(given["number"], request)
        # Typing taps its target first, and on a button that tap would go unannounced.
        if kind == "type" and element.role != "input":
            raise BadReplyError(f"Element {element.index} is not an input.")
        return replace(element.tap(), kind=kind)


def _arguments(command: re.Match[str]) -> dict[str, str]:
    given = {name: value for name, value in command.groupdict().items() if value}
    for words in given.keys() & {"name", "text"}:
        try:
            given[words] = json.loads(given[words], strict=False)
        except ValueError as error:
            raise BadReplyError("The text in quotes has a stray backslash.") from error
        if re.search("[\0\ud800-\udfff]", given[words]):
            raise BadReplyError("The action's text holds a broken character.")
    return given


def _rows_apart_from_switches(elements: Sequence[Element]) -> list[Element]:
    """Where a switch can be tapped apart from its row, only the switch reads as a toggle."""
    switches = [each for each in elements if is_own_switch(each)]

    def as_read(each: Element) -> Element:
        if each in switches:
            return replace(each, detail="")
        holds_one = any(e.label == each.label and each.contains(e.centre) for e in switches)
        return replace(each, role="button", checked=None) if holds_one else each

    return [*map(as_read, elements)]


def _has_controls(request: Request) -> bool:
    return any(element.tappable for element in request.elements)


def _numbers(numbers: Iterable[int]) -> str:
    choices = " | ".join(f'"{number}"' for number in numbers)
    return f"({choices})" if choices else ""


def _element(number: str, request: Request) -> Element:
    for element in request.elements:
        if element.index == int(number):
            return element
    raise BadReplyError(f"There is no element {number}.")


def _route(number: int, short: bool, request: Request) -> Action:
    if not 1 <= number <= len(request.routes):
        raise BadReplyError(f"There is no route {number}.")
    route = request.routes[number - 1]
    if short and len(route.labels) < 2:
        raise BadReplyError(f"Route {number} has only one tap.")
    return Action(
        "route", route=number - 1, stop_short=short, element=route.element, label=route.describe()
    )
