"""Carries out the model's action, on the screen that it was meant for and no other."""

from dataclasses import replace

from mobile_explorer_core._app_map.place import SCROLL
from mobile_explorer_core._control.early_exits import LookAfresh, Stop
from mobile_explorer_core._control.phone import Phone, Sent
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.naming import Surprise
from mobile_explorer_core._exploration.route_walk import Hops, hops_onward, route_walk
from mobile_explorer_core._record.request import NO_CHANGE, Turn
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import compare
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

_USUAL_WAIT = 2.0
_LONGEST_WAIT = 60.0
#: pHash bits. Twice the usual δ lets a video play on, and still tells another page.
_OTHER_PICTURE = 16


class Actor:
    def __init__(self, phone: Phone, explorer: Explorer, blind: bool) -> None:
        """`blind`: as published, the action is sent to whatever screen the rollback left."""
        self.blind = blind
        self.last_move: Move | None = None
        """The last input of the latest action."""
        self._explorer = explorer
        self._phone = phone

    def act(self, turn: Turn, start: Screen, by_person: bool) -> Turn:
        """The turn, with what came of it."""
        action, self.last_move = turn.action, None
        if action.kind == "route" and action.route is not None:
            return self.walk(
                turn, route_walk(self._explorer, action.route, action.stop_short), start
            )
        if action.kind == "wait":
            self._wait(_USUAL_WAIT if action.seconds is None else action.seconds)
            return turn
        if action.kind == "ask":
            self._hand_over(action.text)
            return replace(turn, result="the person has had their turn")
        self._confirm_screen(action, start)
        before, seen = self._phone.screen, None if by_person else start
        sent = self._phone.act(action, "action", seen=seen, thought=turn.thought)
        self._learn(sent)
        return _with_result(turn, before, sent)

    def follow_through(self, turn: Turn, move: Move) -> Turn:
        """If the model's move began the clearly best way, walk on to where its last control is."""
        phone, walked = self._phone, []
        for hop in hops_onward(self._explorer, move):
            self._learn(sent := phone.act(hop.action, "route", seen=phone.screen))
            if sent.status != "ok":
                break
            walked.append(hop.name)
        if not walked:
            return turn
        hops = " › ".join(walked)
        phone.journal.note("followed_through", f"Followed through: {hops}.")
        return replace(turn, result=f"then went on for you through {hops}")

    def _learn(self, sent: Sent) -> None:
        self._explorer.observe(*sent.moves)
        self.last_move = sent.moves[-1] if sent.moves else None

    def walk(self, turn: Turn, hops: Hops, start: Screen) -> Turn:
        """Take a route, and hand back at the first surprise. The turn tells how far it got."""
        phone = self._phone
        walked: list[str] = []
        try:
            while hop := hops.next_hop(phone.screen if walked else start):
                if not walked:
                    self._confirm_screen(hop.action, start)
                before = phone.screen
                sent = phone.act(hop.action, "route", seen=before)
                if sent.status == "declined":
                    raise Surprise(sent.message)
                self._learn(sent)
                turn = _with_result(turn, before, sent)
                if hop.name == SCROLL:
                    walked.append(SCROLL)
                else:
                    # Once a control is reached, how far down it lay is of no use to the model.
                    walked = [*(each for each in walked if each != SCROLL), hop.name]
        except Surprise as surprise:
            phone.journal.note("route_left", f"Left the route: {surprise}.")
            turn = replace(turn, result=f"stopped there, as {surprise}", unchanged=False)
        taken = replace(turn.action, label=" › ".join(walked), stop_short=False)
        return replace(turn, action=taken)

    def _confirm_screen(self, action: Action, start: Screen) -> None:
        """Raise LookAfresh if the screen has changed in a way that matters to this action."""
        phone = self._phone
        if self.blind:
            return
        if is_interrupted(phone.fresh_screen()) and not is_interrupted(start):
            phone.wait_out_pop_up()
        if change := _change_under(action, start, phone.screen):
            phone.verifier.check(start, "before_action")
            raise LookAfresh(f"While the model thought, {change}.")

    def _wait(self, seconds: float) -> None:
        phone = self._phone
        until = phone.time.now() + min(seconds, _LONGEST_WAIT)
        while (left := until - phone.time.now()) > 1e-4:
            phone.hold("waiting")
            phone.clock.sleep(min(left, 0.1))
        phone.settle()

    def _hand_over(self, request: str) -> None:
        if not self._phone.control.attended:
            raise Stop(f"The model needs a person, and nobody is there to ask: {request}")
        try:
            self._phone.pause(f"The model asks you: {request or 'please take over'}")
        except LookAfresh as moved:
            self._explorer.observe(*moved.moves)
        self._phone.settle()


def _with_result(turn: Turn, before: Screen, sent: Sent) -> Turn:
    if sent.status != "ok":
        return replace(turn, result=sent.message, unchanged=False)
    same = before.key == sent.screen.key and compare(before, sent.screen, 64).tree
    moved = not before.elements and not compare(before, sent.screen, 64).pixels
    unchanged = bool(same) and not moved and not before.frame.black
    return replace(turn, result=NO_CHANGE if unchanged else "", unchanged=unchanged)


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
            if not start.frame.black and compare(start, now, 64).distance > _OTHER_PICTURE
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
