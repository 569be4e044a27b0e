"""A task with parameters, and the instance of it that a seed picks."""

import re
import time
import zlib
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, JsonValue

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._devices.virtual.truth import Truth
from mobile_explorer_core._evaluation.suite_checks import Check, Scalar, Setup, Table
from mobile_explorer_core._screens.actions import Action

MAX_PARAMETER_VALUES = 200

#: For the app that `prepare` opened to show.
_OPENING_SECONDS = 1.0
_Value = Scalar | dict[str, Scalar]
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([\w-]+(?:\.[\w-]+)?)\}")


class PlaceholderError(ValueError):
    def __init__(self, location: tuple[str | int, ...], name: str) -> None:
        super().__init__(f"{{{name}}} is not in 'params' (for a plain brace, write it twice)")
        self.location = location


class Verdict(NamedTuple):
    failure: str = ""
    """Empty if it passed."""
    score: float | None = None
    """A benchmark's own, from 0 to 1."""
    counts: bool = True


class OutsideTask(Table):
    """A task that a benchmark's own code words, sets up and judges."""

    benchmark: Literal["android-world", "mobilegym"]
    id: str = Field(pattern=r"^\w[\w.-]*$")
    category: str
    max_steps: int = Field(default=20, ge=1, le=10_000)
    """AndroidWorld sets its own."""
    checkout: str = ""
    """The folder of MobileGym's code."""


class _Conditions(Table):
    goal: str = Field(pattern=r"\S")
    start: str = ""
    """The app to open first. Without one, the task starts on the launcher."""
    interruptions: bool = False
    media: bool = False


class TaskInstance(_Conditions):
    values: dict[str, Scalar]
    """What the seed chose, by placeholder."""
    setup: tuple[Setup, ...]
    checks: tuple[Check, ...]

    def prepare(self, device: Device) -> None:
        """Set a device up. A real phone's data is left as it is."""
        device.perform(Action("home"))
        if self.start:
            device.perform(Action("open_app", text=self.start))
        for change in self.setup:
            key = change.state.partition(".")[0]
            change.apply({key: _truth(device).app(key)})
        if self.media:
            _truth(device).play_media()
        if self.interruptions:
            _truth(device).interrupt()

    def judge(self, device: Device, answer: str) -> bool:
        """Whether every check holds, for the device as it is now and the agent's answer."""
        return self.unmet(device, answer) is None

    def is_met_already(self, device: Device) -> bool:
        """As a real phone may be left by an earlier episode. What is absent proves nothing."""
        if not any(check.switch or check.text for check in self.checks):
            return False
        time.sleep(_OPENING_SECONDS)
        return self.judge(device, "")

    def verdict(self, device: Device, answer: str) -> Verdict:
        unmet = self.unmet(device, answer)
        return Verdict(f"This check failed: {unmet.describe()}" if unmet else "")

    def unmet(self, device: Device, answer: str) -> Check | None:
        """The first check that does not hold."""
        screen = None
        for check in self.checks:
            if check.answer is not None:
                holds = check.holds_for_answer(answer)
            elif check.state is not None:
                holds = check.holds_in(_truth(device).data())
            else:
                screen = screen or device.capture()
                holds = check.holds_on_screen(screen, device)
            if not holds:
                return check
        return None


class Task(_Conditions):
    """`{name}` and `{name.key}` in its goal, start, set-up and checks stand for parameters."""

    id: str = Field(pattern=r"^\w[\w.-]*$", max_length=80)
    category: str = "other"
    max_steps: int = Field(20, ge=1, le=10_000)
    params: dict[
        str, Annotated[tuple[_Value, ...], Field(min_length=1, max_length=MAX_PARAMETER_VALUES)]
    ] = Field({}, max_length=20)
    setup: tuple[dict[str, JsonValue], ...] = Field((), max_length=50)
    checks: tuple[dict[str, JsonValue], ...] = Field(min_length=1, max_length=50)

    @property
    def needs_virtual(self) -> bool:
        uses_state = bool(self.setup) or any("state" in check for check in self.checks)
        return uses_state or self.interruptions or self.media

    def instantiate(self, seed: int) -> TaskInstance:
        """Consecutive seeds step through the values of each parameter."""
        values: dict[str, Scalar] = {}
        for name, options in self.params.items():
            chosen = options[(seed + zlib.crc32(f"{self.id} {name}".encode())) % len(options)]
            if isinstance(chosen, dict):
                values |= {f"{name}.{key}": value for key, value in chosen.items()}
            else:
                values[name] = chosen
        template = self.model_dump(mode="json", include=set(TaskInstance.model_fields))
        return TaskInstance.model_validate({**_filled(template, values, ()), "values": values})


def _filled(template: Any, values: dict[str, Scalar], location: tuple[str | int, ...]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(each, values, (*location, key)) for key, each in template.items()}
    if isinstance(template, list):
        return [_filled(each, values, (*location, n)) for n, each in enumerate(template)]
    if not isinstance(template, str):
        return template

    def value_of(match: re.Match[str]) -> Scalar:
        if match[1] and match[1] not in values:
            raise PlaceholderError(location, match[1])
        return values[match[1]] if match[1] else match[0][0]

    # A placeholder that stands alone keeps its type, so that it can be a number or a truth value.
    alone = _PLACEHOLDER.fullmatch(template)
    return value_of(alone) if alone else _PLACEHOLDER.sub(lambda m: str(value_of(m)), template)


def _truth(device: Device) -> Truth:
    if not isinstance(device, VirtualPhone):
        raise UsageError(
            f"This task needs the virtual phone, not {device.info.name}. "
            "Use --device virtual, or a suite with on-screen checks only."
        )
    return device.truth
