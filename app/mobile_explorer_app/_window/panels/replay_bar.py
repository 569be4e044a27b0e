"""Plays a recording, and jumps about in it."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QComboBox

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_text import clock_time
from mobile_explorer_app._window.presenters.run_shape import RunShape
from mobile_explorer_app._window.widgets.basic import Slider, label, named, row, tool_button
from mobile_explorer_app._window.widgets.icons import icon
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.workbench.commands import Commands

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)


class ReplayBar(Panel):
    def __init__(
        self, model: SessionModel, commands: Commands, problems: Callable[[], Iterable[int]]
    ) -> None:
        super().__init__(model.replaced, model.grew, model.ticked)
        self._model, self._commands = model, commands
        self._played_at, self._timed = 0.0, True
        self._timer = QTimer(self, interval=33)
        self._timer.timeout.connect(self._advance)
        self.speed = named(QComboBox(), "Replay speed", "Replay speed")
        for speed in _SPEEDS:
            self.speed.addItem(f"{speed}×", speed)
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.scrubber = named(Slider(), "Playhead")
        self.scrubber.valueChanged.connect(
            lambda seq: model.seek(seq, self.scrubber.isSliderDown())
        )
        self.position = label(tone="muted")
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.position.setFixedSize(
            self.fontMetrics().size(0, "Step 8888 of 8888 · 888:88.8").width(),
            self.fontMetrics().height(),
        )

        commands.next_rollback.setIcon(mark_icon("level1"))
        commands.next_problem.setIcon(mark_icon("failure"))
        commands.play.toggled.connect(self._play)
        commands.newest.triggered.connect(model.seek_end)
        commands.previous_event.triggered.connect(lambda: model.seek(model.playhead - 1))
        commands.next_event.triggered.connect(lambda: model.seek(model.playhead + 1))
        self._needing_events = [
            commands.play,
            commands.newest,
            commands.previous_event,
            commands.next_event,
        ]
        for back, on, targets, go in (
            (commands.previous_step, commands.next_step, self._steps, model.seek),
            (commands.previous_rollback, commands.next_rollback, self._rollbacks, model.reveal),
            (commands.previous_problem, commands.next_problem, problems, model.reveal),
        ):
            back.triggered.connect(partial(self._jump, targets, go, False))
            on.triggered.connect(partial(self._jump, targets, go, True))
            self._needing_events += [back, on]
        model.replaced.connect(lambda: commands.play.setChecked(False))
        for signal in (model.replaced, model.grew):
            signal.connect(self._enable)
        self._enable()

        moves = ("previous_step", "previous_event", "play", "next_event", "next_step", "newest")
        jumps = ("next_rollback", "next_problem")
        self._buttons = {
            name: tool_button(getattr(commands, name), with_text=name in jumps)
            for name in (*moves, *jumps, "fit_timeline")
        }
        buttons = list(self._buttons.values())
        middle = self.speed, self.scrubber, self.position
        layout = row(*buttons[: len(moves)], *middle, *buttons[len(moves) :], spacing=3)
        layout.setStretchFactor(self.scrubber, 1)
        self.setLayout(layout)

    def suit(self, shape: RunShape) -> None:
        self._timed = shape.times
        for each in (self.speed, self._buttons["play"], self._buttons["fit_timeline"]):
            each.setVisible(shape.times)
        self._buttons["next_rollback"].setVisible(shape.exploring)

    def refresh(self) -> None:
        model = self._model
        with QSignalBlocker(self.scrubber):
            self.scrubber.setRange(0, max(len(model.state.events) - 1, 0))
            self.scrubber.setValue(model.playhead)
        step = f"Step {model.step.number} of {len(model.state.steps)}" if model.step else ""
        clock = clock_time(model.time) if self._timed else ""
        self.position.setText(" · ".join(filter(None, (step, clock))))

    def _enable(self) -> None:
        self.scrubber.setEnabled(bool(self._model.state.events))
        for each in self._needing_events:
            each.setEnabled(bool(self._model.state.events))

    def _steps(self) -> Sequence[int]:
        return [step.started.seq for step in self._model.state.steps]

    def _rollbacks(self) -> Sequence[int]:
        attempts = (each for probe in self._model.state.probes() for each in probe.rollbacks)
        return [(each.finished or each.started).seq for each in attempts]

    def _jump(
        self, targets: Callable[[], Iterable[int]], go: Callable[[int], None], forwards: bool
    ) -> None:
        """To the nearest target in that direction, going round at the ends."""
        seqs = sorted(targets(), reverse=not forwards)
        here = self._model.playhead
        beyond = (seq for seq in seqs if (seq > here if forwards else seq < here))
        if seqs:
            go(next(beyond, seqs[0]))

    def _play(self, on: bool) -> None:
        self._commands.play.setIcon(icon("hold" if on else "play"))
        if on:
            if self._model.following:
                self._model.seek(0)
            self._played_at = time.monotonic()
            self._timer.start()
        else:
            self._timer.stop()

    def _advance(self) -> None:
        before, self._played_at = self._played_at, time.monotonic()
        played = (self._played_at - before) * self.speed.currentData()
        self._model.seek_time(self._model.time + played)
        if self._model.following:
            self._commands.play.setChecked(False)
