"""Replays sessions, each into a session of its own."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from mobile_explorer_app._common.recorded_run import RecordedRun, open_run
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.presets import Preset, presets
from mobile_explorer_core._basics.clock import Clock, VirtualClock, WallClock
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.registry import is_simulated
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._replay.command import ReplayedCommand
from mobile_explorer_core._replay.difference_picture import difference_picture
from mobile_explorer_core._replay.engine import ReplayedEngine
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions._store.tapes import open_tape


@dataclass(frozen=True)
class Replay:
    """One to be run."""

    session: Path
    plan: ReplayPlan
    settings: Settings
    agent: OutsideAgent
    """With no command, our own."""
    approve_all: bool = False
    record_to: Path | None = None
    """A new file for its own session, in place of the library."""


@dataclass(frozen=True)
class Replayed:
    session: Path
    judgement: Judgement
    replay: Path | None = None
    """The session that it made."""
    seconds: float = 0.0
    lacks: tuple[str, ...] = ()
    picture: bytes = b""
    """A PNG of the two actions, where the difference is one of actions."""
    output: str = ""
    """The end of what the command printed, if that was not shown as it came."""
    secrets: frozenset[str] = field(default=frozenset(), repr=False)

    def hidden(self, text: str) -> str:
        """Without the keys and passwords that the replay heard."""
        return SecretSearch(set(self.secrets), any_case=False).mask(text)


def recorded_preset(tape: Tape) -> Preset:
    """The one of ours that the run was recorded with."""
    agent = tape.started.settings.get("agent")
    return next((each for each in presets().values() if each.title == agent), Preset())


def run_replay(
    replay: Replay,
    control: RunControl,
    watcher: Watcher | None = None,
    opened: Callable[[RecordedRun], None] = lambda run: None,
) -> Replayed:
    """Raises UsageError if it cannot begin. `opened` gets the run before it begins."""
    began = time.monotonic()
    settings, control.approve_all = replay.settings, replay.approve_all
    with open_tape(replay.session) as tape, _driver(replay, tape) as (driver, clock):
        with open_run(driver, settings, replay.record_to, control, watcher, clock=clock) as run:
            opened(run)
            run.run()
        summary, path = run.result()
        judgement = driver.judgement or Judgement("error", None, summary.error or "")
        frame = judgement.frame and Frame(tape.blobs.blob(judgement.frame))
        picture = difference_picture(judgement, frame) if frame else b""
        lacks, secrets = tuple(tape.lacks()), frozenset(driver.secrets)
    seconds = time.monotonic() - began
    return Replayed(replay.session, judgement, path, seconds, lacks, picture, secrets=secrets)


@contextmanager
def _driver(replay: Replay, tape: Tape) -> Iterator[tuple[ReplayedCommand | ReplayedEngine, Clock]]:
    plan, settings = replay.plan, replay.settings
    if replay.agent.command:
        yield ReplayedCommand(tape, replay.agent, plan), WallClock()
        return
    with closing(open_reasoner(settings)) if plan.live_model else nullcontext() as live:
        instant = not plan.live_phone or (is_simulated(settings.device) and not plan.live_model)
        yield ReplayedEngine(tape, plan, live), VirtualClock() if instant else WallClock()
