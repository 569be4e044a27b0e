"""Takes each input of the agent's through the door: held, approved, changed, dropped or let go."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mobile_explorer_core._attach.adb.offer import Offer, not_understood
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._control.early_exits import Stop
from mobile_explorer_core._screens.actions import INPUT_KINDS, Action
from mobile_explorer_core._screens.screen import Screen

#: A command that runs for longer than any gesture is left to itself.
_LONGEST_INPUT_SECONDS = 40.0
_POLL_SECONDS = 0.05
#: Recording at once would keep the interpreter from the thread that is sending the input.
_HEAD_START_SECONDS = 0.01

GIVEN_UP = "The agent had given up waiting for this input, so it was not sent."
NO_APPROVALS = (
    "No accessibility tree is known here, so a payment, a deletion or a message cannot be told. "
    "Wherever that is so, the agent's inputs pass with no approval. --explore reads the tree."
)


class Inputs:
    def __init__(self, phone: AttachedPhone) -> None:
        self.held: Offer | None = None
        self._phone = phone
        self._warned = False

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
        if not phone.listened_to or phone.debugger.may_pause or phone.stop.wanted:
            return False
        typing = any(action.kind == "type" for action in (*offer.actions, *offer.guesses))
        if typing or (seen and seen.elements) or offer.given_up():
            return False
        # With no picture of the agent's, ours must be taken before the input.
        return phone.looks.only_pictures() if phone.looks else seen is not None

    def take(self, offer: Offer, seen: Screen) -> None:
        """`seen` is the screen with the tree that its approval goes by."""
        phone, alone = self._phone, len(offer.actions) == 1
        actions = [phone.as_recorded(action, alone) for action in offer.actions]
        guesses = [phone.as_recorded(guess, alone=False) for guess in offer.guesses]
        # A touch that follows another input may land on a screen that no tree has shown.
        outrun = phone.outdated or not phone.screen.elements
        blind = not seen.elements or (outrun and any(action.point for action in actions))
        if phone.device.info.real and blind and not self._warned:
            self._warned = True
            phone.journal.note("warning", NO_APPROVALS)
        chosen = list(offer.actions) if offer.decided else self._review(offer, actions, seen)
        if seen.elements and not offer.decided and not all(phone.allows(x, seen) for x in guesses):
            chosen = None
        if not offer.decided and offer.given_up():
            phone.journal.note("dropped", GIVEN_UP)
        elif chosen == list(offer.actions):
            self._let_through(offer, actions)
        else:
            self._send_instead(chosen or [])

    def _review(self, offer: Offer, actions: list[Action], seen: Screen) -> list[Action] | None:
        """What a person makes of them, shown as `actions`; None if they may not be sent."""
        phone, chosen = self._phone, []
        if not actions:
            phone.hold("action")
        for sent, action in zip(offer.actions, actions, strict=True):
            if offer.given_up():
                return None
            decided = phone.hold("action", action).action
            judged = decided is action and seen.elements and not offer.given_up()
            if judged and not phone.allows(action, seen):
                return None
            chosen += [sent if decided is action else decided] if decided else []
        phone.stop.poll()
        return chosen

    def _let_through(self, offer: Offer, actions: list[Action]) -> None:
        if not actions:
            self._phone.finish_input(None)
            self._phone.outdated = True
            offer.decide(passes=True)
            self._phone.journal.note("info", not_understood(offer.name))
        # A command with several inputs goes whole, with the first.
        for sent, recorded in zip(offer.actions, actions, strict=True):
            self._phone.let_through(sent, recorded, lambda: self._deliver(offer))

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
