"""What the engine needs from a phone."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen


@dataclass(frozen=True, slots=True)
class App:
    name: str
    package: str


class Device(ABC):
    """A phone. One thread at a time uses it, and its failures are `DeviceError`s."""

    info: DeviceInfo

    @abstractmethod
    def capture(self) -> Screen:
        """The screen as it is now, without waiting for it to settle."""

    @abstractmethod
    def perform(self, action: Action) -> None:
        """Send one input, once, without waiting for its effect.

        The kinds are tap, long_press, swipe, back, home, enter, open_app and type. Typing goes to
        the focused field, replacing its text if `action.clear`; the engine sends the tap before it
        and the Enter after it. `open_app` takes an everyday name or a package, and like a launcher
        it resumes an app that is running. A swipe with `action.hold` presses long before it moves.
        """

    def screenshot(self) -> Frame:
        """The picture alone, for the mirror."""
        return self.capture().frame

    def apps(self) -> tuple[App, ...]:
        """The apps that can be opened."""
        return ()

    def recorded_answer(self, line: str) -> tuple[str, int] | None:
        """For a tape: what the phone printed for this shell line, and its exit status."""
        return None

    def limitation(self) -> str:
        """What it cannot do at present that it usually can, for the person to be told."""
        return ""

    def reconnect(self) -> bool:
        """Try once to get a dropped connection back."""
        return False

    def close(self) -> None:  # noqa: B027
        """Let go of the phone, leaving its settings as they were found."""
