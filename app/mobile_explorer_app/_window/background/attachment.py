"""An outside agent that the window runs, as often as it is asked to."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mobile_explorer_app._window.presenters.attach_form import AttachForm

if TYPE_CHECKING:
    from mobile_explorer_core._attach.command import OutsideAgent
    from mobile_explorer_core._attach.run import AttachedCommand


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
    driver: "AttachedCommand | None" = None
    """Of the latest run."""

    def agent_writing_to(self, pipe: int) -> "OutsideAgent":
        # Python would otherwise hold back what it prints to a pipe until it ends.
        variables = {"PYTHONUNBUFFERED": "1"} | self.agent.preset.environment
        preset = self.agent.preset.model_copy(update={"environment": variables})
        return replace(
            self.agent, preset=preset, output=pipe if self.shows_output else None, errors=pipe
        )

    def safe_form(self) -> AttachForm:
        """Fit to be shown and stored."""
        return self.form.without_secrets(self.driver.secrets if self.driver else ())
