"""The screen that an input is about to meet. The agent's own tree may be an earlier page's."""

import threading
import time
from concurrent.futures import Future
from dataclasses import replace

from mobile_explorer_core._attach.door import TRANSITION_SECONDS, AttachedPhone, is_another_picture
from mobile_explorer_core._attach.heard.slot import Slot
from mobile_explorer_core._basics.errors import DeviceError
from mobile_explorer_core._control.viewer import FRESH_SECONDS
from mobile_explorer_core._record.events import Event, ModelAnswered
from mobile_explorer_core._safety.meaning import warm_up
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen


class FreshTrees:
    def __init__(self, phone: AttachedPhone, slot: Slot) -> None:
        self._phone = phone
        self._slot = slot
        #: A tree that is being read ahead, with the time at which it was ready.
        self._ahead: Future[tuple[Screen, float]] | None = None
        if phone.listened_to and phone.asks:
            phone.journal.listeners.append(self._read_ahead)

    def forget(self) -> None:
        self._ahead = None

    def screen(self, heard_at: float) -> Screen:
        """For an input that was heard then. It has no elements if no tree can be had."""
        phone, screen, began = self._phone, self._newest(heard_at), time.monotonic()
        if screen.elements:
            phone.journal.notice(screen)
            phone.notice_language(screen)
            warm_up(phone.embedder)
        # The page may have moved on while a model was loaded.
        return self.afresh() if time.monotonic() - began > FRESH_SECONDS else screen

    def afresh(self) -> Screen:
        phone = self._phone
        return phone.see(self._read(None)) if phone.listened_to else phone.look()

    def has_left(self, screen: Screen) -> bool:
        """By a picture alone, which is quicker than a tree."""
        try:
            return is_another_picture(screen, Screen(self._phone.device.screenshot()))
        except DeviceError:
            return True

    def _newest(self, heard_at: float) -> Screen:
        phone, ahead = self._phone, self._ahead
        self.forget()
        if rest := max(0.0, TRANSITION_SECONDS - phone.since_input):
            phone.clock.sleep(rest)
        if not phone.listened_to:
            return phone.screen if phone.seen_at > heard_at and not rest else phone.look()
        screen, ready = ahead.result() if ahead else (None, 0.0)
        # The agent may have looked since, and seen that the page has moved on.
        if not screen or ready < heard_at - FRESH_SECONDS or _has_moved_on(screen, phone.screen):
            screen = self._read(None if phone.outdated else phone.screen.frame)
        return phone.see(screen)

    def _read_ahead(self, event: Event) -> None:
        """An input follows a reply, and the agent takes a moment to send it."""
        phone = self._phone
        # An agent that reads the tree just then would have to wait for ours.
        if not isinstance(event, ModelAnswered) or phone.outdated or self._slot.kept_agent_waiting:
            return
        if self._ahead and not self._ahead.done():
            return
        frame, self._ahead = phone.screen.frame, (ahead := Future[tuple[Screen, float]]())

        def read() -> None:
            try:
                ahead.set_result((self._read(frame), time.monotonic()))
            except Exception as error:
                ahead.set_exception(error)

        threading.Thread(target=read, name="tree", daemon=True).start()

    def _read(self, frame: Frame | None) -> Screen:
        """`frame` is the agent's own picture, if no input has come since."""
        phone = self._phone.listened_to
        assert phone is not None
        try:
            with self._slot.held():
                tree = phone.tree(self._slot.service_runs)
            screen = tree.beside(frame or phone.screenshot())
            if frame and tree.windows and screen.tree_problem:
                screen = tree.beside(phone.screenshot())  # The phone may have been turned.
            return screen if screen.elements else replace(screen, package=phone.package_in_front())
        except DeviceError as error:
            return Screen(frame or self._phone.screen.frame, tree_problem=str(error))


def _has_moved_on(earlier: Screen, later: Screen) -> bool:
    return earlier.frame is not later.frame and is_another_picture(earlier, later)
