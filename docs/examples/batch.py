"""Writes the runs that the tutorial on many runs imports: python docs/examples/batch.py FOLDER

A careless script plays the agent, on the virtual phone, and logs as mobilerun does. It taps the
first text on the screen that is part of its goal, and says that it is done once nothing changes.
"""

import json
import sys
from pathlib import Path

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._screens.actions import Action

GOALS = (
    "Turn on Battery Saver",
    "Turn on Dark theme under Display",
    "Turn off Auto-rotate screen under Display",
    "Show the battery percentage",
    "Open Storage",
    "Open Location",
    "Make the text larger",
)
MOST_STEPS = 4


def write_run(folder, goal):
    clock = VirtualClock()
    phone = VirtualPhone(clock)
    phone.perform(Action("open_app", text="Settings"))
    events, seen = [], None
    for number in range(MOST_STEPS):
        clock.sleep(1)
        screen = phone.capture()
        write_screen(folder, number, screen)
        named = [x for x in screen.elements if x.label and x.label.casefold() in goal.casefold()]
        arrived = goal == f"Open {screen.title}" or screen.elements == seen
        if arrived or not named:
            thought = "The task is complete." if arrived else "I see nothing that fits."
            events += logged(thought, "complete", success=arrived, message=thought)
            break
        events += logged(f"The goal mentions {named[0].label}.", "click", index=named[0].index)
        phone.perform(named[0].tap())
        seen = screen.elements
    write_json(folder / "trajectory.json", events)
    write_json(folder / "macro.json", {"description": goal})


def logged(thought, tool, **arguments):
    return [
        {"type": "FastAgentResponseEvent", "thought": thought, "code": f"{tool} {arguments}"},
        {"type": "ToolExecutionEvent", "tool_name": tool, "tool_args": arguments, "success": True},
    ]


def write_screen(folder, number, screen):
    elements = [
        {
            "index": each.index,
            "className": "Button" if each.tappable else "TextView",
            "text": each.label,
            "bounds": ",".join(map(str, each.bounds)),
        }
        for each in screen.elements
        if each.role != "list"
    ]
    write_json(folder / "ui_states" / f"{number:04}.json", elements)
    (folder / "screenshots").mkdir(exist_ok=True)
    (folder / "screenshots" / f"{number:04}.png").write_bytes(screen.frame.data)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")


def write_batch(folder):
    for number, goal in enumerate(GOALS, 1):
        write_run(folder / f"run-{number}", goal)


if __name__ == "__main__":
    write_batch(Path(sys.argv[1] if len(sys.argv) > 1 else "night"))
