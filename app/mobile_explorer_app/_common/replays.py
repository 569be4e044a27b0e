"""Replays sessions, each into a session of its own."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from mobile_explorer_app._common.recorded_run import open_run
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.presets import Preset, presets
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._replay.command import ReplayedCommand
from mobile_explorer_core._replay.difference_picture import difference_picture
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


def run_replay(replay: Replay, control: RunControl, watcher: Watcher | None = None) -> Replayed:
    """Raises UsageError if it cannot begin."""
    began = time.monotonic()
    with open_tape(replay.session) as tape:
        driver = ReplayedCommand(tape, replay.agent, replay.plan)
        with open_run(
            driver,
            replay.settings,
            replay.record_to,
            control,
            watcher,
            approve_all=replay.approve_all,
        ) as run:
            run.run()
        summary, path = run.result()
        judgement = driver.judgement or Judgement("error", None, summary.error or "")
        frame = judgement.frame and Frame(tape.blobs.blob(judgement.frame))
        picture = difference_picture(judgement, frame) if frame else b""
        lacks, secrets = tuple(tape.lacks()), frozenset(driver.secrets)
    seconds = time.monotonic() - began
    return Replayed(replay.session, judgement, path, seconds, lacks, picture, secrets=secrets)
