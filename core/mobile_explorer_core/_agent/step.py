"""One step of the agent loop."""

from dataclasses import replace

from mobile_explorer_core._agent.actor import Actor
from mobile_explorer_core._agent.history import History
from mobile_explorer_core._agent.model_call import ModelCall
from mobile_explorer_core._agent.plan import Plan, Surprise
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._exploration.outline import with_own_hints
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.details import OUTLINE, Outline
from mobile_explorer_core._record.events import (
    ActionPlanned,
    HintsChosen,
    RunFinished,
    StepStarted,
)
from mobile_explorer_core._record.request import Request, Turn
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.gestures import aimed
from mobile_explorer_core._screens.screen import Screen


class Stepper:
    """Made anew whenever the settings change."""

    def __init__(self, run: Run, reasoner: Reasoner, history: History) -> None:
        self.explorer = explorer = run.explorer
        self._run = run
        self._agent = agent = run.settings.resolved_agent()
        self._phone = run.phone
        self._reasoner = reasoner
        self._history = history
        careful = explorer.gate.strict or agent.verified_rollback
        self._actor = Actor(explorer, blind=agent.explore and not careful)
        self._follows_through = agent.follow_through and not reasoner.info.takes_routes
        self._plan: Plan | None = None

    def step(self) -> RunFinished | None:
        """Look, ask, probe meanwhile, and act. Returns how the run ends, if it does."""
        phone, journal, start = self._phone, self._phone.journal, self._phone.screen
        journal.step += 1
        journal.emit(StepStarted(screen=journal.screen(start)))
        if start.frame.black:
            journal.note("protected", "The picture is black: this app may forbid screenshots.")
        if problem := start.tree_problem or ("" if start.elements else "it lists nothing"):
            journal.note("untrusted_tree", f"Going by the screenshot, not the tree: {problem}.")
        plan, self._plan = self._plan, None
        try:
            with phone.offering_probes(start, self.explorer.probe):
                outline = self.explorer.outline(start)
                if plan and (action := self._next_in(plan, start)):
                    return self._take_planned(action, plan, start)
                return self._ask_and_act(start, outline)
        except LookAfresh as why:
            self.explorer.observe(*why.moves)
            journal.note(
                "dropped", f"{why} The pending action is dropped, and the model looks afresh."
            )
            phone.settle()
            return None

    def _ask_and_act(self, start: Screen, outline: Outline) -> RunFinished | None:
        self._announce(outline)
        decision = self._phone.hold("step")
        while True:
            if decision.hints is not None:
                self._announce(outline := with_own_hints(outline, decision.hints))
            request = replace(self._request(start), hints=outline.given, routes=outline.routes)
            call = self._ask(start, request)
            with self._phone.stop.cancelling(call.cancel):
                probed = self.explorer.explore(start, call) if self._agent.explore else None
                if probed == "failed" and not self._actor.blind:
                    self._phone.hold("waiting")
                    raise LookAfresh("The rollback failed.")
                decision = call.decision()
            if decision.hints is None:
                break
        action, reply = decision.action, call.reply
        if action is None or reply is None:
            raise LookAfresh("A person skipped the action.")
        self._history.add_note(reply.note)
        turn = Turn(aimed(action, start), start.title, frame=start.frame)
        if own := action is reply.action:
            turn = replace(turn, raw=reply.raw, thought=reply.thought)
        if action.kind in ("finish", "answer"):
            return _ending(action)
        turn = self._actor.act(turn, start, by_person=not own)
        move = self._actor.last_move
        if own and reply.then:
            self._plan = Plan(reply.then, start)
        elif own and self._follows_through and move and not turn.result:
            turn = self._actor.follow_through(turn, move)
        self._remember(turn, start)
        return None

    def _next_in(self, plan: Plan, screen: Screen) -> Action | None:
        try:
            return plan.next_action(self._history.turns[-1], self._actor.last_move, screen)
        except Surprise as surprise:
            self._phone.journal.note("plan_left", f"Left the plan: {surprise}.")
            self._history.add_result(f"the rest of your plan was not done, as {surprise}")
            return None

    def _take_planned(self, planned: Action, plan: Plan, start: Screen) -> RunFinished | None:
        self._phone.keep_secret(planned, start)
        self._phone.journal.emit(ActionPlanned(action=planned))
        self._phone.hold("step")
        if (action := self._phone.hold("action", planned).action) is None:
            raise LookAfresh("A person skipped the action.")
        if action.kind in ("finish", "answer"):
            return _ending(action)
        own = action is planned
        # The reason for the plan stands for each of its actions, in an approval too.
        thought = self._history.turns[-1].thought if own else ""
        turn = Turn(aimed(action, start), start.title, thought=thought, frame=start.frame)
        self._remember(self._actor.act(turn, start, by_person=not own), start)
        self._plan = plan if own and plan.actions else None
        return None

    def _remember(self, turn: Turn, start: Screen) -> None:
        self._history.add(turn, start, self._phone.screen)
        if self._agent.summarise:
            self._summarise(self._phone.screen)

    def _summarise(self, screen: Screen) -> None:
        call = self._ask(screen, replace(self._request(screen), purpose="summarise"))
        with self._phone.stop.cancelling(call.cancel):
            self._history.add_result(call.summary())
        self._phone.look()

    def _request(self, screen: Screen) -> Request:
        return Request(
            self._run.driver.goal,
            screen.frame,
            screen.elements,
            app=self._phone.app_name(screen) or screen.package,
            screen_title=screen.title,
            history=tuple(self._history.turns),
            apps=tuple(self._phone.app_names.values()),
            picture=self._agent.picture,
            resolution=self._run.settings.picture_size(),
            plans=self._agent.plans,
            notes=tuple(self._history.notes) if self._agent.notes else None,
        )

    def _ask(self, screen: Screen, request: Request) -> ModelCall:
        return ModelCall(self._run, self._reasoner, screen, request)

    def _announce(self, outline: Outline) -> None:
        journal = self._phone.journal
        blob = journal.detail(OUTLINE, outline)
        journal.emit(
            HintsChosen(guidance=blob, hints=len(outline.given), routes=len(outline.routes))
        )


def _ending(action: Action) -> RunFinished:
    return RunFinished(outcome="done" if action.success else "gave_up", answer=action.text)
