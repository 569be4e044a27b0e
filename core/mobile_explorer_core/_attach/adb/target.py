"""The phone that an outside agent drives, and the adb server by which it is reached."""

import shlex
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mobile_explorer_core._attach.adb.link import Upstream
from mobile_explorer_core._attach.adb.shell_lines import rewritten
from mobile_explorer_core._attach.heard.inbox import LOOPBACK
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError
from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.server_address import server_address
from mobile_explorer_core._devices.adb_server import reports
from mobile_explorer_core._devices.adb_server.meaning import meaning_of_command
from mobile_explorer_core._devices.adb_server.server import SERIAL, serve_device
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

#: Where a tree waits for its turn in the line, which may first remove the file that it is for.
_WAITING_TREE = "/data/local/tmp/mobile-explorer-tree.xml"


def open_target(spec: str, clock: Clock, explore: bool, seed: int = 0) -> Device:
    """As `open_device`, but an adb phone gets our service only if it is to be explored."""
    name, _, serial = (part.strip() for part in spec.partition(":"))
    if explore or name.lower() != "adb":
        return open_device(spec, clock, seed)
    found = find_phone(serial or None)
    # Only now, since adbutils reads the port variable as it is imported.
    from mobile_explorer_core._attach.adb.listening_phone import ListeningPhone

    return ListeningPhone(found)


@contextmanager
def reached(device: Device) -> Iterator[Upstream]:
    """The computer's own adb server, or one of ours for a phone that is not on adb."""
    if device.info.serial:
        server = server_address()
        yield Upstream(server.host, server.port, device.info.serial, server.path)
    else:
        with serve_device(device) as port:
            yield Upstream(LOOPBACK, port, SERIAL)


class SharedDevice(Device):
    """Lets the run and the agent take turns at a device that is made for one thread."""

    def __init__(self, device: Device) -> None:
        self.info = device.info
        self._device = device
        self._turn = threading.RLock()
        self._refusal: InputRefusedError | None = None

    @contextmanager
    def refusals_raised(self) -> Iterator[None]:
        """Raises what the device has said to an input that another thread sent meanwhile."""
        self._refusal = None
        yield
        if self._refusal:
            raise self._refusal

    def capture(self) -> Screen:
        with self._turn:
            return self._device.capture()

    def screenshot(self) -> Frame:
        with self._turn:
            return self._device.screenshot()

    def perform(self, action: Action) -> None:
        with self._turn:
            try:
                self._device.perform(action)
            except InputRefusedError as refusal:
                self._refusal = refusal
                raise

    def apps(self) -> tuple[App, ...]:
        with self._turn:
            return self._device.apps()

    def recorded_answer(self, line: str) -> tuple[str, int] | None:
        with self._turn:
            return self._device.recorded_answer(line)

    def limitation(self) -> str:
        return self._device.limitation()

    def reconnect(self) -> bool:
        with self._turn:
            return self._device.reconnect()


def with_our_tree(line: str, device: Device, upstream: Upstream) -> str:
    """The line without its `uiautomator dump`, which Android refuses while our service runs."""

    def served(words: Sequence[str]) -> str | None:
        if (meaning := meaning_of_command(words)).kind != "tree":
            return None
        try:
            xml = reports.active_window_xml(device.capture())
        except DeviceError:
            xml = ""
        if not xml:
            return f"echo '{reports.NO_ROOT}'"
        text = xml if meaning.path else f"{xml}{reports.DUMPED}/dev/tty\n"
        upstream.push(_WAITING_TREE, text.encode())
        if not meaning.path:
            return f"cat {_WAITING_TREE}"
        path, notice = map(shlex.quote, (meaning.path, reports.DUMPED + meaning.path))
        return f"cat {_WAITING_TREE} > {path} && echo {notice}"

    served_line = rewritten(line, served)
    return f"{served_line} ; rm {_WAITING_TREE}" if _WAITING_TREE in served_line else served_line
