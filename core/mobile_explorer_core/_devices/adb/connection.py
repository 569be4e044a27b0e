"""The uiautomator2 client, held to three rules: every call times out, none is ever sent twice,
and no failure carries what was typed."""

import http.client
import logging
import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import adbutils
from uiautomator2 import core, exceptions

from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb.discovery import MAY_NOT_INJECT, adb_server, dial
from mobile_explorer_core._devices.adb.screen_lock import is_locked, wake
from mobile_explorer_core._devices.adb.server import LINK_ERRORS, AdbServer

CONFLICT = (
    "Another tool holds the phone's automation service (UiAutomation), which serves one at a "
    "time. Close Appium, Maestro, a uiautomator2 script, an Android Studio test or the like, or "
    "restart the phone."
)
DROPPED = "The connection to the phone dropped. Check its cable or Wi-Fi."

_FAILURES = (*LINK_ERRORS, http.client.HTTPException, exceptions.BaseException)
_LOOKS = ("dumpWindowHierarchy", "takeScreenshot", "deviceInfo")
_MAX_SHELL_BYTES = 64_000_000
_FILE_MODE = 0o644
_THROWN = re.compile(r"\w+(Exception|Error)\b")
#: The service may take this many timeouts to start.
_START_PATIENCE = 3
_POLL_SECONDS = 0.05

# At debug level it logs every request, typed text included.
logging.getLogger(core.__name__).addFilter(lambda record: record.levelno > logging.DEBUG)


class CallError(InputRefusedError):
    """The service answered with an error, so the connection itself is sound."""


class SilenceError(DisconnectedError):
    """No answer came in time."""


class ConflictError(DeviceError):
    """Some other program is automating the phone."""


class Connection:
    """One phone's shell and automation service. Two threads may call it at once."""

    def __init__(self, serial: str, timeout: float) -> None:
        self.serial = serial
        self._timeout = timeout
        self._server = adb_server(timeout)
        self._device = _Device(self._server, serial, timeout)
        self._process: core.MockAdbProcess | None = None
        """The shell that runs the service. That ends with its socket, however we end."""
        self.without_service = ""
        """Why the service was given up, if it was."""

    @property
    def service_process(self) -> int | None:
        """Its id on the phone, once it listens."""
        said = self._process.output.decode(errors="replace") if self._process else ""
        found = re.search(rf"{service.LISTENING}(\d+)\s", said)
        return int(found[1]) if found else None

    def call(self, method: str, *params: object, lasts: float = 0.0) -> Any:
        """Call the service once. `lasts` is how long the call itself is meant to take."""
        if self.without_service:
            raise CallError("The phone's automation service is not running.")
        timeout = self._timeout + lasts
        # Not by the stock client, which restarts the service and calls again, tap or not.
        with _translated(sends_input=method not in _LOOKS):
            device = self._device.waiting(timeout)
            return core._jsonrpc_call(device, 0, method, params or {}, timeout, False)

    def clipboard_is_plain(self) -> bool:
        """Whether it is known to be empty, or to hold plain text alone."""
        call = {"jsonrpc": "2.0", "id": 1, "method": "clipboardIsPlain", "params": []}
        with _translated():
            answer = core._http_request(self._device, 0, "POST", service.OWN_CALLS, call).json()
        return answer.get("result") is True

    def shell(self, *words: str, lasts: float = 0.0) -> str:
        """Run a command once. Each word is quoted, so the phone's shell expands nothing."""
        with _translated():
            return str(self._device.waiting(self._timeout + lasts).shell2(words).output)

    def shell_bytes(self, *words: str) -> bytes:
        with (
            _translated(),
            self._device.open_shell(words) as shell,
            shell.conn.makefile("rb") as output,
        ):
            return bytes(output.read(_MAX_SHELL_BYTES))

    def alive(self) -> bool:
        """Whether the phone answers. adb goes on listing one that has left the Wi-Fi."""
        try:
            self.shell("true")
        except DisconnectedError:
            return False
        return True

    def locked(self) -> bool:
        return is_locked(self._server, self.serial)

    def wake(self) -> bool:
        return wake(self._server, self.serial)

    def redial(self) -> None:
        dial(self._server, self.serial)

    def start(self) -> None:
        """Start the service unless it runs. If it will not, the phone is used without it."""
        if self.without_service:
            return
        with _translated():
            if self._answers():
                return
            try:
                service.install(self._device.shell, self._device.put)
                self._process = core.MockAdbProcess(
                    self._device.shell(service.START_LINE, stream=True)
                )
                if not self._comes_up(self._process):
                    said = self._process.output.decode(errors="replace")
                elif self._works():
                    return
                else:
                    said = "every call to it fails"
            except adbutils.AdbError as error:
                said = str(error)
        self.close()
        if "already registered" in said:
            raise ConflictError(CONFLICT)
        if not self.alive():
            raise DisconnectedError(DROPPED)
        self.give_up_service(_cause_in(said))

    def restart(self) -> None:
        """Start the service afresh if we started it. An attached agent's is shared."""
        if not self.alive():
            raise DisconnectedError(DROPPED)
        if self._process:
            self.close()
            deadline = time.monotonic() + self._timeout
            while self._answers() and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
        self.start()

    def give_up_service(self, cause: str) -> None:
        self.without_service = cause
        self.close()

    def close(self) -> None:
        """End the service if we started it, which gives back the phone's accessibility services."""
        process, self._process = self._process, None
        if process:
            with suppress(*_FAILURES):
                process.kill()

    def _comes_up(self, process: core.MockAdbProcess) -> bool:
        deadline = time.monotonic() + _START_PATIENCE * self._timeout
        while process.pool() is None and time.monotonic() < deadline:
            if self.service_process and self._answers():
                return True
            time.sleep(_POLL_SECONDS)
        return False

    def _works(self) -> bool:
        """Either call may fail for a reason of its own, on one phone or one screen."""
        for call in (("deviceInfo",), ("dumpWindowHierarchy", False, 1)):
            with suppress(DeviceError):
                self.call(*call)
                return True
        return False

    def _answers(self) -> bool:
        try:
            return bool(core._http_request(self._device, 0, "GET", "/ping").content == b"pong")
        except _FAILURES:
            return False


def _cause_in(output: str) -> str:
    """The first line of an exception's trace, or else the last thing that it said."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    thrown = (line for line in lines if _THROWN.search(line))
    last = lines[-1] if lines and service.LISTENING not in output else "it did not answer"
    return next(thrown, last)[:200]


@contextmanager
def _translated(sends_input: bool = False) -> Iterator[None]:
    # Always `from None`: the library's exceptions hold the call's parameters.
    try:
        yield
    except exceptions.RPCError as error:
        if sends_input and "INJECT_EVENTS" in str(error):
            # Not a refusal for the model to work around: every input would meet it.
            raise DeviceError(MAY_NOT_INJECT) from None
        thrown = _THROWN.search(" ".join(map(str, error.args[:1])))
        cause = thrown[0] if thrown else type(error).__name__
        raise CallError(f"The phone's automation service reported a failure: {cause}.") from None
    except (TimeoutError, adbutils.AdbTimeout):
        raise SilenceError("The phone did not answer in time. Check its cable or Wi-Fi.") from None
    except _FAILURES:
        raise DisconnectedError(DROPPED) from None


class _Device(adbutils.AdbDevice):  # type: ignore[misc]
    def __init__(self, server: AdbServer, serial: str, timeout: float) -> None:
        super().__init__(server, serial)
        self._timeout = timeout

    def waiting(self, timeout: float) -> "_Device":
        return _Device(self._client, self.serial, timeout)

    def create_connection(self, network: str, address: int | str) -> socket.socket:
        """To our service, whichever port uiautomator2 asks for."""
        local = adbutils.Network.LOCAL_ABSTRACT
        connection: socket.socket = super().create_connection(local, service.SOCKET)
        # uiautomator2 takes a timeout for each call, and never gives it to the socket.
        connection.settimeout(self._timeout)
        return connection

    def put(self, path: str, content: bytes) -> None:
        self.sync.push(content, path, _FILE_MODE, check=True)

    def open_shell(self, cmdargs: Any) -> adbutils.AdbConnection:
        shell = super().open_shell(cmdargs)
        shell.conn.settimeout(self._timeout)
        return shell

    def shell(self, cmdargs: Any, stream: bool = False, **options: Any) -> Any:
        result = super().shell(cmdargs, stream, **{**options, "timeout": self._timeout})
        if stream:
            # This is the service's own shell, which is silent for as long as all is well.
            result.conn.settimeout(None)
        return result
