"""What a crawl saw happen: which input led from which state to which."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from mobile_explorer_core._devices.recording.folder import Event, Input, State, read_folder
from mobile_explorer_core._screens.actions import ActionKind
from mobile_explorer_core._screens.tree import Bounds

#: DroidBot acts every few seconds. After a longer gap, events are missing.
_LONGEST_GAP_SECONDS = 20
_LAUNCH = re.compile(r"am start\b.*?([\w.]+)/")
_HOME_APP = re.compile(r"launcher|\.home$|trebuchet", re.IGNORECASE)
#: DroidBot names the content that a scroll reveals; an action names the finger's direction.
_FINGER = {"up": "down", "down": "up", "left": "right", "right": "left"}
_KEYS: dict[str, ActionKind] = {"BACK": "back", "ENTER": "enter"}


class Move(NamedTuple):
    kind: ActionKind
    bounds: Bounds | None = None
    detail: str = ""
    """The text typed, or the direction swiped."""


class Crawl:
    def __init__(self, folder: Path) -> None:
        self.states, events = read_folder(folder)
        self.moves: dict[str, dict[Move, Counter[str]]] = {}
        """For each state and move, how often each outcome followed."""
        launches = []
        for event, outcomes in _with_outcomes(events):
            known = [id for id in outcomes if id in self.states]
            if launch := _LAUNCH.match((event.event.intent or "")[:500]):
                launches.append((launch[1], event.start_state, known))
            elif known and event.start_state in self.states and (move := _move(event.event)):
                moves = self.moves.setdefault(event.start_state, {})
                moves.setdefault(move, Counter())[known[0]] += 1

        packages = [state.package for state in self.states.values()]
        self.package = _commonest(
            [package for package, _, _ in launches]
            or [package for package in packages if not _HOME_APP.search(package)]
            or packages
        )
        starts = Counter(id for _, id, _ in launches)
        homes = (id for id, state in self.states.items() if self.is_home(state))
        self.homes = sorted(homes, key=lambda id: -starts[id])
        """The home app's screens, first those from which the crawl most often launched."""
        landings = [
            next((id for id in known if not self.is_home(self.states[id])), "")
            for package, _, known in launches
            if package == self.package
        ]
        own = [id for id, state in self.states.items() if state.package == self.package]
        self.landing = _commonest([id for id in landings if id] or own[:1])
        """What a launch most often led to, or else the app's first screen. Empty if neither."""

    def is_home(self, state: State) -> bool:
        return state.package != self.package and bool(_HOME_APP.search(state.package))

    def coverage(self) -> str:
        moves = [move for each in self.moves.values() for move in each]
        taps = sum(move.kind == "tap" for move in moves)
        backs = sum(Move("back") in each for each in self.moves.values())
        others = len(moves) - taps - backs
        return (
            f"recorded screens: {len(self.states)}, taps: {taps}, Backs: {backs}, other: {others}"
        )


def _commonest(values: list[str]) -> str:
    return Counter(values).most_common(1)[0][0] if values else ""


def _with_outcomes(events: list[Event | None]) -> Iterator[tuple[Event, list[str]]]:
    """Each event with the states that followed it, the more settled first."""
    for event, following in zip_longest(events, events[1:]):
        if event is None:
            continue
        settled = following.start_state if following and _unbroken(event, following) else None
        yield event, [id for id in (settled, event.stop_state) if id]


def _unbroken(event: Event, following: Event) -> bool:
    first, second = event.time, following.time
    if first is None or second is None:
        return True
    return (second - first).total_seconds() <= _LONGEST_GAP_SECONDS


def _move(given: Input) -> Move | None:
    match given.event_type:
        case "touch" if given.bounds:
            return Move("tap", given.bounds)
        case "long_touch" if given.bounds:
            return Move("long_press", given.bounds)
        case "set_text":
            return Move("type", given.bounds, given.text or "")
        case "scroll" if finger := _FINGER.get((given.direction or "").lower()):
            return Move("swipe", given.bounds if given.view else None, finger)
        case "key" if kind := _KEYS.get((given.name or "").upper()):
            return Move(kind)
    return None
