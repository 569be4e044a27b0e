"""One session, read for a replay."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from mobile_explorer_core._analysis.views import has_elements, is_blank
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.interface.app_names import name_apps
from mobile_explorer_core._devices.interface.device import App
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.annotations import Annotations
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._record.tape import screen_of
from mobile_explorer_core._replay.clocks import Period
from mobile_explorer_core._replay.listed_tree import listed_tree
from mobile_explorer_core._replay.scenes import Scene, Way, read_scenes
from mobile_explorer_core._replay.screen_check import screen_difference
from mobile_explorer_core._screens.layers import LAUNCHER
from mobile_explorer_core._screens.screen import Screen

#: Probes come back to the same ones for several steps.
_SCREENS_KEPT = 48
_STEERING = ("changed_action", "skipped_action", "declined")


class Tape:
    """Raises UsageError for a session that cannot be replayed. `name` is its file's."""

    def __init__(self, name: str, state: RunState, blobs: Blobs, annotations: Annotations) -> None:
        if state.started is None or all(is_blank(x.started.screen, state) for x in state.steps):
            raise UsageError(
                f"{name} cannot be replayed: it has no screens, neither pictures nor elements. "
                "Record the run again with `attach`."
            )
        self.name, self.state, self.blobs, self.annotations = name, state, blobs, annotations
        self.started = state.started
        self.scenes, self.last = read_scenes(state.events)
        self.steps = {scene.step: scene for scene in self.scenes if scene.begins_step}
        """The scene on which each began."""
        self.notes = {note.message for note in state.notes}
        self.screen = lru_cache(_SCREENS_KEPT)(self._read_screen)

    def period(self, event: ev.BaseEvent) -> Period:
        return Period(self.started.wall, event.wall)

    def look_alike(self, one: Scene, other: Scene) -> bool:
        if one is other or not (one.seen and other.seen):
            return one is other
        first, second = self.screen(one.screen), self.screen(other.screen)
        return one.screen == other.screen or not screen_difference(
            first, self.period(one.since), second, self.period(other.since)
        )

    def same_place(self, scene: Scene) -> list[Scene]:
        """Those that may look like it, the nearest in time first."""
        others = self._places.get(_place(scene.screen), ())
        return sorted(others, key=lambda other: abs(other.since.seq - scene.since.seq))

    @cached_property
    def apps(self) -> tuple[App, ...]:
        """Those that were seen, under the names by which they were opened."""
        packages = {scene.screen.package for scene in self.scenes}
        names = {}
        for scene, way in self._ways():
            action, package = way.action, way.to.screen.package if way.to.seen else ""
            if action.kind == "open_app" and "." in action.text and not way.refusal:
                packages.add(action.text)
            elif action.kind == "open_app" and not way.refusal:
                names[package] = action.text
            elif action.kind == "tap" and LAUNCHER.search(scene.screen.package):
                names[package] = action.label
        return name_apps((x for x in packages if x and not LAUNCHER.search(x)), names)

    def lacks(self) -> list[str]:
        """What may keep even an unchanged agent from repeating the run, in sentences."""
        screens = [step.started.screen for step in self.state.steps]
        blank = sum(is_blank(screen, self.state) for screen in screens)
        steered = [
            event.step
            for event in self.state.events
            if (isinstance(event, ev.PersonIntervened) and event.what in _STEERING)
            or (isinstance(event, ev.InputStarted) and event.role == "person")
        ]
        lacks = []
        if any(has_elements(screen) and not screen.tree for screen in screens):
            lacks.append(
                "It has each screen's elements, but not its tree nor the phone's other answers, "
                "so the agent reads a simpler tree."
            )
        if self.started.inferred:
            lacks.append(f"It was imported, and lacked: {'; '.join(self.started.inferred)}")
        if blank:
            lacks.append(f"{blank} of its {len(screens)} steps have no screen.")
        if steered:
            lacks.append(f"A person steered it at step {steered[0]}, which a replay does not do.")
        return lacks

    @cached_property
    def _places(self) -> dict[str, list[Scene]]:
        places: dict[str, list[Scene]] = {}
        for scene in self.scenes:
            if scene.seen and (scene.way_on or scene.side_ways):
                places.setdefault(_place(scene.screen), []).append(scene)
        return places

    def _ways(self) -> Iterator[tuple[Scene, Way]]:
        return ((x, way) for x in self.scenes for way in (x.way_on, *x.side_ways) if way)

    def _read_screen(self, ref: ev.ScreenRef) -> Screen:
        screen = screen_of(self.blobs, ref)
        if ref.tree:
            return screen
        if not has_elements(ref):
            return Screen(screen.frame, (), ref.package, tree_problem="No tree was recorded here.")
        window = listed_tree(ELEMENTS.load(self.blobs, ref.elements), ref.package, ref.size)
        return Screen(screen.frame, (window,), ref.package)


def _place(screen: ev.ScreenRef) -> str:
    return screen.key if has_elements(screen) else str(screen.phash)
