"""Each check, in the order in which one depends on another."""

import statistics
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._devices.adb import discovery
from mobile_explorer_core._devices.adb.screen_lock import is_locked
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._doctor.aim import try_aim
from mobile_explorer_core._doctor.outcome import Outcome, Status
from mobile_explorer_core._doctor.phone_service import check_service
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._reasoners.interface.reasoner import Progress, Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._safety.gate import obstacle
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings.settings import Settings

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
_FOR_MOBILEGYM = {
    "device": "MobileGym needs the mobilegym extra, Chromium, and its own server at that address.",
    "capture": "Open its address in a browser, and see that it shows a phone.",
    "tree": "Use MobileGym's release v0.1.0, since another may build its page otherwise.",
}


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Status
    detail: str
    remedy: str = ""
    seconds: float = 0.0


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
        self._remedies = _REMEDIES | (_FOR_MOBILEGYM if kind.strip().lower() == "mobilegym" else {})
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
        self, checks: list[tuple[str, Callable[[], Outcome]]], failure: Status = "failed"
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
                found = Outcome(str(error), failure, self._remedies[name])
                broken = name
            seconds = round(time.monotonic() - began, 3)
            yield Check(name, found.status, found.detail, found.remedy, seconds)

    def _adb(self) -> Outcome:
        server = discovery.adb_server()
        count = len(discovery.attached(server))
        return Outcome(f"The server at {server.address} answers; {count} attached.")

    def _phone(self) -> Outcome:
        if self._needs_phone:
            phone = discovery.find_phone(self._serial or None)
            if is_locked(discovery.adb_server(), phone.serial):
                raise ExplorerError(f"{phone.name}: {discovery.LOCKED}")
            return Outcome(f"{phone.name}, {phone.spec}.")
        lines = [
            f"{phone.name}: {phone.explanation or f'ready. Check it with --device {phone.spec}'}"
            for phone in discovery.list_phones()
        ]
        return Outcome(" ".join(lines) or "None is attached, and this device needs none.", "info")

    def _open(self) -> Outcome:
        self._device = open_device(self._settings.device, WallClock(), self._settings.seed)
        info = self._device.info
        kind = "taps are real" if info.real else "simulated"
        found = f"{info.name}, {kind}, with {len(self._device.apps())} apps."
        if not self._needs_phone:
            return Outcome(found)
        # Only now, as it brings the adb libraries.
        from mobile_explorer_core._devices.adb.phone import AdbPhone

        assert isinstance(self._device, AdbPhone)
        service = check_service(self._device)
        return replace(service, detail=f"{found} {service.detail}")

    def _capture(self) -> Outcome:
        assert self._device is not None
        times = []
        for _ in range(_CAPTURES):
            began = time.monotonic()
            self._screen = screen = self._device.capture()
            times.append(time.monotonic() - began)
        width, height = screen.size
        if screen.frame.black:
            return Outcome("The picture is black.", "failed", self._remedies["capture"])
        return Outcome(f"{width}×{height}, {statistics.median(times) * 1000:.0f} ms with its tree.")

    def _tree(self) -> Outcome:
        assert self._screen is not None
        controls = sum(element.tappable for element in self._screen.elements)
        if self._screen.tree_problem or not controls:
            problem = self._screen.tree_problem or "The accessibility tree holds no controls."
            return Outcome(problem, "failed", self._remedies["tree"])
        found = f"{controls} controls in {self._screen.package}."
        if overlays := {each.package for each in self._screen.layers.overlays}:
            found += f" Masked and never probed: windows of {', '.join(sorted(overlays))}."
        if reason := obstacle(self._screen):
            remedy = "Close what is open, or go to the home screen, and check again."
            return Outcome(f"{found} This screen cannot be explored: {reason}.", "info", remedy)
        return Outcome(f"{found} This screen can be explored.")

    def _embedding(self) -> Outcome:
        embedder = shared_embedder()
        near, far = embedder.relevance("Turn on dark theme", ["Display", "Bluetooth pairing"])
        if near <= far:
            remedy = f"Delete {embedder.name} from the Hugging Face cache, so it is fetched again."
            return Outcome("The model ranks labels wrongly.", "failed", remedy)
        return Outcome(f"{embedder.name} ranks labels.")

    def _model(self) -> Outcome:
        self._reasoner = open_reasoner(self._settings)
        self._reasoner.load(self._progress)
        info = self._reasoner.info
        if info.simulated:
            return Outcome(f"{info.name}: a stand-in. Choose a VLM with --model.", "info")
        leaves = f" Screenshots go to {info.remote_host}." if info.remote_host else ""
        return Outcome(f"{info.name}, in the {info.dialect} dialect.{leaves}")

    def _coordinates(self) -> Outcome:
        assert self._reasoner is not None
        if self._reasoner.info.simulated:
            return Outcome("A stand-in sees no picture, so it has no aim to test.", "info")
        aim = try_aim(self._reasoner, self._settings, self._progress)
        return Outcome(aim.detail, "ok" if aim.lands else "failed", aim.remedy)
