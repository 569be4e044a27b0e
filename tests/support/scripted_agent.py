"""An agent that is whatever its first argument says, in Python. Its second is the goal.

It needs only the standard library, so it starts at once.
"""

import base64
import http.client
import json
import os
import re
import socket
import sys
from urllib.parse import urlsplit

goal = "".join(sys.argv[2:])


def shell(line):
    with socket.create_connection(("127.0.0.1", int(os.environ["ANDROID_ADB_SERVER_PORT"]))) as adb:
        answer = adb.makefile("rb")
        for request in (b"host:transport-any", b"exec:" + line.encode()):
            adb.sendall(b"%04x%s" % (len(request), request))
            assert answer.read(4) == b"OKAY"
        return answer.read()


def tree():
    return shell("uiautomator dump /dev/tty").decode()


def texts():
    return "\n".join(re.findall(r' text="([^"]+)"', tree()))


def picture(data=None):
    written = base64.b64encode(data or shell("screencap -p")).decode()
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{written}"}}


def tap(label, across=0):
    box = re.findall(rf' text="{label}"[^>]* bounds="\[(\d+),(\d+)\]\[(\d+),(\d+)\]', tree())[-1]
    left, top, right, bottom = map(int, box)
    shell(f"input tap {(left + right) // 2 + across} {(top + bottom) // 2}")


def ask(*parts, **options):
    content = [{"type": "text", "text": x} if isinstance(x, str) else x for x in parts]
    body = {"model": "small", "messages": [{"role": "user", "content": content}], **options}
    server = http.client.HTTPConnection(urlsplit(os.environ["OPENAI_BASE_URL"]).netloc)
    headers = {"Content-Type": "application/json"}
    server.request("POST", "/v1/chat/completions", json.dumps(body).encode(), headers)
    response = server.getresponse()
    if response.status != 200:
        return f"status {response.status}"
    if not options.get("stream"):
        return json.load(response)["choices"][0]["message"]["content"]
    events = [json.loads(line[5:]) for line in response if line.startswith(b"data: {")]
    return "".join(x["delta"].get("content") or "" for each in events for x in each["choices"])


def obey(reply):
    """It is "tap LABEL", "wait" or a shell line."""
    if reply.startswith("tap "):
        tap(reply[4:])
    elif reply != "wait":
        shell(reply)


def loop(prompt=lambda: [texts()], act=obey, **options):
    while (reply := ask(goal, *prompt(), **options)) != "done":
        act(reply)


exec(sys.argv[1])
