"""The command line with a narrow encoding, a closed terminal, or a disk that takes nothing."""

import errno
import io
import os
import sys
from pathlib import Path

import pytest

from mobile_explorer_app import main
from mobile_explorer_app._cli.output import errors
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_core import UsageError
from mobile_explorer_core._settings.settings import Settings, save_settings
from tests.support.plans import plan_for
from tests.support.scripted_run import record

QUICK = ("--think-time", "0", "--agent", "sequential", "--max-steps", "1")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "gbk"])
def test_any_text_prints_in_any_encoding(encoding, monkeypatch, tmp_path):
    record(tmp_path / "a.mxs", (), "打开 설정 λ")
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(["--help"]) == main(["run", "--help"]) == 0
    assert main(["show", str(tmp_path / "a.mxs")]) == 0
    out.flush()
    assert b"--revisit-penalty" in out.buffer.getvalue() and rb"\uc124" in out.buffer.getvalue()


@pytest.mark.parametrize("number", [errno.EIO, errno.EPIPE])
def test_a_run_outlives_the_terminal_that_it_reports_to(number, capsys, monkeypatch):
    class Gone(io.StringIO):
        def write(self, text):
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(errors, "quiet", False)
    monkeypatch.setattr(errors, "_file", Gone())
    main(["run", "Turn on dark theme", *QUICK])
    assert "step_limit" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [("run", "Look", *QUICK), ("eval", "builtin")])
def test_a_data_folder_that_takes_nothing_is_one_line_with_a_remedy(command, home, arguments):
    home.touch()
    assert "MOBILE_EXPLORER_HOME" in command.refusal(*arguments)


def test_a_file_failure_that_no_command_foresaw_is_one_clear_line(command, home, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "Read-only file system", str(home / "maps"))

    monkeypatch.setattr("mobile_explorer_core._app_map.storage.MapStore.all", refuse)
    line = command.refusal("map", "list")
    assert "Read-only file system. Set MOBILE_EXPLORER_HOME" in line and "Unexpected" not in line


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_old_file_and_no_part_of_the_new(tmp_path):
    import resource

    (path := tmp_path / "settings.toml").write_text("depth = 1")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        with pytest.raises(UsageError, match="Make room"):
            save_settings(Settings(), path)
        with pytest.raises(UsageError, match="Make room"):
            Experiment.begin(plan_for(), tmp_path / "e")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]
    assert path.read_text() == "depth = 1"


def test_what_macos_leaves_beside_a_copied_file_is_no_session_or_map(home, capsys):
    record(home / "sessions" / "a.mxs", ())
    (home / "maps" / "phone").mkdir(parents=True, exist_ok=True)
    for name in ("sessions/._a.mxs", "maps/phone/._a.b.json"):
        (home / name).write_bytes(b"\0\5\x16\7")
    assert main(["sessions", "list"]) == main(["map", "list"]) == 0
    assert main(["recheck", str(home / "sessions"), "--model", "navigator"]) == 0
    assert "._a" not in "".join(capsys.readouterr())


@pytest.mark.parametrize("name", [".DS_Store", "._x", "Thumbs.db", "desktop.ini"])
def test_a_folder_that_looks_empty_takes_an_experiment(tmp_path, name):
    Path(tmp_path, name).touch()
    assert Experiment.begin(plan_for(), tmp_path) == Experiment.open(tmp_path)
