"""One step of the agent loop."""

from dataclasses import dataclass, replace

from mobile_explorer_core._agent.actor import Actor
from mobile_explorer_core._agent.history import History
from mobile_explorer_core._agent.model_call import Model, ModelCall
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.outline import with_own_hints
from mobile_explorer_core._record.details import OUTLINE, Outline
from mobile_explorer_core._record.events import HintsChosen, Outcome, StepStarted
from mobile_explorer_core._record.request import Request, Turn
from mobile_explorer_core._screens.gestures import aimed
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings import Settings


@dataclass(frozen=True, slots=True)
class Ending:
    outcome: Outcome
    answer: str = ""
    error: str | None = None


class Stepper:
    """Made anew whenever the settings change."""

    def __init__(
        self, goal: str, settings: Settings, explorer: Explorer, model: Model, history: History
    ) -> None:
        self._goal = goal
        self._settings = settings
        self._agent = agent = settings.resolved_agent()
        self._explorer = explorer
        self._phone = explorer.phone
        self._model = model
        self._history = history
        careful = explorer.gate.strict or agent.verified_rollback
        self._actor = Actor(explorer, blind=agent.explore and not careful)

    def step(self) -> Ending | None:
        """Look, ask, probe meanwhile, and act. Returns how the run ends, if it does."""
        phone, journal, start = self._phone, self._phone.journal, self._phone.screen
        journal.step += 1
        journal.emit(StepStarted(screen=journal.screen(start)))
        if start.frame.black:
            journal.note("protected", "The picture is black: this app may forbid screenshots.")
        if problem := start.tree_problem or ("" if start.elements else "it lists nothing"):
            journal.note("untrusted_tree", f"Going by the screenshot, not the tree: {problem}.")
        try:
            with phone.offering_probes(start, self._explorer.probe):
                return self._decide_and_act(start, self._explorer.outline(start))
        except LookAfresh as why:
            self._explorer.observe(*why.moves)
            journal.note(
                "dropped", f"{why} The pending action is dropped, and the model looks afresh."
            )
            phone.settle()
            return None

    def _decide_and_act(self, start: Screen, outline: Outline) -> Ending | None:
        self._announce(outline)
        decision = self._phone.hold("step")
        while True:
            if decision.hints is not None:
                self._announce(outline := with_own_hints(outline, decision.hints))
            request = replace(self._request(start), hints=outline.given, routes=outline.routes)
            call = self._ask(start, request)
            with self._phone.stop.cancelling(call.cancel):
                probed = self._explorer.explore(start, call) if self._agent.explore else None
                if probed == "failed" and not self._actor.blind:
                    self._phone.hold("waiting")
                    raise LookAfresh("The rollback failed.")
                decision = call.decision()
            if decision.hints is None:
                break
        action, reply = decision.action, call.reply
        if action is None or reply is None:
            raise LookAfresh("A person skipped the action.")
        if action.kind in ("finish", "answer"):
            return Ending("done" if action.success else "gave_up", action.text)
        turn = Turn(aimed(action, start), start.title, frame=start.frame)
        if own := action is reply.action:
            turn = replace(turn, raw=reply.raw, thought=reply.thought)
        if probed != "kept":
            turn = self._actor.act(turn, start, by_person=not own)
        self._history.add(turn, start, self._phone.screen)
        if self._agent.summarise:
            self._summarise(self._phone.screen)
        return None

    def _summarise(self, screen: Screen) -> None:
        call = self._ask(screen, replace(self._request(screen), purpose="summarise"))
        with self._phone.stop.cancelling(call.cancel):
            self._history.add_result(call.summary())
        self._phone.look()

    def _request(self, screen: Screen) -> Request:
        return Request(
            self._goal,
            screen.frame,
            screen.elements,
            app=self._phone.app_name(screen) or screen.package,
            screen_title=screen.title,
            history=tuple(self._history.turns),
            apps=tuple(self._phone.app_names.values()),
            picture=self._agent.picture,
            resolution=self._settings.picture_size(),
        )

    def _ask(self, screen: Screen, request: Request) -> ModelCall:
        window = self._model.latencies.window(self._settings.budget, self._agent.adaptive_budget)
        return ModelCall(self._phone, self._model, screen, request, window)

    def _announce(self, outline: Outline) -> None:
        journal = self._phone.journal
        blob = journal.detail(OUTLINE, outline)
        journal.emit(
            HintsChosen(guidance=blob, hints=len(outline.given), routes=len(outline.routes))
        )
