"""Our own agent, recorded in memory and then replayed."""

from dataclasses import dataclass

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.annotations import Annotations
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import RunState, fold
from mobile_explorer_core._replay.engine import ReplayedEngine
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._settings.settings import Settings


@dataclass
class Replayed:
    judgement: Judgement
    state: RunState


def replay(
    recorded,
    *,
    phone=None,
    model=None,
    until=None,
    annotations=None,
    control=None,
    passwords=None,
    hear=lambda event: None,
    **settings,
):
    """`recorded` has a `state` and `blobs`. A `phone` or a `model` is live."""
    tape = Tape("recorded.mxs", recorded.state, recorded.blobs, annotations or Annotations())
    plan = ReplayPlan(bool(phone), bool(model), until, passwords=passwords or {})
    driver, sink, chosen = ReplayedEngine(tape, plan, model), MemorySink(), Settings(**settings)
    clock = phone.clock if phone else VirtualClock()
    run = Run(driver, chosen, phone or driver.open_device(chosen, clock), sink, clock, control)
    run.journal.listeners.append(hear)
    run.run()
    assert driver.judgement, run.finished
    return Replayed(driver.judgement, fold(sink.events))


def inputs(state):
    """Every one, the probes' and their rollbacks' too."""
    return [(x.step, x.role, x.action) for x in state.events if isinstance(x, ev.InputStarted)]
