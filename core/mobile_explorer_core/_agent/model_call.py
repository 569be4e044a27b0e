"""One step's call to the model, from asking to an action that may be carried out."""

from dataclasses import replace

from mobile_explorer_core._agent.pending_reply import PendingReply
from mobile_explorer_core._agent.plan import LONGEST_PLAN
from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._control.debugger import Decision
from mobile_explorer_core._exploration.naming import is_named
from mobile_explorer_core._exploration.pace import size_of
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.events import ModelAnswered, ModelAsked, NoteKind
from mobile_explorer_core._record.request import Reply, Request, left_out
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.gestures import aimed
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import inside

#: A model that has been told twice what was wrong does not speak the dialect.
ATTEMPTS = 3
MAX_REPLY_CHARACTERS = 100_000
#: Seldom, since the model needs the processor.
_MIRROR_SECONDS = 1.0


class ModelCall:
    """Asks at once. It is also what the explorer waits for, for as long as the budget allows."""

    def __init__(
        self, run: Run, reasoner: Reasoner, screen: Screen, request: Request, sought: str = ""
    ) -> None:
        """`sought` is the control that is searched for meanwhile."""
        self.reply: Reply | None = None
        self._run = run
        self._phone = run.phone
        self._reasoner = reasoner
        self._screen = screen
        self._request = request
        self._sought = sought
        self._outage = ""
        self._pending = self._ask(request)
        self._window = run.probing_time(self._size)

    def done(self) -> bool:
        self._note_outage()
        return self._phone.debugger.hints_edited or self._pending.done()

    def seconds_left(self) -> float:
        return self._pending.began + self._window - self._phone.moment

    def decision(self) -> Decision:
        """The model's action, after a person's chance to change it or the hints."""
        try:
            self.reply = self._usable_reply()
            return self._phone.hold("action", self.reply.action)
        except _HintsEdited as edited:
            return edited.decision

    def summary(self) -> str:
        reply = self._answer()
        return " ".join((reply.thought or reply.raw).split())[:300]

    def cancel(self) -> None:
        self._pending.cancel()

    def withdraw(self) -> None:
        """The search has made the answer needless. The call and its time still count."""
        self.cancel()
        seconds = round(self._phone.time.now() - self._pending.began, 3)
        self._phone.journal.emit(
            ModelAnswered(raw="", action=None, seconds=seconds, cancelled=True)
        )

    def _ask(self, request: Request) -> PendingReply:
        reasoner, journal = self._reasoner, self._phone.journal
        prompt = reasoner.prompt(request)
        blob = journal.prompt(prompt, request)
        journal.emit(ModelAsked(prompt=blob, purpose=request.purpose, sought=self._sought))
        self._size = size_of(prompt)
        self._call = reasoner.start(request, prompt, self._run.watcher.text)
        return PendingReply(self._call, self._phone.moment, self._phone.time, self._poll)

    def _poll(self) -> None:
        self._note_outage()
        self._phone.stop.poll()

    def _note_outage(self) -> None:
        if (outage := self._call.outage) != self._outage:
            self._outage = outage
            kind: NoteKind = "disconnected" if outage else "reconnected"
            self._phone.journal.note(kind, outage or "The model's server is back.")

    def _usable_reply(self) -> Reply:
        for attempt in range(1, ATTEMPTS + 1):
            reply = self._answer()
            if reply.action is not None:
                return reply
            self._hold()
            if attempt < ATTEMPTS:
                self._pending = self._ask(replace(self._request, correction=reply.problem))
        raise ReasonerError(
            f"The model gave no usable action in {ATTEMPTS} attempts. {reply.problem} "
            "Check that --dialect suits the model."
        )

    def _answer(self) -> Reply:
        reply = self._pending.wait(self._idle)
        if self._request.purpose == "act":
            self._run.latencies.add(reply.seconds or 0.0, self._size)
            reply = self._checked(reply)
        for action in filter(None, (reply.action, *reply.then)):
            self._phone.keep_secret(aimed(action, self._screen), self._screen)
        self._phone.journal.emit(
            ModelAnswered(
                raw=reply.raw[:MAX_REPLY_CHARACTERS],
                action=reply.action,
                seconds=reply.seconds or 0.0,
                thought=reply.thought[:MAX_REPLY_CHARACTERS],
                problem=reply.problem,
                usage=reply.usage,
                followed_hint=self._followed(reply.action),
                then=reply.then,
                note=reply.note[:MAX_REPLY_CHARACTERS],
            )
        )
        return reply

    def _hold(self) -> None:
        decision = self._phone.hold("waiting")
        if decision.hints is not None and self._request.purpose == "act":
            raise _HintsEdited(decision)

    def _idle(self) -> None:
        self._note_outage()
        self._hold()
        if self._pending.began + self._window - self._phone.time.now() > _MIRROR_SECONDS:
            self._phone.mirror(_MIRROR_SECONDS)

    def _checked(self, reply: Reply) -> Reply:
        """Any reasoner may be plugged in, so its action is held against the screen here."""
        if reply.action is None:
            return replace(reply, problem=reply.problem or "The reply holds no action.")
        action = aimed(reply.action, self._screen)
        is_for_later = self._request.plans and is_named(action)
        problem = "" if is_for_later else _fault(action, self._screen, len(self._request.routes))
        then, rest = self._checked_plan(reply) if self._request.plans else ((), "")
        usable = None if problem else action
        return replace(reply, action=usable, problem=problem, then=then, left_out=rest)

    def _checked_plan(self, reply: Reply) -> tuple[tuple[Action, ...], str]:
        for at, action in enumerate(reply.then):
            if at == LONGEST_PLAN:
                fault = f"A plan holds at most {LONGEST_PLAN} further actions."
            elif action.kind == "route":
                fault = "Only the first action can be a route."
            else:
                fault = (
                    "" if is_named(action) else _fault(aimed(action, self._screen), self._screen, 0)
                )
            if fault:
                return reply.then[:at], left_out(at, fault)
        return reply.then, reply.left_out

    def _followed(self, action: Action | None) -> bool | None:
        hints, routes = self._request.hints, self._request.routes
        if action is None or not (hints or routes):
            return None
        if action.kind == "swipe":
            return action.direction == "up" and any(hint.scroll for hint in hints)
        pointed = {hint.element for hint in hints} | {route.element for route in routes}
        return action.kind == "route" or (action.element is not None and action.element in pointed)


class _HintsEdited(Exception):
    def __init__(self, decision: Decision) -> None:
        self.decision = decision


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
