"""uiautomator2's service, started by our own code on the phone so that it opens no port.

Started the usual way, it gives a shell to every app and to the phone's whole network. Ours listens
on a local socket, for adb alone. Its source is `phone/ClosedService.smali`.
"""

import hashlib
import secrets
from collections.abc import Callable
from importlib.resources import files

from mobile_explorer_resources import ROOT

MAIN_CLASS = "mobileexplorer.ClosedService"
#: An app could take a name that it knew beforehand, and so be sent what is typed.
SOCKET = f"mobile-explorer-{secrets.token_hex(8)}"
STREAM = f"localabstract:{SOCKET}"
#: What the service prints once the socket is its own, before its process id.
LISTENING = "Listening in process "
#: Where it takes the calls that are our own.
OWN_CALLS = "/jsonrpc/own"
LAUNCHER = "/data/local/tmp/mobile-explorer-service.dex"
#: A copy of our own, since an agent's client puts whichever release it has at `u2.jar`.
JAR = "/data/local/tmp/mobile-explorer-u2.jar"
START_LINE = f"CLASSPATH={LAUNCHER}:{JAR} app_process / {MAIN_CLASS} {SOCKET}"


def install(shell: Callable[[str], str], push: Callable[[str, bytes], object]) -> None:
    """Put its two files on the phone, unless they are there."""
    contents = {
        LAUNCHER: (ROOT / "closed-service.dex").read_bytes(),
        JAR: (files("uiautomator2") / "assets" / "u2.jar").read_bytes(),
    }
    for path, content in contents.items():
        digest = hashlib.md5(content, usedforsecurity=False).hexdigest()
        if digest not in shell(f"toybox md5sum {path}"):
            push(path, content)
