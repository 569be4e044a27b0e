"""The script's end: it waits inside a call to its recorder, for as long as a window wants."""

from collections import deque
from pathlib import Path

from mobile_explorer_core._control.debugger import Debugger, PausePoint
from mobile_explorer_core._control.early_exits import StopCheck
from mobile_explorer_core._control.run_control import Breakpoints, Command, RunControl
from mobile_explorer_core._record.events import Paused
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_sessions._scripts.orders import Order, OrderFile
from mobile_explorer_sessions._store import side_files
from mobile_explorer_sessions._store.database import refusing

_LEFT = "The window has let go of this script, so it goes on unsteered."


class Steering:
    def __init__(self, session: Path, journal: Journal, paused: bool) -> None:
        self._file = OrderFile(session)
        with refusing(self._file.path, "write"):
            self._file.path.touch(0o600)
        self._journal = journal
        self._control = RunControl()
        self._debugger = Debugger(self._control, journal, StopCheck(self._control, journal))
        self._orders: deque[Order] = deque()
        self._window = ""
        self._joined = False
        if paused:
            self._control.pause()

    @property
    def stopped(self) -> bool:
        return self._control.stop_wanted.is_set()

    def listen(self) -> None:
        while self._obey_next():
            pass

    def hold(self, point: PausePoint, screen: Screen, pending: Action | None = None) -> bool:
        """Returns once the script may go on, and says whether it had to wait."""
        if reason := self._debugger.reason_to_pause(point, screen, ""):
            self._debugger.pause(Paused(reason=reason, pending=pending), self._attend)
        return bool(reason)

    def _attend(self, command: Command | None) -> None:
        # One at a time, as an order that follows a resume is meant for after this pause.
        if command is None:
            self._obey_next()

    def _obey_next(self) -> bool:
        if not self._orders:
            # Asked first, so that no last order of a window that dies just now is missed.
            gone = self._joined and not side_files.is_running(self._window)
            try:
                self._orders.extend(self._file.news())
            except OSError:
                gone = self._joined
            if gone and not self._orders:
                self._orders.append(Order("leave"))
        if not self._orders:
            return False
        self._obey(self._orders.popleft())
        return True

    def _obey(self, order: Order) -> None:
        control = self._control
        match order.kind:
            case "join":
                self._window, self._joined = order.window, True
                control.breakpoints = Breakpoints()
            case "leave":
                if self._debugger.may_pause and not self.stopped:
                    self._journal.note("info", _LEFT)
                self._joined, control.breakpoints = False, Breakpoints()
                self._debugger.forget_breakpoint_hit()
                control.pause_wanted.clear()
                control.resume()
            case "pause":
                control.pause()
            case "stop":
                control.stop()
            case "resume" if order.resume:
                control.commands.put(order.resume)
            case "breakpoints" if order.breakpoints:
                control.breakpoints = order.breakpoints
