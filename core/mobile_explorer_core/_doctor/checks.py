"""Each check, in the order in which one depends on another."""

import statistics
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._devices.adb import discovery
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._doctor.aim import try_aim
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._reasoners.interface.reasoner import Progress, Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._safety.gate import obstacle
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings.settings import Settings

#: `info` is worth knowing but stops no run. `skipped` needs a check that failed.
Status = Literal["ok", "info", "failed", "skipped"]

_CAPTURES = 3

_REMEDIES = {
    "adb": "Install Android's platform-tools, or set ADBUTILS_ADB_PATH to an adb that works.",
    "phone": "Use a cable that carries data, turn on USB debugging, unlock the phone and accept "
    "its question. `adb devices` should then list it as 'device'.",
    "device": "Check --device. For a phone, close other automation tools and restart it.",
    "capture": "Unlock the phone and go to its home screen, since some apps forbid capture.",
    "tree": "Go to the home screen, close other automation tools, and try again.",
    "embedding": "Connect to huggingface.co once, or copy the model into the Hugging Face cache.",
    "model": "Check --model, with --mmproj for a file or --model-name for a server.",
    "coordinates": "Check that the model runs, takes pictures, and speaks the --dialect chosen.",
}


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Status
    detail: str
    remedy: str = ""
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class _Outcome:
    detail: str
    status: Status = "ok"
    remedy: str = ""


def run_checks(
    settings: Settings, progress: Progress = lambda *_: None
) -> Generator[Check, None, None]:
    """Each check's result as soon as it is known."""
    examination = _Examination(settings, progress)
    try:
        yield from examination.of_device()
        yield from examination.of_models()
    finally:
        examination.close()


class _Examination:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._settings = settings
        self._progress = progress
        kind, _, serial = settings.device.partition(":")
        self._needs_phone = kind.strip().lower() == "adb"
        self._serial = serial.strip() if self._needs_phone else ""
        self._device: Device | None = None
        self._screen: Screen | None = None
        self._reasoner: Reasoner | None = None

    def of_device(self) -> Iterator[Check]:
        phone = [("adb", self._adb), ("phone", self._phone)]
        device = [("device", self._open), ("capture", self._capture), ("tree", self._tree)]
        if self._needs_phone:
            yield from self._chain(phone + device)
        else:
            on_phone = self._settings.model.lower().startswith("phone:")
            yield from self._chain(phone, failure="failed" if on_phone else "info")
            yield from self._chain(device)

    def of_models(self) -> Iterator[Check]:
        yield from self._chain([("embedding", self._embedding)])
        yield from self._chain([("model", self._model), ("coordinates", self._coordinates)])

    def close(self) -> None:
        for part in (self._device, self._reasoner):
            if part is not None:
                part.close()

    def _chain(
        self, checks: list[tuple[str, Callable[[], _Outcome]]], failure: Status = "failed"
    ) -> Iterator[Check]:
        """Each check needs those before it."""
        broken = ""
        for name, examine in checks:
            if broken:
                yield Check(name, "skipped", f"Needs the {broken} check to pass.")
                continue
            self._progress(f"Checking: {name}", None)
            began = time.monotonic()
            try:
                found = examine()
            except ExplorerError as error:
                found = _Outcome(str(error), failure, _REMEDIES[name])
                broken = name
            seconds = round(time.monotonic() - began, 3)
            yield Check(name, found.status, found.detail, found.remedy, seconds)

    def _adb(self) -> _Outcome:
        server = discovery.adb_server()
        count = len(discovery.attached(server))
        return _Outcome(f"The server at {server.host}:{server.port} answers; {count} attached.")

    def _phone(self) -> _Outcome:
        if self._needs_phone:
            phone = discovery.find_phone(self._serial or None)
            if discovery.is_locked(discovery.adb_server(), phone.serial):
                raise ExplorerError(f"{phone.name}: {discovery.LOCKED}")
            return _Outcome(f"{phone.name}, {phone.spec}.")
        lines = [
            f"{phone.name}: {phone.explanation or f'ready. Check it with --device {phone.spec}'}"
            for phone in discovery.list_phones()
        ]
        return _Outcome(" ".join(lines) or "None is attached, and this device needs none.", "info")

    def _open(self) -> _Outcome:
        self._device = open_device(self._settings.device, WallClock(), self._settings.seed)
        info = self._device.info
        kind = "taps are real" if info.real else "simulated"
        return _Outcome(f"{info.name}, {kind}, with {len(self._device.apps())} apps.")

    def _capture(self) -> _Outcome:
        assert self._device is not None
        times = []
        for _ in range(_CAPTURES):
            began = time.monotonic()
            self._screen = screen = self._device.capture()
            times.append(time.monotonic() - began)
        width, height = screen.size
        if screen.frame.black:
            return _Outcome("The picture is black.", "failed", _REMEDIES["capture"])
        return _Outcome(
            f"{width}×{height}, {statistics.median(times) * 1000:.0f} ms with its tree."
        )

    def _tree(self) -> _Outcome:
        assert self._screen is not None
        controls = sum(element.tappable for element in self._screen.elements)
        if self._screen.tree_problem or not controls:
            problem = self._screen.tree_problem or "The accessibility tree holds no controls."
            return _Outcome(problem, "failed", _REMEDIES["tree"])
        found = f"{controls} controls in {self._screen.package}."
        if overlays := {each.package for each in self._screen.layers.overlays}:
            found += f" Masked and never probed: windows of {', '.join(sorted(overlays))}."
        if reason := obstacle(self._screen):
            remedy = "Close what is open, or go to the home screen, and check again."
            return _Outcome(f"{found} This screen cannot be explored: {reason}.", "info", remedy)
        return _Outcome(f"{found} This screen can be explored.")

    def _embedding(self) -> _Outcome:
        embedder = shared_embedder()
        near, far = embedder.relevance("Turn on dark theme", ["Display", "Bluetooth pairing"])
        if near <= far:
            remedy = f"Delete {embedder.name} from the Hugging Face cache, so it is fetched again."
            return _Outcome("The model ranks labels wrongly.", "failed", remedy)
        return _Outcome(f"{embedder.name} ranks labels.")

    def _model(self) -> _Outcome:
        self._reasoner = open_reasoner(self._settings)
        self._reasoner.load(self._progress)
        info = self._reasoner.info
        if info.simulated:
            return _Outcome(f"{info.name}: a stand-in. Choose a VLM with --model.", "info")
        leaves = f" Screenshots go to {info.remote_host}." if info.remote_host else ""
        return _Outcome(f"{info.name}, in the {info.dialect} dialect.{leaves}")

    def _coordinates(self) -> _Outcome:
        assert self._reasoner is not None
        if self._reasoner.info.simulated:
            return _Outcome("A stand-in sees no picture, so it has no aim to test.", "info")
        aim = try_aim(self._reasoner, self._settings, self._progress)
        return _Outcome(aim.detail, "ok" if aim.lands else "failed", aim.remedy)
