"""A rollback: both frames, where they differ, each test's verdict, and the way back."""

from bisect import bisect_right
from functools import partial

from PySide6.QtCore import Qt

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_categories import probe_in_question
from mobile_explorer_app._window.presenters.event_text import narrate
from mobile_explorer_app._window.widgets.basic import column, holding, label, row
from mobile_explorer_app._window.widgets.frame_view import FrameView, Scene
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.widgets.pictures import read_frame
from mobile_explorer_core._analysis.what_if import other_tests
from mobile_explorer_core._record.events import ScreenChecked
from mobile_explorer_core._record.state import Probe
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.pixels import changed_regions
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds
from mobile_explorer_core._screens.verdict import Verdict

_TESTS = {True: "✓ agree", False: "✗ differ", None: "not tested"}


class RollbackTab(Panel):
    def __init__(self, model: SessionModel) -> None:
        super().__init__(model.settled, model.grew)
        self._model = model
        self._check: ScreenChecked | None = None
        self.expected, self.actual = FrameView("Expected screen"), FrameView("Screen found")
        sides = []
        for title, view in (("Expected", self.expected), ("Found", self.actual)):
            heading = label(title, "muted")
            heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
            sides.append(column(heading, view, spacing=0))
        self._frames = holding(row(*sides))
        self.view = PageView("Rollback")
        self.setLayout(column(self._frames, self.view, spacing=3, shares=(6, 5)))

    def refresh(self) -> None:
        model, event = self._model, self._model.selected
        probe = probe_in_question(model.state, event) if event else None
        check = event if isinstance(event, ScreenChecked) else self._check_of(probe)
        if check and check is not self._check:
            self._show_frames(check)
        self._check = check
        self._frames.setVisible(check is not None)
        page = Page()
        if check:
            _write_verdict(page, check.verdict)
        if probe:
            self._write_probe(page, probe)
        if not page.parts:
            page.aside("Select a probe or a rollback, or press F7 for the next one.")
        self.view.display(page)

    def _show_frames(self, check: ScreenChecked) -> None:
        frames = [read_frame(self._model.blobs, sha) for sha in (check.expected, check.actual)]

        def mark(regions: tuple[Bounds, ...]) -> None:
            if check is self._check:
                for view, frame in zip((self.expected, self.actual), frames, strict=True):
                    view.display(Scene(frame, differences=regions))

        self._check = check
        mark(check.verdict.regions)
        if check.verdict.pixels is None and check.expected != check.actual:
            run_job(self, partial(_differences, *frames), mark, lambda _: None)

    def _check_of(self, probe: Probe | None) -> ScreenChecked | None:
        """The probe's latest check at the playhead, or else its first."""
        if probe is None:
            return None
        checks = self._model.state.checks
        first, passed = (
            bisect_right(checks, seq, key=lambda check: check.seq)
            for seq in (probe.started.seq, self._model.playhead)
        )
        position = max(first, passed - 1)
        check = checks[position] if position < len(checks) else None
        return check if check and (not probe.finished or check.seq < probe.finished.seq) else None

    def _write_probe(self, page: Page, probe: Probe) -> None:
        end = probe.finished.seq if probe.finished else len(self._model.state.events)
        for effect in self._model.state.side_effects:
            if probe.started.seq < effect.seq <= end:
                page.text(narrate(effect), strong=True)
        page.heading("Probe")
        page.text(" › ".join(hop.started.action.describe() for hop in probe.path))
        for attempt in probe.rollbacks:
            page.heading(f"Level {attempt.started.level}")
            for number, hop in enumerate(attempt.inputs, 1):
                led = f" → {narrate(hop.finished)}" if hop.finished else ""
                page.text(f"{number}. {hop.started.action.describe()}{led}")
            if attempt.finished:
                page.text(narrate(attempt.finished), strong=True)


def _differences(expected: Frame, actual: Frame) -> tuple[Bounds, ...]:
    """For an agent that did not compare the pixels itself."""
    if expected.size != actual.size:
        return ()
    return tuple(changed_regions(Screen(expected, (), "", ""), actual.sketch))


def _write_verdict(page: Page, verdict: Verdict) -> None:
    page.text("Judged the same screen" if verdict.same else "Judged different", strong=True)
    within = verdict.distance <= verdict.delta
    bits = f"{verdict.distance} {'≤' if within else '>'} δ = {verdict.delta}"
    hashes = f"{_TESTS[within]} ({bits})"
    if other_tests(verdict) is None:
        page.facts([("By pHash alone", hashes), ("Why", verdict.reason if within else "")])
    else:
        others = ("Trees", _TESTS[verdict.tree]), ("Pixels", _TESTS[verdict.pixels])
        page.facts([("pHashes", hashes), *others, ("Why", verdict.reason)])
