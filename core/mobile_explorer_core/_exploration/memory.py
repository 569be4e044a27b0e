"""What a run has learnt about the phone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from PIL import Image

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.learning import learn
from mobile_explorer_core._app_map.place import Place, resembles
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.gestures import Move, ended_list
from mobile_explorer_core._screens.layers import LAUNCHER
from mobile_explorer_core._screens.screen import Screen

#: Replaying more inputs than this would take minutes, so older moves are of no use.
LONGEST_TRUNK = 64


@dataclass(frozen=True, slots=True)
class Observation:
    screen: Screen
    depth: int


class Tried:
    """The controls that this run has tapped, by a probe or by the model's choice."""

    def __init__(self) -> None:
        self._keys: dict[tuple[str, str], set[str]] = {}

    def on(self, screen: Screen) -> set[str]:
        """The keys of those on this screen, whatever has ticked or been added to it since."""
        return self._keys.setdefault((screen.package, Place.of(screen).heading), set())


class Memory:
    def __init__(self, app_map: AppMap) -> None:
        self.map = app_map
        self.tried = Tried()
        self.trunk: list[Move] = []
        """The agent's own moves since it was last on the launcher. Only the last has pictures."""
        self.observations: list[Observation] = []
        """The screens that this step's probes have met."""
        self.shown: set[str | None] = set()
        """The places where the model has been asked."""
        self.never_undone: set[tuple[str, str]] = set()
        """The package and key of each control after which both levels of rollback failed."""
        self._launchers: set[str] = set()

    def is_launcher(self, screen: Screen | Place) -> bool:
        return screen.package in self._launchers or bool(LAUNCHER.search(screen.package))

    @property
    def just_flipped(self) -> Element | None:
        """The switch that the agent's last move tapped. Mostly it then has only to finish."""
        used = self.trunk[-1].element if self.trunk else None
        return used if used and used.role == "toggle" else None

    def went_home(self, screen: Screen) -> None:
        if screen.package and not is_interrupted(screen):
            self._launchers.add(screen.package)

    def follow(self, move: Move) -> None:
        """Note one of the agent's own moves."""
        if move.action.kind == "home" and move.after.package != move.before.package:
            self.went_home(move.after)
        earlier = [*self.trunk[1 - LONGEST_TRUNK : -1], *map(_without_pictures, self.trunk[-1:])]
        self.trunk = [] if self.is_launcher(move.after) else [*earlier, move]
        if move.element is not None and move.element.tappable:
            self.tried.on(move.before).add(move.element.key)

    def forget_values(self, move: Move, only_navigates: bool) -> None:
        """Any other input may have changed what any page shows. Back may save a draft."""
        drafting = any(each.role == "input" and each.value for each in move.before.elements)
        leaves = move.action.kind in ("back", "home", "open_app")
        scrolls = move.action.direction in ("up", "down") and not move.action.hold
        stayed = move.element is not None and resembles(move.before, move.after)
        if not (scrolls or (leaves and not drafting) or (only_navigates and not stayed)):
            self.map.current.clear()

    def chart(self, move: Move, probeable: bool) -> None:
        """Put a move on the map, unless a pop-up or a bad tree obscures what it did."""
        ends = (move.before, move.after)
        if any(is_interrupted(end) or end.tree_problem or not end.elements for end in ends):
            return
        if move.element is not None:
            learn(self.map, move.before, move.element, move.after, probeable)
        if scroller := ended_list(move):
            learn(self.map, move.after, scroller, move.after, probeable)
        launched = self.is_launcher(move.before) or move.action.kind == "open_app"
        if launched and not self.is_launcher(move.after):
            self.map.notes(move.after.package).entries.add(self.map.visit(Place.of(move.after)))

    def ban(self, screen: Screen, element: Element) -> str:
        """Why experience forbids using this element unasked; empty if it does not."""
        notes = self.map.notes(screen.package)
        if notes.bans(element.key):
            return "it had a side effect before"
        return "the app's map cannot be read, and may have banned it" if notes.problem else ""

    def blame_level1(self, trail: Sequence[Move]) -> None:
        """Back did not undo this probe. Its last hop is the one not known to be undone by it."""
        if (hop := trail[-1]).element is not None:
            self.map.notes(hop.before.package).hard_to_undo.add(hop.element.key)

    def visit(self, screen: Screen) -> None:
        self.map.visit(Place.of(screen))

    def locate(self, screen: Screen) -> str | None:
        return self.map.locate(Place.of(screen))

    def opener(self, menu: Screen) -> Move | None:
        """The agent's own tap that brought up this menu, if repeating it is safe."""
        last = self.trunk[-1] if self.trunk else None
        if last is None or last.element is None or last.action.kind != "tap":
            return None
        link = self.map.link(self.locate(last.before), last.element.key)
        opened = last.after.key == menu.key and not last.before.layers.floating
        return last if opened and link and link.replayable else None

    def way_back(self, screen: Screen) -> int | None:
        """How many inputs a safe route from the launcher to this screen takes, if one is known."""
        if self.is_launcher(screen):
            return 1
        if screen.layers.floating:
            opener = self.opener(screen)
            beneath = self.way_back(opener.before) if opener else None
            return None if beneath is None else beneath + 1
        node = self.locate(screen)
        if node is None:
            return None
        hops = self.map.safe_distance(self.map.notes(screen.package).entries, node)
        return None if hops is None else hops + 2


def _without_pictures(move: Move) -> Move:
    before, after = (replace(end, frame=_blank(end.size)) for end in (move.before, move.after))
    return replace(move, before=before, after=after)


@lru_cache(maxsize=2)
def _blank(size: tuple[int, int]) -> Frame:
    return Frame.from_image(Image.new("RGB", size, "white"))
