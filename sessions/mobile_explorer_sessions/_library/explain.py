"""Gets a model's opinion on each of some failed runs, and keeps it in their sessions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mobile_explorer_core._analysis.asker import is_refusal
from mobile_explorer_core._analysis.diagnosis import diagnose
from mobile_explorer_core._analysis.explainer import Case, Explainer, UnreadableOpinionError
from mobile_explorer_core._analysis.transcript import transcript
from mobile_explorer_core._basics.errors import ReasonerError, UsageError
from mobile_explorer_core._record.annotations import Annotations, Cause
from mobile_explorer_core._record.state import RunState
from mobile_explorer_sessions._library.review import Review, full_review, own_review
from mobile_explorer_sessions._store.annotations import opinion_row
from mobile_explorer_sessions._store.editing import annotate
from mobile_explorer_sessions._store.session import Session


@dataclass(frozen=True, slots=True)
class Explained:
    path: Path
    opinion: Cause | None = None
    marked: Cause | None = None
    """What a person said, which the model was not shown."""
    reused: bool = False
    skipped: str = ""
    """Why there was nothing to explain."""
    problem: str = ""
    """Why there is no opinion, or why it was not kept."""

    @property
    def same_step(self) -> bool | None:
        """Whether it is within one step of the person's. None if there is nothing to compare."""
        if not (self.opinion and self.marked and self.marked.step):
            return None
        return self.opinion.step is not None and abs(self.opinion.step - self.marked.step) <= 1

    @property
    def same_cause(self) -> bool | None:
        # A marked action says where, and not why.
        if not (self.opinion and self.marked) or self.marked.kind == "wrong_action":
            return None
        return self.opinion.kind.casefold() == self.marked.kind.casefold()


def explain(
    paths: Sequence[Path],
    explainer: Explainer,
    afresh: bool = False,
    poll: Callable[[], None] = lambda: None,
) -> Iterator[Explained]:
    """A run that has this model's opinion is not sent again, unless `afresh`."""
    for path in paths:
        poll()
        with Session(path) as session:
            live, state = session.live, session.state()
            review = own_review(session, state)
            marked = review.diagnosis.conduct.marked
            kept = [x for x in review.annotations.opinions if x.author == explainer.model]
            if skipped := "It is still running." if live else _why_not(state, review):
                yield Explained(path, skipped=skipped)
            elif kept and not afresh:
                yield Explained(path, kept[0], marked, reused=True)
            else:
                yield _asked(explainer, path, _case(session, state, review), marked, poll)


def agreement(results: Sequence[Explained]) -> str:
    """With the person's marks, in a sentence. Empty if there are none."""
    steps = [each.same_step for each in results if each.same_step is not None]
    causes = [each.same_cause for each in results if each.same_cause is not None]
    parts = ("on the step", steps), ("on the cause", causes)
    told = ", and ".join(f"{what} in {sum(hits)} of {len(hits)}" for what, hits in parts if hits)
    return told and f"It agrees with your marks {told}."


def _why_not(state: RunState, review: Review) -> str:
    verdict = review.annotations.verdict
    if verdict and verdict.passed:
        return "It passed."
    if not state.steps:
        return "It has no steps."
    done = state.finished and state.finished.outcome == "done"
    if done and not (verdict or review.cause):
        return "It says that it is done, and has no verdict. If it failed, judge it so."
    return ""


def _case(session: Session, state: RunState, review: Review) -> Case:
    verdict, finished = review.annotations.verdict, state.finished
    unmarked = diagnose(state, session, Annotations(verdict)).problems
    ended = (
        f"It ended as {finished.outcome}. {finished.error or ''}" if finished else "It broke off."
    )
    passed = []
    if divergence := full_review(session, state, review).divergence:
        with Session(divergence.passed) as other:
            passed = transcript(other.state())
    return Case(
        state.started.goal if state.started else "",
        (verdict.reason if verdict else "") or ended.strip(),
        transcript(state, unmarked),
        passed,
    )


def _asked(
    explainer: Explainer, path: Path, case: Case, marked: Cause | None, poll: Callable[[], None]
) -> Explained:
    try:
        opinion = explainer.opinion(case, poll)
    except ReasonerError as error:
        if not (isinstance(error, UnreadableOpinionError) or is_refusal(error)):
            raise
        return Explained(path, marked=marked, problem=str(error))
    try:
        annotate(path, opinion_row(opinion))
    except UsageError as error:
        return Explained(path, opinion, marked, problem=f"The opinion was not kept. {error}")
    return Explained(path, opinion, marked)
