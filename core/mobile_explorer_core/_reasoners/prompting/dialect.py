"""How one family of models is asked, and how its answers are read."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import ClassVar

from mobile_explorer_core._reasoners.prompting import pictures
from mobile_explorer_core._reasoners.prompting.reply_text import (
    MAX_CHARACTERS_WITH_THINKING,
    MAX_REPLY_CHARACTERS,
    BadReplyError,
    prose,
    split_thinking,
)
from mobile_explorer_core._reasoners.prompting.retyping import as_meant
from mobile_explorer_core._reasoners.prompting.space import Space
from mobile_explorer_core._reasoners.prompting.wording import (
    DATA_NOTICE,
    describe_element,
    describe_result,
    describe_turn,
    estimate_tokens,
    quoted,
    section,
)
from mobile_explorer_core._record.request import Message, Prompt, Reply, Request, Route, Turn
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame

Parts = tuple[str | Frame, ...]
#: Earlier turns, each with its step number.
Steps = list[tuple[int, Turn]]

MAX_TURNS = 32
MAX_ELEMENTS = 200
# Old turns go several at a time, since each drop costs the cached prefix.
_TURNS_DROPPED_TOGETHER = 8
_TOKENS_PER_MESSAGE = 8
_USUAL_PATCH = 28
_PLACEHOLDER = re.compile(r"\{(goal|instruction|width|height|language)\}")
_NOTE = re.compile(r"^[ \t*]{0,8}Note\**[:：]\**[ \t]*+(.+)", re.MULTILINE)
_NOTE_INSTRUCTIONS = (
    "\nYou will not see this screen again. If you will need a fact from it later, such as a code, "
    "put a line before your action:\nNote: the fact"
)
_SUMMARY_INSTRUCTIONS = (
    "You review one step of an agent that operates an Android phone. In one short sentence, say "
    f"what the step did and whether it helped with the goal. Choose no action. {DATA_NOTICE}"
)


class Dialect(ABC):
    """A subclass in the `dialects` package is found by its `name`."""

    name: ClassVar[str]
    models: ClassVar[str] = ""
    """A regular expression for the names of the models that speak it."""
    base_model: ClassVar[bool] = False
    """Whether other dialects' models are fine-tuned from these."""
    instructions: str
    """The fixed text. `{goal}`, `{width}` and `{height}` are filled in."""
    scale: ClassVar[int | None] = 1000
    """What the model calls the far edge of the screen; None if it counts the picture's pixels."""
    rounding: ClassVar[Callable[[float], int]] = round
    patch: ClassVar[int | None] = None
    """The side of the square that makes one image token, if pictures must be whole squares."""
    pixel_limits: ClassVar[tuple[int, int]] = (3_136, 12_845_056)
    takes_routes: ClassVar[bool] = False
    takes_notes: ClassVar[bool] = False
    """Whether to offer notes. A format that replays the model's own replies needs none."""
    says_replace: ClassVar[bool] = False
    """Whether the format itself says if typing replaces a field's text."""

    def __init__(
        self,
        instructions: str = "",
        context_size: int = 8192,
        image_tokens: int | None = None,
        fewest_image_tokens: int = 0,
    ) -> None:
        """The backend keeps a picture within `image_tokens`, and may enlarge it to the fewest."""
        self._is_stock = not instructions
        self.instructions = instructions or self.instructions
        self.image_tokens = image_tokens
        self.fewest_image_tokens = fewest_image_tokens
        self.fit_context(context_size)

    def fit_context(self, context_size: int) -> None:
        self.context_size = context_size
        self.reply_tokens = min(1024, context_size // 4)
        """The room that a prompt must leave for the reply."""
        self.prompt_tokens = context_size - self.reply_tokens

    @abstractmethod
    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        """The messages after the instructions. `steps` is as much of the history as fits."""

    @abstractmethod
    def read(self, text: str, request: Request) -> tuple[Action, str]:
        """The action in a reply, and the words round it. Raises BadReplyError."""

    def read_plan(self, text: str, request: Request) -> tuple[tuple[Action, ...], str]:
        """The actions after the first, as far as they can be read, and what stopped that."""
        return (), ""

    def extra_instructions(self, request: Request) -> str:
        """For what only some agents offer."""
        return _NOTE_INSTRUCTIONS if self.takes_notes and request.notes is not None else ""

    def grammar(self, request: Request) -> str:
        return ""

    def prompt(self, request: Request) -> Prompt:
        """The fullest prompt that fits: old turns go first, then app names, then elements."""
        request = replace(request, elements=_fewer(request.elements, MAX_ELEMENTS))
        first = max(0, len(request.history) - MAX_TURNS)
        first += -first % _TURNS_DROPPED_TOGETHER
        while True:
            steps = list(enumerate(request.history[first:], first + 1))
            prompt = self._build(request, steps)
            if self.cost(prompt) <= self.prompt_tokens:
                return prompt
            if len(steps) > 1:
                first += _TURNS_DROPPED_TOGETHER if len(steps) > _TURNS_DROPPED_TOGETHER + 2 else 1
            elif request.apps:
                request = replace(request, apps=())
            elif len(request.elements) > 12:
                kept = _fewer(request.elements, len(request.elements) * 3 // 4)
                request = replace(request, elements=kept)
            elif steps:
                first += 1
            else:
                return prompt

    def cost(self, prompt: Prompt) -> int:
        """A generous guess at a prompt's tokens."""
        tokens = _TOKENS_PER_MESSAGE * len(prompt.messages)
        for part in (part for message in prompt.messages for part in message.parts):
            if isinstance(part, str):
                tokens += estimate_tokens(part)
            else:
                patches = part.size[0] * part.size[1] // (self.patch or _USUAL_PATCH) ** 2
                tokens += max(min(patches, self.image_tokens or patches), self.fewest_image_tokens)
        return tokens

    def parse(self, raw: str, request: Request) -> Reply:
        """Never raises: a reply that cannot be used has no action, and says why."""
        try:
            if not raw.strip():
                raise BadReplyError("The reply is empty.")
            thinking, rest = split_thinking(raw.replace("\r\n", "\n"))
            if len(rest) > MAX_REPLY_CHARACTERS or len(raw) > MAX_CHARACTERS_WITH_THINKING:
                raise BadReplyError(f"The reply is over {MAX_REPLY_CHARACTERS:,} characters long.")
            if request.purpose == "summarise":
                return Reply(None, raw, thought=prose(rest))
            action, words = self.read(rest, request)
            action = action if self.says_replace else as_meant(action, request)
            if re.search("[\0\ud800-\udfff]", action.text):
                raise BadReplyError("The action's text holds a broken character.")
        except BadReplyError as error:
            return Reply(None, raw[:MAX_REPLY_CHARACTERS], problem=str(error))
        except RecursionError:
            return Reply(None, raw, problem="The reply is nested too deeply.")
        then, left_out = self.read_plan(rest, request) if request.plans else ((), "")
        note = _NOTE.search(rest) if self.takes_notes else None
        thought, noted = prose(thinking, words), note[1] if note else ""
        return Reply(action, raw, thought, then=then, left_out=left_out, note=noted)

    def picture_size(self, frame: Frame, request: Request) -> pictures.Size:
        """With whole patches the server has nothing to resize, so pixels mean the same to both."""
        size = pictures.fitted(frame.size, request.resolution)
        if self.patch is None:
            return size
        least, most = self.pixel_limits
        if self.scale is None:
            least = max(least, self.fewest_image_tokens * self.patch**2)
        if self.image_tokens is not None:
            most = min(most, self.image_tokens * self.patch**2)
        return pictures.smart_resize(size, self.patch, min(least, most // 2), most)

    def space(self, request: Request) -> Space:
        frame = request.frame
        extent = (self.scale, self.scale) if self.scale else self.picture_size(frame, request)
        return Space(extent, frame.size, type(self).rounding)

    def earlier_picture(self, frame: Frame | None, request: Request) -> Parts:
        if frame is None or request.picture == "none":
            return ()
        return (pictures.resized(frame, self.picture_size(frame, request)),)

    def picture(self, request: Request) -> Parts:
        if request.picture != "numbered":
            return self.earlier_picture(request.frame, request)
        size = self.picture_size(request.frame, request)
        return (pictures.numbered(request.frame, size, request.elements),)

    def current_screen(self, request: Request) -> Parts:
        """The picture, and what exploring found, for a model that answers with coordinates."""
        space = self.space(request)
        elements = (
            f"{each.index} {describe_element(each)} at {space.written(each.centre)}"
            for each in (request.elements if request.picture != "plain" else ())
        )
        found = [quoted(hint.text, 300) for hint in request.hints]
        found += [
            f"Known path: {quoted(each.describe(), 300)}" for _, each in unlisted_routes(request)
        ]
        notes = (
            section(f"On the screen. {DATA_NOTICE}", elements)
            + section(f"Found by looking ahead. {DATA_NOTICE}", found)
            + notes_so_far(request)
            + correction(request)
        )
        return (*self.picture(request), notes)

    def _build(self, request: Request, steps: Steps) -> Prompt:
        if request.purpose == "summarise":
            return self._summary(request, steps)
        width, height = self.picture_size(request.frame, request)
        values = {"width": str(width), "height": str(height), "language": "English"}
        fixed = _PLACEHOLDER.sub(lambda name: values.get(name[1], request.goal), self.instructions)
        fixed += self.extra_instructions(request) if self._is_stock else ""
        messages = [Message("system", (fixed,)), *self.compose(request, steps)]
        return Prompt(merged(messages), self.grammar(request))

    def _summary(self, request: Request, steps: Steps) -> Prompt:
        parts: list[str | Frame] = [f"Goal: {request.goal}\n"]
        for turn in request.history[-1:]:
            before = self.earlier_picture(turn.frame if steps else None, request)
            parts += [f"Before: {quoted(turn.screen_title)}\n", *before]
            parts.append(f"The step: {describe_turn(turn)}{describe_result(turn)}\n")
        parts += [f"After: {quoted(request.screen_title)}\n", *self.picture(request)]
        parts.append(section("Now on the screen:", map(describe_element, request.elements)))
        messages = [Message("system", (_SUMMARY_INSTRUCTIONS,)), Message("user", tuple(parts))]
        return Prompt(merged(messages), r"root ::= [^\n]{1,240}")


def unlisted_routes(request: Request) -> list[tuple[int, Route]]:
    """Those that no hint shows, each with its number."""
    listed = {position for hint in request.hints for position in hint.routes}
    return [(at + 1, route) for at, route in enumerate(request.routes) if at not in listed]


def notes_so_far(request: Request) -> str:
    return section("Your notes:", (quoted(note, 200) for note in request.notes or ()))


def correction(request: Request) -> str:
    if not request.correction:
        return ""
    return f"Your last reply could not be used: {quoted(request.correction, 300)} Answer again.\n"


def _fewer(elements: tuple[Element, ...], count: int) -> tuple[Element, ...]:
    """At most `count` elements in their order, giving up plain text before controls."""
    if len(elements) <= count:
        return elements
    kept = sorted(elements, key=lambda each: each.role == "text")[:count]
    return tuple(sorted(kept, key=lambda each: each.index))


def merged(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Roles take turns, as many chat templates demand, and no text is empty or split."""
    merged = []
    for role, run in groupby(messages, lambda message: message.role):
        parts: list[str | Frame] = []
        for part in (part for message in run for part in message.parts if part):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
        merged.append(Message(role, tuple(parts)))
    return tuple(merged)
