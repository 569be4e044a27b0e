"""Every stop signal, to every command, rolls back, keeps the session and leaves nothing else."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from mobile_explorer_app import main, run
from mobile_explorer_core import ExplorerError, Settings
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._basics.stopping import STOP_SIGNALS, stopping_on_signals
from mobile_explorer_core._record import events as ev
from mobile_explorer_sessions import Session
from mobile_explorer_sessions._export import export
from tests.support.engine_run import Model, Phone
from tests.support.scripted_run import record

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

PROGRAM = ("-m", "mobile_explorer_app")
SLOWLY = ("--task", "dark-theme", "--seeds", "1", "--workers", "1", "--think-time", "600")
WINDOW = """
from mobile_explorer_app import open_workbench
from mobile_explorer_app._window.main_window import MainWindow
from mobile_explorer_core import Settings
from mobile_explorer_core._control.run_control import RunControl

show = MainWindow.show
MainWindow.show = lambda self: (show(self), self.bench.runner.start("Dark theme", RunControl()))
raise SystemExit(open_workbench(Settings(think_time=600)))
"""


def assert_rolled_back(path):
    with Session(path) as session:
        state = session.state()
    assert state.finished.outcome == "stopped"
    assert {probe.finished.result for probe in state.probes()} == {"restored"}


def probing(folder):
    for path in folder.rglob("*.mxs"):
        with suppress(ExplorerError), Session(path) as session:
            events = session.state().events
            return any(isinstance(e, ev.InputStarted) and e.role == "probe" for e in events)
    return False


@contextmanager
def in_a_probe(tmp_path, *arguments):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, *arguments],
        env={**os.environ, "TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        text=True,
    ) as process:
        try:
            while not probing(tmp_path):
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.1)
            yield process
        finally:
            process.kill()
    # PyTorch makes an empty folder of its own.
    assert not [each for each in scratch.iterdir() if not each.name.startswith("torchinductor")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, arguments",
    [
        ("SIGHUP", (*PROGRAM, "run", "Turn on dark theme", "--think-time", "600")),
        ("SIGTERM", ("-c", WINDOW)),
        ("SIGINT", (*PROGRAM, "eval", "builtin", "--wall-clock", *SLOWLY)),
        ("SIGHUP", (*PROGRAM, "eval", "builtin", "--wall-clock", *SLOWLY)),
    ],
    ids=["run", "window", "eval-interrupted", "eval-hung-up"],
)
def test_a_signal_to_the_whole_group(name, arguments, home, tmp_path):
    with in_a_probe(tmp_path, *arguments) as process:
        os.killpg(process.pid, getattr(signal, name))
        printed = process.communicate(timeout=60)[0]
    assert process.returncode in (0, 1) and "Traceback" not in printed and "Warn" not in printed
    (session,) = home.rglob("*.mxs*")
    assert_rolled_back(session)
    assert not list(home.rglob("episodes/*.json"))


@pytest.mark.slow
def test_the_workers_of_a_killed_eval_clear_up_after_themselves(tmp_path):
    with in_a_probe(tmp_path, *PROGRAM, "eval", "builtin", "--wall-clock", *SLOWLY) as process:
        process.kill()
        process.communicate(timeout=60)


@pytest.mark.slow
def test_a_program_that_calls_run_hears_ctrl_c_after_the_rollback(tmp_path):
    class Interrupted(Phone):
        def perform(self, action):
            super().perform(action)
            if not sent:
                sent.append(signal.raise_signal(signal.SIGINT))

    sent, path = [], tmp_path / "a.mxs"
    with pytest.raises(KeyboardInterrupt):
        phone = Interrupted(clock=WallClock())
        run("Battery", Settings(budget=20), device=phone, reasoner=Model(), session=path)
    assert_rolled_back(path)


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_stopped_export_leaves_no_draft(number, tmp_path, monkeypatch, capsys):
    record(path := tmp_path / "a.mxs", ())
    monkeypatch.setitem(export._FORMATS, "html", lambda *_: signal.raise_signal(number))
    assert main(["export", str(path), "--output", str(tmp_path / "a.html")]) == 1
    assert "Interrupted" in capsys.readouterr().err
    assert [each for each in tmp_path.iterdir() if each.is_file()] == [path]


def test_only_ctrl_c_insists():
    done = []
    with stopping_on_signals(lambda: done.append("stop"), lambda: done.append("abort")):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGTERM):
            signal.raise_signal(number)
        assert done == ["stop"]
        signal.raise_signal(signal.SIGINT)
        assert done == ["stop", "abort"]
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_nohup_is_respected():
    done, earlier = [], signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with stopping_on_signals(lambda: done.append("stop")):
        signal.raise_signal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, earlier)
    assert not done
