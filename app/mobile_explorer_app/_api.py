"""A run, or the window, from Python."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from mobile_explorer_core import Device, Reasoner, Settings, VirtualClock
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._basics.stopping import stopping_on_signals


@dataclass(frozen=True, slots=True)
class Run:
    summary: Summary
    """Its fields are the keys that `run --json` prints."""
    session: Path


def run(
    goal: str,
    settings: Settings | None = None,
    *,
    device: Device | None = None,
    reasoner: Reasoner | None = None,
    session: str | PathLike[str] | None = None,
    approve_all: bool = False,
    probe: str | Iterable[str] = (),
    clock: VirtualClock | None = None,
) -> Run:
    """Run the agent on one goal and record it, to the library unless `session` names a new file.

    A `device` or `reasoner` takes the place of the one in `settings`, and is left open. Raises
    UsageError if the run cannot begin; a later failure is the outcome `error`. Ctrl-C and other
    stop signals reach the caller once the phone is rolled back and the session is whole. With a
    `clock` that a simulated device shares, the run takes only as long as its computing. On a
    real phone, `probe` agrees to probes of those apps, and `approve_all` to those of every app.
    """
    from mobile_explorer_app._common.recorded_run import run_our_agent
    from mobile_explorer_core._control.run_control import RunControl
    from mobile_explorer_core._devices.interface.ownership import using

    control = RunControl(False, [probe] if isinstance(probe, str) else probe, approve_all)
    with (
        stopping_on_signals(control.stop, control.abort, pass_on=True),
        using(device) if device else nullcontext(),
    ):
        summary, path = run_our_agent(
            goal,
            settings or Settings(),
            Path(session) if session else None,
            control,
            device=device,
            reasoner=reasoner,
            clock=clock,
        )
    return Run(summary, path)


def open_workbench(
    settings: Settings | None = None,
    *,
    device: Device | None = None,
    reasoner: Reasoner | None = None,
    session: str | PathLike[str] | None = None,
) -> int:
    """Show the window until it is closed, with a `device` or `reasoner` of your own on offer."""
    from mobile_explorer_app._window.launch import open_window
    from mobile_explorer_core._devices.interface.ownership import using

    with using(device) if device else nullcontext():
        return open_window(Path(session) if session else None, settings, device, reasoner)
