"""Takes each input of the agent's through the door: held, approved, changed, dropped or let go."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mobile_explorer_core._attach import judge
from mobile_explorer_core._attach.adb.offer import Offer
from mobile_explorer_core._attach.adb.reading import Reading, is_plain_typing
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._attach.fresh_trees import FreshTrees
from mobile_explorer_core._attach.heard.slot import Slot
from mobile_explorer_core._control.early_exits import Stop
from mobile_explorer_core._screens.actions import INPUT_KINDS, Action
from mobile_explorer_core._screens.screen import Screen

#: A command that runs for longer than any gesture is left to itself.
_LONGEST_INPUT_SECONDS = 40.0
_POLL_SECONDS = 0.05
#: Recording at once would keep the interpreter from the thread that is sending the input.
_HEAD_START_SECONDS = 0.01

GIVEN_UP = "The agent had given up waiting for this input, so it was not sent."


class Inputs:
    def __init__(self, phone: AttachedPhone, slot: Slot) -> None:
        self.held: Offer | None = None
        self._phone = phone
        self._trees = FreshTrees(phone, slot)
        #: What the latest input was judged by, and whether that was only typing into a field.
        self._judged_by: Screen | None = None
        self._typing = False
        #: With its step, each command that has been noted as not understood.
        self._noted: set[tuple[int, str]] = set()

    @contextmanager
    def holding(self, offer: Offer) -> Iterator[None]:
        self.held = offer
        try:
            yield
        finally:
            self.held = None

    def hurry(self, offer: Offer, seen: Screen | None) -> None:
        """If nothing could stop it, let it go before it is recorded."""
        if self._is_unstoppable(offer, seen):
            offer.decide(passes=True)
            offer.finished.wait(_HEAD_START_SECONDS)

    def _is_unstoppable(self, offer: Offer, seen: Screen | None) -> bool:
        phone = self._phone
        if not phone.listened_to or phone.vet or phone.debugger.may_pause or phone.stop.wanted:
            return False
        reading = offer.reading
        if reading.risk or reading.lands or (phone.asks and judge.needs_tree(reading)):
            return False
        typing = any(action.kind == "type" for action in offer.actions)
        if typing or (seen and seen.elements and judge.needs_tree(reading)) or offer.given_up():
            return False
        # With no picture of the agent's, ours must be taken before the input.
        return phone.looks.only_pictures() if phone.looks else seen is not None

    def take(self, offer: Offer, seen: Screen) -> None:
        """`seen` is the latest screen of the agent's that has a tree, if any has."""
        phone = self._phone
        screen = self._screen_to_judge_by(offer, seen)
        reading = offer.reading if phone.outdated else judge.aimed(offer.reading, screen)
        offer.actions = reading.actions
        # Until the finger lifts, all that is known is where it lands.
        sent = [*reading.actions, *([Action("tap", reading.lands)] if reading.lands else [])]
        shown = [phone.as_recorded(action, alone=len(sent) == 1) for action in sent]
        guesses = [phone.as_recorded(guess, alone=False) for guess in reading.guesses]
        chosen = sent if offer.decided else self._review(offer, sent, shown, screen)
        if chosen == sent and not offer.decided:
            screen = self._judged_by or screen
            chosen = sent if judge.allows_the_rest(phone, reading, guesses, screen) else None
        self._trees.forget()
        if not offer.decided and offer.given_up():
            phone.journal.note("dropped", GIVEN_UP)
        elif chosen == sent:
            self._let_through(offer, reading, shown)
        else:
            self._send_instead(chosen or [])

    def _screen_to_judge_by(self, offer: Offer, seen: Screen) -> Screen:
        phone, reading, earlier = self._phone, offer.reading, self._judged_by
        edits = reading.focus_use == "edit" or bool(reading.actions and not reading.focus_use)
        typing = edits and all(map(is_plain_typing, reading.actions)) and not reading.unknown
        # Some agents type a letter at a time. And a finger that is down must not be kept waiting.
        goes_on = typing and self._typing and phone.outdated
        self._typing = typing
        if not (phone.asks and judge.needs_tree(reading)):
            self._judged_by = None
            return seen
        # The last digit of a code moves the app on, to where Space may press a button.
        if earlier and goes_on and judge.may_act_outside_a_field(reading):
            goes_on = not self._trees.has_left(earlier)
        if not (earlier and (goes_on or reading.lifts)):
            earlier = self._judged_by = self._trees.screen(offer.made)
            phone.finish_input(earlier)
        return earlier

    def _review(
        self, offer: Offer, actions: list[Action], shown: list[Action], screen: Screen
    ) -> list[Action] | None:
        """What a person makes of them, who sees them as `shown`; None if they may not be sent."""
        phone, chosen = self._phone, list[Action]()
        if not actions:
            self._hold(None)
        for at, (sent, action) in enumerate(zip(actions, shown, strict=True)):
            if offer.given_up():
                return None
            # That finger was held, and judged as a tap, when it landed.
            lifts = offer.reading.lifts and at == 0
            decided = action if lifts else self._hold(action)
            screen = self._judged_by or screen
            judged = decided is action and not offer.given_up() and (not lifts or action.end)
            if judged and not judge.allows_action(phone, sent, screen, action):
                return None
            chosen += [sent if decided is action else decided] if decided else []
        phone.stop.poll()
        return chosen

    def _hold(self, action: Action | None) -> Action | None:
        """A word can change during a pause, and the screen still pass for the same."""
        phone, recorded = self._phone, self._phone.journal.next_seq
        decided = phone.hold("action", action).action
        if self._judged_by and phone.journal.next_seq > recorded:
            self._judged_by = self._trees.afresh()
        return decided

    def _let_through(self, offer: Offer, reading: Reading, shown: list[Action]) -> None:
        phone, journal = self._phone, self._phone.journal
        harmless = [f"Passed on: {name}." for name in reading.unrecorded]
        names = (name.encode(errors="replace").decode() for name in reading.unknown)
        unknown = [f"Passed on, and not understood: {name}." for name in names]
        # The other harmless ones are pieces of a gesture, which is vetted once it is whole.
        keys = harmless if reading.focus_use else []
        if phone.lets_pass and not all(map(phone.lets_pass, (*keys, *unknown))):
            return
        if not reading.actions:
            phone.finish_input(None)
            if reading.unknown or reading.unrecorded:
                phone.note_input()
            offer.decide(passes=True)
        # A command with several inputs goes whole, with the first.
        for sent, recorded in zip(reading.actions, shown, strict=False):
            phone.let_through(sent, recorded, lambda: self._deliver(offer))
        for note in (*harmless, *unknown):
            if note in harmless or (journal.step, note) not in self._noted:
                self._noted.add((journal.step, note))
                journal.note("info", note)

    def _deliver(self, offer: Offer) -> None:
        if self._phone.journal.failure and not offer.decided:
            raise Stop  # What cannot be recorded is not sent.
        offer.decide(passes=True)
        deadline = time.monotonic() + _LONGEST_INPUT_SECONDS
        while not offer.finished.wait(_POLL_SECONDS) and time.monotonic() < deadline:
            self._phone.stop.poll(urgent=False)
        if offer.failure:
            raise offer.failure

    def _send_instead(self, actions: list[Action]) -> None:
        phone = self._phone
        for action in actions:
            if action.kind in ("finish", "answer"):
                raise Stop
            if action.kind in INPUT_KINDS:
                phone.finish_input(None)
                for move in phone.act(action, "action").moves:
                    phone.on_move(move)
                # The agent's next look has the tree, if any has.
                phone.outdated = bool(phone.listened_to)
