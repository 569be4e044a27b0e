"""Our own agent, run against a tape."""

import time
from dataclasses import replace

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._app_map.recalled import recalled_maps
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.early_exits import Abort, Stop
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._exploration.pace import Latencies
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._replay.clocks import Period
from mobile_explorer_core._replay.engine_door import EnginesPhone, TapedDoor, VettingDoor
from mobile_explorer_core._replay.passwords import DOTS_NOT_SENT, revealed_goal, types_dots
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.referee import Referee
from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._replay.screen_check import screen_difference
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.taped_dialogue import TapedDialogue
from mobile_explorer_core._replay.taped_reasoner import TapedReasoner
from mobile_explorer_core._replay.volatile import Volatile
from mobile_explorer_core._run.run import Driving, Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.parts import MODEL_SETTINGS, recorded_settings
from mobile_explorer_core._settings.settings import Settings

_ASTRAY = "\nIts probes were not the recorded ones from step {} on."


def check_is_ours(tape: Tape) -> None:
    if tape.state.driver != "engine":
        raise UsageError(f"{tape.name} is another agent's run. Give its command: -- python main.py")


class ReplayedEngine(Engine):
    def __init__(self, tape: Tape, plan: ReplayPlan, live: Reasoner | None = None) -> None:
        check_is_ours(tape)
        self._referee = Referee(tape, side_ways=not plan.live_phone)
        self._model = TapedReasoner(tape, plan, self._referee, live)
        super().__init__(revealed_goal(tape.started.goal, plan.passwords), self._model)
        self.judgement: Judgement | None = None
        """Set as the run ends, unless it fails by a fault of its own."""
        self.door = VettingDoor if plan.live_phone else TapedDoor
        self._tape, self._plan = tape, plan
        self._began = time.time()
        self._run: Run

    @property
    def secrets(self) -> set[str]:
        return self._run.journal.secrets

    def adopt(self, settings: Settings) -> Settings:
        """The recorded ones, but for what `settings` sets, and what no session is trusted with."""
        own = {"device", "multilingual_model", "prompt_file", *settings.model_fields_set}
        own |= MODEL_SETTINGS if self._plan.live_model else {"model", "mmproj"}
        own |= {"allow"} if self._plan.live_phone else set()
        stored = {
            name: value for name, value in self._tape.started.settings.items() if name not in own
        }
        return recorded_settings(stored, settings)

    def open_device(self, settings: Settings, clock: Clock) -> Device:
        if self._plan.live_phone:
            return super().open_device(self.adopt(settings), clock)
        return EnginesPhone(self._tape, clock)

    def introduce(self, run: Run) -> ev.RunStarted:
        started = super().introduce(run)
        device = replace(started.device, real=started.device.real and self._plan.live_phone)
        return replace(started, device=device, replay_of=self._tape.name)

    def drive(self, run: Run) -> Driving:
        self._run, tape = run, self._tape
        assert isinstance(run.phone, VettingDoor)
        run.phone.vet = self._vet
        run.journal.listeners.append(self._hear)
        for password in self._plan.passwords.values():
            run.journal.conceal(password)
        if isinstance(run.phone, TapedDoor):
            self._model.before_asking = run.phone.before_asking
        self._model.dialogue = TapedDialogue(tape, run.settings, Volatile(self._plan.ignore))
        run.maps.begin_from(recalled_maps(tape.state, tape.blobs), self._plan.live_phone)
        try:
            finished, by_itself = (yield from super().drive(run)), True
        except (Stop, Abort) as stop:
            finished, by_itself = ev.RunFinished(outcome="stopped", error=str(stop) or None), False
        except ExplorerError as error:
            if not run.journal.next_seq:
                raise
            finished, by_itself = ev.RunFinished(outcome="error", error=str(error)), True
        judgement = self._referee.ended(finished, by_itself)
        if self._astray and judgement.result == "differs":
            judgement = replace(
                judgement, difference=judgement.difference + _ASTRAY.format(self._astray)
            )
        hidden = SecretSearch(self.secrets, any_case=False).mask
        self.judgement = judgement = replace(judgement, difference=hidden(judgement.difference))
        run.journal.note("replay", judgement.describe(tape.name))
        return finished

    @property
    def _astray(self) -> int | None:
        return door.first_astray if isinstance(door := self._run.phone, TapedDoor) else None

    def _hear(self, event: ev.Event) -> None:
        referee, model = self._referee, self._model
        if isinstance(event, ev.StepStarted) and not referee.judgement:
            self._begin_step()
        elif isinstance(event, ev.ModelAnswered) and model.lacks_reply and not event.cancelled:
            if referee.at_end:
                referee.repeat()
            elif model.taped:
                referee.differ(event.problem + model.remedy())
        elif self._astray and referee.at_end and referee.was_cut_short:
            referee.repeat()  # It probes on from where the recorded run was stopped.
        self._act_on_judgement()

    def _begin_step(self) -> None:
        referee, plan, tape, phone = self._referee, self._plan, self._tape, self._run.phone
        referee.step_began()
        scene = referee.position.scene
        if not scene.begins_step:
            if referee.at_end and referee.was_cut_short:
                referee.repeat()
            referee.differ("The agent began a step where the recorded one did not.")
            return
        if scene.later:
            referee.position.shown = scene.later  # Unless an input comes first.
        self._model.begin_step(scene.step)
        if isinstance(phone, TapedDoor):
            phone.begin_step(tape.state.steps[scene.step - 1].started)
        if plan.until and scene.step >= plan.until:
            if not plan.live_model:
                referee.judge(Judgement("same", plan.until))
            self._go_live()
        if plan.live_phone and self._model.taped:
            now, then = Period(self._began, time.time()), tape.period(scene.since)
            if difference := screen_difference(tape.screen(scene.screen), then, phone.screen, now):
                referee.differ(f"The screen is not the recorded one: {difference}.")

    def _vet(self, action: Action) -> None:
        referee = self._referee
        if self._plan.live_phone and types_dots(action):
            referee.judge(Judgement("error", referee.step, DOTS_NOT_SENT))
            raise Stop(DOTS_NOT_SENT)
        if not referee.judgement:
            referee.input(action)
        if self._act_on_judgement():
            raise Stop

    def _act_on_judgement(self) -> bool:
        """Whether the run ends."""
        if self._referee.judgement is None:
            return False
        if self._plan.goes_on:
            self._go_live()
        else:
            self._run.control.stop()
        return not self._plan.goes_on

    def _go_live(self) -> None:
        if self._model.taped and self._plan.live_model:
            self._model.taped = False
            if self._plan.live_phone:
                self._run.latencies = Latencies()  # The tape's say nothing of this model.
