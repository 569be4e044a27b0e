"""Published agents: how each is started unchanged, and what a model would reply to it.

A variable names each install: a checkout or a folder with a `.venv` or with `node_modules`.
"""

import json
import math
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from tests.support.attached_run import replies
from tests.support.models.chat_server import answers, delta, streams

KEY = "sk-for-no-server-0123456789"
MIDSCENE_SCRIPT = """
const { agentFromAdbDevice } = require('@midscene/android');
agentFromAdbDevice().then((agent) => agent.aiAct(process.argv[1])).then(() => process.exit(0));
"""


class OpenAutoGlm:
    """It has no telemetry."""

    preset, variable = "open-autoglm", "OPEN_AUTOGLM"
    greetings = ("Hello",)
    done = 'finish(message="Done")'

    def command(self, folder):
        return [f"PHONE_AGENT_API_KEY={KEY}", f"{folder}/.venv/bin/python", f"{folder}/main.py"]

    def tap(self, x, y):
        return f'It is there. do(action="Tap", element=[{x}, {y}])'

    def type(self, text, x, y):
        return [self.tap(x, y), f'do(action="Type", text="{text}")']

    def launch_settings(self):
        return 'do(action="Launch", app="Settings")'


class Midscene:
    """It reports and traces only to servers that it is given, and is given none."""

    preset, variable = "midscene", "MIDSCENE"
    greetings = ()
    done = '<complete success="true">Done</complete>'

    def command(self, folder):
        model = f"API_KEY={KEY}", "NAME=scripted", "FAMILY=qwen3-vl"
        variables = [f"MIDSCENE_MODEL_{each}" for each in model]
        return [*variables, f"NODE_PATH={folder}/node_modules", "node", "-e", MIDSCENE_SCRIPT]

    def tap(self, x, y):
        return self._action("Tap", locate=self._place(x, y))

    def type(self, text, x, y):
        return [self._action("Input", value=text, locate=self._place(x, y))]

    def launch_settings(self):
        return self._action("Launch", uri="com.android.settings")

    def _place(self, x, y):
        return {"prompt": "it", "bbox": [x - 5, y - 5, x + 5, y + 5]}

    def _action(self, kind, **given):
        told = f"<action-param-json>{json.dumps(given)}</action-param-json>"
        return f"<thought>It is there.</thought><action-type>{kind}</action-type>{told}"


class MobileAgent:
    """Version 3.5. It has no telemetry, and no server but the one that it is given."""

    preset, variable = "mobile-agent", "MOBILE_AGENT"
    greetings = ()

    def __init__(self):
        self.done = self._action("terminate", status="success")

    def command(self, folder):
        # It imports this, and so PyTorch, for a function that it then replaces.
        Path("qwen_vl_utils.py").write_text("smart_resize = None")
        # It opens its screenshots as "file://" and a relative path.
        Path("file:").symlink_to(".")
        script = f"{folder}/Mobile-Agent-v3.5/mobile_use/run_gui_owl_1_5_for_mobile.py"
        options = "--api_key", KEY, "--model", "scripted", "--instruction"
        return ["PYTHONPATH=.", f"{folder}/.venv/bin/python", script, *options]

    def tap(self, x, y):
        return self._action("click", coordinate=[x, y])

    def type(self, text, x, y):
        if " " in text:
            pytest.skip("It does not quote a text for the phone's shell.")
        return [self.tap(x, y), self._action("type", text=text)]

    def launch_settings(self):
        return self._action("open", text="settings")

    def _action(self, kind, **given):
        call = {"name": "mobile_use", "arguments": {"action": kind, **given}}
        return f"Action: It is there.\n<tool_call>\n{json.dumps(call)}\n</tool_call>"


class AppAgent:
    """It has no telemetry. Its settings name OpenAI's host, so it is given others."""

    preset, variable = "appagent", "APPAGENT"

    def prepare(self, folder, port, goal):
        settings = (folder / "config.yaml").read_text()
        settings = settings.replace("https://api.openai.com", f"http://127.0.0.1:{port}")
        settings = settings.replace('"sk-"', f'"{KEY}"', 1).replace("INTERVAL: 10", "INTERVAL: 1")
        Path("config.yaml").write_text(settings)
        script = f"{folder}/.venv/bin/python", f"{folder}/scripts/task_executor.py"
        # It asks whether to go on without notes of its own, and then for the goal.
        asked = 'goal=$1; shift; printf "y\\n%s\\n" "$goal" | "$@"'
        return ["sh", "-c", asked, "sh", goal, *script, "--app", "any"]

    def replies(self, steps):
        return replies(*(self._reply(*step) for step in steps), self._said("FINISH"))

    def _reply(self, kind, value):
        if kind == "type":
            return self._said(f'text("{value}")')
        return lambda body: self._said(f"{kind}({self._tag(where(*value))})")

    def _said(self, action):
        return f"Observation: A page.\nThought: It is there.\nAction: {action}\nSummary: I went on."

    def _tag(self, point):
        """The number that it drew there: it counts clickable nodes that are not too close."""
        dump = max(Path("tasks").glob("*/*.xml"), key=lambda each: each.stat().st_mtime_ns)
        centres = []
        for node in ElementTree.parse(dump).iterfind(".//*[@clickable='true']"):
            left, top, right, bottom = map(int, re.findall(r"\d+", node.get("bounds")))
            centre = (left + right) // 2, (top + bottom) // 2
            centres += [centre] * all(math.dist(centre, each) > 30 for each in centres)
        return 1 + centres.index(min(centres, key=lambda each: math.dist(each, point)))


class GelabZero:
    """It has no telemetry. Its settings name Ollama's port, and its example has its own goal."""

    preset, variable = "gelab-zero", "GELAB_ZERO"

    def prepare(self, folder, port, goal):
        local = f'local:\n    api_base: "http://localhost:{port}/v1"\n    api_key: "{KEY}"\n'
        Path("model_config.yaml").write_text(local)
        shutil.copy(folder / "yadb", ".")
        script = f"{folder}/examples/run_single_task.py"
        return ["env", f"PYTHONPATH={folder}", f"{folder}/.venv/bin/python", script]

    def replies(self, steps):
        actions = [*(self._action(*step) for step in steps), "COMPLETE\treturn:Done"]
        told = "<THINK> It is there. </THINK>\nexplain:I go on\taction:{}\tsummary:I went on"
        return replies(*map(told.format, actions))

    def _action(self, kind, value):
        if kind == "type":
            return f"TYPE\tvalue:{value}\tpoint:500,500"
        name = {"tap": "CLICK", "long_press": "LONGPRESS"}[kind]
        return "{}\tpoint:{},{}".format(name, *thousandths(*value))


class Minitap:
    """Its telemetry is turned off, and its models are OpenAI's, at the address that it is given."""

    preset, variable = "minitap", "MINITAP"

    def prepare(self, folder, port, goal):
        settings = "MOBILE_USE_TELEMETRY_ENABLED=false", f"OPENAI_API_KEY={KEY}"
        return ["env", *settings, f"{folder}/.venv/bin/mobile-use", goal]

    def replies(self, steps):
        """Each of its parts is known by the form of reply that it asks for."""
        left = list(steps)

        def respond(handler):
            body = handler.server.bodies[-1]
            subgoals = re.findall(r"\[ID:([^]]+)\]", json.dumps(body["messages"]))[:1]
            form = body.get("response_format", {}).get("json_schema", {}).get("name")
            said = {
                "PlannerOutput": {"subgoals": [{"description": "Do it"}]},
                "CortexOutput": {
                    "decisions": "Go on" if left else None,
                    "decisions_reason": "It is there.",
                    "complete_subgoals_by_ids": [] if left else subgoals,
                },
                "OrchestratorOutput": {
                    "completed_subgoal_ids": subgoals,
                    "needs_replaning": False,
                    "reason": "Done",
                },
            }.get(form)
            if said:
                message = {"content": json.dumps(said)}
            else:
                message = {"content": "", "tool_calls": [self._call(*left.pop(0))]}
            self._sent(body, {"role": "assistant", **message})(handler)

        return [respond]

    def _call(self, kind, value):
        if kind == "type":
            name, given = "focus_and_input_text", {"text": value, "target": self._target}
        else:
            x, y = where(*value)
            self._target = {"bounds": {"x": x - 5, "y": y - 5, "width": 10, "height": 10}}
            name, given = (
                {"tap": "tap", "long_press": "long_press_on"}[kind],
                {"target": self._target},
            )
        arguments = json.dumps({"agent_thought": "It is there.", **given})
        function = {"name": name, "arguments": arguments}
        return {"id": f"call_{kind}", "index": 0, "type": "function", "function": function}

    def _sent(self, body, message):
        """Its client reads only pieces that say what they are."""
        ending = "tool_calls" if "tool_calls" in message else "stop"
        about = {"id": "reply", "model": body["model"], "created": 1}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": ending}
            return answers(200, about | {"object": "chat.completion", "choices": [choice]})
        about["object"] = "chat.completion.chunk"
        return streams(about | delta(**message), about | delta(ending), "[DONE]")


def if_installed(agent):
    """A mark, so that it is skipped before the network namespace is checked."""
    reason = f"{agent.variable} does not name its folder"
    absent = pytest.mark.skipif(not os.environ.get(agent.variable), reason=reason)
    return pytest.param(agent, marks=absent, id=agent.preset)


def where(*path):
    """The last of these labels, once the others have been tapped on a new phone."""
    phone = VirtualPhone(clock := VirtualClock())
    for label in path:
        element = next(each for each in phone.capture().elements if each.label == label)
        phone.perform(element.tap())
        clock.sleep(2)
    return element.centre


def thousandths(*path):
    x, y = where(*path)
    return round(x / 1.08), round(y / 2.4)
