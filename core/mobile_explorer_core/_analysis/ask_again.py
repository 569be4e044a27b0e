"""A recorded step as a question that can be put again, with no phone."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, takewhile
from typing import Any

from pydantic import TypeAdapter, ValidationError

from mobile_explorer_core._reasoners.interface.outside_prompt import OutsidePrompt, answer_options
from mobile_explorer_core._record.details import ELEMENTS, OUTLINE, PROMPT, Outline
from mobile_explorer_core._record.events import ModelAnswered, ModelAsked
from mobile_explorer_core._record.request import (
    FRAMES_KEPT,
    NO_CHANGE,
    Message,
    ModelInfo,
    Prompt,
    Request,
    Turn,
)
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import ModelCall, RunState, Step
from mobile_explorer_core._record.tape import request_of
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings, parse_settings
from mobile_explorer_core._wire.catalogue import is_sendable

_OPTIONS = TypeAdapter(dict[str, Any])


@dataclass(frozen=True, slots=True)
class Question:
    step: Step
    request: Request
    prompt: Prompt | None
    """As it was sent. None if the record lacks it, as an imported one may."""
    answered: ModelAnswered | None
    asked_of: ModelInfo
    outside: bool
    """Another agent than ours asked it, so only `prompt` says how."""


def question_at(state: RunState, blobs: Blobs, step: int) -> Question:
    return _question(state, blobs, state.steps[step - 1], recorded_request(state, blobs, step))


def questions(state: RunState, blobs: Blobs, steps: Container[int]) -> Iterator[Question]:
    """The same for many steps, in order, reading the record once."""
    made = requests(state, blobs)
    next_made = next(made, None)
    for step in state.steps:
        request = None
        while next_made and next_made[0].step <= step.number:
            if next_made[1].purpose == "act" and not next_made[1].correction:
                request = next_made[1]
            next_made = next(made, None)
        if step.number in steps:
            yield _question(
                state, blobs, step, request or _rebuilt_request(state, blobs, step.number)
            )


def deciding_call(state: RunState, step: Step) -> ModelCall | None:
    """Ours is the first that was answered, since any later one only corrects that reply.

    Another agent may plan in one call and choose in the next.
    """
    calls = [call for call in step.calls if call.asked.purpose == "act"]
    answered = [call for call in calls if call.answered]
    if state.driver == "engine":
        return next(iter(answered or calls[-1:]), None)
    chose = [call for call in answered if call.answered and call.answered.action]
    return next(reversed(chose or answered or calls), None)


def _question(state: RunState, blobs: Blobs, step: Step, request: Request) -> Question:
    call, outside = deciding_call(state, step), state.driver != "engine"
    prompt = _as_sent(blobs, call.asked) if call else None
    if prompt and not prompt.messages:
        prompt = None
    if prompt and outside:
        # Points in a reply may count the pixels of the picture that the agent sent.
        sent = [x for message in prompt.messages for x in message.parts if isinstance(x, Frame)]
        short, long = sorted((sent[-1] if sent else request.frame).size)
        request = replace(request, resolution=(short, long))
    model = state.started.model if state.started else ModelInfo("unknown")
    return Question(step, request, prompt, call.answered if call else None, model, outside)


def _as_sent(blobs: Blobs, asked: ModelAsked) -> Prompt:
    taped = asked.sent or asked.conversation
    request = request_of(blobs, taped) if taped else None
    if request and is_sendable(request):
        return OutsidePrompt.of(request, whole=bool(asked.sent))
    return recorded_prompt(blobs, asked.prompt)


def recorded_prompt(blobs: Blobs, sha: str) -> Prompt:
    recorded = PROMPT.load(blobs, sha)
    messages = tuple(
        Message(role, tuple(Frame(blobs.blob(p.image)) if p.image else p.text for p in parts))
        for (_, role), parts in groupby(recorded.parts, lambda part: (part.message, part.role))
    )
    # There may be no options, or ones that were cut short when they were recorded.
    with suppress(ValidationError):
        options = answer_options(_OPTIONS.validate_json(recorded.options))
        return OutsidePrompt(messages, options=options)
    return Prompt(messages, recorded.grammar)


def recorded_request(state: RunState, blobs: Blobs, step: int) -> Request:
    """The step's last request for an action, leaving aside those that correct a reply."""
    made = [
        request
        for asked, request in takewhile(lambda call: call[0].step <= step, requests(state, blobs))
        if asked.step == step and request.purpose == "act" and not request.correction
    ]
    return made[-1] if made else _rebuilt_request(state, blobs, step)


def requests(state: RunState, blobs: Blobs) -> Iterator[tuple[ModelAsked, Request]]:
    """Each as it was made. Older sessions and other agents' have none."""
    picture = lru_cache(2 * FRAMES_KEPT)(lambda sha: Frame(blobs.blob(sha)) if sha else None)
    history: tuple[Turn, ...] = ()
    for call in (call for step in state.steps for call in step.calls):
        if made := PROMPT.load(blobs, call.asked.prompt).made_from:
            new = (
                replace(each.turn, frame=picture(each.frame), result=each.effect)
                for each in made.turns
            )
            history = (*history[: made.shared_turns], *new)
            frame = picture(made.frame) or made.request.frame
            yield call.asked, replace(made.request, frame=frame, history=history)


def _rebuilt_request(state: RunState, blobs: Blobs, step: int) -> Request:
    chosen = state.steps[step - 1]
    screen = chosen.started.screen
    # Another agent's settings are its own, whatever they are called.
    stored = state.settings_at(chosen.started.seq) if state.driver == "engine" else {}
    settings = parse_settings({k: v for k, v in stored.items() if k in Settings.model_fields})
    outline = OUTLINE.load(blobs, chosen.hints.guidance) if chosen.hints else Outline()
    asked = PROMPT.load(blobs, chosen.calls[0].asked.prompt) if chosen.calls else None
    return Request(
        state.started.goal if state.started else "",
        Frame(blobs.blob(screen.frame)),
        ELEMENTS.load(blobs, screen.elements),
        app=asked.app if asked else screen.package,
        screen_title=screen.title,
        history=tuple(_rebuilt_history(state, blobs, step)),
        hints=outline.given,
        routes=outline.routes,
        apps=asked.apps if asked else (),
        picture=settings.resolved_agent().picture,
        resolution=settings.picture_size(),
    )


def _rebuilt_history(state: RunState, blobs: Blobs, step: int) -> list[Turn]:
    """The turns before a step, leaving out those whose action was dropped."""
    dropped = {note.step for note in state.notes if note.kind == "dropped"}
    acted = [each for each in state.steps[: step - 1] if each.action and each.number not in dropped]
    turns = []
    for position, each in enumerate(acted):
        answers = [call.answered for call in each.calls if call.answered]
        own = next((answer for answer in answers if answer.action == each.action), None)
        recent = position >= len(acted) - FRAMES_KEPT
        if each.action is not None:
            turns.append(
                Turn(
                    each.action,
                    each.started.screen.title,
                    raw=own.raw if own else "",
                    thought=own.thought if own else "",
                    result=_result(each),
                    frame=Frame(blobs.blob(each.started.screen.frame)) if recent else None,
                    unchanged=_is_unchanged(each),
                )
            )
    return turns


def _is_unchanged(step: Step) -> bool:
    last = step.inputs[-1].finished if step.inputs else None
    same = last and last.screen and last.screen.elements == step.started.screen.elements
    return bool(same and last and not last.message)


def _result(step: Step) -> str:
    last = step.inputs[-1].finished if step.inputs else None
    said = [c.answered.thought for c in step.calls if c.asked.purpose == "summarise" and c.answered]
    result = (last.message if last else "") or (NO_CHANGE if _is_unchanged(step) else "")
    return "; ".join(filter(None, (result, *said)))
