"""`eval` on MobileGym's own tasks. Most of these need a checkout of it, and its server."""

import os
import shlex
import sys

import pytest

from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.selection import chosen_tasks

URL, CHECKOUT = os.environ.get("MOBILEGYM_URL"), os.environ.get("MOBILEGYM_CHECKOUT")
needs_mobilegym = pytest.mark.skipif(
    not (URL and CHECKOUT), reason="MOBILEGYM_URL and MOBILEGYM_CHECKOUT name no MobileGym"
)
#: It reads the screen, taps what its arguments name, and answers with the ID that it then sees.
AGENT = """
import os, re, socket, sys, time

def shell(line):
    with socket.create_connection(("127.0.0.1", int(os.environ["ANDROID_ADB_SERVER_PORT"]))) as adb:
        for request in ("host:transport-any", "shell:" + line):
            adb.sendall(b"%04x%s" % (len(request), request.encode()))
            adb.recv(4)
        return adb.makefile("rb").read().decode()

for label in sys.argv[2:]:
    tree = shell("uiautomator dump /dev/tty")
    box = re.search(f'text="{label}"[^>]*bounds=".(\\\\d+),(\\\\d+)..(\\\\d+),(\\\\d+)', tree)
    left, top, right, bottom = map(int, box.groups())
    shell(f"input tap {(left + right) // 2} {(top + bottom) // 2}")
    time.sleep(2)
print(re.findall('微信号[:：] *([^"]+)', shell("uiautomator dump /dev/tty")))
"""


def checkout_with(folder, config):
    (folder / "bench_env" / "task").mkdir(parents=True)
    (folder / "bench_env" / "task" / "registry.py").touch()
    (folder / "bench_env" / "config.py").write_text(config)
    return folder


@pytest.mark.parametrize(
    ("config", "remedy"),
    [("import a_missing_package", "add mobilegym"), ("def broken(", "release v0.1.0")],
)
def test_a_checkout_that_does_not_load_is_explained(command, tmp_path, config, remedy):
    folder = checkout_with(tmp_path / "mon gym é", config)
    for suite in (f"MobileGym: {folder}", folder):
        assert remedy in command.refusal("eval", suite)


@needs_mobilegym
def test_its_tasks_are_chosen_by_app_or_id_and_need_its_device(command):
    tasks = chosen_tasks(f"mobilegym:{CHECKOUT}", ["clock", "wechat.ReadMyWxid"]).tasks
    assert {task.category for task in tasks} == {"clock", "wechat"}
    assert {task.max_steps for task in tasks} <= {15, 30, 45, 60}
    assert "--device mobilegym:URL" in command.refusal("eval", f"mobilegym:{CHECKOUT}")


@needs_mobilegym
@pytest.mark.slow
@pytest.mark.parametrize(("taps", "reason"), [(["我"], ""), ([], "This check failed: answer")])
def test_its_checker_judges_an_outside_agent(command, tmp_path, taps, reason):
    (tmp_path / "agent.py").write_text(AGENT, encoding="utf-8")
    line = shlex.join([sys.executable, str(tmp_path / "agent.py"), "{goal}", *taps])
    where = f"mobilegym:{CHECKOUT}", "--device", f"mobilegym:{URL}", "--output", tmp_path / "e"
    which = "--task", "wechat.ReadMyWxid", "--seeds", 1, "--agent", "command", "--command", line
    command.json("eval", *where, *which)
    experiment = Experiment.open(tmp_path / "e")
    (result,) = experiment.results()
    assert (result.success, result.score) == (not reason, float(not reason))
    assert result.reason.startswith(reason) and result.false_restores == 0
    assert not experiment.plan.self_contained
