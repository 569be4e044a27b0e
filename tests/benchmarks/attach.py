"""What listening costs an outside agent, against going direct.

The clients are the real `adb` program and plain HTTP. The phone and the model are simulated and
answer at once, in a process of their own, and `attach` runs in a third. Direct and attached tries
take turns, in the order of an agent's step: screenshot, model call, command, input.
"""

import argparse
import base64
import http.client
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from mobile_explorer_core._basics.clock import VirtualClock
from tests.benchmarks.reporting import report
from tests.support.attached_run import replies
from tests.support.models.chat_server import ChatServer
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.rigged import RiggedPhone

TARGETS = {"command_ms": 5, "input_ms": 5, "screenshot_share": 0.1, "first_token_ms": 20}
#: A phone takes several times this long over `screencap -p`; ours would answer from a cache.
SCREENCAP_SECONDS = 0.1
#: Agents wait a second or so after an input. Some rest also keeps one try's work out of the next.
REST_SECONDS = 0.15
STAND_BY = "import json, os; print(json.dumps(dict(os.environ)), flush=True); input()"


def find(phone, label):
    return next(each for each in phone.capture().elements if each.label == label)


def serve(pipe):
    phone = RiggedPhone(clock := VirtualClock())
    phone.truth.start_on("settings")
    phone.perform(find(phone, "Display").tap())
    clock.sleep(2)
    # A control with a label, so that there is something to judge.
    switch = find(phone, "Auto-rotate screen").centre
    with serve_phone(phone, clock) as server, ChatServer() as model:
        frame = server.android.frame
        server.android.frame = lambda: time.sleep(SCREENCAP_SECONDS) or frame()
        model.replies = replies(lambda body: model.bodies.clear() or "Tap the switch")
        pipe.send((server.environment, model.url, switch))
        pipe.recv()


def adb(environment, *words):
    program = shutil.which("adb", path=environment["PATH"])
    began = time.perf_counter()
    done = subprocess.run([program, *words], env=environment, capture_output=True, check=True)
    return time.perf_counter() - began, done.stdout


def first_token(url, picture):
    address = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    content = [{"type": "image_url", "image_url": {"url": address}}]
    body = json.dumps({"messages": [{"role": "user", "content": content}], "stream": True})
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    began = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body)
    response = connection.getresponse()
    assert b"content" in response.readline()
    seconds = time.perf_counter() - began
    response.read()
    connection.close()
    return seconds


def one_step(environment, url, switch, tree):
    taken = {}
    if tree:
        adb(environment, "shell", "uiautomator dump /dev/tty")
    taken["screenshot"], picture = adb(environment, "exec-out", "screencap", "-p")
    taken["first_token"] = first_token(url, picture)
    time.sleep(REST_SECONDS)
    taken["command"] = adb(environment, "shell", "getprop", "ro.product.model")[0]
    taken["input"] = adb(environment, "shell", "input", "tap", *map(str, switch))[0]
    time.sleep(REST_SECONDS)
    return taken


def measure(steps, tree, yes):
    ours, theirs = multiprocessing.Pipe()
    servers = multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,))
    servers.start()
    variables, url, switch = ours.recv()
    socket = f"tcp:127.0.0.1:{variables['ANDROID_ADB_SERVER_PORT']}"
    direct = os.environ | variables | {"ADB_SERVER_SOCKET": socket}
    del direct["ANDROID_SERIAL"]
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--model", url, "--session", str(Path(folder, "run.mxs")), *["--yes"] * yes]
        command = ["attach", *options, "--", sys.executable, "-c", STAND_BY]
        with subprocess.Popen(
            [sys.executable, "-m", "mobile_explorer_app", *command],
            env=direct,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as attach:
            told = json.loads(attach.stdout.readline())
            ways = {"direct": (direct, url), "attached": (told, told["OPENAI_BASE_URL"])}
            for _ in range(steps):
                for way, arguments in ways.items():
                    for name, seconds in one_step(*arguments, switch, tree).items():
                        times[name, way].append(1000 * seconds)
            attach.communicate(b"\n")
            assert attach.returncode == 0
    ours.send("stop")
    servers.join()
    figures = {}
    for name in ("command", "input", "screenshot", "first_token"):
        plain, through = (statistics.median(times[name, way]) for way in ways)
        figures[f"{name}_direct_ms"] = round(plain, 1)
        figures[f"{name}_ms"] = round(through - plain, 1)
    figures["first_input_ms"] = round(times["input", "attached"][0] - figures["input_direct_ms"], 1)
    figures["screenshot_share"] = round(
        figures["screenshot_ms"] / figures["screenshot_direct_ms"], 3
    )
    return figures | {"missed": [name for name, most in TARGETS.items() if figures[name] > most]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--tree", action="store_true", help="the agent reads it too")
    parser.add_argument("--yes", action="store_true", help="no input is judged for approval")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    report(measure(arguments.steps, arguments.tree, arguments.yes), arguments.json)
