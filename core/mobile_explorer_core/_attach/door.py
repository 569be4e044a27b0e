"""The door, for inputs that another process sends and whose effects it looks at itself."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from PIL import Image

from mobile_explorer_core._attach.adb.target import SharedDevice
from mobile_explorer_core._attach.heard.looks import Looks
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import DisconnectedError
from mobile_explorer_core._control.debugger import Decision
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._language.detection import is_english
from mobile_explorer_core._language.examples import all_examples
from mobile_explorer_core._record.events import InputFinished
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import moving_regions
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.gestures import Move, used_element
from mobile_explorer_core._screens.pixels import changed_regions, not_the_app, patched
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds, area

if TYPE_CHECKING:
    from mobile_explorer_core._attach.adb.listening_phone import ListeningPhone

#: With no tree, a change in more of the picture than this is another screen. A cursor or a toast
#: is less.
_ANOTHER_PICTURE = 0.03
#: Android's own animations are over by then.
TRANSITION_SECONDS = 0.3
#: Masking anything shorter throughout the record would only garble it.
_SHORTEST_SECRET = 4


class AttachedPhone(Phone):
    """An input's record is finished by the next look, so that listening adds no looks."""

    on_move: Callable[[Move], None]
    vet: Callable[[Action], None] | None = None
    """For a replay: sees each input last, and raises InputRefusedError to keep it back."""
    lets_pass: Callable[[str], bool] | None = None
    """And each command for which there is no action, by the note that it would leave."""

    outdated = True
    """An input has been sent since the latest look."""
    seen_at = 0.0
    """When that look was, by the time that the proxies keep."""
    keeps_own_picture = False
    """An explorer must find its way back to a picture of ours, and not to the agent's."""
    _input_at = -math.inf
    _unfinished: tuple[Screen, Action, InputFinished] | None = None
    _typed = ""
    _delivering = False

    def __init__(self, device: Device, *rest: Any) -> None:
        super().__init__(device if device.info.listened_to else SharedDevice(device), *rest)

    @cached_property
    def looks(self) -> Looks:
        """The agent's own, since its last input."""
        return Looks()

    @cached_property
    def listened_to(self) -> "ListeningPhone | None":
        """The phone, if we have no tree of our own."""
        return cast("ListeningPhone", self.device) if self.device.info.listened_to else None

    def warm_up(self) -> None:
        """Load what the agent's first input would wait for: the pHash, and approvals' words."""
        _ = Frame.from_image(Image.new("RGB", (64, 64))).phash
        if self.device.info.real:
            is_english("Settings")
            all_examples().kinds("Settings")

    def catch_up(self) -> Screen:
        """The screen that the agent now goes by."""
        listened = self.listened_to
        if listened is None:
            return self._with_agents_look(self.look())
        current = None if self.outdated else self._screen
        screen = self.looks.screen(current, listened.screenshot)
        if self.control.breakpoints.app and not screen.package:
            screen = replace(screen, package=listened.package_in_front())
        return self.see(screen)

    def _with_agents_look(self, ours: Screen) -> Screen:
        """A replay gives the agent the very picture and text that it had."""
        frame, dump = self.looks.take()
        if frame is None or frame.size != ours.size or self.keeps_own_picture:
            frame = ours.frame
        if frame is ours.frame and not dump:
            return ours
        return self.see(replace(ours, frame=frame, dump=dump or ours.dump))

    @property
    def since_input(self) -> float:
        return self.clock.now() - self._input_at

    def note_input(self) -> None:
        self.outdated, self._input_at = True, self.clock.now()

    @property
    def input_unfinished(self) -> bool:
        return self._unfinished is not None

    def last_look(self) -> Screen:
        """Where the agent has left the phone. A phone that has gone is not waited for."""
        if self.listened_to and self.looks:
            return self.catch_up()
        self.clock.sleep(TRANSITION_SECONDS)
        return self.see(self.device.capture())

    def see(self, seen: Screen) -> Screen:
        self.outdated, self.seen_at = False, time.monotonic()
        return super().see(seen)

    def finish_input(self, screen: Screen | None) -> None:
        """Record where the last input led, if that is known."""
        if self._unfinished:
            (before, action, done), self._unfinished = self._unfinished, None
            self.journal.emit(replace(done, screen=self.journal.screen(screen) if screen else None))
            if screen and done.status == "ok":
                self.on_move(Move(before, action, used_element(action, before), screen))

    def let_through(self, action: Action, recorded: Action, deliver: Callable[[], None]) -> None:
        """Record an input of the agent's around `deliver`, which lets it reach the phone."""
        self.finish_input(None)
        before, device = self.screen, self.device

        def delivered(_: Action) -> None:
            # Like Android, a simulated phone does not tell adb that an input came to nothing.
            with device.refusals_raised() if isinstance(device, SharedDevice) else nullcontext():
                deliver()

        self._record_start(recorded, "action")
        self._delivering = True
        try:
            done = self._perform(delivered, action)
        finally:
            self._delivering = False
        self._unfinished = before, action, done
        self.note_input()

    def reconnect(self, error: DisconnectedError) -> None:
        """The agent's own connection is for the agent to mend, if it goes on at all."""
        if not self._delivering:
            super().reconnect(error)

    def as_recorded(self, action: Action, alone: bool) -> Action:
        """With its target named, and without a piece of what may be a password.

        It is not `alone` if another input of the same command could move the focus first.
        """
        if action.kind != "type":
            self.end_typing()
        if action.kind in ("tap", "long_press") and action.point and not self.outdated:
            hit = self.screen.element_at(action.point)
            return replace(action, element=hit.index, label=hit.label) if hit else action
        if action.kind != "type" or not action.text.strip("\n"):
            return action
        action = replace(action, text=action.text.encode(errors="replace").decode())
        if not self._may_be_secret(action, alone):
            return action
        # Some agents type a letter at a time.
        self._typed += action.text
        if len(action.text) < _SHORTEST_SECRET:
            return replace(action, text=MASK)
        self.journal.conceal(action.text)
        return action

    def end_typing(self) -> None:
        typed, self._typed = self._typed, ""
        if len(typed) >= _SHORTEST_SECRET:
            self.journal.conceal(typed)

    def pause(self, reason: str, pending: Action | None = None, question: str = "") -> Decision:
        # Only a screen that has come to rest shows whether the phone was touched meanwhile.
        agents = None if self.outdated else self._screen
        if self.outdated or self._unfinished or self.listened_to:
            self.finish_input(self.settle())
        decision = super().pause(reason, pending, question)
        if self.listened_to and agents:
            self.see(agents)  # Ours has no tree, and the agent's may have.
        return decision

    def _perform(self, deliver: Callable[[Action], None], action: Action) -> InputFinished:
        def vetted(action: Action) -> None:
            if self.vet:
                self.vet(action)
            deliver(action)

        return super()._perform(vetted, action)

    def _may_be_secret(self, action: Action, alone: bool) -> bool:
        shows_field = any(each.role == "input" and each.focused for each in self.screen.elements)
        if self.listened_to and (self.outdated or not shows_field):
            return not alone or self.listened_to.may_take_password()
        if not alone and any(each.password for each in self.screen.elements):
            return True
        return self._may_be_password(action, self.screen)

    def _has_left(self, seen: Screen) -> bool:
        if self.listened_to is None:
            return super()._has_left(seen)
        now = self.look()
        if not is_another_picture(seen, now):
            return False
        # A video moves on by itself.
        self.clock.sleep(TRANSITION_SECONDS)
        return is_another_picture(seen, now, moving_regions(now, self.look()))


def is_another_picture(earlier: Screen, later: Screen, moving: Sequence[Bounds] = ()) -> bool:
    if earlier.size != later.size:
        return True
    sketch = patched(later, earlier, [*moving, *not_the_app(earlier, later)])
    changed = sum(map(area, changed_regions(earlier, sketch)))
    return changed > _ANOTHER_PICTURE * area((0, 0, *earlier.size))
