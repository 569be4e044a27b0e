"""One recorded run, without a window."""

from contextlib import ExitStack, closing
from pathlib import Path

from mobile_explorer_core._agent.engine import Engine, check_goal
from mobile_explorer_core._analysis.summary import Summary, summarise
from mobile_explorer_core._basics.clock import Clock, WallClock
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.interface.ownership import using
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record.events import RunFinished
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import Session, SessionWriter, new_session_path


def record_run(
    goal: str,
    settings: Settings,
    session: Path | None,
    control: RunControl,
    watcher: Watcher,
    *,
    device: Device | None = None,
    reasoner: Reasoner | None = None,
    approve_all: bool = False,
    clock: Clock | None = None,
) -> tuple[Summary, Path]:
    """Raises UsageError, leaving no file, if the run cannot begin. Closes only what it opens."""
    goal, clock = check_goal(goal), clock or WallClock()
    with ExitStack() as stack:
        reasoner = reasoner or stack.enter_context(closing(open_reasoner(settings)))
        device = device or stack.enter_context(
            closing(open_device(settings.device, clock, settings.seed))
        )
        stack.enter_context(using(device))
        writer = stack.enter_context(SessionWriter(session or new_session_path()))
        engine = Engine(
            goal,
            settings,
            device,
            reasoner,
            writer,
            clock,
            control,
            watcher,
            approve_all=approve_all,
        )
        engine.run()
    return summary_of(writer.path, engine.finished, engine.refusal), writer.path


def summary_of(session: Path, finished: RunFinished | None, refusal: UsageError | None) -> Summary:
    """Of a run that has just ended. If it could not begin, its file goes and that is raised."""
    if refusal:
        session.unlink()
        raise refusal
    with Session(session) as recorded:
        state = recorded.state()
    state.finished = state.finished or finished  # The disk may have been full.
    return summarise(state)
