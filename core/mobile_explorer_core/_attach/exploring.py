"""`--explore`: probing while the agent waits for its model, and telling it what was found."""

import time
from collections.abc import Callable

from mobile_explorer_core._attach.calls import Call
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._exploration.pace import Deadline
from mobile_explorer_core._reasoners.prompting.wording import DATA_NOTICE, quoted, section
from mobile_explorer_core._record.details import Outline
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

#: The embedding model reads no more than this of a prompt that stands in for the goal.
_GOAL_CHARACTERS = 500


class Exploring:
    def __init__(self, run: Run, inbox: Inbox) -> None:
        self._run = run
        self._inbox = inbox

    def outline(self, screen: Screen, call: Call) -> Outline:
        """Once for each step."""
        run, phone = self._run, self._run.phone
        if not run.driver.goal:
            run.driver.goal = next(iter(call.texts("user")), "")[:_GOAL_CHARACTERS] or "?"
            run.journal.note(
                "warning", "Probes go by the first prompt's words. Pass --goal to aim them better."
            )
            with phone.time.held():
                phone.embedder.notice_goal(run.driver.goal, phone.progress)
        run.retune()
        return run.explorer.outline(screen)

    def explore(self, start: Screen, call: Call, agent_ended: Callable[[], bool]) -> None:
        """Raises LookAfresh if the phone could not be brought back."""
        inbox, exchange = self._inbox, call.exchange
        attempt, deadline = exchange.attempt, time.monotonic() + self._run.probing_time()

        def done() -> bool:
            heard = (inbox.phone_commands, inbox.model_requests) != exchange.heard_before
            answered = attempt is None or attempt.seconds is not None
            changed = attempt is not exchange.attempt or exchange.replacement is not None
            return heard or answered or changed or exchange.closed or agent_ended()

        until = Deadline(lambda: deadline - time.monotonic(), done)
        with inbox.probing():
            result = self._run.explorer.explore(start, until)
        if result == "failed":
            raise LookAfresh("The rollback failed.")

    def probe(self, element: Element) -> bool:
        with self._inbox.probing():
            return self._run.explorer.probe(element)

    def observe(self, *moves: Move) -> None:
        if self._run.driver.goal:
            self._run.explorer.observe(*moves)


def announced(outline: Outline, journal: Journal) -> str:
    """Record the outline, and give it as text for the agent's prompt."""
    journal.announce(outline)
    lines = (quoted(hint.text, 300) for hint in outline.given)
    return section(f"Found by looking ahead. {DATA_NOTICE}", lines).strip()
