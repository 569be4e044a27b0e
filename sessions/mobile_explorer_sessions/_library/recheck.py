"""Puts the steps of many sessions to a model, and keeps each answer in its session."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import get_args

from mobile_explorer_core._analysis.ask_again import Question, deciding_call, questions
from mobile_explorer_core._analysis.asker import UNREAD, Asker, is_refusal
from mobile_explorer_core._analysis.recheck import Change, RecheckedStep, askable_steps, rechecked
from mobile_explorer_core._basics.errors import ReasonerError, UsageError
from mobile_explorer_core._reasoners.interface.reasoner import Progress as LoadProgress
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._reasoners.served.endpoint import ModelUnnamedError
from mobile_explorer_core._record.annotations import KeptAnswer
from mobile_explorer_core._record.tape import request_of
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_core._wire.catalogue import CODECS, is_sendable
from mobile_explorer_sessions._store.annotations import recheck_row
from mobile_explorer_sessions._store.editing import annotate
from mobile_explorer_sessions._store.schema import MAX_NOTES
from mobile_explorer_sessions._store.session import Session

#: Told often how many steps are done, and of how many. It may raise, to stop the work.
Progress = Callable[[int, int], None]


@dataclass(slots=True)
class Recheck:
    steps: list[tuple[Path, RecheckedStep]] = field(default_factory=list)
    reused: int = 0
    """Answers kept by a recheck with the same set-up, which was cut short."""
    skipped: int = 0
    """Steps that left neither a prompt nor a screen to ask about."""
    in_our_words: int = 0
    """Steps that left no prompt, and were asked with ours."""
    refused: int = 0
    """Steps whose prompt the model turned down. Nothing is kept, so they are asked next time."""
    not_kept: dict[Path, str] = field(default_factory=dict)
    """Why a session could not take its answers."""

    def counts(self) -> dict[str, int]:
        tally = Counter(step.change for _, step in self.steps)
        return {"steps": len(self.steps), **{name: tally[name] for name in get_args(Change)}}


def recheck(
    paths: Sequence[Path],
    reasoner: Reasoner,
    settings: Settings,
    *,
    marked_only: bool = False,
    afresh: bool = False,
    progress: Progress = lambda done, of: None,
) -> Recheck:
    """Ask one step at a time, in order. `reasoner` is that of `settings`, and is loaded."""
    asker, result = Asker(reasoner, settings), Recheck()
    wanted = {path: _wanted(path, marked_only) for path in paths}
    steps = {path: {step for step, can in found.items() if can} for path, found in wanted.items()}
    total = sum(map(len, steps.values()))
    result.skipped = sum(map(len, wanted.values())) - total

    def poll() -> None:
        progress(len(result.steps), total)

    for path in filter(steps.get, steps):
        with Session(path) as session:
            said = session.annotations()
            kept = {
                x.step: x for x in session.kept_answers() if x.trial == asker.trial and x.resumable
            }
            for question in questions(session.state(), session, steps[path]):
                poll()
                if answer := None if afresh else kept.get(question.step.number):
                    result.reused += 1
                else:
                    try:
                        answer = _asked(asker, question, poll)
                        _keep(path, [answer], result)
                    except ReasonerError as error:
                        if not is_refusal(error):
                            raise
                        # Or no recheck would ever get past this step.
                        answer = _unanswered(asker, question, error)
                        result.refused += 1
                result.in_our_words += question.prompt is None
                result.steps.append((path, rechecked(question, answer, said)))
    # Another model may answer under the same name next time, and must not pass on these.
    for path, done in groupby(result.steps, itemgetter(0)):
        answers = (step.answer for _, step in done if step.answer.resumable)
        _keep(path, [replace(each, resumable=False) for each in answers], result)
    if result.refused == total > 0:
        raise ReasonerError(result.steps[0][1].answer.problem)
    return result


def loaded_model(
    paths: Sequence[Path], settings: Settings, progress: LoadProgress
) -> tuple[Reasoner, Settings]:
    """A server with no one model is asked for the one that the sessions' agent asked for."""
    reasoner = open_reasoner(settings)
    try:
        reasoner.load(progress)
    except BaseException as error:
        reasoner.close()
        names = set(map(_model_asked_for, paths)) if isinstance(error, ModelUnnamedError) else set()
        if len(names) != 1 or not (name := names.pop()):
            raise
        return loaded_model(paths, settings.changed(model_name=name), progress)
    return reasoner, settings


def _model_asked_for(path: Path) -> str:
    with Session(path) as session:
        state = session.state()
        calls = filter(None, (deciding_call(state, step) for step in state.steps))
        if not (sent := next((call.asked.sent for call in calls if call.asked.sent), "")):
            return ""
        request = request_of(session, sent, pictures=False)
    return (
        CODECS[request.api].model(request.path, request.body).strip()
        if is_sendable(request)
        else ""
    )


def last_recheck(path: Path) -> list[RecheckedStep]:
    """The latest that a session keeps, held against its marks and its verdict as they are now."""
    with Session(path) as session:
        answers, said = session.kept_answers(), session.annotations()
        latest = {each.step: each for each in answers if each.trial == answers[-1].trial}
        asked = questions(session.state(), session, latest) if latest else ()
        return [rechecked(each, latest[each.step.number], said) for each in asked]


def _wanted(path: Path, marked_only: bool) -> dict[int, bool]:
    with Session(path) as session:
        marked, found = session.annotations().right_actions, askable_steps(session.state(), session)
    return {step: can for step, can in found.items() if step in marked or not marked_only}


def _asked(asker: Asker, question: Question, poll: Callable[[], None]) -> KeptAnswer:
    reply = asker.ask(question, poll=poll)
    return KeptAnswer(
        asker.trial,
        question.step.number,
        asker.model,
        reply.raw[:MAX_NOTES],
        reply.action,
        reply.problem,
        reply.seconds or 0.0,
        time.time(),
        unread=reply.problem == UNREAD,
        resumable=True,
    )


def _unanswered(asker: Asker, question: Question, error: ReasonerError) -> KeptAnswer:
    step = question.step.number
    return KeptAnswer(asker.trial, step, asker.model, "", None, str(error), unread=True)


def _keep(path: Path, answers: list[KeptAnswer], result: Recheck) -> None:
    if answers and path not in result.not_kept:
        try:
            annotate(path, *map(recheck_row, answers))
        except UsageError as error:
            result.not_kept[path] = str(error)
