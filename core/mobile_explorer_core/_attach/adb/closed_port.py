"""An agent that starts uiautomator2's service gets our closed one, which it cannot tell apart."""

import re

from mobile_explorer_core._attach.adb.link import Upstream
from mobile_explorer_core._devices.adb import service

DID_NOT_START = (
    "The agent started uiautomator2's service, which gives the phone's whole network a shell, so "
    "ours was started in its place. It failed: another tool may hold the phone's automation, or "
    "it does not run on this phone. `mobile-explorer doctor --device adb` says which."
)

_USUAL_PORT = "9008"
_WORDS = r"(?:\s+[^\s;&|]+){0,40}?\s+"
# The text is searched, and not its commands, so that a start inside `sh -c '…'` is found too.
_START = re.compile(
    rf"(?<![\w/])(?:[\w/]*/)?app_process\w*{_WORDS}(['\"]?)com\.wetest\.uia2\.Main\1"
    r"(?:\s+(?:-p|--port)[\s=]*(?P<port>\d{1,5}))?"
    # Before its version 3, the same service was an instrumented test.
    rf"|\bam\s+instrument{_WORDS}com\.github\.uiautomator\.test/[\w.]+"
)


class ClosedPort:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._streams = {f"tcp:{_USUAL_PORT}"}

    def stream(self, asked: str) -> str:
        """The stream to open on the phone, for the one that the agent asks for."""
        return service.STREAM if asked in self._streams else asked

    def line(self, asked: str) -> str:
        """The shell line to run, for the one that the agent asks for."""
        starts = list(_START.finditer(asked)) if "uia" in asked else []
        if not starts:
            return asked
        self._streams.update(f"tcp:{each['port']}" for each in starts if each["port"])
        service.install(
            lambda line: self._upstream.shell(line).decode(errors="replace"), self._upstream.push
        )
        return _START.sub(f"env {service.START_LINE}", asked)
