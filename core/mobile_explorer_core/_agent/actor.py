"""Carries out the model's action: only on the screen it was meant for, and only if allowed."""

from contextlib import suppress
from dataclasses import replace

from mobile_explorer_core._actions import Action
from mobile_explorer_core._control.debugger import Debugger
from mobile_explorer_core._control.early_exits import LookAfresh, Stop
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.explorer import FRESH_SECONDS
from mobile_explorer_core._exploration.findings import Finding
from mobile_explorer_core._record.events import InputRole, PersonIntervened
from mobile_explorer_core._record.request import NO_CHANGE
from mobile_explorer_core._safety.approval import is_blind, stakes
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.comparison import compare
from mobile_explorer_core._screens.gestures import use
from mobile_explorer_core._screens.screen import Screen

_USUAL_WAIT = 2.0
_LONGEST_WAIT = 60.0
DECLINED = "the person did not allow it"


class Actor:
    def __init__(
        self, context: Context, debugger: Debugger, attended: bool, approve_all: bool
    ) -> None:
        self._context = context
        self._debugger = debugger
        self._attended = attended
        self._approve_all = approve_all
        #: Where the person has agreed to go on with no tree, and so with no approvals.
        self._blind_apps: set[str] = set()

    def act(self, action: Action, start: Screen, thought: str, by_person: bool) -> str:
        """Returns what came of it, if that is notable."""
        if action.kind == "wait":
            self._wait(_USUAL_WAIT if action.seconds is None else action.seconds)
            return ""
        if action.kind == "ask":
            self._hand_over(action.text)
            return "the person has had their turn"
        self.confirm_screen(action, start)
        if not by_person and not self._approved(action, start, thought):
            return DECLINED
        return self._send(action, "action")

    def walk(self, action: Action, way: Finding, start: Screen) -> tuple[Action, str]:
        """Take a route, and hand back at the first surprise. Returns it as far as it was walked."""
        context, phone = self._context, self._context.phone
        controls = [link.control for link in way.path] + (
            [] if action.stop_short else [way.control]
        )
        walked: list[str] = []
        surprise = result = ""
        for position, control in enumerate(controls):
            element = phone.screen.find(control.key) if position else start.find(control.key)
            if element is None or is_interrupted(phone.screen):
                surprise = f"'{control.name}' was not there"
            elif (element.role, element.checked) != (control.role, control.checked):
                surprise = f"'{control.name}' was not as it had been"
            if element is None or surprise:
                context.memory.visit(phone.screen)
                break
            hop = use(element)
            if not position:
                self.confirm_screen(hop, start)
            if not self._approved(hop, phone.screen, ""):
                surprise = DECLINED
                break
            result = self._send(hop, "route")
            walked.append(control.name)
            arrived = (
                position == len(way.path)
                or context.memory.locate(phone.screen) == way.path[position].target
            )
            if not arrived and position + 1 < len(controls):
                surprise = f"'{control.name}' led somewhere else"
                break
        if surprise:
            context.journal.note("route_left", f"Left the route: {surprise}.")
        taken = replace(action, label=" › ".join(walked), stop_short=False)
        return taken, f"stopped there, as {surprise}" if surprise else result

    def confirm_screen(self, action: Action, start: Screen) -> None:
        """Raise LookAfresh if the screen has changed in a way that matters to this action."""
        context, phone = self._context, self._context.phone
        if context.acts_blindly:
            return
        if phone.since_look > FRESH_SECONDS:
            phone.look()
        if is_interrupted(phone.screen) and not is_interrupted(start):
            phone.wait_out_pop_up()
        if change := _change_under(action, start, phone.screen):
            context.verifier.check(start, "before_action")
            raise LookAfresh(f"While the model thought, {change}.")

    def _approved(self, action: Action, screen: Screen, thought: str) -> bool:
        if not self._context.phone.device.info.real:
            return True
        wish = f"The model wants to {action.describe()}"
        if risk := stakes(action, screen, thought):
            return self._ask(action, f"{wish}, which may {risk}.", "Allow it?")
        if is_blind(action, screen) and screen.package not in self._blind_apps:
            doubt = "With no usable accessibility tree, a payment or a deletion cannot be told."
            if not self._ask(action, f"{wish}. {doubt}", "Go on in this app without approvals?"):
                return False
            self._blind_apps.add(screen.package)
        return True

    def _ask(self, action: Action, wish: str, question: str) -> bool:
        context = self._context
        if self._approve_all:
            context.journal.note("approval", f"{wish} It was approved beforehand.")
            return True
        if not self._attended:
            raise Stop(f"{wish} Nobody is there to ask: run in a terminal, or pass --yes.")
        self._debugger.pending = action
        yes = self._debugger.pause("Waiting for approval", f"{wish} {question}")
        context.journal.emit(
            PersonIntervened(what="approved" if yes else "declined", action=action)
        )
        return yes

    def _send(self, action: Action, role: InputRole) -> str:
        before = self._context.phone.screen
        self._debugger.pending = None
        sent = self._context.carry_out(action, role)
        if sent.status != "ok":
            return sent.message
        same = before.key == sent.screen.key and compare(before, sent.screen, 64).tree
        moved = not before.elements and not compare(before, sent.screen, 64).pixels
        return NO_CHANGE if same and not moved and not before.frame.black else ""

    def _wait(self, seconds: float) -> None:
        time = self._context.time
        until = time.now() + min(seconds, _LONGEST_WAIT)
        while (left := until - time.now()) > 1e-4:
            self._debugger.gate("waiting")
            time.clock.sleep(min(left, 0.1))
        self._context.phone.settle()

    def _hand_over(self, request: str) -> None:
        if not self._attended:
            raise Stop(f"The model needs a person, and nobody is there to ask: {request}")
        self._debugger.pending = None
        with suppress(LookAfresh):
            self._debugger.pause(f"The model asks you: {request or 'please take over'}")
        self._context.phone.settle()


def _change_under(action: Action, start: Screen, now: Screen) -> str:
    """A feed or a video may move on. What the action is aimed at may not."""
    if now.size != start.size:
        return "the screen turned"
    if action.kind in ("home", "open_app"):
        return ""
    if now.package != start.package or is_interrupted(now) != is_interrupted(start):
        return "something else came to the front"
    if start.tree_problem or now.tree_problem or not start.elements:
        return (
            "the picture changed"
            if not start.frame.black and compare(start, now, 64).distance > 16
            else ""
        )
    same_page = now.key == start.key or (now.title, now.layers.floating) == (
        start.title,
        start.layers.floating,
    )
    if not same_page:
        return "another screen appeared"
    if action.point is None or action.kind == "swipe":
        return ""
    was, here = start.element_at(action.point), now.element_at(action.point)
    if (was and (was.key, was.checked)) != (here and (here.key, here.checked)):
        return "the control aimed at moved or changed"
    return ""
