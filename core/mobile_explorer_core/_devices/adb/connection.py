"""The uiautomator2 client, held to three rules: every call times out, none is ever sent twice,
and no failure carries what was typed."""

import atexit
import http.client
import logging
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import adbutils
import uiautomator2
from uiautomator2 import core, exceptions

from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb.discovery import MAY_NOT_INJECT, adb_server, dial, is_locked
from mobile_explorer_core._devices.adb.server import LINK_ERRORS, AdbServer

CONFLICT = (
    "Another tool holds the phone's automation service (UiAutomation), which serves one at a "
    "time. Close Appium, Maestro, an Android Studio test or the like, or restart the phone."
)
DROPPED = "The connection to the phone dropped. Check its cable or Wi-Fi."

_FAILURES = (*LINK_ERRORS, http.client.HTTPException, exceptions.BaseException)
_LOOKS = ("dumpWindowHierarchy", "takeScreenshot", "deviceInfo")
_MAX_SHELL_BYTES = 64_000_000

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
        self._client = _Client(self._device)

    def call(self, method: str, *params: object, lasts: float = 0.0) -> Any:
        """Call the service once. `lasts` is how long the call itself is meant to take."""
        with _translated(sends_input=method not in _LOOKS):
            return self._client.jsonrpc_call(method, params or {}, self._timeout + lasts)

    def shell(self, *words: str) -> str:
        """Run a command once. Each word is quoted, so the phone's shell expands nothing."""
        with _translated():
            return str(self._device.shell2(words, timeout=self._timeout).output)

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

    def redial(self) -> None:
        dial(self._server, self.serial)

    def start(self) -> None:
        """Start the service unless it runs, putting its jar on the phone if need be."""
        with _translated():
            try:
                self._client.launch()
            except exceptions.UiAutomationError as error:
                output = self._client.output()
                self._client.stop_uiautomator(wait=False)
                if "already registered" in output:
                    raise ConflictError(CONFLICT) from error
                if not self.alive():
                    raise DisconnectedError(DROPPED) from error
                last_words = (output.strip().splitlines() or ["it said nothing"])[-1][:200]
                raise DeviceError(
                    f"The automation service did not start ({last_words}). Restart the phone."
                ) from error

    def restart(self) -> None:
        """Start the service afresh if it is ours. One that another program started is shared."""
        if not self.alive():
            raise DisconnectedError(DROPPED)
        self.close(wait=self._client.launched)
        self.start()

    def close(self, wait: bool = False) -> None:
        """End the service if it is ours, which gives the phone its accessibility services back."""
        with suppress(*_FAILURES):
            self._client.stop_uiautomator(wait)


@contextmanager
def _translated(sends_input: bool = False) -> Iterator[None]:
    # Always `from None`: the library's exceptions hold the call's parameters.
    try:
        yield
    except exceptions.RPCError as error:
        if sends_input and "INJECT_EVENTS" in str(error):
            # Not a refusal for the model to work around: every input would meet it.
            raise DeviceError(MAY_NOT_INJECT) from None
        thrown = re.search(r"\w+(Exception|Error)\b", " ".join(map(str, error.args[:1])))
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
        # uiautomator2 takes a timeout for each call, and never gives it to the socket.
        connection: socket.socket = super().create_connection(network, address)
        connection.settimeout(self._timeout)
        return connection

    def shell(self, cmdargs: Any, stream: bool = False, **options: Any) -> Any:
        result = super().shell(cmdargs, stream, **{**options, "timeout": self._timeout})
        if stream:
            # This is the service's own shell, which is silent for as long as all is well.
            result.conn.settimeout(None)
        return result


class _Client(uiautomator2.Device):  # type: ignore[misc]
    def __init__(self, device: _Device) -> None:
        super().__init__(device)
        # The service ends with its socket, and so with the program, however that ends.
        atexit.unregister(self.stop_uiautomator)

    def start_uiautomator(self) -> None:
        """Nothing: the stock constructor calls this, and a failure there would leave no handle."""

    def launch(self) -> None:
        super().start_uiautomator()

    @property
    def launched(self) -> bool:
        return self._process is not None

    def output(self) -> str:
        return self._process.output.decode(errors="replace") if self.launched else ""

    def jsonrpc_call(self, method: str, params: Any = None, timeout: float = 10) -> Any:
        # After a failure the stock method restarts the service and calls again, tap or not.
        device = self._dev.waiting(timeout)
        return core._jsonrpc_call(device, self._device_server_port, method, params, timeout, False)
