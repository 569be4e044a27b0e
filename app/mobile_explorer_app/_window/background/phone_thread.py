"""The one thread that touches the device: for a run, a person's input, or the idle mirror."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from mobile_explorer_app._common.error_messages import explain
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings

_FRAME_SECONDS = 1 / 15  # Smooth enough to watch, and leaves the processor to the window.
_RETRY_SECONDS = 2.0  # A phone that is away needs some seconds to come back.


class PhoneThread:
    """`submit`, `mirror` and `close` are for other threads; the rest is for submitted tasks."""

    def __init__(
        self,
        new_clock: Callable[[], Clock],
        plugged: Device | None,
        shown: Callable[[Frame | None, str], None],
        failed: Callable[[str], None],
    ) -> None:
        """`shown` gets each idle picture, or else why there is none."""
        self.device = plugged
        own_clock = getattr(plugged, "clock", None)
        self.clock = own_clock if isinstance(own_clock, Clock) else new_clock()
        self._plugged = plugged is not None
        self._new_clock, self._shown, self._failed = new_clock, shown, failed
        self._spec = ""
        self._mirroring = False
        self._next_frame = 0.0
        self._tasks: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._loop, name="phone", daemon=True)
        self._thread.start()

    def submit(self, task: Callable[[], None]) -> None:
        self._tasks.put(task)

    def mirror(self, on: bool) -> None:
        if on != self._mirroring:
            self._mirroring = on
            self.submit(lambda: None)

    def close(self, patience: float) -> None:
        self._tasks.put(None)
        self._thread.join(patience)

    def open(self, settings: Settings, for_run: bool = False) -> Device:
        """A simulated phone starts each run afresh, so that the run can be repeated and forked."""
        device = self.device
        if device and self._plugged:
            return device
        if device and settings.device == self._spec and (device.info.real or not for_run):
            return device
        self.release()
        self._spec = settings.device
        self.device = open_device(settings.device, self.clock, settings.seed)
        return self.device

    def release(self) -> None:
        """Let go of our own phone, so that the next begins on a new clock."""
        if not self._plugged:
            device, self.device, self.clock = self.device, None, self._new_clock()
            if device:
                with suppress(DeviceError):
                    device.close()

    def _loop(self) -> None:
        while True:
            polling = self._mirroring and self.device is not None
            wait = max(0.0, self._next_frame - time.monotonic()) if polling else None
            try:
                task = self._tasks.get(timeout=wait)
            except queue.Empty:
                task = self._poll
            if task is None:
                self.release()
                return
            try:
                task()
            except Exception as error:
                self._failed(explain(error))

    def _poll(self) -> None:
        assert self.device is not None
        self._next_frame = time.monotonic() + _FRAME_SECONDS
        try:
            self._shown(self.device.screenshot(), "")
        except Exception as error:
            self._shown(None, explain(error))
            self._next_frame = time.monotonic() + _RETRY_SECONDS
            if isinstance(error, DisconnectedError):
                self.device.reconnect()
