"""What a server cannot take, as learnt from its refusals."""

import re
from dataclasses import dataclass, replace
from typing import Any

from mobile_explorer_core._reasoners.interface.outside_prompt import OutsidePrompt
from mobile_explorer_core._reasoners.prompting.trimming import (
    count_pictures,
    with_latest_pictures,
    without_system_role,
)
from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._record.request import Prompt
from mobile_explorer_core._wire.apis.chat import chat_message, chat_request
from mobile_explorer_core._wire.catalogue import CHAT


def _wording(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


REFUSALS = (400, 413, 422)
_NO_SUCH_API = (404, 405, 501)

CONTEXT_FULL = _wording(
    r"context[ _](size|length|window|limit)|max(imum)?[ _]model[ _]len|too many (input )?tokens"
    r"|(prompt|input)( is)? too long|input (length|token count)|n_ctx|sequence length"
    r"|exceeds? (the )?(available |model.?s? )?context|上下文|长度"
)
_TOO_LONG = _wording(r"token|length|too (long|large|big)|context")
PICTURES = _wording(r"image|picture|multi-?modal|图")
_REPLY_LENGTH = _wording(r"max[ _]?(new_|completion_|output_?)?tokens|in the completion|output tok")
_TOO_MUCH = _wording(r"too (large|big|high)|exceed|at most|less than|range|maximum|between|<=")
_SYSTEM_ROLE = _wording(r"system['\"`]? (role|message|prompt)|role\W+system|developer instruction")
#: What we send but can do without, and how a server may name it.
_OPTIONAL = {
    "grammar": _wording("grammar"),
    "stream_options": _wording("stream[ _]?options|include_usage"),
    "temperature": _wording("temperature"),
}
_STREAM = _wording(r"\bstream(ing)?\b")
#: What servers most often do not know.
_UNUSUAL = frozenset({"grammar", "stream_options"})
#: Room for a sentence and an action.
_SHORTEST_REPLY = 128


@dataclass(frozen=True, slots=True)
class Limits:
    refused: frozenset[str] = frozenset()
    pictures: int | None = None
    reply_tokens: int | None = None
    reply_yielded: bool = False
    """`reply_tokens` is not the server's own bound, but what a prompt left of its context."""
    length_option: str = "max_tokens"
    system_role: bool = True
    takes_as_sent: bool = True
    """Whether another agent's request may go in its own API, with all its options."""

    def fitted(self, prompt: Prompt) -> Prompt:
        prompt = with_latest_pictures(prompt, self.pictures) if self.pictures else prompt
        return prompt if self.system_role else without_system_role(prompt)

    def request(self, model: str, prompt: Prompt, reply_tokens: int) -> TapedRequest:
        own = prompt.as_sent(model) if isinstance(prompt, OutsidePrompt) else None
        if own and self._sends_as_it_is(prompt):
            return own
        fitted = self.fitted(prompt)
        if own and own.api == CHAT.name and fitted is prompt:
            messages = own.body["messages"]
        else:
            messages = [chat_message(message) for message in fitted.messages]
        body = {
            "model": model,
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": 0.0,
            "grammar": prompt.grammar,
            self.length_option: min(reply_tokens, self.reply_tokens or reply_tokens),
            **(prompt.options if isinstance(prompt, OutsidePrompt) else {}),
        }
        body = {name: v for name, v in body.items() if v != "" and name not in self.refused}
        return chat_request(body)

    def after_refusal(
        self, prompt: Prompt, sent: TapedRequest, status: int, words: str
    ) -> "Limits | None":
        """What to try next, if anything."""
        if self._sends_as_it_is(prompt):
            causes = REFUSALS if sent.api == CHAT.name else _NO_SUCH_API
            plainer = status in causes and not CONTEXT_FULL.search(words)
            return replace(self, takes_as_sent=False) if plainer else None
        if status in REFUSALS or status >= 500:
            return self._narrowed(prompt, sent.body, words, guess=status in REFUSALS)
        return None

    def _sends_as_it_is(self, prompt: Prompt) -> bool:
        return self.takes_as_sent and isinstance(prompt, OutsidePrompt) and prompt.whole

    def _narrowed(
        self, prompt: Prompt, sent: dict[str, Any], words: str, guess: bool
    ) -> "Limits | None":
        """With `guess`, even if its words name no cause."""
        full, pictures = CONTEXT_FULL.search(words), count_pictures(self.fitted(prompt))
        length = sent.get(self.length_option, 0) if _REPLY_LENGTH.search(words) else 0
        if full:
            return self._with_shorter_reply(sent)
        if length > _SHORTEST_REPLY and _TOO_MUCH.search(words):
            return replace(self, reply_tokens=length // 2)
        if length and "max_completion_tokens" in words and self.length_option == "max_tokens":
            return replace(self, length_option="max_completion_tokens")
        named = {name for name in _OPTIONAL.keys() & sent if _OPTIONAL[name].search(words)}
        if named or length:
            return replace(self, refused=self.refused | (named or {self.length_option}))
        if pictures > 1 and PICTURES.search(words):
            return replace(self, pictures=pictures - 1)
        if not guess:
            return None
        if self.system_role and _SYSTEM_ROLE.search(words):
            return replace(self, system_role=False)
        if "stream" in sent and _STREAM.search(words):
            return replace(self, refused=self.refused | {"stream", "stream_options"})
        if _TOO_LONG.search(words) and (shorter := self._with_shorter_reply(sent)):
            return shorter
        if pictures > 1:
            return replace(self, pictures=pictures - 1)
        return replace(self, refused=self.refused | _UNUSUAL) if _UNUSUAL & sent.keys() else None

    def _with_shorter_reply(self, sent: dict[str, Any]) -> "Limits | None":
        """Many servers count the reply's whole budget against their context."""
        if (length := sent.get(self.length_option, 0)) <= _SHORTEST_REPLY:
            return None
        return replace(self, reply_tokens=max(length // 2, _SHORTEST_REPLY), reply_yielded=True)
