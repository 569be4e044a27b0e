"""Holds what the engine believes against the virtual phone's true state."""

from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.virtual.android.app import Data
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._devices.virtual.truth import Position
from mobile_explorer_core._record import events as ev


class Audit(Watcher):
    """It only listens: nothing that it reads reaches the agent."""

    def __init__(self, phone: VirtualPhone) -> None:
        self.side_effects = 0
        """Probes that changed saved data, whether or not that was noticed or undone."""
        self.false_restores = 0
        """Probes called restored with the phone elsewhere, or with the start screen changed."""
        self._phone = phone
        #: Where the probe under way began, and where each of its hops led.
        self._positions: list[Position] = []
        self._data: dict[str, Data] = {}
        self._undone = self._hopping = False

    def event(self, event: ev.Event) -> None:
        match event:
            case ev.ProbeStarted():
                self._data = self._phone.truth.data()
                self._positions = self._positions or [self._position()]
                self._undone = False
            case ev.SideEffectFound():
                self._undone = event.undone
            case ev.ProbeFinished():
                if event.result not in ("kept", "abandoned"):
                    self._judge_probe(self._positions[event.depth], event.result != "failed")
                self._positions = self._positions[: event.depth + 1] if event.depth else []
            case ev.InputStarted():
                self._hopping = event.role == "probe"
            case ev.InputFinished():
                if self._hopping and self._positions and event.status in ("ok", "unknown"):
                    self._positions.append(self._position())

    def _judge_probe(self, wanted: Position, believed_back: bool) -> bool:
        """Returns whether a change shows on the screen that the probe began on."""
        back = self._position() == wanted
        changed = self._phone.truth.data() != self._data
        shows = changed and back and self._shows()
        self.side_effects += changed or self._undone
        self.false_restores += believed_back and (shows or not back)
        return shows

    def _shows(self) -> bool:
        """Whether the screen would look otherwise, this instant, with the data as it was."""
        truth = self._phone.truth
        seen, now = self._phone.peek(), truth.data()
        self._put(self._data)
        try:
            return self._phone.peek().frame != seen.frame
        finally:
            self._put(now)

    def _put(self, data: dict[str, Data]) -> None:
        for key, saved in data.items():
            live = self._phone.truth.app(key)
            if live != saved:
                live.clear()
                live.update(saved)

    def _position(self) -> Position:
        return self._phone.truth.position()._replace(popup="")
