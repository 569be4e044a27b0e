"""What a run holds on to as it goes on."""

import gc
import weakref
from dataclasses import replace

import pytest

from mobile_explorer_core._exploration import memory
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from tests.support.engine_run import Phone, play


@pytest.mark.slow
def test_the_screens_that_a_run_has_left_behind_are_let_go():
    alive, counts = weakref.WeakSet(), []

    class Counted(Phone):
        def capture(self):
            screen = super().capture()
            alive.add(screen := replace(screen, frame=Frame(screen.frame.data)))
            return screen

    def hear(event):
        if isinstance(event, ev.StepStarted) and event.step in (5, 21):
            gc.collect()
            counts.append(len(alive))

    moves = ["Battery", Action("back")] * 10
    play("Look around", moves, Counted("Settings"), hear=hear, agent="sequential")
    assert counts[1] <= counts[0]


def test_only_so_many_moves_are_remembered():
    screen, remembered = Phone("Settings").screen(), memory.Memory(memory.AppMap())
    for number in range(200):
        remembered.follow(memory.Move(screen, Action("tap", (number, 0)), None, screen))
    kept = [move.action.point[0] for move in remembered.trunk]
    assert len(kept) < 100 and kept == list(range(200 - len(kept), 200))
