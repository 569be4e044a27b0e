"""The door of our own agent, which also records the looks that its decisions go by."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from mobile_explorer_core._control.debugger import Decision
from mobile_explorer_core._control.phone import Phone, Sent
from mobile_explorer_core._control.viewer import FRESH_SECONDS
from mobile_explorer_core._record.events import InputRole, Looked, LookKind
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen


class EngineDoor(Phone):
    """Of the looks until a screen settles, only the last counts. An input records its own."""

    _recording = True

    def look(self) -> Screen:
        return self._look("glance", super().look)

    def fresh_screen(self) -> Screen:
        stale = self.since_look > FRESH_SECONDS
        return self._look("refresh", super().look) if stale else self.screen

    def settle(
        self, before: Screen | None = None, expected: Callable[[Screen], bool] | None = None
    ) -> Screen:
        return self._look("settle", partial(super().settle, before, expected))

    def send(self, action: Action, role: InputRole, **options: Any) -> Sent:
        with self._unrecorded_looks():
            return super().send(action, role, **options)

    def pause(self, reason: str, pending: Action | None = None, question: str = "") -> Decision:
        with self._unrecorded_looks():
            return super().pause(reason, pending, question)

    def _look(self, kind: LookKind, look: Callable[[], Screen]) -> Screen:
        with self._unrecorded_looks():
            screen = look()
        if self._recording:
            self.journal.emit(Looked(kind=kind, screen=self.journal.screen(screen)))
        return screen

    @contextmanager
    def _unrecorded_looks(self) -> Iterator[None]:
        outer, self._recording = self._recording, False
        try:
            yield
        finally:
            self._recording = outer
