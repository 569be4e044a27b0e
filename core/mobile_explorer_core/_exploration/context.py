"""What the parts of the engine share during one run."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from mobile_explorer_core._actions import Action
from mobile_explorer_core._agent.pending_reply import Pace
from mobile_explorer_core._control.phone import Phone, Sent
from mobile_explorer_core._control.verifier import Verifier
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._exploration.memory import Memory, Move
from mobile_explorer_core._exploration.prospects import GoalScorer
from mobile_explorer_core._record.events import InputRole
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._relevance import Embedder
from mobile_explorer_core._safety.gate import refusals
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.gestures import used_element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings import Settings
from mobile_explorer_core._switches import Agent


@dataclass
class Context:
    goal: str
    settings: Settings
    time: WorkingTime
    journal: Journal
    phone: Phone
    memory: Memory
    embedder: Embedder
    pace: Pace = field(default_factory=Pace)

    def __post_init__(self) -> None:
        self.verifier = Verifier(self.phone, self.journal)
        self.know_apps({})
        self.use(self.settings)

    def know_apps(self, names_by_package: dict[str, str]) -> None:
        self.app_names = names_by_package
        self.scorer = GoalScorer(self.goal, self.embedder, names_by_package.values())

    def use(self, settings: Settings) -> None:
        self.settings = settings
        self.agent: Agent = settings.resolved_agent()
        self.verifier.delta, self.verifier.thorough = settings.delta, self.agent.verified_rollback
        self._refusals: WeakKeyDictionary[Screen, dict[int, str]] = WeakKeyDictionary()

    @property
    def guarded(self) -> bool:
        """Whether the safety gate holds. On a real phone, no setting lifts it."""
        return self.agent.safety_gate or self.phone.device.info.real

    @property
    def acts_blindly(self) -> bool:
        """As published, the model's action is sent to whatever screen the rollback left."""
        return self.agent.explore and not self.guarded and not self.agent.verified_rollback

    @property
    def charts(self) -> bool:
        """Whether anything would read the map."""
        agent = self.agent
        return agent.app_map or agent.look_ahead or agent.routes or agent.verified_rollback

    def refusal(self, screen: Screen, element: Element) -> str:
        """Why the engine may not use this element unasked; empty if it may."""
        if screen not in self._refusals:
            # Each rollback ends on a new look at a screen that has been judged already.
            twin = next((each for each in self._refusals if each.reads_like(screen)), None)
            self._refusals[screen] = (
                self._refusals[twin]
                if twin
                else refusals(
                    screen, self.settings, self.guarded, self.embedder, self.app_name(screen)
                )
            )
        if self.charts and (ban := self.memory.ban(screen, element)):
            return ban
        return self._refusals[screen].get(element.index, "it is only text")

    def app_name(self, screen: Screen) -> str:
        return self.app_names.get(screen.package, "")

    def carry_out(self, action: Action, role: InputRole, shown: Frame | None = None) -> Sent:
        """Send an action whose effect is meant to stay, and learn from it."""
        self.phone.keep_secret(action, self.phone.screen)
        for single in _single_inputs(action, self.phone.screen):
            before = self.phone.screen
            sent = self.phone.send(single, role, shown=shown)
            if sent.status != "ok":
                break
            move = Move(before, single, used_element(single, before), sent.screen)
            self.memory.follow(move)
            self.chart(move)
            shown = None
        return sent

    def chart(self, move: Move) -> None:
        if self.charts:
            allowed = move.element is not None and not self.refusal(move.before, move.element)
            self.memory.chart(move, allowed)


def _single_inputs(action: Action, screen: Screen) -> list[Action]:
    """Typing is a tap on the field if it lacks the focus, the text, and perhaps Enter."""
    if action.kind != "type":
        return [action]
    field = screen.element_at(action.point) if action.point else None
    inputs = [replace(action, point=None, submit=False)]
    if action.point and not (field and field.focused):
        inputs.insert(0, Action("tap", action.point, element=action.element, label=action.label))
    return [*inputs, Action("enter")] if action.submit else inputs
