"""An AndroidWorld `env` over the virtual phone.

Where AndroidWorld is installed, it is the real `AsyncAndroidEnv`, and only its controller is ours.
Elsewhere a few lines stand in for the part of the package that the adapter calls.
"""

import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from mobile_explorer_core._screens.tree import parse_hierarchy
from tests.support.phones.android import Android

INSTALLED = find_spec("android_world") is not None
needs_android_world = pytest.mark.skipif(not INSTALLED, reason="AndroidWorld is not installed")


class Emulator(Android):
    """Adds the commands with which AndroidWorld sets a task up."""

    def __init__(self):
        super().__init__()
        self.settings["pointer_location"] = "1"
        self.broken = False

    def pixels(self):
        """Upright however the phone is turned, as the emulator gives them."""
        self._check()
        return np.asarray(self.phone.capture().frame.image())

    def forest(self):
        return {"windows": [window(root) for root in parse_hierarchy(self.tree())]}

    def _check(self):
        if self.broken:
            raise RuntimeError(f"adb failed on {self.commands[-1:]}")

    def shell(self, line):
        self._check()
        words = shlex.split(line)
        if (text := self._for_android_world(words)) is None:
            return super().shell(line).data
        self.commands.append(words)
        return text.encode()

    def _for_android_world(self, words):
        match words:
            case ["dumpsys", "input", *_]:
                return "logicalFrame=[0, 0, 1080, 2400]"
            case ["dumpsys", "window", "|", *_]:
                return f"mCurrentRotation=ROTATION_{90 * self.rotated}"
            case ["if", "[", "-d", *_]:
                return "Does not exist"  # There are no app snapshots to restore.
            case ["svc", radio, change]:
                self.phone.truth.app("settings")[radio] = change == "enable"
            case ["settings", "get", "global", "bluetooth_on"]:
                return str(int(self.phone.truth.app("settings")["bluetooth"]))
            case _:
                return None
        return ""


def window(root, window_type=None):
    """One window of a forest. Like the forwarder app, it never marks a node as focused."""
    listed = list(root.walk())
    ids = {id(node): number for number, node in enumerate(listed)}
    nodes = [
        {
            "unique_id": ids[id(node)],
            "child_ids": [ids[id(child)] for child in node.children],
            "bounds_in_screen": _box(node),
            "class_name": node.class_name,
            "text": node.text,
            "content_description": node.description,
            "hint_text": node.hint,
            "view_id_resource_name": node.resource_id,
            "package_name": node.package,
            "is_clickable": node.clickable,
            "is_long_clickable": node.long_clickable,
            "is_checkable": node.checkable,
            "is_checked": node.checked,
            "is_selected": node.selected,
            "is_scrollable": node.scrollable,
            "is_password": node.password,
            "is_enabled": node.enabled,
            "is_focused": False,
            "is_visible_to_user": True,
        }
        for node in listed
    ]
    return {
        "window_type": window_type or (2 if "inputmethod" in root.package else 1),
        "bounds_in_screen": _box(root),
        "tree": {"nodes": nodes},
    }


def _box(node):
    return dict(zip(("left", "top", "right", "bottom"), node.bounds, strict=True))


def as_message(forest):
    """The real protocol buffer if there is one, which also checks the names of the fields."""
    if not INSTALLED:
        return _with_attributes(forest)
    from android_env.proto.a11y.android_accessibility_forest_pb2 import AndroidAccessibilityForest

    return AndroidAccessibilityForest(**forest)


def _with_attributes(value):
    if isinstance(value, dict):
        return SimpleNamespace(**{name: _with_attributes(each) for name, each in value.items()})
    return [_with_attributes(each) for each in value] if isinstance(value, list) else value


def open_env(emulator, monkeypatch):
    if INSTALLED:
        from android_world.env.interface import AsyncAndroidEnv

        return AsyncAndroidEnv(_Controller(emulator))
    for name, module in _STAND_INS.items():
        monkeypatch.setitem(sys.modules, name, module)
    return _StandInEnv(emulator)


class _Controller:
    """Answers AndroidWorld's real requests."""

    def __init__(self, emulator):
        self._emulator = emulator

    def step(self, action=None):
        from android_world.env.representation_utils import forest_to_ui_elements

        pixels, forest = self._emulator.pixels(), as_message(self._emulator.forest())
        seen = {"pixels": pixels, "forest": forest, "ui_elements": forest_to_ui_elements(forest)}
        return SimpleNamespace(observation=seen)

    reset = step

    def execute_adb_call(self, request):
        from android_env.proto.adb_pb2 import AdbResponse

        response = AdbResponse(status=AdbResponse.Status.OK)
        match request.WhichOneof("command"):
            case "tap":
                self._emulator.shell(f"input tap {request.tap.x} {request.tap.y}")
            case "press_button":
                button = request.press_button
                self._emulator.shell(f"input keyevent {button.Button.Name(button.button)}")
            case "generic" if request.generic.args[0] == "shell":
                response.generic.output = self._emulator.shell(" ".join(request.generic.args[1:]))
        return response

    def close(self):
        pass


class _StandInEnv:
    def __init__(self, emulator):
        self.controller = emulator
        self.interaction_cache = ""

    @property
    def orientation(self):
        return int(self.controller.rotated)

    def reset(self, go_home):
        if go_home:
            self.controller.shell("input keyevent HOME")
        self.interaction_cache = ""

    def hide_automation_ui(self):
        self.controller.shell("settings put system pointer_location 0")

    def get_state(self, wait_to_stabilize):
        emulator = self.controller
        return SimpleNamespace(pixels=emulator.pixels(), forest=as_message(emulator.forest()))

    def execute_action(self, action):
        match action.action_type.split("_"):
            case ["answer"]:
                self.interaction_cache = action.text
            case ["click"] | ["double", "tap"] as words:
                for _ in words:
                    self.controller.shell(f"input tap {action.x} {action.y}")
            case ["navigate" | "keyboard", key]:
                self.controller.shell(f"input keyevent {key.upper()}")
            case _:
                raise ValueError(action)


@dataclass
class _StandInAgent:
    env: object
    name: str
    transition_pause: float

    def reset(self, go_home):
        self.env.reset(go_home)

    def set_max_steps(self, max_steps):
        pass


def _issue_generic_request(args, emulator):
    return SimpleNamespace(generic=SimpleNamespace(output=emulator.shell(" ".join(args[1:]))))


_BASE_AGENT = SimpleNamespace(
    EnvironmentInteractingAgent=_StandInAgent, AgentInteractionResult=SimpleNamespace
)
_STAND_INS = {
    "android_world": SimpleNamespace(),
    "android_world.agents": SimpleNamespace(base_agent=_BASE_AGENT),
    "android_world.agents.base_agent": _BASE_AGENT,
    "android_world.env": SimpleNamespace(
        json_action=SimpleNamespace(JSONAction=SimpleNamespace),
        adb_utils=SimpleNamespace(issue_generic_request=_issue_generic_request, check_ok=bool),
    ),
}
