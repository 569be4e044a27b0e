"""Puts a recorded question to a model, and reads the answer as the agent would have."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from mobile_explorer_core._analysis.ask_again import Question
from mobile_explorer_core._analysis.same_action import control_at, same_action
from mobile_explorer_core._analysis.step_actions import chosen_action
from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS, read_prompt_file
from mobile_explorer_core._reasoners.interface.backend import ContextFullError
from mobile_explorer_core._reasoners.interface.outside_prompt import with_instructions
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._reasoners.served.limits import REFUSALS
from mobile_explorer_core._reasoners.vision_model import VisionModel
from mobile_explorer_core._record.request import Prompt, Reply, Request
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings

UNREAD = "No dialect reads this agent's replies, so only their text was compared."
_POLL_SECONDS = 0.05


class Asker:
    """Sends the recorded prompt as it stands, unless the settings call for another."""

    def __init__(self, reasoner: Reasoner, settings: Settings) -> None:
        """`reasoner` is that of `settings`, and is loaded."""
        self._reasoner, self._settings = reasoner, settings
        self._instructions = read_prompt_file(settings.prompt_file) if settings.prompt_file else ""
        self.model = reasoner.info.name
        named = ("model", "model_name", "mmproj", "dialect", "resolution", "image_tokens")
        limits = (settings.context_size, settings.reply_tokens, settings.seed)
        setup = (self.model, self._instructions, limits, *(getattr(settings, x) for x in named))
        self.trial = hashlib.sha256(ascii(setup).encode()).hexdigest()[:16]
        """Equal for askers that would put the same questions to the same model."""

    def ask(
        self,
        question: Question,
        prompt: Prompt | None = None,
        on_text: Callable[[str], None] | None = None,
        poll: Callable[[], None] = lambda: None,
    ) -> Reply:
        """`prompt` is one that a person edited. `poll` is called often, and may raise to cancel."""
        reasoner = self._speaking_to(question)
        request, unedited = self._posed(question, reasoner)
        room = _room(reasoner)
        call = reasoner.start(request, prompt or unedited, on_text)
        try:
            while not call.done(_POLL_SECONDS):
                poll()
            reply = call.result()
        finally:
            call.cancel()
        if _room(reasoner) < room:
            # That is no reply: it tells the engine to ask again with a shorter prompt.
            raise ContextFullError("The prompt does not fit the model's context.")
        if question.outside and question.prompt and isinstance(reasoner, VisionModel):
            reply = self._as_the_agent_reads(reply, question)
        return replace(reply, action=reply.action and located(reply.action, request))

    def _speaking_to(self, question: Question) -> Reasoner:
        """The same model is spoken to in the same dialect, whatever its name suggests."""
        reasoner, recorded = self._reasoner, question.asked_of
        if not isinstance(reasoner, VisionModel):
            return reasoner
        same = recorded.name == self.model and recorded.dialect in DIALECTS
        dialect = self._settings.dialect or (recorded.dialect if same else None)
        return VisionModel(reasoner.backend, self._settings.changed(dialect=dialect))

    def _posed(self, question: Question, reasoner: Reasoner) -> tuple[Request, Prompt]:
        request, recorded = question.request, question.prompt
        if recorded and question.outside:
            return request, with_instructions(
                recorded, self._instructions
            ) if self._instructions else recorded
        if self._settings.resolution != Settings().resolution:
            request = replace(request, resolution=self._settings.picture_size())
        alike = reasoner.info.dialect == question.asked_of.dialect and request == question.request
        # A reasoner of one's own may write its own prompts, whatever it calls its dialect.
        writes_own = not isinstance(reasoner, VisionModel) and self.model != question.asked_of.name
        if recorded and alike and isinstance(reasoner, VisionModel):
            alike = reasoner.can_repeat(recorded, request)
        if recorded and alike and not (self._instructions or writes_own):
            return request, recorded
        request = request if reasoner.info.takes_routes else replace(request, routes=())
        return request, reasoner.prompt(request)

    def _as_the_agent_reads(self, reply: Reply, question: Question) -> Reply:
        """Its format is found by seeing which dialect reads its recorded reply as it did."""
        request, did = question.request, chosen_action(question.step)
        answered = question.answered
        old = answered.raw if answered else ""
        if answered and reply.raw.split() == old.split():
            return replace(reply, action=did, problem=answered.problem)

        def alike(one: Action | None, other: Action | None) -> bool:
            return agree(one, other, request)

        named = self._settings.dialect and self._settings.dialect.strip().lower()
        dialects = [DIALECTS[named]()] if named else [kind() for kind in DIALECTS.values()]
        readings = [(x.parse(old, request).action, x.parse(reply.raw, request)) for x in dialects]
        if not (known := [(was, new) for was, new in readings if was]):
            return reply if reply.action or named else replace(reply, problem=UNREAD)
        was, new = max(known, key=lambda each: (alike(each[0], did), bool(each[1].action)))
        action = did if alike(was, new.action) else new.action or reply.action
        return replace(reply, action=action, problem="" if action else new.problem)


def _room(reasoner: Reasoner) -> int:
    return reasoner.dialect.prompt_tokens if isinstance(reasoner, VisionModel) else 0


def is_refusal(error: ReasonerError) -> bool:
    """Whether one prompt was turned down, as too long or by a filter, and the next may not be."""
    return any(
        isinstance(each, ContextFullError) or getattr(each, "status_code", None) in REFUSALS
        for each in (error, error.__context__)
    )


def located(action: Action, request: Request) -> Action:
    """With a point and a label, where the model named only an element, a route or a point."""
    routes, index = request.routes, action.element
    if action.route is not None and 0 <= action.route < len(routes):
        index = routes[action.route].element
    if action.point:
        element = None if action.kind == "swipe" else control_at(action.point, request.elements)
    else:
        element = next((each for each in request.elements if each.index == index), None)
    if element is None or action.kind == "swipe":
        return action
    return replace(
        action, point=action.point or element.centre, label=action.label or element.label
    )


def agree(one: Action | None, other: Action | None, request: Request) -> bool:
    """A route agrees with the tap that it begins with."""
    if one is None or other is None:
        return False
    if one.kind == other.kind == "route":
        return (one.route, one.stop_short) == (other.route, other.stop_short)
    first, second = (located(each, request) for each in (one, other))
    first, second = (Action("tap", x.point) if x.kind == "route" else x for x in (first, second))
    return same_action(first, second, request.frame.size[0], request.elements)
