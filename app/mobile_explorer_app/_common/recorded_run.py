"""Opens a run with its phone and its session file, for the commands, the window and the API."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._analysis.summary import Summary, summarise
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import Clock, WallClock
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._run.run import Driver, Run
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import Session, SessionWriter, new_session_path


class RecordedRun(Run):
    sink: SessionWriter

    def result(self) -> tuple[Summary, Path]:
        """Once its block has ended. If it could not begin, its file goes and that is raised."""
        if self.refusal:
            self.sink.path.unlink()
            raise self.refusal
        return self.summary(), self.sink.path

    def summary(self) -> Summary:
        with Session(self.sink.path) as recorded:
            state = recorded.state()
        state.finished = state.finished or self.finished  # The disk may have been full.
        return summarise(state)


def run_our_agent(
    goal: str,
    settings: Settings,
    session: Path | None,
    control: RunControl,
    watcher: Watcher | None = None,
    *,
    reasoner: Reasoner | None = None,
    **options: Any,
) -> tuple[Summary, Path]:
    """With the `options` of `open_run`. A `reasoner` that is given is left open."""
    with nullcontext(reasoner) if reasoner else closing(open_reasoner(settings)) as model:
        with open_run(Engine(goal, model), settings, session, control, watcher, **options) as run:
            run.run()
        return run.result()


@contextmanager
def open_run(
    driver: Driver,
    settings: Settings,
    session: Path | None = None,
    control: RunControl | None = None,
    watcher: Watcher | None = None,
    *,
    device: Device | None = None,
    clock: Clock | None = None,
    maps: MapStore | None = None,
) -> Iterator[RecordedRun]:
    """To the library, unless `session` names a new file. A `device` that is given is left open."""
    clock = clock or WallClock()
    with ExitStack() as stack:
        device = device or stack.enter_context(closing(driver.open_device(settings, clock)))
        sink = stack.enter_context(SessionWriter(session or new_session_path()))
        yield RecordedRun(driver, settings, device, sink, clock, control, watcher, maps)
