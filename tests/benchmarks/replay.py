"""What a replay costs: a taped answer, a run of our own agent, and a long session. Simulated.

Each replay is the real command, in a process of its own.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from mobile_explorer_core._devices.adb_server.server import serve_device
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_core._reasoners.navigator import Navigator
from mobile_explorer_core._screens.actions import Action
from tests.benchmarks.reporting import report
from tests.support import scripted_run
from tests.support.attached_run import replies
from tests.support.engine_run import Phone
from tests.support.models.chat_server import ChatServer
from tests.support.replaying import GOAL, Settled, agent, record
from tests.support.sessions.session_files import state_of

TARGETS = {"text_answer_ms": 5, "picture_answer_ms": 5, "time_ratio": 12, "memory_ratio": 2}
TARGETS |= {"own_share": 1 / 50, "own_probing_share": 1 / 50}
ROUND = ("tap Display", "tap Night Light", "input keyevent 4")
#: It prints how long each call took. Agents rest after an input, as the screen takes time.
TIMED = """
import time
seconds = []
while True:
    parts = [texts(), picture()] if PICTURE else [texts()]
    began = time.perf_counter()
    reply = ask(goal, *parts)
    seconds.append(time.perf_counter() - began)
    if reply == "done":
        break
    obey(reply)
    time.sleep(0.3)
print(json.dumps(seconds))
"""
#: A process's peak memory starts at its parent's, so a small one stands between.
MEASURED = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss])
sys.exit(status)
"""


def moves(steps):
    return [*islice(cycle(ROUND), steps - 1), "done"]


def replay(session, *command):
    """What it printed, its processor time with the agent's, and its peak memory."""
    words = [sys.executable, "-m", "mobile_explorer_app", "replay", str(session), *command]
    home = {"MOBILE_EXPLORER_HOME": str(session.parent / "home")}
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *words], env=os.environ | home, capture_output=True
    )
    *printed, used = done.stdout.decode().splitlines()
    assert done.returncode == 0, printed
    return "\n".join(printed), *json.loads(used)


def median_ms(printed):
    return 1000 * statistics.median(json.loads(printed.splitlines()[0]))


def answers(folder, name, steps):
    """Against the same agent with a server that answers at once, and nothing in between."""
    code = TIMED.replace("PICTURE", str(name == "picture"))
    quiet = code.replace("print(", "(")
    session = record(folder / f"{name}.mxs", moves(steps), quiet, Settled("Settings"))
    with serve_device(Settled("Settings")) as port, ChatServer() as server:
        server.replies = replies(*moves(steps))
        told = {"ANDROID_ADB_SERVER_PORT": str(port), "OPENAI_BASE_URL": server.url}
        direct = subprocess.check_output([*agent(code)[:-1], GOAL], env=told, text=True)
    instant, taped = median_ms(direct), median_ms(replay(session, "--", *agent(code))[0])
    return {f"{name}_instant_ms": round(instant, 1), f"{name}_answer_ms": round(taped - instant, 1)}


def own_agent(folder, task, name):
    """Thirty steps at 30 s a call. The share is of the whole command's processor time."""
    (chosen,) = (each for each in load_suite("builtin").tasks if each.id == task)
    phone, instance = Phone(), chosen.instantiate(0)
    instance.prepare(phone)
    session, model = folder / f"{task}.mxs", Unfinishing(30)
    scripted_run.record(session, model, instance.goal, phone, phone.clock, agent="explorer")
    state = state_of(session)
    assert len(state.steps) == 30
    seconds = replay(session)[1]
    return {
        f"{name}_inputs": sum(event.type == "input_started" for event in state.events),
        f"{name}_seconds": [round(state.time), round(seconds, 1)],
        f"{name}_share": round(seconds / state.time, 4),
    }


class Unfinishing(Navigator):
    """Where the navigator would end the run, it goes back and looks on."""

    def decide(self, request, prompt, call):
        reply = super().decide(request, prompt, call)
        return (
            replace(reply, action=Action("back"))
            if reply.action.kind in ("finish", "answer")
            else reply
        )


def growth(folder, steps):
    figures = {}
    for count in (steps // 10, steps):
        session = record(folder / f"{count}.mxs", moves(count), phone=Settled("Settings"))
        _, seconds, kilobytes = replay(session, "--", *agent())
        figures[count] = seconds, kilobytes / 1024
    (short_time, short_memory), (long_time, long_memory) = figures.values()
    return {
        "processor_seconds": [round(short_time, 1), round(long_time, 1)],
        "megabytes": [round(short_memory), round(long_memory)],
        "time_ratio": round(long_time / short_time, 1),
        "memory_ratio": round(long_memory / short_memory, 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=60)
    parser.add_argument("--steps", type=int, default=1000, help="of the long session")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["MOBILE_EXPLORER_HOME"] = str(folder / "home")
        figures = answers(folder, "text", arguments.calls)
        figures |= answers(folder, "picture", arguments.calls)
        figures |= own_agent(folder, "product-warranty", "own")
        figures |= own_agent(folder, "trip-cheapest-hotel", "own_probing")
        figures |= growth(folder, arguments.steps)
    missed = [name for name, most in TARGETS.items() if figures[name] > most]
    report(figures | {"missed": missed}, arguments.json)
