"""Makes a session of a mobilerun trajectory, whose files have no key that links them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from mobile_explorer_core._record.events import RunFinished
from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node, centre
from mobile_explorer_sessions._importers.mobilerun_actions import Sent, from_macro, from_tool
from mobile_explorer_sessions._importers.mobilerun_folder import (
    ENDING,
    EXECUTING,
    LOOKING,
    LoggedEvent,
    Tokens,
    TrajectoryFolder,
    UiElement,
)
from mobile_explorer_sessions._importers.outside_run import (
    USUAL_SIZE,
    OutsideRun,
    grey_screen,
    imported_start,
)
from mobile_explorer_sessions._importers.run_builder import RunBuilder
from mobile_explorer_sessions._store.writer import SessionWriter

_ALWAYS_INFERRED = (
    "Screenshots, elements and actions are matched by their order alone.",
    "Which elements can be tapped, and which hold a password, is guessed from their names.",
    "Prompts, the model's name and the phone's are not in a trajectory.",
)
_TIMED = "Only inputs are timed. The time between two of them is shown as the model's."
#: What mobilerun calls a folder. A copy's name has more around it.
_STAMP = re.compile(r"\d{8}_\d{6}_[0-9a-f]{8}")
_TAPPABLE = re.compile(r"Button|Switch|Check|Chip|Tab|Spinner")
_PASSWORD = re.compile(r"passw|passcode|pwd|(?<![a-z])pin(?![a-z])", re.IGNORECASE)


@dataclass(slots=True)
class _Turn:
    """What followed one look at the phone."""

    replies: list[LoggedEvent] = field(default_factory=list)
    tools: list[LoggedEvent] = field(default_factory=list)
    action: Action | None = None
    """One that is no tool call: the manager's last word, or an entry of a bare macro."""


@dataclass(frozen=True, slots=True)
class _Call:
    action: Action | None
    remark: str = ""
    """Why it failed, or what a tool that is no action said."""
    at: float | None = None
    """When it reached the phone, if the macro says."""


def read_folder(folder: Path) -> OutsideRun:
    source = TrajectoryFolder(folder)
    named = source.path.resolve()
    # Nothing in its events says when it ran, and its folder's name does.
    name = stamp[0] if (stamp := _STAMP.search(named.name)) else named.name
    content = repr((name, source.events, source.macro))
    return OutsideRun(name, content, lambda to: _Import(source, to).run(), named.parent.name)


class _Import:
    def __init__(self, source: TrajectoryFolder, writer: SessionWriter) -> None:
        self._source = source
        self._turns = _turns(source)
        self._sent = Sent(source.macro.actions)
        self._guess = 0.1 if self._sent.timed else 1.0
        """Seconds for whatever was not timed."""
        first = source.screenshot(0)
        self._size = first.size if first else USUAL_SIZE
        self._normalised = _is_normalised(source.elements(0), self._size)
        goal = source.macro.description or source.path.resolve().name
        started = imported_start("mobilerun", goal, "", self._inferred(), not self._sent.timed)
        self._builder = RunBuilder(writer, started, source.started())

    def run(self) -> None:
        builder = self._builder
        for number, turn in enumerate(self._turns):
            elements = self._source.elements(number)
            builder.screen(self._screen(number, elements))
            targets = self._targets(elements)
            calls = [self._call(each, targets) for each in turn.tools]
            first = next((call.at for call in calls if call.at), None)
            thinking = max(first - builder.time, 0) if first else len(turn.replies) * self._guess
            for reply in turn.replies:
                self._reply(reply, thinking / len(turn.replies))
            for call in calls:
                self._act(call)
            if turn.action:
                self._act(_Call(turn.action))
        if self._source.has_screenshot(last := len(self._turns)):
            builder.screen(self._screen(last, self._source.elements(last)), starts_step=not last)
        builder.finish(_ending(self._source.events, builder.last_action))

    @property
    def _scale(self) -> tuple[float, float]:
        return (self._size[0] / 1000, self._size[1] / 1000) if self._normalised else (1, 1)

    def _inferred(self) -> list[str]:
        source = self._source
        inferred = [*_ALWAYS_INFERRED, _TIMED] if self._sent.timed else [*_ALWAYS_INFERRED]
        if not source.macro.description:
            inferred.append("The goal is not in the folder, so its name stands in.")
        if self._normalised:
            inferred.append("Bounds seem to run from 0 to 1000, and were scaled to the screen.")
        if missing := sum(not source.has_screenshot(n) for n in range(len(self._turns))):
            inferred.append(f"{missing} of the steps have no screenshot, and show plain grey.")
        if source.has_screenshot(len(self._turns) + 1):
            inferred.append("There are more screenshots than steps, so they may be out of step.")
        return inferred

    def _screen(self, number: int, elements: list[UiElement]) -> Screen:
        frame = self._source.screenshot(number) or grey_screen(self._size).frame
        self._size = frame.size
        packages = (each.resource_id.partition(":id/") for each in elements)
        package = next((name for name, found, _ in packages if found and name != "android"), "")
        nodes = tuple(self._node(each) for each in elements)
        window = Node(bounds=(0, 0, *frame.size), package=package, children=nodes)
        return Screen(frame, (window,) if nodes else (), package)

    def _node(self, element: UiElement) -> Node:
        is_field = "EditText" in element.class_name
        return Node(
            class_name=element.class_name,
            bounds=element.bounds(self._scale),
            text=_own_text(element),
            resource_id=element.resource_id,
            clickable=bool(_TAPPABLE.search(element.class_name)),
            checkable=bool(element.checked_state),
            checked=element.checked_state.endswith("True"),
            password=is_field and bool(_PASSWORD.search(f"{element.resource_id} {element.text}")),
        )

    def _targets(self, elements: list[UiElement]) -> dict[int, Action]:
        return {
            each.index: Action("tap", centre(each.bounds(self._scale)), label=_own_text(each))
            for each in elements
            if each.index is not None
        }

    def _reply(self, reply: LoggedEvent, seconds: float) -> None:
        tokens = reply.usage or Tokens()
        usage = Usage(tokens.request_tokens, reply_tokens=tokens.response_tokens)
        parts = (reply.thought, reply.code, reply.action_json)
        raw = reply.response or "\n".join(filter(None, parts))
        self._builder.time += seconds
        self._builder.model_call((), raw, seconds, reply.thought, usage)

    def _call(self, logged: LoggedEvent, targets: dict[int, Action]) -> _Call:
        action = from_tool(logged, targets, self._scale)
        if action is None:
            return _Call(None, f"{logged.tool_name}: {logged.summary}")
        if logged.success is False:
            return _Call(action, logged.summary or "It failed.")
        sent, at = self._sent.match(action) or (action, None)
        if logged.tool_name == "type_secret":
            # Some versions of mobilerun write the secret into the macro.
            self._builder.conceal(sent.text)
        return _Call(
            replace(action, point=sent.point or action.point, end=sent.end or action.end), at=at
        )

    def _act(self, call: _Call) -> None:
        builder = self._builder
        if call.action is None:
            builder.note(call.remark)
            return
        builder.time = max(builder.time, call.at or 0)
        builder.action(call.action, failure=call.remark)
        builder.time += self._guess


def _turns(source: TrajectoryFolder) -> list[_Turn]:
    turns: list[_Turn] = []
    previous = ""
    for event in source.events:
        last = turns[-1] if turns else None
        if event.type == "ExecutorActionEvent" and previous == "ExecutorResponseEvent":
            # The same reply again, parsed.
            pass
        elif event.type in (*LOOKING, *EXECUTING):
            # An executor acts on the screen that its manager saw.
            if last is None or last.tools or event.type in LOOKING:
                turns.append(_Turn())
            turns[-1].replies.append(event)
        elif event.type == "ToolExecutionEvent":
            if last is None or not last.replies:
                turns.append(_Turn())
            turns[-1].tools.append(event)
        elif event.type == "ManagerPlanDetailsEvent" and last and event.success is not None:
            last.action = Action("finish", text=event.answer, success=event.success)
        previous = event.type
    if not any(turn.tools for turn in turns):
        for number, action in enumerate(filter(None, map(from_macro, source.macro.actions))):
            if number == len(turns):
                turns.append(_Turn())
            turns[number].action = action
    return turns


def _ending(events: list[LoggedEvent], last: Action | None) -> RunFinished | None:
    for event in reversed(events):
        if event.type in ENDING and event.success is not None:
            return _finished(event.success, event.reason or event.answer)
    return _finished(last.success, last.text) if last and last.kind == "finish" else None


def _finished(success: bool, answer: str) -> RunFinished:
    return RunFinished(outcome="done" if success else "gave_up", answer=answer)


def _own_text(element: UiElement) -> str:
    """mobilerun puts an element's id or class where it has no text."""
    is_class = "." in element.text and element.text.rpartition(".")[2] == element.class_name
    return (
        ""
        if is_class or element.text in (element.resource_id, element.class_name)
        else element.text
    )


def _is_normalised(elements: list[UiElement], size: tuple[int, int]) -> bool:
    reach = max((max(each.corners) for each in elements), default=0)
    return 900 <= reach <= 1000 and max(size) > 1100
