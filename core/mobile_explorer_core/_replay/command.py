"""An outside agent's command, run against a tape."""

import time
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import cast

from mobile_explorer_core._attach.calls import Call
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._attach.model.exchange import Exchange
from mobile_explorer_core._attach.run import AttachedCommand
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import ExplorerError, InputRefusedError, NotRecordedError
from mobile_explorer_core._control.early_exits import Abort, Stop
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.inline_pictures import InlinePictures
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._replay.clocks import Period, phone_time
from mobile_explorer_core._replay.goal_check import check_goal_stays_text
from mobile_explorer_core._replay.passwords import is_dots, revealed, revealed_goal
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.prompt_match import Content, PromptMatcher
from mobile_explorer_core._replay.referee import Referee
from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._replay.scenes import Scene
from mobile_explorer_core._replay.screen_check import screen_difference
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.taped_model import TapedCall, TapedModel, options_of
from mobile_explorer_core._replay.taped_phone import TapedPhone
from mobile_explorer_core._replay.volatile import Bindings, Volatile
from mobile_explorer_core._run.run import Driving, Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings.settings import Settings

_NO_MODEL: ev.Unavailable = {"edit_prompt": "The replies are taped. Add --model to ask a model."}
_DOTS = "The agent would have typed a masked password as dots, so that was not sent."


class ReplayedCommand(AttachedCommand):
    """`agent.model` is the live model's address, if the plan has one."""

    def __init__(self, tape: Tape, agent: OutsideAgent, plan: ReplayPlan) -> None:
        goal = revealed_goal(tape.started.goal, plan.passwords)
        check_goal_stays_text(agent.command, goal, tape.name)
        if not plan.live_model:
            # A command that names the recorded server is still sent to us, and nothing to it.
            served = tape.started.model.name
            agent = replace(agent, model=served if served.startswith("http") else "")
        super().__init__(goal, replace(agent, goal=goal))
        self.judgement: Judgement | None = None
        """Set as the run ends, unless it fails by a fault of its own."""
        self.answer, self.has_server = self._answer, plan.live_model
        self._tape, self._plan = tape, plan
        self._referee = Referee(tape, side_ways=not plan.live_phone)
        volatile = Volatile((*plan.ignore, *agent.preset.ignore))
        matcher = PromptMatcher(volatile, tape.blobs, same_pictures=not plan.live_phone)
        self._model = TapedModel(tape, matcher)
        self._taped = plan.begins_taped
        self._began = time.time()
        self._pictures = InlinePictures(checked=False)
        self._step_screen: Screen | None = None
        self._run: Run

    def open_device(self, settings: Settings, clock: Clock) -> Device:
        if self._plan.live_phone:
            return super().open_device(settings, clock)
        return TapedPhone(self._referee.position)

    def introduce(self, run: Run) -> ev.RunStarted:
        started = replace(super().introduce(run), replay_of=self._tape.name)
        if self._plan.live_model:
            return started
        model = ModelInfo("taped", "", takes_routes=False)
        return replace(started, model=model, unavailable={**started.unavailable, **_NO_MODEL})

    def drive(self, run: Run) -> Driving:
        self._run = run
        run.journal.listeners.append(self._hear)
        phone = cast(AttachedPhone, run.phone)
        phone.vet, phone.lets_pass = self._vet, self._lets_pass
        self.inbox.taped_models, self.inbox.answer_at_once = self._model.names, self._answer_at_once
        for password in self._plan.passwords.values():
            run.journal.conceal(password)
        try:
            finished, by_itself = (yield from super().drive(run)), True
        except (Stop, Abort) as stop:
            finished, by_itself = ev.RunFinished(outcome="stopped", error=str(stop) or None), False
        self._conclude(finished, by_itself)
        return finished

    def _conclude(self, finished: ev.RunFinished, by_itself: bool) -> None:
        referee = self._referee
        ended_here = referee.judgement is None and self._taped
        judgement = referee.ended(finished, by_itself)
        unasked = self._model.first_unasked(referee.step)
        if ended_here and judgement.result == "same" and unasked:
            judgement = Judgement("differs", unasked, "The agent ended without asking its model.")
        hidden = SecretSearch(self.secrets, any_case=False).mask
        self.judgement = judgement = replace(judgement, difference=hidden(judgement.difference))
        self._run.journal.note("replay", judgement.describe(self._tape.name))

    def _hear(self, event: ev.Event) -> None:
        if isinstance(event, ev.ModelAnswered) and self._taped:
            self._model.read_ahead(self._referee.step)
        if not isinstance(event, ev.StepStarted):
            return
        referee, plan = self._referee, self._plan
        self._step_screen = self._run.phone.screen
        referee.step_began()
        if plan.until and referee.step >= plan.until:
            if plan.live_model:
                self._taped = False
            else:
                referee.judge(Judgement("same", plan.until))
        self._act_on_judgement()

    def _vet(self, action: Action) -> None:
        """Before each input. Raises InputRefusedError for one that is not to be sent."""
        referee, live = self._referee, self._plan.live_phone
        if live and action.kind == "type" and is_dots(action.text):
            referee.judge(Judgement("error", referee.step, _DOTS))
            self._run.control.stop()
            raise InputRefusedError(_DOTS)
        scene = referee.position.scene
        # A reply may have come before the first step had a screen.
        if self._taped and scene.begins_step and scene.step == 1:
            self._check_screen(scene)
        way = None if referee.judgement else referee.input(action)
        if self._act_on_judgement() and (live or way is None):
            refusal = InputRefusedError if live else NotRecordedError
            raise refusal("The replay ended here, so this input was not sent.")

    def _lets_pass(self, note: str) -> bool:
        """Such a command is recorded by its name alone, so only that is compared."""
        # An older session knew other commands, and has no trees.
        is_noted = self._tape.state.driver == "command" and self._tape.scenes[0].screen.tree
        if is_noted and note not in self._tape.notes:
            self._referee.differ(f"The agent ran a command that the recorded one never did. {note}")
        return not self._act_on_judgement()

    def _answer_at_once(self, exchange: Exchange) -> None:
        """On the proxy's thread, where recording the step first could change nothing."""
        position, plan = self._referee.position, self._plan
        scene, begun = position.scene, self._step_screen is not None
        stays = begun and scene.seen and scene.later is None and not self._referee.judgement
        if plan.live_phone or not (self._taped and stays) or scene.step >= (plan.until or inf):
            return
        self._pictures.next_prompt()
        messages = exchange.codec.messages(exchange.body, self._pictures)
        request = Content.of(messages, options_of(exchange.request), self._period())
        # The run's thread will meet the same fault, and report it.
        with suppress(ExplorerError):
            if taken := self._model.take(request, scene.step, position.bindings, plain=True):
                self._give(exchange, *taken)

    def _give(self, exchange: Exchange, taped: TapedCall, found: Bindings) -> None:
        position, step = self._referee.position, taped.asked.step
        position.bindings = Bindings(position.bindings.names | found.names)
        reply = self._model.reply(
            taped,
            exchange.request,
            lambda text: revealed(found.renamed(text), step, self._plan.passwords),
        )
        exchange.answer(reply.status, reply.body)

    def _answer(self, call: Call) -> bool:
        """False to have the live model asked. A call that ends the replay gets no answer."""
        referee = self._referee
        answered = self._taped and not referee.judgement and self._answer_from_tape(call)
        ended = self._act_on_judgement()
        position = referee.position
        step_is_over = not (self._taped and self._model.has_more(referee.step))
        if self._step_screen and step_is_over and position.scene.later:
            position.shown = position.scene.later
        return answered or ended

    def _answer_from_tape(self, call: Call) -> bool:
        referee = self._referee
        step, bindings = referee.step if self._step_screen else 0, referee.position.bindings
        request = Content.of(call.messages, options_of(call.own), self._period())
        taken = self._model.take(request, step, bindings)
        # Another screen explains a changed prompt, and not the other way round.
        self._check_screen(self._tape.steps.get(taken[0].asked.step if taken else step))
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
        nearest = self._model.explain(request, step, found)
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

    def _check_screen(self, scene: Scene | None) -> None:
        if not self._plan.live_phone or scene is None:
            return
        recorded, then = self._tape.screen(scene.screen), self._tape.period(scene.since)
        live = self._step_screen or self._run.phone.look()
        if difference := screen_difference(recorded, then, live, self._period()):
            self._referee.differ(f"The screen is not the recorded one: {difference}.", scene.step)

    def _act_on_judgement(self) -> bool:
        """Whether the run ends."""
        if self._referee.judgement is None:
            return False
        if self._plan.goes_on:
            self._taped = False
        else:
            self._run.control.stop()
        return not self._plan.goes_on

    def _conceal(self, found: Bindings) -> None:
        for password in found.passwords - self._run.journal.secrets:
            self._run.journal.conceal(password)

    def _period(self) -> Period:
        shown = phone_time(self._step_screen) if self._step_screen else ""
        return Period(self._began, time.time(), shown)
