"""An attached run on a thread, with the test as the agent or the person."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._attach.run import AttachedCommand
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._settings.settings import Settings
from tests.support.models.chat_server import answers, says

SMALL_AGENT = [sys.executable, "-I", "-S", str(Path(__file__).with_name("outside_agent.py"))]
needs_adb = pytest.mark.skipif(not shutil.which("adb"), reason="adb is not installed")


def whole(text):
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": 9, "completion_tokens": 2}
    return answers(
        200, {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
    )


def replies(*texts):
    """Each is streamed or not, as it is asked for. It may be a function of the request."""

    def responder(text):
        def respond(handler):
            body = handler.server.bodies[-1]
            said = text(body) if callable(text) else text
            (says(said[:3], said[3:]) if body.get("stream") else whole(said))(handler)

        return respond

    return [responder(text) for text in texts]


def tap_on(phone, label):
    """A reply that taps this on the virtual phone, wherever it is when the model is asked."""

    def line(body=None):
        element = next(each for each in phone.peek().elements if each.label == label)
        return "input tap {} {}".format(*element.centre)

    return line


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


class Attached:
    def __init__(
        self, agent, device, clock, control, sink, goal, explore=False, settings=None, **options
    ):
        self.sink = sink or MemorySink()
        self.control = control or RunControl()
        self.control.may_probe = ("*",)
        self.control.approve_all = options.pop("approve_all", False)
        self.streamed = []
        watcher = Watcher()
        watcher.text = self.streamed.append
        self.run = Run(
            AttachedCommand(goal, agent, explore),
            settings or Settings(),
            device,
            self.sink,
            clock,
            self.control,
            watcher,
            **options,
        )
        self.thread = threading.Thread(target=self.run.run, daemon=True)
        self.environment = {}
        self._pauses = 0

    def events(self, kind):
        return [event for event in list(self.sink.events) if event.type == kind]

    @property
    def state(self):
        return fold(list(self.sink.events))

    @property
    def notes(self):
        return "\n".join(note.message for note in self.events("noted"))

    def wait_for_note(self, words):
        eventually(lambda: words in self.notes)

    def prompt(self, position=-1):
        return PROMPT.load(self.sink, self.events("model_asked")[position].prompt)

    def next_pause(self):
        self._pauses += 1
        eventually(lambda: len(self.events("paused")) >= self._pauses or self.run.finished)
        assert not self.run.finished, self.run.finished
        return self.events("paused")[self._pauses - 1]

    def finish(self):
        self.thread.join(120)
        return self.run.finished

    @property
    def port(self):
        return int(self.environment["ANDROID_ADB_SERVER_PORT"])

    @property
    def url(self):
        return self.environment["OPENAI_BASE_URL"]

    def adb(self, *words, **options):
        return subprocess.run(
            ["adb", *words], env=self.environment, capture_output=True, timeout=30, **options
        )

    def send(self, *requests):
        """A connection on which these have been sent, without waiting for any answer."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        connection.sendall(b"".join(map(wire.message, requests)))
        return connection

    def ask(self, *requests):
        with self.send(*requests) as connection:
            return answer_on(connection)

    def shell(self, line):
        return self.ask("host:transport-any", f"shell:{line}").removeprefix(b"OKAYOKAY")

    def start_shell(self, line):
        return self.send("host:transport-any", f"shell:{line}")


def answer_on(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


@contextmanager
def attached(
    command, device, model="", *, clock=None, control=None, sink=None, goal="", preset=None, **more
):
    agent = OutsideAgent(command, model, preset or Preset(), reads_input=False)
    run = Attached(agent, device, clock or VirtualClock(), control, sink, goal, **more)
    run.thread.start()
    try:
        yield run
    finally:
        run.control.abort()
        run.finish()


@contextmanager
def standing_by(folder, device, model="", **options):
    """The command only waits, and the test talks to the proxies. It ends with the block."""
    told, hold = folder / "environment.json", folder / "hold"
    os.mkfifo(hold)
    script = (
        "import json, os, sys; open(sys.argv[1], 'w').write(json.dumps(dict(os.environ)));"
        "open(sys.argv[2]).read()"
    )
    command = [sys.executable, "-I", "-S", "-c", script, str(told), str(hold)]
    with attached(command, device, model, **options) as run:
        eventually(lambda: told.exists() or run.run.finished)
        assert not run.run.finished, run.run.finished
        with hold.open("w"):
            run.environment = json.loads(told.read_text())
            yield run
        run.finish()
