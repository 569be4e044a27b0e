"""Follows a run in the terminal, and puts its questions to the person there."""

import sys
import threading

from mobile_explorer_app._cli.output import errors, one_line
from mobile_explorer_app._cli.own_terminal import Terminal
from mobile_explorer_core._analysis.problems import problems
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action

_PROGRESS_STEPS = 20
#: Told even when quiet, like warnings: the phone is at risk, or the run only seems to hang.
_ALWAYS = ("side_effect", "failed_rollback", "untrusted_tree", "disconnected")


class TerminalWatcher(Watcher):
    def __init__(self, control: RunControl, quiet: bool, terminal: Terminal | None = None) -> None:
        self._terminal = terminal
        self._control = control
        self._quiet = quiet
        self._attached = False
        self._shown: tuple[str, int] | None = None

    def progress(self, what: str, fraction: float | None) -> None:
        stage = (what, int((fraction or 0) * _PROGRESS_STEPS))
        if stage != self._shown:
            self._shown = stage
            self._say(what + ("…" if fraction is None else f": {fraction:.0%}"))

    def event(self, event: ev.Event) -> None:
        self._attached |= isinstance(event, ev.RunStarted) and event.driver == "command"
        match event:
            case ev.RunStarted() if event.model.remote_host:
                errors.print(f"Screenshots will be sent to {one_line(event.model.remote_host)}.")
            case ev.RunStarted() if event.device.note:
                self._say(f"{event.device.name}: {event.device.note}")
            case ev.StepStarted():
                title = event.screen.title
                self._say(f"Step {event.step}" + (f", on '{title}'" if title else ""))
            case ev.ProbeStarted():
                self._say(f"  probing '{event.label}'")
            case ev.ModelAsked() if event.sought:
                self._say(f"  searching for '{event.sought}'")
            case ev.ModelAnswered(cancelled=True):
                self._say(f"  found it, and cancelled the call after {event.seconds:.0f} s")
            case ev.ModelAnswered() | ev.ActionPlanned() if event.action:
                self._say_action(event.action)
            case ev.InputStarted(role="action") if self._attached:
                self._say_action(event.action)
            case ev.Noted(kind="warning"):
                errors.print(f"WARNING: {one_line(event.message)}", style="bold red")
            case ev.Noted() if event.silence:
                self._say(event.message, regardless=True)
            case ev.InputFinished(status="not_recorded"):
                self._say("  (not recorded, so the screen stays as it was)")
            case ev.Paused():
                threading.Thread(target=self._ask, args=(event,), daemon=True).start()
            case ev.RunFinished():
                pass
            case _:
                for problem in problems([event]):
                    self._say(f"  {problem.title}: {problem.message}", problem.kind in _ALWAYS)

    def _say_action(self, action: Action) -> None:
        # What is typed may be a password, and terminals are often logged.
        self._say(f"  → {'type text' if action.kind == 'type' else action.describe()}")

    def _say(self, line: str, regardless: bool = False) -> None:
        if regardless or not self._quiet:
            errors.print(one_line(line))

    def _ask(self, pause: ev.Paused) -> None:
        wording = (
            f"{pause.question} [y/N] "
            if pause.question
            else f"{pause.reason}. Press Enter when done. "
        )
        if (yes := (self._terminal or Terminal(sys.stdin)).ask(wording)) is None:
            self._control.stop()
        elif pause.question:
            self._control.decide(yes)
        else:
            self._control.resume()
