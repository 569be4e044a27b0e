"""Runs replays from the terminal: one in full view, or many side by side."""

import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from mobile_explorer_app._cli.output import errors, one_line, progress_bar
from mobile_explorer_app._cli.own_terminal import STANDARD_ERROR, is_at_terminal
from mobile_explorer_app._cli.terminal_watcher import TerminalWatcher
from mobile_explorer_app._common.replays import Replay, Replayed, run_replay
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.stopping import stopping_on_signals
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._replay.results import Judgement

_OUTPUT_BYTES_KEPT = 20_000


def run_suite(
    replays: list[Replay], jobs: int, timeout: int | None, as_json: bool
) -> list[Replayed]:
    """In their own order. Ctrl-C stops them all."""
    in_view = min(jobs, len(replays)) == 1
    attended = in_view and is_at_terminal()
    controls = [RunControl(attended) for _ in replays]

    def stop() -> None:
        for control in controls:
            control.stop()

    def abort() -> None:
        for control in controls:
            control.abort()

    def run(replay: Replay, control: RunControl) -> Replayed:
        if control.stop_wanted.is_set():
            return Replayed(replay.session, Judgement("error", None, "Stopped before it began."))
        is_late = threading.Event()

        def end() -> None:
            is_late.set()
            control.stop()

        timer = threading.Timer(timeout or threading.TIMEOUT_MAX, end)
        timer.start()
        try:
            result = (
                _in_view(replay, control, as_json) if in_view else _out_of_view(replay, control)
            )
        finally:
            timer.cancel()
        if is_late.is_set() and result.judgement.result == "error":
            late = f"It had not ended after {timeout} s. --timeout allows more."
            return replace(result, judgement=replace(result.judgement, difference=late))
        return result

    with (
        stopping_on_signals(stop, abort),
        ThreadPoolExecutor(min(jobs, len(replays)), "replay") as pool,
        progress_bar("Replaying") as show,
    ):
        futures = [pool.submit(run, *each) for each in zip(replays, controls, strict=True)]
        if not in_view:
            show(0.0)
        try:
            for done, future in enumerate(as_completed(futures), 1):
                result = future.result()
                if len(replays) > 1:
                    told = f"{done}/{len(replays)} {result.judgement.result} {result.session}"
                    errors.print(one_line(told))
                if not in_view:
                    show(done / len(replays))
        except UsageError:
            stop()
            raise
    return [future.result() for future in futures]


def _in_view(replay: Replay, control: RunControl, as_json: bool) -> Replayed:
    """The command has our terminal, so it can be run under a debugger."""
    agent = replace(replay.agent, output=STANDARD_ERROR if as_json else None)
    watcher = TerminalWatcher(control, quiet=as_json and not errors.is_terminal)
    return run_replay(replace(replay, agent=agent), control, watcher)


def _out_of_view(replay: Replay, control: RunControl) -> Replayed:
    with tempfile.TemporaryFile() as printed:
        file = printed.fileno()
        agent = replace(replay.agent, output=file, errors=file, reads_input=False)
        result = run_replay(replace(replay, agent=agent), control)
        printed.seek(max(0, printed.seek(0, os.SEEK_END) - _OUTPUT_BYTES_KEPT))
        return replace(result, output=result.hidden(printed.read().decode(errors="replace")))
