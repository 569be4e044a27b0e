"""An outside agent that the window runs, as often as it is asked to."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mobile_explorer_app._window.presenters.attach_form import AttachForm

if TYPE_CHECKING:
    from mobile_explorer_app._common.replays import Replay
    from mobile_explorer_core._attach.command import OutsideAgent
    from mobile_explorer_core._attach.run import AttachedCommand
    from mobile_explorer_core._replay.engine import ReplayedEngine


@dataclass(eq=False)
class Attachment:
    form: AttachForm
    agent: "OutsideAgent"
    session: Path | None = None
    """The file for its next run, if not a new one in the library."""
    approve_all: bool = False
    may_probe: tuple[str, ...] = ()
    shows_output: bool = True
    """False if its standard output is for another program, and only its errors are ours."""
    replay: "Replay | None" = None
    """What its runs replay. With no command, they replay our own agent."""
    forks: bool = False
    """Only its next run is that replay, and goes on past it."""
    driver: "AttachedCommand | ReplayedEngine | None" = None
    """Of the latest run."""

    @classmethod
    def of_replay(cls, replay: "Replay") -> Self:
        phone = replay.settings.device if replay.plan.live_phone else "taped phone"
        command = shlex.join(replay.agent.command) or "our own agent"
        form = AttachForm(command=command, device=f"Replay of {replay.session.name} · {phone}")
        return cls(form, replay.agent, replay=replay)

    def agent_writing_to(self, pipe: int) -> "OutsideAgent":
        return replace(self.agent, output=pipe if self.shows_output else None, errors=pipe)

    def safe_form(self) -> AttachForm:
        """Fit to be shown and stored."""
        return self.form.without_secrets(self.driver.secrets if self.driver else ())
