"""One step of the agent loop."""

from dataclasses import replace

from mobile_explorer_core._agent.actor import Actor
from mobile_explorer_core._agent.history import History
from mobile_explorer_core._agent.model_call import ModelCall
from mobile_explorer_core._agent.plan import Done, Plan, is_as_wanted
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._exploration.naming import Missing, Names, Surprise, is_named
from mobile_explorer_core._exploration.outline import with_own_hints
from mobile_explorer_core._exploration.search import Search, Way, WayWalk
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.details import Outline
from mobile_explorer_core._record.events import ActionPlanned, RunFinished
from mobile_explorer_core._record.request import Reply, Request, Turn
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.gestures import aimed
from mobile_explorer_core._screens.screen import Screen


class Stepper:
    """Made anew whenever the settings change."""

    def __init__(self, run: Run, reasoner: Reasoner, history: History) -> None:
        self.explorer = run.explorer
        self._run = run
        self._agent = agent = run.settings.resolved_agent()
        self._phone = run.phone
        self._reasoner = reasoner
        self._history = history
        careful = agent.safety_gate or run.phone.device.info.real or agent.verified_rollback
        self._actor = Actor(run.phone, run.explorer, blind=agent.explore and not careful)
        self._follows_through = agent.follow_through and not reasoner.info.takes_routes
        self._unfinished: Plan | None = None
        """What a fresh look would drop."""

    def step(self) -> RunFinished | None:
        """Look, ask, probe meanwhile, and act. Returns how the run ends, if it does."""
        phone, journal, start = self._phone, self._phone.journal, self._phone.screen
        history = self._history
        journal.begin_step(start)
        if start.frame.black:
            journal.note("protected", "The picture is black: this app may forbid screenshots.")
        if problem := start.tree_problem or ("" if start.elements else "it lists nothing"):
            journal.note(
                "untrusted_tree", f"Going by the screenshot, not the tree: {problem.rstrip('.')}."
            )
        plan, history.plan, self._unfinished = history.plan, None, None
        try:
            with phone.offering_probes(start, self.explorer.probe):
                outline = self.explorer.outline(start)
                if plan and self._agent.plans:
                    return self._go_on(plan, start, outline)
                return self._ask_and_act(start, outline)
        except LookAfresh as why:
            self.explorer.observe(*why.moves)
            dropped = f"{why} The pending action is dropped, and the model looks afresh."
            journal.note("dropped", dropped, why.by_person)
            if self._agent.plans and self._unfinished:
                history.dropped = f"{self._unfinished.remainder()}. {why}"
            phone.settle()
            return None

    def _go_on(self, plan: Plan, start: Screen, outline: Outline) -> RunFinished | None:
        """With the plan, if need be by a search. Failing that, with the model's next answer."""
        history = self._history
        try:
            action = self._next_in(plan, start)
        except Surprise as surprise:
            search = self._search_for(plan, start) if isinstance(surprise, Missing) else None
            if search and (way := search.way()):
                return self._take_way(way, plan, start)
            why, turns = (search and search.doubt) or str(surprise), history.turns.copy()
        else:
            if action is None:
                return self._ask_and_act(start, outline)
            return self._take_planned(action, plan, start)
        self._tell_of_setback(plan, why, start)
        outline = search.outline(outline) if search else outline
        if search is None or search.is_hopeless or not self._agent.explore:
            self._phone.journal.note("plan_left", f"Left the plan: {why}.")
            return self._ask_and_act(start, outline)
        if isinstance(heard := self._consult(start, outline, search), Way):
            history.turns = turns
            return self._take_way(heard, plan, start, asked=True)
        self._phone.journal.note("plan_left", f"Left the plan: {search.doubt or why}.")
        return self._act_on(*heard, start)

    def _ask_and_act(self, start: Screen, outline: Outline) -> RunFinished | None:
        heard = self._consult(start, outline)
        assert not isinstance(heard, Way)
        return self._act_on(*heard, start)

    def _consult(
        self, start: Screen, outline: Outline, search: Search | None = None
    ) -> tuple[Action, Reply] | Way:
        """The action and the reply that it came from, unless the search is the quicker."""
        self._phone.journal.announce(outline)
        decision = self._phone.hold("step")
        while True:
            if decision.hints is not None:
                self._phone.journal.announce(outline := with_own_hints(outline, decision.hints))
            request = replace(self._request(start), hints=outline.given, routes=outline.routes)
            sought = search.wanted.name if search else ""
            call = ModelCall(self._run, self._reasoner, start, request, sought)
            with self._phone.stop.cancelling(call.cancel):
                self._probe_during(call, start, search)
                if search and (way := search.way()) and not call.done():
                    call.withdraw()
                    return way
                decision = call.decision()
            if decision.hints is None:
                break
        self._history.dropped = ""
        if call.reply and call.reply.action:
            self._unfinished = Plan(
                [call.reply.action, *call.reply.then], start, call.reply.thought
            )
        if decision.action is None or call.reply is None:
            raise LookAfresh("A person skipped the action.", by_person=True)
        return decision.action, call.reply

    def _probe_during(self, call: ModelCall, start: Screen, search: Search | None) -> None:
        if not self._agent.explore:
            return
        probed = search.probe_during(call) if search else self.explorer.explore(start, call)
        if probed == "failed" and not self._actor.blind:
            self._phone.hold("waiting")
            raise LookAfresh("The rollback failed.")

    def _act_on(self, action: Action, reply: Reply, start: Screen) -> RunFinished | None:
        history, own = self._history, action is reply.action
        history.add_note(reply.note)
        if action.kind in ("finish", "answer"):
            return _ending(action)
        plan = Plan([action, *(reply.then if own else ())], start, reply.thought if own else "")
        if own and reply.left_out:
            self._phone.journal.note("plan_left", f"Told the model: {reply.left_out}")
            history.dropped = reply.left_out
        if is_named(action) or is_as_wanted(action, start):
            return self._begin(plan, start)
        turn = Turn(aimed(action, start), start.title, frame=start.frame)
        if own:
            turn = replace(turn, raw=reply.raw, thought=reply.thought)
        turn = self._actor.act(turn, start, by_person=not own)
        move = self._actor.last_move
        if own and self._follows_through and move and not (reply.then or turn.result):
            turn = self._actor.follow_through(turn, move)
        self._carry_over(plan, turn)
        return None

    def _begin(self, plan: Plan, start: Screen) -> RunFinished | None:
        """A reply whose very first action has yet to be aimed."""
        try:
            action = self._next_in(plan, start)
        except Surprise:
            self._history.plan = plan  # The next step searches, or tells the model.
            return None
        return self._take_planned(action, plan, start, held=True) if action else None

    def _next_in(self, plan: Plan, screen: Screen) -> Action | None:
        """None if nothing is left to do. Raises Surprise."""
        self._unfinished = plan
        while plan.actions:
            action = plan.next_action(screen, Names(self.explorer))
            if not is_as_wanted(action, screen):
                return action
            result = f"it was {'on' if action.checked else 'off'} already, and was left so"
            self._phone.journal.note("info", f"'{action.label}': {result}.")
            self._history.add(Turn(action, screen.title, result=result))
            plan.pop()
            plan.done = None
        self._unfinished = None
        return None

    def _search_for(self, plan: Plan, start: Screen) -> Search | None:
        return Search.begun(self.explorer, plan.wanted, start) if self._agent.search else None

    def _tell_of_setback(self, plan: Plan, why: str, start: Screen) -> None:
        self._unfinished = None
        if plan.done:
            self._history.add_result(f"then {plan.remainder()} was not done, as {why}")
        else:
            turn = Turn(plan.actions[0], start.title, result=f"not done, as {why}")
            self._history.add(turn)

    def _take_planned(
        self, planned: Action, plan: Plan, start: Screen, held: bool = False
    ) -> RunFinished | None:
        """`held`: a person has had their chance to change it."""
        self._phone.keep_secret(planned, start)
        self._phone.journal.emit(ActionPlanned(action=planned))
        action = planned if held else self._held(planned, begins_step=True)
        if action.kind in ("finish", "answer"):
            return _ending(action)
        if action is not planned:
            plan = Plan([action], start, "")
        turn = Turn(aimed(action, start), start.title, thought=plan.thought, frame=start.frame)
        self._carry_over(plan, self._actor.act(turn, start, action is not planned))
        return None

    def _take_way(
        self, way: Way, plan: Plan, start: Screen, asked: bool = False
    ) -> RunFinished | None:
        """Go to where the control shows. Using it is the next step, and approved like any other."""
        self._unfinished = plan
        route = Action("route", label=way.describe())
        self._phone.journal.emit(ActionPlanned(action=route, sought=plan.wanted.name))
        if (action := self._held(route, begins_step=not asked)) is not route:
            return self._act_on(action, Reply(None), start)
        turn = Turn(route, start.title, thought=plan.thought, frame=start.frame)
        turn = self._actor.walk(turn, WayWalk(way, self.explorer), start)
        self._remember(turn)
        plan.done, self._history.plan = Done(turn, self._actor.last_move), plan
        return None

    def _held(self, planned: Action, begins_step: bool) -> Action:
        if begins_step:
            self._phone.hold("step")
        if (action := self._phone.hold("action", planned).action) is None:
            raise LookAfresh("A person skipped the action.", by_person=True)
        return action

    def _carry_over(self, plan: Plan, turn: Turn) -> None:
        """The plan's first action has been taken."""
        plan.pop()
        self._unfinished = plan if plan.actions else None
        self._remember(turn)
        earlier = self._run.memory.trunk[:-1]
        plan.done = Done(self._history.turns[-1], self._actor.last_move, earlier)
        self._history.plan = self._unfinished

    def _remember(self, turn: Turn) -> None:
        self._history.add(turn)
        if self._agent.summarise:
            self._summarise(self._phone.screen)

    def _summarise(self, screen: Screen) -> None:
        request = replace(self._request(screen), purpose="summarise")
        call = ModelCall(self._run, self._reasoner, screen, request)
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
            searches=self._agent.plans and self._agent.search,
            dropped=self._history.dropped,
        )


def _ending(action: Action) -> RunFinished:
    return RunFinished(outcome="done" if action.success else "gave_up", answer=action.text)
