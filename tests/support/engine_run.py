"""Runs the real engine on the virtual phone, and keeps the record in memory."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._control.phone import Phone as Door
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import CANDIDATES
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import RunState, fold
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._settings.settings import Settings
from tests.support.audit import CloseAudit
from tests.support.phones.finger import Finger
from tests.support.phones.rigged import RiggedPhone
from tests.support.scripted_run import Script


class Phone(RiggedPhone):
    """Starts where opening `app` and tapping `labels` leads. If `real`, it passes for a phone."""

    def __init__(self, app=None, *labels, real=False, seed=0, clock=None, traits=()):
        self.clock = clock or VirtualClock()
        super().__init__(self.clock, seed, traits)
        self.finger = Finger(self, self.clock)
        if real:
            self.info = DeviceInfo("Test phone")
        if app:
            self.finger.open(app).tap(*labels).look()

    def screen(self):
        return self.finger.look()


def door(device):
    """The engine's way to a device, recording to memory."""
    time = WorkingTime(device.clock)
    return Door(device, time, Journal(MemorySink(), time.now), RunControl(False, ["*"]), Watcher())


class Model(Script):
    """A script that thinks for `seconds`, and keeps what it was asked.

    A move may also be a function of the request.
    """

    def __init__(self, moves=(), seconds=20.0):
        super().__init__(each(self.requests[-1]) if callable(each) else each for each in moves)
        self.requests, self._seconds = [], seconds

    def decide(self, request, prompt, call):
        self.requests.append(request)
        return replace(super().decide(request, prompt, call), seconds=self._seconds)


@dataclass
class Played:
    state: RunState
    blobs: MemorySink
    phone: VirtualPhone
    model: Reasoner
    audit: CloseAudit

    @property
    def summary(self):
        return summarise(self.state)

    def events(self, kind):
        return [each for each in self.state.events if isinstance(each, kind)]

    def inputs(self, *roles):
        """Each in a few words, such as "tap 'Display'"."""
        sent = self.events(ev.InputStarted)
        return [each.action.describe() for each in sent if not roles or each.role in roles]

    def probed(self):
        """The labels that probes tapped."""
        return [hop.started.action.label for p in self.state.probes() for hop in p.hops]

    def notes(self, kind):
        return [each.message for each in self.state.notes if each.kind == kind]

    def candidates(self, step=1, ranking=0):
        table = self.state.steps[step - 1].rankings[ranking].candidates
        return {each.label: each for each in CANDIDATES.load(self.blobs, table)}


class _Listener(Watcher):
    def __init__(self, audit, hear):
        self._audit, self._hear = audit, hear
        self.frame = audit.frame

    def event(self, event):
        self._audit.event(event)
        self._hear(event)


def play(
    goal,
    model=(),
    phone=None,
    *,
    control=None,
    hear=lambda event: None,
    maps=None,
    fork=None,
    approve_all=False,
    may_probe=("*",),
    **settings,
):
    """`model` is a reasoner or the moves of one. `hear` gets each event on the engine's thread."""
    phone, sink = phone or Phone(), MemorySink()
    model = model if isinstance(model, Reasoner) else Model(model)
    audit = CloseAudit(phone) if isinstance(phone, VirtualPhone) else Watcher()
    control = control or RunControl(attended=False)
    control.may_probe, control.approve_all = may_probe, approve_all
    with tempfile.TemporaryDirectory() as empty:
        Run(
            Engine(goal, model, fork),
            Settings(**settings),
            phone,
            sink,
            phone.clock,
            control,
            _Listener(audit, hear),
            maps=MapStore(maps or Path(empty)),
        ).run()
    return Played(fold(sink.events), sink, phone, model, audit)
