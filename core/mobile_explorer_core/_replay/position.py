"""Where on a tape a replay stands, and how an input moves it on."""

from collections.abc import Iterator
from dataclasses import replace

from mobile_explorer_core._analysis.same_action import same_action
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.interface.app_names import find_package
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._replay.scenes import Scene, Way
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.volatile import Bindings
from mobile_explorer_core._screens.actions import Action


class Position:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.scene = self.shown = tape.scenes[0]
        """The phone shows the next scene before the agent is known to have looked at it."""
        self.bindings = Bindings()
        self.refusal: InputRefusedError | None = None
        """Why the recorded phone did not take the latest input, if it did not."""
        self._in_password = False

    def move(self, scene: Scene) -> None:
        self.scene = self.shown = scene

    def follow(self, way: Way) -> None:
        self.refusal, self._in_password = way.refusal, _is_masked(way.action)
        scene = way.to
        # A password that was typed a letter at a time may have any length now.
        while self._in_password and not scene.begins_step and (rest := scene.way_on):
            if not _is_masked(rest.action):
                break
            scene = rest.to
        self.move(scene)

    def unchanged(self) -> Iterator[Scene]:
        """This scene, and those of the next steps while no input came and nothing changed."""
        scene: Scene | None = self.scene
        while scene and self.tape.look_alike(self.scene, scene):
            yield scene
            scene = scene.later

    def way_on(self, action: Action) -> Way | None:
        """The recorded agent's own, if this is the input that it sent next."""
        for scene in self.unchanged():
            if scene.way_on and self.is_same(scene.way_on.action, action, scene):
                return scene.way_on
        goes_on = self._in_password and action.kind == "type" and action.text
        return Way(Action("type", text=MASK), self.scene) if goes_on else None

    def side_way(self, action: Action) -> Way | None:
        """One that a probe took, or that anybody took from the same screen at another time."""
        for scene in (self.scene, *self.tape.same_place(self.scene)):
            for way in filter(None, (scene.way_on, *scene.side_ways)):
                known = way.to.seen or way is scene.way_on
                if known and self.is_same(way.action, action, scene):
                    if self.tape.look_alike(self.scene, scene):
                        return way
                    break
        return None

    def is_same(self, recorded: Action, came: Action, scene: Scene) -> bool:
        """By the rules of `diff`. A masked password is whatever is typed."""
        if recorded.kind != came.kind:
            return False
        if came.kind == "open_app":
            return self._package(recorded.text) == self._package(came.text)
        if came.kind == "type" and came.text and self._is_typed(recorded.text, came.text):
            came = replace(came, text=recorded.text)
        if recorded.point == came.point:
            return same_action(recorded, came, scene.screen.size[0])
        elements = ELEMENTS.load(self.tape.blobs, scene.screen.elements)
        return same_action(recorded, came, scene.screen.size[0], elements)

    def _is_typed(self, recorded: str, typed: str) -> bool:
        first, *rest = self.bindings.renamed(recorded).split(MASK)
        return typed.startswith(first) and typed.endswith(rest[-1]) if rest else typed == first

    def _package(self, name: str) -> str:
        try:
            return find_package(name, self.tape.apps)
        except InputRefusedError:
            return name.casefold()


def _is_masked(action: Action) -> bool:
    return action.kind == "type" and action.text == MASK
