"""What it costs to record an outside agent whose chat grows by 1 kB a step.

`attach` runs in a process of its own, on the virtual phone, whose screen stays the same so that no
new pictures pad the file. The model answers at once. At the end a password, which the chat's first
message has held all along, is named, and so is masked throughout.
"""

import argparse
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

import psutil

from mobile_explorer_core._devices.adb_server import wire
from tests.benchmarks.attach import STAND_BY
from tests.benchmarks.reporting import report
from tests.support.attached_run import answer_on, eventually, replies
from tests.support.models.chat_server import ChatServer
from tests.support.sessions.session_files import sql

TARGETS = {"size_ratio": 12, "cpu_per_byte_ratio": 1}
PASSWORD = "paper7lantern"


def shell(told, line):
    connection = socket.create_connection(("127.0.0.1", int(told["ANDROID_ADB_SERVER_PORT"])))
    connection.sendall(wire.message("host:transport-any") + wire.message(f"shell:{line}"))
    answer_on(connection)


def ask(told, chat):
    body = json.dumps({"model": "small", "messages": chat}).encode()
    with urlopen(f"{told['OPENAI_BASE_URL']}/chat/completions", body) as response:
        chat.append(json.load(response)["choices"][0]["message"])
    return len(body)


def record(steps, path, model):
    chance = random.Random(0)

    def words(*_):
        model.bodies.clear()
        return " ".join(chance.randbytes(2).hex() for _ in range(100))

    def settled(calls):
        """The processor time of `attach`, once it has recorded this many calls."""
        answers = "SELECT count(*) FROM events WHERE type = 'model_answered'"
        eventually(lambda: sql(path, answers) == [(calls,)] or time.sleep(0.05), seconds=600)
        return sum(psutil.Process(attach.pid).cpu_times()[:2])

    model.replies = replies(words)
    options = ["--device", "virtual", "--model", model.url, "--session", str(path), "--yes"]
    command = ["attach", *options, "--", sys.executable, "-c", STAND_BY]
    with subprocess.Popen(
        [sys.executable, "-m", "mobile_explorer_app", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as attach:
        told, sent = json.loads(attach.stdout.readline()), 0
        chat = [{"role": "system", "content": f"{PASSWORD} {words()}"}]
        for step in range(steps + 1):
            shell(told, "uiautomator dump /dev/tty")
            chat.append({"role": "user", "content": words()})
            sent += ask(told, chat)
            shell(told, "input keyevent 4")
            if step == 0:
                began, sent = settled(1), 0
        ended = settled(steps + 1)
        ask(told, [{"role": "user", "content": f"The password is {PASSWORD}"}])
        masking = settled(steps + 2) - ended
        attach.communicate(b"\n")
    assert attach.returncode == 0
    return {
        "file_mb": round(path.stat().st_size / 1e6, 2),
        "sent_mb": round(sent / 1e6, 1),
        "cpu_ms_per_step": round(1000 * (ended - began) / steps, 1),
        "cpu_ns_per_byte": round(1e9 * (ended - began) / sent),
        "masking_cpu_s": round(masking, 2),
        "password_left": PASSWORD.encode() in path.read_bytes(),
    }


def measure(steps):
    with tempfile.TemporaryDirectory() as folder, ChatServer() as model:
        short, long = (record(n, Path(folder, f"{n}.mxs"), model) for n in (steps // 10, steps))
    figures = {f"{name}_{steps // 10}": each for name, each in short.items()}
    figures |= {f"{name}_{steps}": each for name, each in long.items()}
    figures["size_ratio"] = round(long["file_mb"] / short["file_mb"], 1)
    figures["cpu_per_byte_ratio"] = round(long["cpu_ns_per_byte"] / short["cpu_ns_per_byte"], 2)
    return figures | {"missed": [name for name, most in TARGETS.items() if figures[name] > most]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000, help="of the longer run")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    report(measure(arguments.steps), arguments.json)
