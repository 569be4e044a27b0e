"""The search for a control that a plan names, and that is not on the screen."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mobile_explorer_core._app_map.app_map import Link
from mobile_explorer_core._app_map.place import Control, Place, resembles
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.findings import REACH, Finding
from mobile_explorer_core._exploration.naming import Match, Names, Surprise, Wanted, is_act, several
from mobile_explorer_core._exploration.pace import Until
from mobile_explorer_core._exploration.rollback import Result
from mobile_explorer_core._exploration.route_walk import Hop, Walk
from mobile_explorer_core._language.names import Fit
from mobile_explorer_core._language.words import stems
from mobile_explorer_core._record.details import Outline
from mobile_explorer_core._safety.surroundings import is_content, is_settings_page, preference_rows
from mobile_explorer_core._safety.wording import closes_screen, names_a_place, plainly_commits
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, drag, main_list
from mobile_explorer_core._screens.screen import Screen


@dataclass(frozen=True, slots=True)
class Way:
    """How to get to where a control shows."""

    undone: tuple[Move, ...]
    """The agent's own moves to take back first, the latest first."""
    path: tuple[Link, ...]
    control: Control

    def describe(self) -> str:
        back = ("(scroll up)" if each.in_place else "(back)" for each in self.undone)
        return " › ".join([*back, *(link.control.name for link in self.path)])


class Search:
    """What is known of a control's whereabouts, from one screen. Probes add to it."""

    def __init__(self, explorer: Explorer, wanted: Wanted, start: Screen) -> None:
        self.wanted = wanted
        self.doubt = ""
        """Why what was found is left to the model."""
        self.is_hopeless = False
        """Several controls have that very name, so no probe can settle it."""
        self._explorer = explorer
        self._start = start
        self._names = Names(explorer)
        self._fitting: set[str] = set()

    @classmethod
    def begun(cls, explorer: Explorer, wanted: Wanted, start: Screen) -> "Search | None":
        """Only within an app: which app to open is the model's to say."""
        return None if explorer.memory.is_launcher(start) else cls(explorer, wanted, start)

    def way(self, settled: bool = True) -> Way | None:
        """To the one control that fits. Not `settled`: a probe is out, so more may yet be found."""
        name, self.doubt = self.wanted.name, ""
        matches = self._names.known(self.wanted, self._start.package)
        self._fitting = {each.control.label for each in matches}
        if not matches:
            return None
        ways = self._ways_to(matches)
        distinct = self._distinct(matches, ways)
        if len(distinct) > 1:
            self.doubt = several(name, [each.control.label for each in distinct])
            self.is_hopeless = distinct[0].fit == Fit.VERBATIM
            return None
        (match,) = distinct
        way, label = ways.get(match), match.control.label
        if way is None or not (way.undone or way.path):
            return None
        if not self._is_sure(match, settled):
            self.doubt = f"'{name}' was not there, and '{label}' may be something else"
            return None
        return way

    def outline(self, usual: Outline) -> Outline:
        """What helps a model most that has named this control. Call after `way`."""
        outliner = self._explorer.outliner
        return outliner.for_search(self._start, usual, self.wanted.name, self._fitting)

    def probe_during(self, call: Until) -> Result:
        """Aim the probes at the control, until it is found or the call is over."""
        with self._explorer.ranker.aimed_at(self.wanted.name):
            return self._explorer.explore(self._start, _UntilFound(self, call, self._explorer))

    def _is_sure(self, match: Match, settled: bool) -> bool:
        """Until nothing is left to probe, the control of that very name may still turn up."""
        control, fit = match.control, match.fit
        if fit >= Fit.SAME:
            return True
        if is_act(control) or self.wanted.action.sensitive:
            return False
        if fit == Fit.MEANING and (control.role not in ("button", "tab") or self.wanted.ends_plan):
            return False
        return fit == Fit.NEAR or (settled and self._nothing_is_left())

    def _nothing_is_left(self) -> bool:
        explorer, start = self._explorer, self._start
        with explorer.ranker.aimed_at(self.wanted.name):
            table = explorer.ranker.rank(start, None, explorer.depth)
        return all(
            e.skipped or explorer.gate.refusal(start, start.elements[e.element]) for e in table
        )

    def _ways_to(self, matches: Sequence[Match]) -> dict[Match, Way]:
        """The shortest that only navigates, from here or else from a page that we came through."""
        memory, ways = self._explorer.memory, dict[Match, Way]()
        came = tuple(reversed(_standing(memory.trunk)))
        for back, screen in enumerate([self._start, *(move.before for move in came)]):
            paths = dict(self._paths(screen))
            for match in matches:
                if match.node in paths:
                    ways.setdefault(match, Way(came[:back], paths[match.node], match.control))
        return ways

    def _paths(self, screen: Screen) -> Iterator[tuple[str, tuple[Link, ...]]]:
        app_map, view = self._explorer.memory.map, Place.of(screen)
        if (start := app_map.locate(view)) is None:
            return

        def is_usable(link: Link) -> bool:
            offered = link.source != start or link.control.key in view.by_key
            inside = app_map.place(link.target).package == view.package
            return link.replayable and offered and inside and not closes_screen(link.control.label)

        yield start, ()
        yield from ((path[-1].target, path) for path in app_map.paths(start, is_usable, REACH))

    def _distinct(self, matches: Sequence[Match], ways: dict[Match, Way]) -> list[Match]:
        """One row shows in several views of a scrolled page, and a tab on each of its pages."""
        app_map = self._explorer.memory.map
        entrances: dict[tuple[str, str], dict[Link | None, Match]] = {}
        for match in sorted(matches, key=lambda each: _length(ways.get(each))):
            control, way = match.control, ways.get(match)
            page = "" if control.role == "tab" else app_map.place(match.node).heading
            alike = entrances.setdefault((page, control.key), {})
            # Two items' pages have one heading, and differ in the tap that opens them.
            taps = [link for link in way.path if link.control.role != "list"] if way else []
            if not alike:
                alike[taps[-1] if taps else None] = match
            elif page and taps and not any(e and e.control == taps[-1].control for e in alike):
                alike[taps[-1]] = match
        return [match for alike in entrances.values() for match in alike.values()]


class WayWalk:
    """A way that nobody chose hop by hop, so that each hop must be one that a probe may make."""

    def __init__(self, way: Way, explorer: Explorer) -> None:
        self._explorer = explorer
        self._control = way.control
        self._to_undo = deque(way.undone)
        self._undone: Move | None = None
        finding, app_map = Finding(way.path, way.control, 0.0), explorer.memory.map
        self._walk = Walk(finding, False, app_map, switch_may_differ=True) if way.path else None

    def next_hop(self, screen: Screen) -> Hop | None:
        gate, undone, self._undone = self._explorer.gate, self._undone, None
        if undone and Place.of(screen).heading != Place.of(undone.before).heading:
            raise Surprise("Back led somewhere else")
        if self._to_undo:
            self._undone = self._to_undo.popleft()
            hop = _undoing(self._undone, screen)
        elif (
            self._walk is None
            or (onward := self._walk.next_hop(screen)) is None
            or self._walk.is_over
        ):
            return None
        else:
            hop, element = onward, screen.elements[onward.action.element or 0]
            if why := gate.refusal(screen, element) or self._whose(element, screen):
                raise Surprise(f"'{hop.name}' is for you to choose: {why}")
        if why := gate.obstacle(screen):
            raise Surprise(why)
        return hop

    def _whose(self, row: Element, screen: Screen) -> str:
        """Every contact's page has a "Delete", though the map may know of only one."""
        scorer, trunk = self._explorer.ranker.scorer, self._explorer.memory.trunk
        if not is_content(row, screen) or scorer.names(row.label):
            return ""
        # A goal that names another row means that row's page, unless the control has those words.
        rows = (e.label for e in screen.elements if e.role == "button" and scorer.names(e.label))
        own_words = stems(self._control.label)
        means_another = any(not (names_a_place(e) or stems(e) <= own_words) for e in rows)
        is_setting = not (is_act(self._control) or means_another)
        came_through = (screen, *(move.before for move in trunk))
        if is_setting and (preference_rows(screen) or any(map(is_settings_page, came_through))):
            return ""
        return f"other items may have a '{self._control.label}' too"


class _UntilFound:
    def __init__(self, search: Search, call: Until, explorer: Explorer) -> None:
        self.seconds_left = call.seconds_left
        self._search, self._call = search, call
        self._observations = explorer.memory.observations
        self._judged, self._found = len(self._observations), False

    def done(self) -> bool:
        if not self._found and len(self._observations) != self._judged:
            self._judged = len(self._observations)
            self._found = self._search.way(settled=False) is not None
        return self._found or self._call.done()


def _length(way: Way | None) -> float:
    return float("inf") if way is None else len(way.undone) + len(way.path)


def _standing(trunk: Sequence[Move]) -> list[Move]:
    """The agent's moves that Back, or a scroll up, would take back one by one."""
    standing: list[Move] = []
    for move in trunk:
        used, before, after = move.element, move.before, move.after
        returns = (
            at for at, e in enumerate(standing) if not e.in_place and resembles(e.before, after)
        )
        if after.package != before.package or (used and used.role == "tab"):
            standing = []
        elif move.action.kind == "swipe":
            if used and before.key != after.key:
                standing.append(move)
            elif move.action.direction == "down" and standing and standing[-1].in_place:
                standing.pop()
        elif resembles(before, after):
            continue
        elif (at := max(returns, default=None)) is not None:
            del standing[at:]
        elif used is None or plainly_commits(used):
            standing = []
        elif not before.layers.floating:  # Back from a menu's item lands beneath the menu.
            standing.append(move)
    return standing


def _undoing(move: Move, screen: Screen) -> Hop:
    if not move.in_place:
        return Hop(Action("back"), "(back)")
    start, end = move.action.point, move.action.end
    if (scroller := main_list(screen)) is None or start is None or end is None:
        raise Surprise("the list was not there")
    return Hop(drag(scroller, start[1] - end[1]), "(scroll up)")
