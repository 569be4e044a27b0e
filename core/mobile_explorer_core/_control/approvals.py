"""Asking a person before a model's action that may do harm."""

from collections.abc import Callable, Sequence

from mobile_explorer_core._control.debugger import Decision
from mobile_explorer_core._control.early_exits import Stop
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._record.events import PersonIntervened
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._safety.approval import is_blind, stakes
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen


class Approvals:
    def __init__(
        self,
        journal: Journal,
        pause: Callable[[str, Action | None, str], Decision],
        control: RunControl,
    ) -> None:
        self._journal = journal
        self._pause = pause
        self._control = control
        #: Where the person has agreed to go on with no tree, and so with no approvals.
        self._blind_apps: set[str] = set()

    def allow(
        self,
        action: Action,
        screen: Screen,
        thought: str,
        embedder: Embedder,
        also: Sequence[Action] = (),
        redrawn: bool = False,
    ) -> bool:
        """`also` are other actions that the phone may take it for.

        Its control is `redrawn` if the picture no longer shows the words that the tree has.
        """
        wish = f"The model wants to {action.describe()}"
        risks = (stakes(each, screen, thought, embedder) for each in (action, *also))
        if risk := next(filter(None, risks), ""):
            return self._ask(action, f"{wish}, which may {risk}.", "Allow it?")
        if redrawn:
            doubt = "The picture shows other words there than the accessibility tree has."
            return self._ask(action, f"{wish}. {doubt}", "Allow it?")
        if is_blind(action, screen) and screen.package not in self._blind_apps:
            doubt = "With no usable accessibility tree, a payment or a deletion cannot be told."
            if not self._ask(action, f"{wish}. {doubt}", "Go on in this app without approvals?"):
                return False
            self._blind_apps.add(screen.package)
        return True

    def allow_risk(self, risk: str) -> bool:
        """For what is no action, such as an outside agent's shell command."""
        wish = f"The agent wants to {risk}, which is not known to be harmless."
        return self._ask(None, wish, "Allow it?")

    def _ask(self, action: Action | None, wish: str, question: str) -> bool:
        if self._control.approve_all:
            self._journal.note("approval", f"{wish} It was approved beforehand.")
            return True
        if not self._control.attended:
            raise Stop(f"{wish} Nobody is there to ask: run in a terminal, or pass --yes.")
        yes = self._pause("Waiting for approval", action, f"{wish} {question}").yes
        self._journal.emit(PersonIntervened(what="approved" if yes else "declined", action=action))
        return yes
