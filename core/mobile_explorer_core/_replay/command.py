"""An outside agent's command, run against a tape."""

from dataclasses import replace
from typing import cast

from mobile_explorer_core._attach.calls import Call
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._attach.run import AttachedCommand
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import InputRefusedError, NotRecordedError
from mobile_explorer_core._control.early_exits import Abort, Stop
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.drivers import Unavailable
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._replay.goal_check import check_goal_stays_text
from mobile_explorer_core._replay.passwords import DOTS_NOT_SENT, revealed_goal, types_dots
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.referee import Referee
from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.taped_phone import TapedPhone
from mobile_explorer_core._replay.taped_replies import TapedReplies
from mobile_explorer_core._run.run import Driving, Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings

_NO_MODEL: Unavailable = {"edit_prompt": "The replies are taped. Add --model to ask a model."}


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
        self._ignore = (*plan.ignore, *agent.preset.ignore)
        self._run: Run
        self._replies: TapedReplies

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
        self._replies = replies = TapedReplies(self._referee, self._plan, self._ignore, run.phone)
        run.journal.listeners.append(self._hear)
        phone = cast(AttachedPhone, run.phone)
        phone.vet, phone.lets_pass = self._vet, self._lets_pass
        self.inbox.taped_models = replies.model.names
        self.inbox.answer_at_once = replies.answer_at_once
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
        ended_here = referee.judgement is None and self._replies.in_use
        judgement = referee.ended(finished, by_itself)
        unasked = self._replies.model.first_unasked(referee.step)
        if ended_here and judgement.result == "same" and unasked:
            judgement = Judgement("differs", unasked, "The agent ended without asking its model.")
        hidden = SecretSearch(self.secrets, any_case=False).mask
        self.judgement = judgement = replace(judgement, difference=hidden(judgement.difference))
        self._run.journal.note("replay", judgement.describe(self._tape.name))

    def _hear(self, event: ev.Event) -> None:
        if isinstance(event, ev.ModelAnswered) and self._replies.in_use:
            self._replies.model.read_ahead(self._referee.step)
        if not isinstance(event, ev.StepStarted):
            return
        referee, plan = self._referee, self._plan
        self._replies.step_screen = self._run.phone.screen
        referee.step_began()
        if plan.until and referee.step >= plan.until:
            if plan.live_model:
                self._replies.in_use = False
            else:
                referee.judge(Judgement("same", plan.until))
        self._act_on_judgement()

    def _vet(self, action: Action) -> None:
        """Before each input. Raises InputRefusedError for one that is not to be sent."""
        referee, live = self._referee, self._plan.live_phone
        if live and types_dots(action):
            referee.judge(Judgement("error", referee.step, DOTS_NOT_SENT))
            self._run.control.stop()
            raise InputRefusedError(DOTS_NOT_SENT)
        scene = referee.position.scene
        # A reply may have come before the first step had a screen.
        if self._replies.in_use and scene.begins_step and scene.step == 1:
            self._replies.check_screen(scene)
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

    def _answer(self, call: Call) -> bool:
        """False to have the live model asked. A call that ends the replay gets no answer."""
        answered = self._replies.answer(call)
        return self._act_on_judgement() or answered

    def _act_on_judgement(self) -> bool:
        """Whether the run ends."""
        if self._referee.judgement is None:
            return False
        if self._plan.goes_on:
            self._replies.in_use = False
        else:
            self._run.control.stop()
        return not self._plan.goes_on
