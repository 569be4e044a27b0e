"""What our own agent asked and was told, to be told again for the same question."""

import time
from collections.abc import Mapping
from dataclasses import replace

from mobile_explorer_core._analysis.ask_again import recorded_prompt, requests
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS, read_prompt_file
from mobile_explorer_core._reasoners.navigator import Navigator
from mobile_explorer_core._reasoners.prompting.trimming import (
    with_latest_pictures,
    without_system_role,
)
from mobile_explorer_core._reasoners.registry import runs_as
from mobile_explorer_core._record.events import ModelAnswered
from mobile_explorer_core._record.request import Prompt, Reply, Request
from mobile_explorer_core._record.state import ModelCall
from mobile_explorer_core._replay.clocks import Period
from mobile_explorer_core._replay.prompt_match import Content, PromptMatcher
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.volatile import Bindings, Volatile
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings


class TapedDialogue:
    def __init__(self, tape: Tape, settings: Settings, volatile: Volatile) -> None:
        self._tape = tape
        model, recorded = tape.started.model, tape.started.settings
        kind = runs_as(str(recorded.get("model")))
        self._reads_replies = kind is not None and model.dialect in DIALECTS
        # A file that a session names is never read, and a reasoner of one's own is not here.
        unknown = recorded.get("prompt_file") and not settings.prompt_file
        self._knows_prompts = not unknown and (self._reads_replies or model == Navigator.info)
        instructions = read_prompt_file(settings.prompt_file) if settings.prompt_file else ""
        dialect = DIALECTS.get(model.dialect, DIALECTS["indexed"])
        image_tokens = settings.image_tokens if kind == "local" else None
        self._dialect = dialect(instructions, settings.context_size, image_tokens)
        self._matcher = PromptMatcher(volatile, tape.blobs, same_pictures=True)
        self._requests = requests(tape.state, tape.blobs)
        self._latest: tuple[int, Request] | None = None
        self._began = time.time()

    def prompt(self, request: Request) -> Prompt:
        return self._dialect.prompt(request)

    def difference(self, call: ModelCall, prompt: Prompt) -> list[str]:
        """The lines of a diff from the recorded prompt; none if it is the same."""
        request = None if self._knows_prompts else self._request(call)
        old = (
            self._dialect.prompt(request)
            if request
            else recorded_prompt(self._tape.blobs, call.asked.prompt)
        )
        was = Content.of(old.messages, "", self._tape.period(call.asked))
        now = Period(self._began, time.time())
        versions = [Content.of(x.messages, "", now) for x in (prompt, _as_fitted(prompt, old))]
        if any(self._matcher.match(was, each, Bindings()) for each in versions):
            return []
        return self._matcher.explain(was, versions[0], Bindings())

    def reply(self, call: ModelCall, request: Request) -> Reply:
        """A model's text is read anew, so that a change to its dialect shows."""
        answer = call.answered
        assert answer
        if self._reads_replies and not answer.problem:
            return replace(self._dialect.parse(answer.raw, request), seconds=answer.seconds)
        return _as_read(answer)

    def reply_elsewhere(self, call: ModelCall, request: Request) -> Reply | None:
        """On a live phone, a route may have another number. None if it is not offered at all."""
        assert call.answered
        reply, recorded = _as_read(call.answered), self._request(call)
        if reply.action is None or reply.action.route is None:
            return reply
        routes = dict(enumerate(recorded.routes if recorded else ()))
        taken, offered = routes.get(reply.action.route), [each.labels for each in request.routes]
        if taken is None or taken.labels not in offered:
            return None
        return replace(reply, action=replace(reply.action, route=offered.index(taken.labels)))

    def _request(self, call: ModelCall) -> Request | None:
        """Calls are asked for in their order."""
        while self._latest is None or self._latest[0] < call.asked.seq:
            if (made := next(self._requests, None)) is None:
                return None
            self._latest = made[0].seq, made[1]
        return self._latest[1] if self._latest[0] == call.asked.seq else None


def with_password(reply: Reply, step: int, passwords: Mapping[int, str]) -> Reply:
    """Each masked text that it types gets the next password, from that of `step` on."""
    coming = [passwords[each] for each in sorted(passwords) if each >= step]

    def revealed(action: Action) -> Action:
        if action.kind != "type" or MASK not in action.text or not coming:
            return action
        return replace(action, text=action.text.replace(MASK, coming.pop(0)))

    action = reply.action and revealed(reply.action)
    return replace(reply, action=action, then=tuple(map(revealed, reply.then)))


def _as_read(answer: ModelAnswered) -> Reply:
    read = Reply(answer.action, answer.raw, answer.thought, answer.problem, answer.seconds)
    return replace(read, then=answer.then, note=answer.note)


def _as_fitted(prompt: Prompt, recorded: Prompt) -> Prompt:
    """Within the limits that the recorded server turned out to have."""
    pictures = sum(isinstance(part, Frame) for each in recorded.messages for part in each.parts)
    prompt = with_latest_pictures(prompt, pictures) if pictures else prompt
    has_system = any(message.role == "system" for message in recorded.messages)
    return prompt if has_system else without_system_role(prompt)
