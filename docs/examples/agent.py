"""The agent that the tutorial on attaching debugs. It has a fault, and knows nothing of us.

It lists the screen's controls for its model, and taps the one that the model names.
"""

import argparse
import re
import time
from xml.etree import ElementTree

import adbutils
import openai

RULES = "You work a phone. Answer 'tap' and a control's name, or 'done' once the goal is reached."
MOST_STEPS = 6


def read_controls(phone):
    """Each node that takes a tap, by the first text in it."""
    dump = phone.shell("uiautomator dump /dev/tty")
    tree = ElementTree.fromstring(dump[: dump.rindex(">") + 1])
    controls = {}
    for node in tree.iterfind(".//node[@clickable='true']"):
        if texts := [each.get("text") for each in node.iter() if each.get("text")]:
            controls[texts[0]] = node
    return controls


def describe(name, node, with_switches):
    switch = node.find(".//node[@checkable='true']")
    if switch is None or not with_switches:
        return name
    return f"{name} (on)" if switch.get("checked") == "true" else f"{name} (off)"


def main(goal, with_switches):
    model, phone = openai.OpenAI(api_key="none"), adbutils.adb.device()
    for step in range(1, MOST_STEPS + 1):
        controls = read_controls(phone)
        lines = [describe(name, node, with_switches) for name, node in controls.items()]
        prompt = "\n".join([f"Goal: {goal}", "Controls:", *lines])
        messages = [{"role": "system", "content": RULES}, {"role": "user", "content": prompt}]
        answer = model.chat.completions.create(model="stand-in", messages=messages)
        reply = answer.choices[0].message.content.strip()
        print(f"Step {step}: {reply}")
        if reply == "done":
            return
        if (node := controls.get(reply.removeprefix("tap "))) is not None:
            left, top, right, bottom = map(int, re.findall(r"\d+", node.get("bounds")))
            phone.shell(f"input tap {(left + right) // 2} {(top + bottom) // 2}")
            time.sleep(0.5)
    raise SystemExit(f"Gave up after {MOST_STEPS} steps.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goal")
    parser.add_argument("--switches", action="store_true", help="say which are on")
    arguments = parser.parse_args()
    main(arguments.goal, arguments.switches)
