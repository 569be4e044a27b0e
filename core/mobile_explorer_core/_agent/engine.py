"""Our own agent's loop, as the driver of a run."""

from mobile_explorer_core._agent.door import EngineDoor
from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._agent.fork_replay import reach_fork
from mobile_explorer_core._agent.history import History
from mobile_explorer_core._agent.step import Stepper
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._exploration.crawl import crawl
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.drivers import Unavailable
from mobile_explorer_core._record.events import RunFinished, RunStarted
from mobile_explorer_core._run.run import Driver, Driving, Run, check_goal
from mobile_explorer_core._settings.settings import Settings

_UNAVAILABLE: Unavailable = {
    "before_reply": "Our own agent is held with its reply by Before each action.",
    "edit_prompt": "This is for an attached agent. For ours, use Edit hints or Ask again.",
    "edit_reply": "This is for an attached agent. For ours, use Change action.",
}


class Engine(Driver):
    door: type[EngineDoor] = EngineDoor

    def __init__(self, goal: str, reasoner: Reasoner, fork: Fork | None = None) -> None:
        self.goal = check_goal(fork.reveal(goal) if fork else goal)
        self._reasoner = reasoner
        self._fork = fork

    @property
    def takes_routes(self) -> bool:
        return self._reasoner.info.takes_routes

    def explores(self, settings: Settings) -> bool:
        agent = settings.resolved_agent()
        return agent.explore or agent.reads_map

    def introduce(self, run: Run) -> RunStarted:
        fork = self._fork
        if fork and fork.secret:
            run.journal.conceal(fork.secret)
        return RunStarted(
            goal=self.goal,
            settings=run.settings.model_dump(mode="json"),
            device=run.phone.device.info,
            model=self._reasoner.info,
            unavailable=_UNAVAILABLE,
            forked_from=fork.name if fork else "",
            fork_step=fork.step if fork else 0,
        )

    def drive(self, run: Run) -> Driving:
        self._reasoner.load(run.phone.progress)
        history, stepper = History(), None
        if self._fork:
            told = reach_fork(run, self._fork)
            history.turns += told.history
            history.notes += told.notes or ()
        else:
            _look_round(run)
        while run.journal.step < run.settings.max_steps:
            run.phone.stop.poll()
            if history.turns and (loop := run.loops.check(run.phone.screen)):
                history.warn_of(loop)
            run.retune()
            if stepper is None or stepper.explorer is not run.explorer:
                stepper = Stepper(run, self._reasoner, history)
            if finished := stepper.step():
                return finished
            yield
        return RunFinished(outcome="step_limit")


def _look_round(run: Run) -> None:
    run.begin()
    run.journal.recall("apps", run.phone.app_names)
    run.phone.settle()
    run.notice_language()
    if run.settings.resolved_agent().crawl_first:
        try:
            crawl(run.explorer)
        except LookAfresh as moved:
            run.explorer.observe(*moved.moves)
            run.phone.settle()
