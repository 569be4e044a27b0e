"""Starts runs, and brings what they do to the session model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._common.error_messages import explain
from mobile_explorer_app._window.background.attachment import Attachment
from mobile_explorer_app._window.background.command_output import CommandOutput
from mobile_explorer_app._window.background.jobs import poster
from mobile_explorer_app._window.background.phone_thread import PhoneThread
from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_app._window.background.run_feed import Feed
from mobile_explorer_app._window.models.script_link import ScriptLink
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters import unavailable
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._basics.stopping import STOPPING_SECONDS
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._record.drivers import Unavailable
from mobile_explorer_core._record.events import DeviceInfo, Paused
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings

if TYPE_CHECKING:
    from mobile_explorer_app._common.recorded_run import RecordedRun
    from mobile_explorer_app._common.replays import Replayed
    from mobile_explorer_core._agent.fork import Fork
    from mobile_explorer_core._analysis.summary import Summary
    from mobile_explorer_core._app_map.storage import MapStore
    from mobile_explorer_core._run.run import Driver

Order = Callable[[RunControl], None]
_Running = Callable[[Settings, RunControl], None]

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
    idle = Signal()
    """As `ended`, but also for a run that could not begin."""
    failed = Signal(str)
    printed = Signal(str)
    """More of the attached command's output."""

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
        self.attachment: Attachment | None = None
        """The outside agent that takes the place of ours, from its first run until `detach`."""
        self.attached_result: tuple[Summary, Path] | ExplorerError | None = None
        """Of the latest such run."""
        self.replayed: Replayed | None = None
        """Set once the latest run has ended, if it was a replay."""
        self.output = CommandOutput()
        self.script = ScriptLink(self)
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
        self.script.failed.connect(self.failed)
        for signal in (model.replaced, model.grew):
            signal.connect(self._follow_other_process)

    @property
    def steered(self) -> RunControl | None:
        """The control of the run here, or else of a script that is followed."""
        return self.control or self.script.control

    @property
    def unavailable(self) -> Unavailable:
        if self.script.control or self.attachment or self.recording:
            return unavailable.while_steered(self._model.state)
        return unavailable.out_of_reach(self.script.refusal) if self.script.refusal else {}

    @property
    def pause(self) -> Paused | None:
        """The pause at which the run waits for the person."""
        shown = self.recording or self.script.control
        paused = self._model.state.paused if shown and not self.stopping else None
        return None if paused == self._left else paused

    @property
    def stopping(self) -> bool:
        return bool(self.steered and self.steered.stop_wanted.is_set())

    def connect_device(self) -> None:
        """Open the chosen device for the mirror, unless it is open."""
        settings = self._settings.value
        # With an agent attached, that would start our service on a phone that we only listen to.
        free = not (self.control or self.attachment)
        if free and (settings.device != self._spec or self.trouble):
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

    def start(
        self,
        goal: str,
        control: RunControl,
        fork: "Fork | None" = None,
        maps: "MapStore | None" = None,
    ) -> None:
        if not self.control:
            self.attachment, self._spec = None, self._settings.value.device
            self._request(control, partial(self._run_ours, goal, fork, maps))

    def start_attached(self, attachment: Attachment, control: RunControl) -> None:
        if not self.control:
            self.attachment, self._spec, self.device_info = attachment, None, None
            control.may_probe, control.approve_all = attachment.may_probe, attachment.approve_all
            self._request(control, partial(self._run_attached, attachment))

    def detach(self) -> None:
        if self.attachment and not self.control:
            self.attachment = self.device_info = None
            if not self._model.path:
                self.connect_device()
            self.changed.emit()

    def leave_pause(self, order: Order) -> None:
        """Give an order that ends the pause. A second one would run through the next pause."""
        if self.pause:
            self._left = self.pause
            self.order(order)

    def order(self, order: Order) -> None:
        if self.steered:
            order(self.steered)
            self.script.send()
            self._model.seek_end()
            self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self.script.follow(None)
        if self.control:
            self.control.stop()
        self._phone.submit(self._models.close)
        self._phone.close(STOPPING_SECONDS)

    def _request(self, control: RunControl, run: _Running) -> None:
        self.script.follow(None)
        self.control, self.replayed = control, None
        self._feed.progress("Starting", None)
        self._settings.mark()
        self.requested.emit()
        self._pass_breakpoints_on()
        self._phone.submit(partial(self._run, run, self._settings.value, control))
        self.changed.emit()

    def _follow_other_process(self) -> None:
        if not self.control and self._timer.isActive():
            model = self._model
            self.script.follow(model.path if model.live and not model.state.finished else None)
            self._pass_breakpoints_on()
            self.changed.emit()

    def _pass_settings_on(self) -> None:
        if self.control:
            self.control.change_settings(self._settings.value)
        elif self._spec is not None and self._spec != self._settings.value.device:
            self.connect_device()

    def _pass_breakpoints_on(self) -> None:
        if self.steered:
            self.steered.breakpoints = self._settings.breakpoints
            self.script.send()

    def _drain(self, most: int | None = _EVENTS_PER_TICK) -> None:
        feed = self._feed
        if self.recording:
            if events := feed.take(most):
                self._model.extend(events)
                self.changed.emit()
            self._model.stream(feed.reply)
        if text := self.output.take():
            self.printed.emit(text)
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

    def _begin(self, run: "RecordedRun") -> None:
        self.recording, self.device_info = True, run.phone.device.info
        self._model.show(RunState(), run.sink, run.sink.path, live=True)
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
        self.idle.emit()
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

    def _run(self, run: _Running, settings: Settings, control: RunControl) -> None:
        try:
            run(settings, control)
        except ExplorerError as error:
            if self.attachment:
                self.attached_result = error
            raise
        finally:
            self._post(self._end)

    def _run_ours(
        self,
        goal: str,
        fork: "Fork | None",
        maps: "MapStore | None",
        settings: Settings,
        control: RunControl,
    ) -> None:
        from mobile_explorer_core._agent.engine import Engine

        driver = Engine(goal, self._models.reasoner(settings), fork)
        self._phone.open(settings, for_run=True)
        self._record(driver, settings, None, control, maps)

    def _run_attached(
        self, attachment: Attachment, settings: Settings, control: RunControl
    ) -> None:
        from mobile_explorer_app._common.replays import run_replay
        from mobile_explorer_core._attach.run import AttachedCommand

        def begin(run: "RecordedRun") -> None:
            attachment.driver = cast("AttachedCommand", run.driver)
            self._post(partial(self._begin, run))

        self._feed.show(None, "")
        self._phone.release()  # It may be the very phone that the agent is to drive.
        with self.output.piped() as pipe:
            form, agent = attachment.form, attachment.agent_writing_to(pipe)
            if replay := attachment.replay:
                # A file that was named is for the first run alone.
                attachment.replay = None if attachment.forks else replace(replay, record_to=None)
                self.replayed = run_replay(replace(replay, agent=agent), control, self._feed, begin)
                return
            driver = attachment.driver = AttachedCommand(form.goal, agent, form.explore)
            self._feed.progress("Waiting for the agent's first look at the phone", None)
            settings, session = settings.changed(device=form.device), attachment.session
            try:
                run = self._record(driver, settings, session, control)
            finally:
                if session and session.exists():
                    attachment.session = None
        self.attached_result = run.summary(), run.sink.path

    def _record(
        self,
        driver: "Driver",
        settings: Settings,
        session: Path | None,
        control: RunControl,
        maps: "MapStore | None" = None,
    ) -> "RecordedRun":
        from mobile_explorer_app._common.recorded_run import open_run

        device, clock = self._phone.device, self._phone.clock
        with open_run(
            driver, settings, session, control, self._feed, device=device, clock=clock, maps=maps
        ) as run:
            self._post(partial(self._begin, run))
            run.run()
        return run
