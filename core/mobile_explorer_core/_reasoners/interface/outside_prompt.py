"""A prompt that another agent wrote, with the rest of its request."""

from dataclasses import dataclass, field, replace
from typing import Any

from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._record.request import Message, Prompt
from mobile_explorer_core._wire.catalogue import CHAT, CODECS

#: The parts of a chat request that bear on the answer, and that most servers know.
_ANSWER_OPTIONS = frozenset(
    {"tools", "tool_choice", "response_format", "stop", "seed"}
    | {"temperature", "top_p", "frequency_penalty", "presence_penalty"}
)


@dataclass(frozen=True, slots=True)
class OutsidePrompt(Prompt):
    """Only a server takes more of it than its messages."""

    options: dict[str, Any] = field(default_factory=dict)
    """For a chat request, if the server will not take `request` or the session lacks it."""
    request: TapedRequest | None = None
    whole: bool = False
    """Whether `request` has the agent's options too, and so can be sent as it is."""

    @classmethod
    def of(cls, request: TapedRequest, whole: bool) -> "OutsidePrompt":
        codec = CODECS[request.api]
        tools = [{"type": "function", "function": each} for each in codec.tools(request.body)]
        options = answer_options(request.body) if codec is CHAT else {"tools": tools or ""}
        return cls(codec.messages(request.body), options=options, request=request, whole=whole)

    def as_sent(self, model: str) -> TapedRequest | None:
        """The agent's own request, for this model, with the texts that `messages` has now."""
        if (request := self.request) is None:
            return None
        codec = CODECS[request.api]
        parts = (part for message in self.messages for part in message.parts)
        texts = {at: part for at, part in enumerate(parts) if isinstance(part, str)}
        path, body = request.path, codec.with_texts_replaced(request.body, texts)
        path, body = codec.for_model(path, body, model)
        return replace(request, path=path, body=body)


def answer_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in options.items() if name in _ANSWER_OPTIONS}


def with_instructions(prompt: Prompt, instructions: str) -> Prompt:
    """In place of all its own."""
    if isinstance(prompt, OutsidePrompt) and (request := prompt.request):
        body = CODECS[request.api].with_instructions(request.body, instructions)
        return OutsidePrompt.of(replace(request, body=body), prompt.whole)
    rest = (message for message in prompt.messages if message.role != "system")
    return replace(prompt, messages=(Message("system", (instructions,)), *rest))
