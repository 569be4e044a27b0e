"""Has an explorer learn what a recorded run had learnt, from that run's inputs."""

from collections.abc import Callable, Container, Iterable

from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.memory import Observation
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.gestures import Move, used_element
from mobile_explorer_core._screens.screen import Screen

#: The screens before and after an input.
Ends = Callable[[ev.InputStarted, ev.InputFinished], tuple[Screen, Screen]]


def recollect(
    explorer: Explorer, past: Iterable[ev.Event], kept: Container[int], ends: Ends
) -> None:
    """`kept` has the `seq` of each input whose effect stayed."""
    memory, depth = explorer.memory, 0
    memory.trunk.clear()
    for event in past:
        match event:
            case ev.StepStarted():
                memory.observations.clear()
            case ev.ProbeStarted():
                depth = 0
            case ev.InputStarted():
                started = event
            case ev.InputFinished() if started.role != "fork":
                before, after = ends(started, event)
                move = Move(before, started.action, used_element(started.action, before), after)
                (explorer.observe if started.seq in kept else explorer.chart)(move)
                if started.role == "probe":
                    depth += 1
                    memory.observations.append(Observation(after, depth))
                    if move.element:
                        memory.tried.on(before).add(move.element.key)
