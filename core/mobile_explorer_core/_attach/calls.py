"""The agent's model calls: recorded, held, changed and let go."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mobile_explorer_core._attach.model.exchange import Exchange, Over
from mobile_explorer_core._basics.credentials import KEY_VARIABLES, MASK, SHORTEST_KEY
from mobile_explorer_core._record.details import TapedReply, TapedRequest
from mobile_explorer_core._record.events import ModelAnswered, ModelAsked, PersonIntervened
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Message
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._wire.loose_json import Body
from mobile_explorer_core._wire.recording import CallRecorder

_MOST_REPLY_CHARACTERS = 500_000
#: Enough of a prompt's beginning to tell an agent's main call from its errands.
_OPENING_CHARACTERS = 60

NO_CALL = "The agent is not waiting for its model."
BEGUN = "The agent has part of this reply already. Pause earlier, or set a breakpoint."


@dataclass(eq=False)
class Call:
    exchange: Exchange
    own: TapedRequest
    """As the agent sent it: without our outline or a person's edits."""
    messages: tuple[Message, ...]
    asked: int = 0
    """The `seq` of its latest ModelAsked."""
    answered: bool = False
    shown: bool = False
    """A person has had the chance to see the reply."""

    @property
    def picture(self) -> Frame | None:
        parts = (part for message in reversed(self.messages) for part in reversed(message.parts))
        return next((part for part in parts if isinstance(part, Frame)), None)

    @property
    def opening(self) -> str:
        return next(iter(self.texts()), "")[:_OPENING_CHARACTERS]

    def with_outline(self, outline: str) -> Body:
        body: Body = self.own.body
        return self.exchange.codec.with_text_added(body, outline) if outline else body

    def texts(self, role: str = "") -> list[str]:
        messages = (each for each in self.messages if role in ("", each.role))
        return [part for message in messages for part in message.parts if isinstance(part, str)]


class Calls:
    def __init__(
        self, journal: Journal, goal: str, answer: Callable[[Call], bool] | None = None
    ) -> None:
        self.open: list[Call] = []
        """Those whose reply has not been let go, oldest first."""
        self._journal = journal
        self._goal = goal
        self._answer = answer
        self._recorder = CallRecorder(journal, self.scrubbed)
        self._keys = _real_keys(os.environ.get(name, "").strip() for name in KEY_VARIABLES)

    def read(self, exchange: Exchange) -> Call:
        for key in _real_keys(exchange.keys) - self._keys:
            self._keys.add(key)
            if key in self._goal:
                self._journal.conceal(key)
        self._recorder.pictures.next_prompt()
        return Call(exchange, exchange.request, self._recorder.messages(exchange.request))

    def ask(self, call: Call, outline: str = "") -> None:
        """Record the call, and send it on unless the proxy has done so."""
        exchange = call.exchange
        if exchange.attempt is None and not (self._answer and self._answer(call)):
            exchange.ask(call.with_outline(outline) if outline else None)
        self.open.append(call)
        self._record_prompt(call)

    def ask_again(self, body: Body, what: PersonIntervened | None = None) -> None:
        call = self.held
        if call is None or not call.exchange.ask(body):
            self._journal.note("info", f"The model was not asked again. {self.why_fixed()}")
            return
        if what:
            self._journal.emit(what)
        call.answered = call.shown = False
        self._record_prompt(call)

    def edit_prompt(self, texts: dict[int, str]) -> None:
        held = self.held and self.held.exchange
        body = held.codec.with_texts_replaced(held.body, texts) if held else {}
        self.ask_again(body, PersonIntervened(what="edited_prompt"))

    def edit_reply(self, text: str) -> None:
        if (call := self.held) is None or not call.exchange.rewrite(text):
            self._journal.note("info", f"The reply was not changed. {self.why_fixed()}")
            return
        received = self._recorder.reply(TapedReply(200, call.exchange.replacement))
        self._journal.emit(
            PersonIntervened(what="edited_reply", text=self._reply_text(text), received=received)
        )

    @property
    def held(self) -> Call | None:
        """The latest that the agent still waits for."""
        return next((each for each in reversed(self.open) if not each.exchange.closed), None)

    def why_fixed(self) -> str:
        """Why no prompt or reply can be edited now; empty if one can."""
        return NO_CALL if self.held is None else BEGUN if self.held.exchange.begun else ""

    def find(self, exchange: Exchange) -> Call | None:
        return next((each for each in self.open if each.exchange is exchange), None)

    def record_answer(self, over: Over) -> Call | None:
        """Returns the call, unless a person has had it asked again since."""
        attempt = over.attempt
        call = self.find(over.exchange)
        if call is None or attempt is not call.exchange.attempt:
            return None
        call.answered = True
        said = attempt.reader.said()
        self._journal.emit(
            ModelAnswered(
                raw=self._reply_text(said.text),
                action=None,
                seconds=attempt.seconds or 0.0,
                problem=self.scrubbed(attempt.problem),
                usage=said.usage,
                asked=call.asked,
                received=self._recorder.reply(attempt.received()),
            )
        )
        return call

    def release(self, call: Call) -> None:
        call.exchange.release()
        if call.answered or call.exchange.attempt is None:
            self.open.remove(call)

    @property
    def secrets(self) -> set[str]:
        """With the keys that the agent has used, or could."""
        return self._journal.secrets | self._keys

    def scrubbed(self, text: str) -> str:
        """Fit to store. A server's error, or even a prompt, may quote the key."""
        for key in self._keys:
            text = text.replace(key, MASK)
        return text if text.isascii() else text.encode(errors="replace").decode()

    def _reply_text(self, text: str) -> str:
        return self.scrubbed(text)[:_MOST_REPLY_CHARACTERS]

    def _record_prompt(self, call: Call) -> None:
        recorder, request = self._recorder, call.exchange.request
        unchanged = request.body is call.own.body
        prompt = recorder.prompt(
            request, call.messages if unchanged else recorder.messages(request)
        )
        sent, own = recorder.request(request), "" if unchanged else recorder.request(call.own)
        call.asked = self._journal.next_seq
        self._journal.emit(ModelAsked(prompt=prompt, sent=sent, own=own))
        if not sent:
            self._journal.note(
                "warning", "This prompt went to the model whole, but is recorded in part."
            )


def _real_keys(keys: Iterable[str]) -> set[str]:
    return {key for key in keys if len(key) >= SHORTEST_KEY}
