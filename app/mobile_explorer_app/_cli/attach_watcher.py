"""Follows an attached run in the terminal, among the lines that the agent prints itself."""

from mobile_explorer_app._cli.output import errors, one_line
from mobile_explorer_app._cli.terminal_watcher import TerminalWatcher
from mobile_explorer_core._record import events as ev


class AttachWatcher(TerminalWatcher):
    def event(self, event: ev.Event) -> None:
        match event:
            case ev.Noted(kind="warning"):
                # Even with --json: it may say that the agent has got past the proxies.
                errors.print(f"WARNING: {one_line(event.message)}", style="bold red")
            case ev.StepStarted() if not event.screen.title:
                self._say(f"Step {event.step}")
            case ev.InputStarted(role="action"):
                typing = event.action.kind == "type"
                self._say(f"  → {'type text' if typing else event.action.describe()}")
            case _:
                super().event(event)
