"""Puts another agent's requests and replies into the record: to be read, and as they were sent."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mobile_explorer_core._record.details import (
    PROMPT,
    REPLY,
    REQUEST,
    RecordedPrompt,
    TapedReply,
    TapedRequest,
)
from mobile_explorer_core._record.inline_pictures import InlinePictures
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Message, Prompt
from mobile_explorer_core._record.tape import MAX_BODY_CHARACTERS, storable_body
from mobile_explorer_core._wire.catalogue import CODECS

_MOST_PARTS = 20_000


class CallRecorder:
    """Its methods return the names of blobs, or "" for a body that is too large to keep."""

    def __init__(self, journal: Journal, scrubbed: Callable[[str], str]) -> None:
        """`scrubbed` makes a text fit to store."""
        self.pictures = InlinePictures()
        self._journal = journal
        self._scrubbed = scrubbed

    def messages(self, request: TapedRequest) -> tuple[Message, ...]:
        return CODECS[request.api].messages(request.body, self.pictures)

    def prompt(self, request: TapedRequest, messages: tuple[Message, ...]) -> str:
        """As much as fits, for views to show."""
        room = MAX_BODY_CHARACTERS

        def fitted(text: str) -> str:
            nonlocal room
            kept = self._scrubbed(text)[:room]
            room -= len(kept)
            return kept

        self._journal.conceal_named_in(Prompt(messages))
        parts = self._journal.prompt_parts(Prompt(messages), fitted)[:_MOST_PARTS]
        options = json.dumps(CODECS[request.api].options(request.body), ensure_ascii=False)
        return self._journal.detail(PROMPT, RecordedPrompt(parts, options=fitted(options)))

    def request(self, request: TapedRequest) -> str:
        body = self._storable(request.body)
        return "" if body is None else self._journal.detail(REQUEST, replace(request, body=body))

    def reply(self, reply: TapedReply | None) -> str:
        body = self._storable(reply.body) if reply else None
        if reply is None or body is None:
            return ""
        return self._journal.detail(REPLY, replace(reply, body=body))

    def _storable(self, body: Any) -> Any:
        try:
            return storable_body(body, self.pictures, self._journal.frame, self._scrubbed)
        except ValueError:
            return None
