"""An explorer that goes back only as far as the next branch."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from mobile_explorer_core._control.early_exits import Stop
from mobile_explorer_core._exploration.explorer import Explorer, without
from mobile_explorer_core._exploration.pace import Until
from mobile_explorer_core._exploration.rollback import Result
from mobile_explorer_core._record.details import Candidate
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

#: Taken off a control's priority for each hop back to it. Going back takes time.
_COST_OF_A_HOP_BACK = 0.05
#: And for each tap that it lies deep. A wrong guess at the top then wastes one page, not a subtree.
#: The multilingual model guesses wrong more often, so with it a tap costs more.
_COST_OF_A_TAP, _COST_OF_A_MULTILINGUAL_TAP = 0.1, 0.2
#: A feed never ends.
_MOST_SCROLLS = 3


@dataclass(slots=True)
class _Stand:
    """A screen on the way out, from which a probe may branch off."""

    screen: Screen
    taps: int
    """How deep it is. Scrolls and the app's own icon do not count."""
    table: list[Candidate] = field(default_factory=list)
    spent: set[str] = field(default_factory=set)

    def best(self) -> Candidate | None:
        return next(
            (e for e in without(self.table, self.screen, self.spent) if not e.skipped), None
        )

    def reopen(self) -> None:
        """Allow another probe of each control that still has something unknown behind it."""
        unfinished = (each.element for each in self.table if each.frontier is not None)
        self.spent -= {self.screen.elements[index].key for index in unfinished}

    def priority(self, candidate: Candidate, cost_of_a_tap: float) -> float:
        """A scroll finishes the page that was paid for already."""
        is_scroll = self.screen.elements[candidate.element].role == "list"
        return candidate.priority - (0 if is_scroll else cost_of_a_tap * self.taps)


@dataclass
class BranchingExplorer(Explorer):
    #: Screens that move by themselves, so that a return to one could not be verified.
    _restless: set[str] = field(default_factory=set)

    def _search(self, start: Screen, until: Until) -> Result:
        trail: list[Move] = []
        stands = [_Stand(start, 0)]
        self._rank(stands, trail, until)
        links = self._links()
        while trail or (
            self._next_depth(stands, until) is not None and not self.ranker.has_enough(start)
        ):
            element = self._take_best(stands)
            if not trail:
                self.phone.hold("probe")
                if until.done() or not self._still_on(start):
                    return "restored"
            bans = self._bans()
            result = self._branch(element, stands, trail, until)
            if not trail:
                self.phone.stop.poll()
            self._just_failed = result == "failed"
            if result == "failed":
                return result
            if self._bans() > bans:
                self._rank(stands, trail, until)  # A side effect may have ruled out others too.
            if not trail and stands[0].best() is None and self._links() > links:
                # There may be time for the deeper controls that gave way to nearer ones.
                links = self._links()
                self._rank(stands, trail, until)
                stands[0].reopen()
        if stands[0].best() is None:
            # For the reasons why not.
            self._record_choice(start, without(stands[0].table, start, stands[0].spent), 1)
        return "restored"

    def _bans(self) -> int:
        return sum(len(each.harmful) for each in self.memory.map.apps.values())

    def _links(self) -> int:
        return self.memory.map.graph.number_of_edges()

    def _branch(
        self, first: Element, stands: list[_Stand], trail: list[Move], until: Until
    ) -> Result:
        """One probe: on from where `trail` ends, and back to where the next one begins."""
        start, depth = stands[0].screen, None
        with self._recorded_probe(start, first, by_person=False):
            # A Stop is raised again once the phone is back.
            with suppress(Stop):
                depth = self._go_out(first, stands, trail, until)
            if depth and self._go_back(depth, stands, trail):
                return self._finish("restored", depth)
            with self.phone.stop.deferred():
                result = self.rollback.run(start, trail) if trail else "unchanged"
            del stands[1:], trail[:]
            return self._finish(result)

    def _go_out(
        self, element: Element, stands: list[_Stand], trail: list[Move], until: Until
    ) -> int | None:
        """Hop on while the best control is on the screen reached. Returns where the next one is."""
        if trail:
            self.phone.hold("probe")
            if until.done() or not self._still_on(stands[-1].screen):
                return None
        while self._hop(stands[0].screen, element, trail, taps := self._taps(stands[-1], element)):
            # What this hop taught may rule out its neighbours.
            self._rank(stands, trail[:-1], until)
            stands.append(_Stand(trail[-1].after, taps))
            if self._leads_on(trail[-1]):
                self._rank(stands, trail, until)
            if (depth := self._next_depth(stands, until)) != len(trail):
                return depth
            element = self._take_best(stands)
        # A refused input leaves the phone where it was, so the next best may be tried.
        return self._next_depth(stands, until) if len(stands) > len(trail) else None

    def _go_back(self, depth: int, stands: list[_Stand], trail: list[Move]) -> bool:
        """False, with `trail` still good for a full rollback, if that screen is not reached."""
        with self.phone.stop.deferred():
            if depth < len(trail) and not self.rollback.retreat(trail, depth):
                self._restless.add(stands[depth].screen.key)
                return False
        del stands[depth + 1 :], trail[depth:]
        return True

    def _rank(self, stands: list[_Stand], trail: list[Move], until: Until) -> None:
        stand = stands[len(trail)]
        stand.table = self._table(stands[0].screen, trail, until, self.depth - stand.taps)
        scrolls = [hop for hop in trail[-_MOST_SCROLLS:] if hop.action.kind == "swipe"]
        for at, each in enumerate(stand.table):
            element = stand.screen.elements[each.element]
            too_far = element.role == "list" and len(scrolls) == _MOST_SCROLLS
            if too_far or self._taps(stand, element) > self.depth:
                stand.table[at] = replace(each, skipped=each.skipped or "it lies too deep")

    def _next_depth(self, stands: list[_Stand], until: Until) -> int | None:
        """After how many hops of the trail the best control lies that there is time for."""
        tip = len(stands) - 1
        in_time = not until.done() and until.seconds_left() > self.pace.cost(tip + 1)
        if not in_time or (tip and self.ranker.has_enough(stands[0].screen)):
            return None
        tap = _COST_OF_A_MULTILINGUAL_TAP if self.ranker.scorer.is_multilingual else _COST_OF_A_TAP
        priorities = {
            depth: stand.priority(best, tap) - _COST_OF_A_HOP_BACK * (tip - depth)
            for depth, stand in enumerate(stands)
            if (best := stand.best())
            and (depth in (0, tip) or stand.screen.key not in self._restless)
            and (depth in (0, tip) or not stand.screen.layers.floating)
        }
        return max(reversed(priorities), key=priorities.__getitem__, default=None)

    def _take_best(self, stands: list[_Stand]) -> Element:
        stand = stands[-1]
        best = stand.best()
        assert best is not None
        element = stand.screen.elements[best.element]
        table = without(stand.table, stand.screen, stand.spent)
        self._record_choice(stand.screen, table, len(stands), self._taps(stand, element))
        stand.spent.add(element.key)
        return element

    def _taps(self, stand: _Stand, element: Element) -> int:
        is_free = element.role == "list" or self.memory.is_launcher(stand.screen)
        return stand.taps + (not is_free)
