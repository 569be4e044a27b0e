"""A run at a glance: its first wrong step, and what went wrong."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.widgets.basic import flattened, row
from mobile_explorer_app._window.widgets.cause_page import LONGEST_PREAMBLE, write_cause
from mobile_explorer_app._window.widgets.frame_view import FrameView, Scene, captioned, step_scene
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_core._analysis.abridging import cut
from mobile_explorer_core._analysis.diagnosis import Diagnosis, diagnose
from mobile_explorer_core._analysis.step_actions import chosen_action
from mobile_explorer_core._analysis.transcript import TranscriptStep, transcript_step
from mobile_explorer_core._analysis.views import has_picture
from mobile_explorer_sessions import LibraryEntry, Session

_MOST_PROBLEMS = 30  # The opened session lists them all.
_LONGEST_REASONING = 700


@dataclass(frozen=True, slots=True)
class _Glance:
    diagnosis: Diagnosis
    scene: Scene
    step: TranscriptStep | None = None
    """The first wrong one, or else the last."""


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._entry: LibraryEntry | None = None
        self._screen, self._words = FrameView("The first wrong step"), PageView("About the run")
        self.setLayout(row(self._screen, self._words, shares=(1, 6)))
        self._screen.setMinimumWidth(150)
        self._take(None, "")

    def present(self, entry: LibraryEntry | None) -> None:
        if entry == self._entry:
            return
        self._entry = entry
        self._take(entry, entry.problem if entry else "")
        if entry and not entry.problem:
            done = partial(self._take, entry)
            run_job(self, partial(_glance, entry), done, done)

    def _take(self, entry: LibraryEntry | None, glance: _Glance | str) -> None:
        if entry != self._entry:
            return
        page = Page()
        if entry is None:
            page.aside("Choose a run to see where it went wrong. Double-click to open it there.")
        else:
            page.text(flattened(entry.goal or entry.name, LONGEST_PREAMBLE), strong=True)
            verdict = (entry.verdict or "").title()
            which = " · ".join(filter(None, (entry.task, entry.model)))
            page.facts([("Run", which), (verdict, entry.reason), ("Error", entry.error)])
            write_cause(page, entry.cause, entry.opinions, entry.verdict == "failed")
        if isinstance(glance, str):
            page.aside(glance)
        else:
            found = glance.diagnosis
            if glance.step:
                page.heading(f"Step {glance.step.step}")
                page.text(cut(" ".join(glance.step.reasoning.split()), _LONGEST_REASONING))
                page.text(f"▸ {glance.step.action}", strong=True)
            page.heading("Problems" if found.problems else "No problems found")
            for each in found.problems[:_MOST_PROBLEMS]:
                page.text(f"Step {each.step} · {each.text}")
        if entry and len(entry.goal) > LONGEST_PREAMBLE:
            page.heading("The whole goal")
            page.text(entry.goal)
        self._words.display(page)
        scene = Scene() if isinstance(glance, str) else glance.scene
        self._screen.display(scene)
        if not isinstance(glance, str) or entry is None:
            self._screen.setVisible(scene.frame is not None)


def _glance(entry: LibraryEntry) -> _Glance:
    with Session(entry.path) as session:
        state, said = session.state(), session.annotations()
        found = diagnose(state, session, said)
        if not state.steps:
            return _Glance(found, Scene())
        step = state.steps[min(entry.first_wrong_step or len(state.steps), len(state.steps)) - 1]
        gestures = captioned(
            (f"Step {step.number}", chosen_action(step), "action"),
            ("Right", said.right_actions.get(step.number), "person"),
        )
        pictured = has_picture(step.started.screen, state)
        scene = step_scene(state, session, step, gestures) if pictured else Scene()
        return _Glance(found, scene, transcript_step(state, step))
