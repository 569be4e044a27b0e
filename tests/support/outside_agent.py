"""A small phone agent that knows nothing of us: the `adb` program, and the chat API by urllib.

Each reply of its model is a shell line for the phone, or "done". It prints what it was told.
"""

import argparse
import base64
import json
import os
import subprocess
import tempfile
import urllib.request
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("goal")
parser.add_argument("--base-url", default=os.environ.get("OPENAI_BASE_URL"))
parser.add_argument("--key", default="none")
parser.add_argument("--stream", action="store_true")
parser.add_argument("--pull", action="store_true", help="save and pull, rather than print")
parser.add_argument("--tree", action="store_true")
options = parser.parse_args()


def adb(*words):
    return subprocess.run(["adb", *words], check=True, stdout=subprocess.PIPE).stdout


def read(command, path):
    adb("shell", f"{command} {path}")
    with tempfile.TemporaryDirectory() as folder:
        adb("pull", path, f"{folder}/pulled")
        return Path(folder, "pulled").read_bytes()


def look():
    if options.pull:
        picture = read("screencap -p", "/sdcard/screen.png")
    else:
        picture = adb("exec-out", "screencap", "-p")
    address = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    parts = [{"type": "image_url", "image_url": {"url": address}}]
    if options.tree and options.pull:
        parts += [{"type": "text", "text": read("uiautomator dump", "/sdcard/tree.xml").decode()}]
    elif options.tree:
        parts += [{"type": "text", "text": adb("shell", "uiautomator dump /dev/tty").decode()}]
    return parts


def ask(parts):
    messages = [{"role": "system", "content": options.goal}, {"role": "user", "content": parts}]
    body = json.dumps({"model": "small", "messages": messages, "stream": options.stream})
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {options.key}"}
    request = urllib.request.Request(f"{options.base_url}/chat/completions", body.encode(), headers)
    with urllib.request.urlopen(request) as response:
        if not options.stream:
            return json.load(response)["choices"][0]["message"]["content"]
        events = [json.loads(line[5:]) for line in response if line.startswith(b"data: {")]
    return "".join(event["choices"][0]["delta"].get("content", "") for event in events)


assert b"\tdevice" in adb("devices")
while (reply := ask(look())) != "done":
    print(reply, flush=True)
    adb("shell", reply)
