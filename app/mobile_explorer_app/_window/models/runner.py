"""Starts runs, and brings what they do to the session model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._common.error_messages import explain
from mobile_explorer_app._window.background.jobs import poster
from mobile_explorer_app._window.background.phone_thread import PhoneThread
from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_app._window.background.run_feed import Feed
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_core._actions import Action
from mobile_explorer_core._clock import Clock
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._record.events import DeviceInfo, Paused
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings import Settings
from mobile_explorer_core._stopping import STOPPING_SECONDS

if TYPE_CHECKING:
    from mobile_explorer_core._agent.fork import Fork

Order = Callable[[RunControl], None]

_EVENTS_PER_TICK = 500  # So that a run on the virtual clock cannot hold up the repaints.


class Runner(QObject):
    """Lives on the window's thread, and never waits for the phone's."""

    changed = Signal()
    """A run began, paused, went on or ended, or another device was opened."""
    framed = Signal()
    """`frame` or `trouble` changed."""
    progressed = Signal()
    requested = Signal()
    began = Signal()
    """The run is now the session shown."""
    ended = Signal()
    failed = Signal(str)

    def __init__(
        self,
        model: SessionModel,
        settings: SettingsModel,
        models: ReasonerCache,
        device: Device | None,
        new_clock: Callable[[], Clock],
    ) -> None:
        super().__init__(model)
        self.control: RunControl | None = None
        """Set from the request for a run until it has ended."""
        self.device_info: DeviceInfo | None = None
        self.plugged = device is not None
        self.frame: Frame | None = None
        self.trouble = ""
        self.loading: tuple[str, float | None] = "", None
        self.recording = False
        """Whether the session model shows the run that `control` steers."""
        self._model, self._settings, self._models = model, settings, models
        self._left: Paused | None = None
        self._spec: str | None = None
        self._feed = Feed()
        self._post = poster(self)
        self._phone = PhoneThread(new_clock, device, self._feed.show, self._report)
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._drain)
        self._timer.start()
        settings.changed.connect(self._pass_settings_on)
        settings.breakpoints_changed.connect(self._pass_breakpoints_on)

    @property
    def pause(self) -> Paused | None:
        """The pause at which the run waits for the person."""
        paused = self._model.state.paused if self.recording and not self.stopping else None
        return None if paused is self._left else paused

    @property
    def stopping(self) -> bool:
        return bool(self.control and self.control.stop_wanted.is_set())

    def connect_device(self) -> None:
        """Open the chosen device for the mirror, unless it is open."""
        settings = self._settings.value
        if not self.control and (settings.device != self._spec or self.trouble):
            self._spec, self.device_info = settings.device, None
            self._feed.show(None, "")
            self._phone.submit(partial(self._connect, settings))
            self.changed.emit()

    def mirror(self, on: bool) -> None:
        self._phone.mirror(on)

    def perform(self, action: Action, shown: Frame, secret: bool) -> None:
        """A person's input. During a run it is recorded."""
        if self.control:
            if secret and action.text:
                self._feed.secrets.add(action.text)
            self.control.perform(action, shown)
        else:
            self._phone.submit(partial(self._perform, action))

    def start(self, goal: str, control: RunControl, fork: "Fork | None" = None) -> None:
        if self.control:
            return
        self.control, self._spec = control, self._settings.value.device
        self._feed.progress("Starting", None)
        self._settings.mark()
        self.requested.emit()
        self._pass_breakpoints_on()
        self._phone.submit(partial(self._run, goal, self._settings.value, control, fork))
        self.changed.emit()

    def leave_pause(self, order: Order) -> None:
        """Give an order that ends the pause. A second one would run through the next pause."""
        if self.control and self.pause:
            self._left = self.pause
            order(self.control)
            self._model.seek_end()
            self.changed.emit()

    def order(self, order: Order) -> None:
        if self.control:
            order(self.control)
            self._model.seek_end()
            self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        if self.control:
            self.control.stop()
        self._phone.submit(self._models.close)
        self._phone.close(STOPPING_SECONDS)

    def _pass_settings_on(self) -> None:
        if self.control:
            self.control.change_settings(self._settings.value)
        elif self._spec is not None and self._spec != self._settings.value.device:
            self.connect_device()

    def _pass_breakpoints_on(self) -> None:
        if self.control:
            self.control.breakpoints = self._settings.breakpoints

    def _drain(self, most: int | None = _EVENTS_PER_TICK) -> None:
        feed = self._feed
        if self.recording:
            if events := feed.take(most):
                self._model.extend(events)
                self.changed.emit()
            self._model.stream(feed.reply)
        if (feed.picture, feed.trouble) != (self.frame, self.trouble):
            self.frame, self.trouble = feed.picture, feed.trouble
            self.framed.emit()
        if feed.loading != self.loading:
            self.loading = feed.loading
            self.progressed.emit()

    def _opened(self, spec: str, info: DeviceInfo) -> None:
        if spec == self._spec:
            self.device_info = info
            self.changed.emit()

    def _begin(self, blobs: Blobs, path: Path) -> None:
        self.recording = True
        self._model.show(RunState(), blobs, path, live=True)
        self.began.emit()
        self.changed.emit()

    def _end(self) -> None:
        self._drain(None)
        self._feed.secrets.clear()
        recorded, self.recording, self.control = self.recording, False, None
        if recorded:
            self._model.stream("")
            self._model.end()
            self.ended.emit()
        self.changed.emit()

    # The rest runs on the phone's thread.

    def _report(self, message: str) -> None:
        self._post(lambda: self.failed.emit(message))

    def _connect(self, settings: Settings) -> None:
        self._feed.show(None, "")  # The last phone's final picture may have come late.
        try:
            self._post(partial(self._opened, settings.device, self._phone.open(settings).info))
        except Exception as error:
            self._feed.show(None, explain(error))

    def _perform(self, action: Action) -> None:
        if self._phone.device:
            self._phone.device.perform(action)

    def _run(self, goal: str, settings: Settings, control: RunControl, fork: "Fork | None") -> None:
        try:
            from mobile_explorer_core._agent.engine import Engine, check_goal
            from mobile_explorer_sessions import SessionWriter, new_session_path

            goal = check_goal(goal)
            reasoner = self._models.reasoner(settings)
            device = self._phone.open(settings, for_run=True)
            self._post(partial(self._opened, settings.device, device.info))
            with SessionWriter(new_session_path()) as writer:
                self._post(partial(self._begin, writer, writer.path))
                clock, feed = self._phone.clock, self._feed
                Engine(
                    goal, settings, device, reasoner, writer, clock, control, feed, fork=fork
                ).run()
        finally:
            self._post(self._end)
