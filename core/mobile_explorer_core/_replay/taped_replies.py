"""Answers an outside agent's calls from a tape, and explains one that the tape lacks."""

import time
from contextlib import suppress
from math import inf

from mobile_explorer_core._attach.calls import Call
from mobile_explorer_core._attach.model.exchange import Exchange
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._replay.clocks import Period, phone_time
from mobile_explorer_core._replay.passwords import revealed
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.prompt_match import Content, PromptMatcher
from mobile_explorer_core._replay.referee import Referee
from mobile_explorer_core._replay.scenes import Scene
from mobile_explorer_core._replay.screen_check import screen_difference
from mobile_explorer_core._replay.taped_model import TapedCall, TapedModel, options_of
from mobile_explorer_core._replay.volatile import Bindings, Volatile
from mobile_explorer_core._screens.screen import Screen


class TapedReplies:
    def __init__(
        self, referee: Referee, plan: ReplayPlan, ignore: tuple[str, ...], phone: Phone
    ) -> None:
        self._referee, self._plan, self._phone = referee, plan, phone
        self._tape = tape = referee.position.tape
        matcher = PromptMatcher(Volatile(ignore), tape.blobs, same_pictures=not plan.live_phone)
        self.model = TapedModel(tape, matcher)
        self.in_use = plan.begins_taped
        """False once the live model answers."""
        self.step_screen: Screen | None = None
        """What the replay's latest step began on."""
        self._began = time.time()

    def answer_at_once(self, exchange: Exchange) -> None:
        """On the proxy's thread, where recording the step first could change nothing."""
        position, plan = self._referee.position, self._plan
        scene, begun = position.scene, self.step_screen is not None
        stays = begun and scene.seen and scene.later is None and not self._referee.judgement
        if plan.live_phone or not (self.in_use and stays) or scene.step >= (plan.until or inf):
            return
        self.model.pictures.next_prompt()
        messages = exchange.codec.messages(exchange.body, self.model.pictures)
        request = Content.of(messages, options_of(exchange.request), self._period())
        # The run's thread will meet the same fault, and report it.
        with suppress(ExplorerError):
            if taken := self.model.take(request, scene.step, position.bindings, plain=True):
                self._give(exchange, *taken)

    def _give(self, exchange: Exchange, taped: TapedCall, found: Bindings) -> None:
        position, step = self._referee.position, taped.asked.step
        position.bindings = Bindings(position.bindings.names | found.names)
        reply = self.model.reply(
            taped,
            exchange.request,
            lambda text: revealed(found.renamed(text), step, self._plan.passwords),
        )
        exchange.answer(reply.status, reply.body)

    def answer(self, call: Call) -> bool:
        """Whether the tape has answered it. If not, the referee has been told why."""
        referee, position = self._referee, self._referee.position
        answered = self.in_use and not referee.judgement and self._answer_from_tape(call)
        step_is_over = not (self.in_use and self.model.has_more(referee.step))
        if self.step_screen and step_is_over and position.scene.later:
            position.shown = position.scene.later
        return answered

    def _answer_from_tape(self, call: Call) -> bool:
        referee = self._referee
        step, bindings = referee.step if self.step_screen else 0, referee.position.bindings
        request = Content.of(call.messages, options_of(call.own), self._period())
        taken = self.model.take(request, step, bindings)
        # Another screen explains a changed prompt, and not the other way round.
        self.check_screen(self._tape.steps.get(taken[0].asked.step if taken else step))
        if taken is None:
            self._explain_miss(request, step)
            return False
        taped, found = taken
        self._conceal(found)
        if taped.text is None and referee.at_end:
            referee.repeat()
        elif taped.text is None:
            referee.differ(f"The recorded call got no reply. {self._remedy()}".strip())
        if referee.judgement:
            return False
        self._give(call.exchange, taped, found)
        return True

    def _explain_miss(self, request: Content, step: int) -> None:
        referee = self._referee
        found = Bindings(dict(referee.position.bindings.names))
        nearest = self.model.explain(request, step, found)
        self._conceal(found)
        if nearest:
            advice = self._remedy(", or --ignore PATTERN for text that changes with every run")
            opening = f"The prompt is not the recorded one. {advice}".strip()
            referee.differ("\n".join([opening, *nearest[1]]), nearest[0])
        elif referee.at_end and referee.was_cut_short:
            referee.repeat()
        else:
            referee.differ(f"The recording has no further call here. {self._remedy()}".strip())

    def _remedy(self, alternative: str = "") -> str:
        if self._plan.live_model:
            return "" if self._plan.live_phone else "Give an earlier --until, or none."
        return f"Add --model URL to ask a model{alternative}."

    def check_screen(self, scene: Scene | None) -> None:
        """Tell the referee if a live phone does not show it."""
        if not self._plan.live_phone or scene is None:
            return
        recorded, then = self._tape.screen(scene.screen), self._tape.period(scene.since)
        live = self.step_screen or self._phone.look()
        if difference := screen_difference(recorded, then, live, self._period()):
            self._referee.differ(f"The screen is not the recorded one: {difference}.", scene.step)

    def _conceal(self, found: Bindings) -> None:
        for password in found.passwords - self._phone.journal.secrets:
            self._phone.journal.conceal(password)

    def _period(self) -> Period:
        shown = phone_time(self.step_screen) if self.step_screen else ""
        return Period(self._began, time.time(), shown)
