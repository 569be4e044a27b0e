"""A tape as a device."""

from collections import Counter
from functools import cached_property

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import NotRecordedError
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.interface.simulation import (
    CAPTURE_SECONDS,
    SCREENSHOT_SECONDS,
    input_seconds,
)
from mobile_explorer_core._record.events import DeviceInfo, PhoneAnswered
from mobile_explorer_core._record.tape import answer_of
from mobile_explorer_core._replay.position import Position
from mobile_explorer_core._replay.scenes import Scene
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen


class TapedPhone(Device):
    """Answers every read from the scene that a replay is on. The replay moves it."""

    def __init__(self, position: Position) -> None:
        self._position = position
        self._tape = tape = position.tape
        screens = len({scene.screen.key for scene in tape.scenes})
        note = f"{tape.name}: {len(tape.steps)} steps on {screens} screens"
        name = tape.started.device.name
        self.info = DeviceInfo(
            name if tape.started.replay_of else f"Tape of {name}", real=False, note=note
        )
        self._asked_on: Scene | None = None
        self._times_asked: Counter[str] = Counter()

    def capture(self) -> Screen:
        return self._tape.screen(self._position.shown.screen)

    def perform(self, action: Action) -> None:
        refusal, self._position.refusal = self._position.refusal, None
        if refusal:
            raise refusal

    def apps(self) -> tuple[App, ...]:
        return self._tape.apps

    def recorded_answer(self, line: str) -> tuple[str, int] | None:
        scene = self._position.scene
        if scene is not self._asked_on:
            self._asked_on, self._times_asked = scene, Counter()
        if here := [each for each in scene.answers if each.command == line]:
            answer = here[min(self._times_asked[line], len(here) - 1)]
            self._times_asked[line] += 1
        # What `dumpsys` said of another screen is not so of this one.
        elif line in self._answers and "dumpsys" not in line:
            answer = min(self._answers[line], key=lambda each: abs(each.seq - scene.since.seq))
        else:
            return None
        return answer_of(self._tape.blobs, answer), answer.exit_code

    @cached_property
    def _answers(self) -> dict[str, list[PhoneAnswered]]:
        by_line: dict[str, list[PhoneAnswered]] = {}
        for answer in (each for scene in self._tape.scenes for each in scene.answers):
            by_line.setdefault(answer.command, []).append(answer)
        return by_line


class SessionPhone(TapedPhone):
    """`session:FILE`. It moves itself, and raises NotRecordedError for what the tape lacks."""

    def __init__(self, tape: Tape, clock: Clock) -> None:
        super().__init__(Position(tape))
        self._clock = clock
        self._arrived: float | None = None

    def capture(self) -> Screen:
        self._pass_time(CAPTURE_SECONDS)
        return super().capture()

    def screenshot(self) -> Frame:
        self._pass_time(SCREENSHOT_SECONDS)
        return super().capture().frame

    def perform(self, action: Action) -> None:
        self._pass_time(input_seconds(action))
        position = self._position
        if (way := position.way_on(action) or position.side_way(action)) is None:
            # What was typed may be a password, so the message leaves it out.
            what = "typing this" if action.kind == "type" else action.describe()
            raise NotRecordedError(f"Not recorded: the session has no outcome for {what} here.")
        position.follow(way)
        self._arrived = self._clock.now()
        super().perform(action)

    def _pass_time(self, seconds: float) -> None:
        """A screen that changed with no input, as one that loads does, takes as long again."""
        self._clock.sleep(seconds)
        now, scene = self._clock.now(), self._position.scene
        self._arrived = now if self._arrived is None else self._arrived
        if scene.later and now - self._arrived >= scene.later.since.time - scene.since.time:
            self._position.move(scene.later)
            self._arrived = now
