"""One step of the agent loop."""

from dataclasses import dataclass, replace

from mobile_explorer_core._agent.actor import Actor
from mobile_explorer_core._agent.loops import LoopWatch
from mobile_explorer_core._agent.model_call import Consultation, aimed
from mobile_explorer_core._control.debugger import Debugger
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.explorer import Prober, Untimed
from mobile_explorer_core._exploration.outline import Advice, advise, with_own_hints
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.details import GUIDANCE
from mobile_explorer_core._record.events import HintsChosen, Outcome, StepStarted
from mobile_explorer_core._record.request import FRAMES_KEPT, Request, Turn
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.screen import Screen


@dataclass(frozen=True, slots=True)
class Ending:
    outcome: Outcome
    answer: str = ""
    error: str | None = None


class Stepper:
    def __init__(
        self,
        context: Context,
        debugger: Debugger,
        actor: Actor,
        reasoner: Reasoner,
        watcher: Watcher,
    ) -> None:
        self.history: list[Turn] = []
        self.prober = Prober(context, debugger)
        self._context = context
        self._debugger = debugger
        self._actor = actor
        self._reasoner = reasoner
        self._watcher = watcher
        self._loops = LoopWatch()
        self._start: Screen | None = None
        debugger.probe_for_person = self._probe_for_person

    def step(self) -> Ending | None:
        """Look, ask, probe meanwhile, and act. Returns how the run ends, if it does."""
        context, journal = self._context, self._context.journal
        previous, start = self._start, context.phone.screen
        self._start = start
        journal.step += 1
        journal.emit(StepStarted(screen=journal.screen(start)))
        if start.frame.black:
            journal.note("protected", "The picture is black: this app may forbid screenshots.")
        if problem := start.tree_problem or ("" if start.elements else "it lists nothing"):
            journal.note("untrusted_tree", f"Going by the screenshot, not the tree: {problem}.")
        advice = advise(context, start, previous, self._reasoner.info.takes_routes)
        context.memory.observations.clear()
        try:
            self._announce(advice)
            self._debugger.gate("step")
            return self._decide_and_act(start, advice)
        except LookAfresh as why:
            journal.note(
                "dropped", f"{why} The pending action is dropped, and the model looks afresh."
            )
            context.phone.settle()
            return None
        finally:
            self._debugger.pending = self._debugger.edited_hints = None

    def _decide_and_act(self, start: Screen, advice: Advice) -> Ending | None:
        context, debugger = self._context, self._debugger
        while True:
            if debugger.edited_hints is not None:
                advice = with_own_hints(advice, debugger.edited_hints)
                debugger.pending = debugger.edited_hints = None
                self._announce(advice)
            given = replace(
                self._request(start), hints=advice.guidance.given, routes=advice.guidance.routes
            )
            asked = self._consult(start, given)
            try:
                depth = context.settings.depth if context.agent.explore else 0
                probed = self.prober.explore(start, asked, depth)
                if probed == "failed" and not context.acts_blindly:
                    debugger.gate("waiting")
                    raise LookAfresh("The rollback failed.")
                action = asked.action()
            finally:
                asked.cancel()
            if debugger.edited_hints is None:
                break
        if action is None or asked.reply is None:
            raise LookAfresh("A person skipped the action.")
        if action.kind in ("finish", "answer"):
            return Ending("done" if action.success else "gave_up", action.text)
        own = action is asked.reply.action
        turn = Turn(aimed(action, start), start.title, frame=start.frame)
        if own:
            turn = replace(turn, raw=asked.reply.raw, thought=asked.reply.thought)
        if probed == "kept" and self.prober.kept is not None:
            context.memory.follow(self.prober.kept)
        elif action.kind == "route" and action.route is not None:
            taken, result = self._actor.walk(action, advice.ways[action.route], start)
            turn = replace(turn, action=taken, result=result)
        else:
            turn = replace(turn, result=self._actor.act(turn.action, start, turn.thought, not own))
        self._remember(turn, start)
        return None

    def _remember(self, turn: Turn, start: Screen) -> None:
        context = self._context
        if loop := self._loops.loop(turn, start, context.phone.screen):
            context.journal.note("loop", loop.note)
            turn = replace(turn, result=loop.advice)
        self.history.append(turn)
        if len(self.history) > FRAMES_KEPT:
            self.history[-FRAMES_KEPT - 1] = replace(self.history[-FRAMES_KEPT - 1], frame=None)
        if context.agent.summarise:
            screen = context.phone.screen
            asked = self._consult(screen, replace(self._request(screen), purpose="summarise"))
            try:
                summary = asked.summary()
            finally:
                asked.cancel()
            self.history[-1] = replace(turn, result="; ".join(filter(None, (turn.result, summary))))
            context.phone.look()

    def _request(self, screen: Screen) -> Request:
        context = self._context
        return Request(
            context.goal,
            screen.frame,
            () if screen.tree_problem else screen.elements,
            app=context.app_name(screen) or screen.package,
            screen_title=screen.title,
            history=tuple(self.history),
            apps=tuple(context.app_names.values()),
            picture=context.agent.picture,
            resolution=context.settings.picture_size(),
        )

    def _consult(self, screen: Screen, request: Request) -> Consultation:
        return Consultation(
            self._context, self._debugger, self._reasoner, self._watcher, screen, request
        )

    def _announce(self, advice: Advice) -> None:
        journal, guidance = self._context.journal, advice.guidance
        journal.emit(
            HintsChosen(
                guidance=journal.detail(GUIDANCE, guidance),
                hints=len(guidance.given),
                routes=len(guidance.routes),
            )
        )

    def _probe_for_person(self, index: int) -> None:
        context, start = self._context, self._start
        if start is None or not 0 <= index < len(start.elements):
            return
        element = start.elements[index]
        reason = plainly_commits(element) or ("it is only text" if element.role == "text" else "")
        if not reason and context.phone.look().key != start.key:
            reason = "the phone has left this step's screen"
        if reason:
            context.journal.note("info", f"'{element.label}' was not probed: {reason}.")
            return
        context.verifier.watch(start)
        depth = max(1, context.settings.depth)
        if self.prober.probe(start, element, Untimed(), depth, by_person=True) == "failed":
            context.phone.inputs_by_person += 1
