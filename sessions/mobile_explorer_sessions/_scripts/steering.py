"""The script's end: it waits inside a call to its recorder, for as long as a window wants."""

import sys
from collections import deque
from pathlib import Path

from mobile_explorer_core._control.run_control import Breakpoints, Command
from mobile_explorer_core._record.events import Paused
from mobile_explorer_core._run.run import Run
from mobile_explorer_sessions._scripts.orders import Order, OrderFile
from mobile_explorer_sessions._store import side_files
from mobile_explorer_sessions._store.database import refusing

_LEFT = "The window has let go of this script, so it goes on unsteered."


class Steering:
    def __init__(self, session: Path, run: Run, paused: bool) -> None:
        self._session, self._file = session, OrderFile(session)
        with refusing(self._file.path, "write"):
            self._file.path.touch(0o600)
        self._journal, self._control, self._debugger = run.journal, run.control, run.phone.debugger
        run.phone.attend, run.phone.describe_pause = self._attend, self._describe_pause
        self._orders: deque[Order] = deque()
        self._window = ""
        self.joined = False
        if paused:
            self._control.pause()

    @property
    def stopped(self) -> bool:
        return self._control.stop_wanted.is_set()

    def listen(self) -> None:
        while self._obey_next():
            pass

    def _describe_pause(self, paused: Paused) -> Paused:
        if not self.joined:
            print(f"Waiting for the workbench's window to open {self._session}", file=sys.stderr)
        return paused

    def _attend(self, command: Command | None) -> bool:
        if command is None:
            self._obey_next()  # Only one, as what follows a resume is meant for after this pause.
        return True

    def _obey_next(self) -> bool:
        if not self._orders:
            # Asked first, so that no last order of a window that dies just now is missed.
            gone = self.joined and not side_files.is_running(self._window)
            try:
                self._orders.extend(self._file.news())
            except OSError:
                gone = self.joined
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
                self._window, self.joined = order.window, True
                control.breakpoints = Breakpoints()
            case "leave":
                if self._debugger.may_pause and not self.stopped:
                    self._journal.note("info", _LEFT)
                self.joined, control.breakpoints = False, Breakpoints()
                self._debugger.forget_breakpoint_hit()
                control.pause_wanted.clear()
                control.resume()
            case "pause":
                control.pause()
            case "stop":
                control.stop()
            case "resume" if order.resume:
                control.commands.put(order.resume)
            case "allow" | "decline":
                control.decide(order.kind == "allow")
            case "breakpoints" if order.breakpoints:
                control.breakpoints = order.breakpoints
