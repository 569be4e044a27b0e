"""What a pause of an attached run holds, and what a person can do in it."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mobile_explorer_core._attach.adb.offer import Offer
from mobile_explorer_core._attach.calls import Calls
from mobile_explorer_core._attach.heard.inbox import Inbox, Remark
from mobile_explorer_core._attach.inputs import Inputs
from mobile_explorer_core._attach.model.exchange import Over
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._control import run_control as commands
from mobile_explorer_core._record.drivers import Unavailable
from mobile_explorer_core._record.events import Hold, Paused
from mobile_explorer_core._record.journal import Journal

NOT_EXPLORING = "Probes need --explore."
NO_ACTION = "An outside agent's action is known only once it sends it. Step goes on to there."


class AgentEnded(Exception):
    """Ends a pause, as there is nothing left to hold."""


@dataclass
class Pauses:
    inbox: Inbox
    journal: Journal
    calls: Calls
    inputs: Inputs
    preset: Preset
    take_news: Callable[[object], None]
    agent_ended: Callable[[], bool]
    _waiting: deque[object] = field(default_factory=deque)

    def next_item(self, timeout: float) -> object:
        """From the inbox, beginning with what came during a pause."""
        return self._waiting.popleft() if self._waiting else self.inbox.take(timeout)

    def describe(self, paused: Paused) -> Paused:
        unavailable: Unavailable = {}
        if paused.pending is None:
            unavailable |= {"change_action": NO_ACTION, "skip_action": NO_ACTION}
        if why := self.calls.why_fixed():
            unavailable |= {"edit_prompt": why, "edit_reply": why, "edit_hints": why}
        return replace(paused, hold=self._hold(), unavailable=unavailable)

    def attend(self, command: commands.Command | None) -> bool:
        """True if nothing more is to be done about the command."""
        self._listen()
        match command:
            case commands.EditPrompt():
                self.calls.edit_prompt(dict(command.texts))
            case commands.EditReply():
                self.calls.edit_reply(command.text)
            case commands.ProbeElement() if not self.inbox.explores:
                self.journal.note("info", f"Nothing was probed. {NOT_EXPLORING}")
            case _:
                return False
        return True

    def _hold(self) -> Hold | None:
        if offer := self.inputs.held:
            return Hold("input", _left(self.preset.input_seconds, offer.made))
        if call := self.calls.held:
            limit = call.exchange.patience or self.preset.reply_seconds
            return Hold("reply", _left(limit, call.exchange.made))
        return None

    def _listen(self) -> None:
        """A reply that comes now can be read and edited. A new call or input waits its turn."""
        while item := self.inbox.take(0):
            if isinstance(item, Offer):
                item.held = True
            known = isinstance(item, Over) and self.calls.find(item.exchange)
            (self.take_news if known or isinstance(item, Remark) else self._waiting.append)(item)
        for call in self.calls.open:
            call.shown = call.answered
        if offer := self.inputs.held:
            offer.held = True
            if offer.given_up():
                message = f"The agent has stopped waiting for step {self.journal.step}'s input."
                self.inbox.remark("warning", message)
        if self.agent_ended() and not self.inbox.is_probing:
            raise AgentEnded


def _left(limit: float | None, since: float) -> float | None:
    return None if limit is None else max(0.0, limit - (time.monotonic() - since))
