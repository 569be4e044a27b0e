"""One step's question to the model, from asking to an action that may be carried out."""

from dataclasses import replace

from mobile_explorer_core._actions import Action
from mobile_explorer_core._agent.pending_reply import Thinking
from mobile_explorer_core._control.debugger import Debugger
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._errors import ReasonerError
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.events import ModelAnswered, ModelAsked, NoteKind
from mobile_explorer_core._record.request import Reply, Request
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import inside

ATTEMPTS = 3
MAX_REPLY_CHARACTERS = 100_000
#: Seldom, since the model needs the processor.
_MIRROR_SECONDS = 1.0


class Consultation:
    """Asks at once. It is also the errand that probes fill the time for."""

    def __init__(
        self,
        context: Context,
        debugger: Debugger,
        reasoner: Reasoner,
        watcher: Watcher,
        screen: Screen,
        request: Request,
    ) -> None:
        self.reply: Reply | None = None
        self._context = context
        self._debugger = debugger
        self._reasoner = reasoner
        self._watcher = watcher
        self._screen = screen
        self._request = request
        self._outage = ""
        self._thinking = self._ask(request)

    def done(self) -> bool:
        self._note_outage()
        return self._debugger.edited_hints is not None or self._thinking.done()

    def seconds_left(self) -> float:
        context, budget = self._context, self._context.settings.budget
        if context.agent.adaptive_budget:
            window = min(context.pace.short_latency(), float("inf") if budget is None else budget)
        else:
            window = context.pace.usual_latency() if budget is None else budget
        return self._thinking.began + window - self._context.time.now()

    def wants(self, element: Element) -> bool:
        early = self._thinking.peek()
        if early is None or not self._taps(early.action, element):
            return False
        return self._taps(self.action(), element) and self._debugger.edited_hints is None

    def action(self) -> Action | None:
        """The model's action, after a person's chance to change it. None if they put it aside."""
        if self.reply is None:
            try:
                self._debugger.pending = self._usable_reply().action
            except _HintsEdited:
                return None
            self._debugger.gate("action")
        return self._debugger.pending

    def summary(self) -> str:
        reply = self._answer()
        return " ".join((reply.thought or reply.raw).split())[:300]

    def cancel(self) -> None:
        self._thinking.cancel()

    def _ask(self, request: Request) -> Thinking:
        context = self._context
        prompt = self._reasoner.prompt(request)
        recorded = context.journal.prompt(prompt, request.app, request.apps)
        context.journal.emit(ModelAsked(prompt=recorded, purpose=request.purpose))
        call = self._reasoner.start(request, prompt, self._watcher.text)
        self._call, self._debugger.on_stop = call, call.cancel
        return Thinking(call, context.time, self._poll)

    def _poll(self) -> None:
        self._note_outage()
        self._debugger.poll()

    def _note_outage(self) -> None:
        if (outage := self._call.outage) != self._outage:
            self._outage = outage
            kind: NoteKind = "disconnected" if outage else "reconnected"
            self._context.journal.note(kind, outage or "The model's server is back.")

    def _usable_reply(self) -> Reply:
        for attempt in range(1, ATTEMPTS + 1):
            reply = self._answer()
            if reply.action is not None:
                self.reply = reply
                return reply
            self._debugger.gate("waiting")
            if attempt < ATTEMPTS:
                self._thinking = self._ask(replace(self._request, correction=reply.problem))
        raise ReasonerError(
            f"The model gave no usable action in {ATTEMPTS} attempts. {reply.problem} "
            "Check that --dialect suits the model."
        )

    def _answer(self) -> Reply:
        context, acting = self._context, self._request.purpose == "act"
        reply = self._thinking.wait(self._idle)
        if acting:
            context.pace.latencies.append(reply.seconds or 0.0)
            reply = self._checked(reply)
        if reply.action is not None:
            context.phone.keep_secret(reply.action, self._screen)
        context.journal.emit(
            ModelAnswered(
                raw=reply.raw[:MAX_REPLY_CHARACTERS],
                action=reply.action,
                seconds=reply.seconds or 0.0,
                thought=reply.thought[:MAX_REPLY_CHARACTERS],
                problem=reply.problem,
                usage=reply.usage,
                followed_hint=self._followed(reply.action),
            )
        )
        return reply

    def _idle(self) -> None:
        self._note_outage()
        self._debugger.gate("waiting")
        if self._debugger.edited_hints is not None and self._request.purpose == "act":
            raise _HintsEdited
        if self.seconds_left() > _MIRROR_SECONDS:
            self._context.phone.mirror(_MIRROR_SECONDS)

    def _checked(self, reply: Reply) -> Reply:
        """Any reasoner may be plugged in, so its action is held against the screen here."""
        if reply.action is None:
            return replace(reply, problem=reply.problem or "The reply holds no action.")
        action = aimed(reply.action, self._screen)
        problem = _fault(action, self._screen, len(self._request.routes))
        return replace(reply, action=None if problem else action, problem=problem)

    def _taps(self, action: Action | None, element: Element) -> bool:
        single = action is not None and action.kind == "tap" and action.taps == 1
        return bool(single and action and action.element == element.index and not action.sensitive)

    def _followed(self, action: Action | None) -> bool | None:
        hints, routes = self._request.hints, self._request.routes
        if action is None or not (hints or routes):
            return None
        if action.kind == "swipe":
            return action.direction == "up" and any(hint.scroll for hint in hints)
        pointed = {hint.element for hint in hints} | {route.element for route in routes}
        return action.kind == "route" or (action.element is not None and action.element in pointed)


class _HintsEdited(Exception):
    pass


def aimed(action: Action, screen: Screen) -> Action:
    """With both its point and its element filled in, and aimed at a part that is exposed."""
    if action.kind not in ("tap", "long_press", "type"):
        return action
    if action.element is not None and 0 <= action.element < len(screen.elements):
        element = screen.elements[action.element]
        if action.point is None:
            return replace(action, point=element.centre, label=element.label)
        if element.exposed and screen.element_at(action.point) != element:
            return replace(action, point=element.centre)
    if (
        action.point is not None
        and action.element is None
        and (hit := screen.element_at(action.point))
    ):
        return replace(action, element=hit.index, label=hit.label)
    return action


def _fault(action: Action, screen: Screen, routes: int) -> str:
    needed = {"tap": 1, "long_press": 1, "swipe": 2}.get(action.kind, 0)
    points = [point for point in (action.point, action.end) if point is not None]
    if len(points) < needed:
        return f"The {action.kind.replace('_', ' ')} lacks a position."
    if not all(inside(point, (0, 0, *screen.size)) for point in points):
        return "The position is off the screen."
    if action.kind == "route" and not (action.route is not None and 0 <= action.route < routes):
        return "There is no such route."
    return ""
