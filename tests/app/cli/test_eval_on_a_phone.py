"""`eval` on a real phone, which nothing puts back between episodes."""

import pytest

from mobile_explorer_app import main
from mobile_explorer_app._experiments.experiment import Experiment
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.finger import Finger

pytestmark = pytest.mark.slow

SUITE = """
[[task]]
id = "dark"
goal = "Turn on dark theme"
start = "Settings"
max_steps = 3
checks = [{ switch = "Dark theme", on = true }]
"""


def test_a_task_that_was_done_beforehand_is_no_success_and_passes_no_gate(tmp_path, capsys):
    (tmp_path / "suite.toml").write_text(SUITE)
    line = ["eval", str(tmp_path / "suite.toml"), "--device", "adb", "--agent", "sequential"]
    line += ["--think-time", "0", "--output", str(tmp_path / "e"), "--min-success", "1"]
    with serve_phone() as server:
        Finger(server.android.phone, server.android.clock).open("Settings").tap("Display").look()
        assert main([*line, "--seeds", "2"]) == 0
        assert "beforehand" in capsys.readouterr().out.partition("by category")[0]
        results = Experiment.open(tmp_path / "e").results()
        assert [(x.success, x.counts) for x in results] == [(True, True), (False, False)]
        assert main([*line, "--seeds", "2"]) == 1
        assert "done before it began" in capsys.readouterr().err
