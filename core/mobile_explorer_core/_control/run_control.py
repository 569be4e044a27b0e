"""How another thread steers a run. Every method returns at once."""

import queue
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings

#: How far to go before pausing again: to the next step's action, the next probe, or the next
#: single input.
Stride = Literal["step", "probe", "operation"]


@dataclass(frozen=True, slots=True)
class Breakpoints:
    before_action: bool = False
    before_probe: bool = False
    level2: bool = False
    failed_rollback: bool = False
    side_effect: bool = False
    parse_error: bool = False
    loop: bool = False
    distance_above: int | None = None
    app: str = ""
    """Part of the package or the name of an app that comes to the front."""
    text: str = ""
    """Text that appears on the screen, in any letter case."""
    steps: frozenset[int] = frozenset()
    """Steps to pause at the start of."""
    before_reply: bool = False
    """Before an outside agent gets its model's reply."""


@dataclass(frozen=True, slots=True)
class Resume:
    stride: Stride | None = None
    until_step: int | None = None


@dataclass(frozen=True, slots=True)
class HandBack:
    stride: Stride | None


@dataclass(frozen=True, slots=True)
class ChangeAction:
    action: Action | None


@dataclass(frozen=True, slots=True)
class EditHints:
    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class EditPrompt:
    texts: Mapping[int, str]


@dataclass(frozen=True, slots=True)
class EditReply:
    text: str


@dataclass(frozen=True, slots=True)
class ProbeElement:
    index: int


@dataclass(frozen=True, slots=True)
class Perform:
    action: Action
    shown: Frame


@dataclass(frozen=True, slots=True)
class Decide:
    yes: bool


Command = (
    Resume
    | HandBack
    | ChangeAction
    | EditHints
    | EditPrompt
    | EditReply
    | ProbeElement
    | Perform
    | Decide
)


@dataclass(frozen=True, slots=True)
class ConsentRequest:
    package: str
    app: str
    phone: str

    @property
    def question(self) -> str:
        return (
            f"May {self.app} be probed on {self.phone}? Probes tap what looks like navigation and "
            "go back, but such a control can still change something. Your answer is remembered."
        )

    @property
    def advice(self) -> str:
        """For when nobody is there to ask."""
        return (
            f"{self.app} is not probed, as you have not agreed to that. To agree, run in a "
            f"terminal or the window, or pass --probe {self.package}."
        )


class RunControl:
    """Pause, step, intervene in and stop one run."""

    def __init__(
        self, attended: bool = True, may_probe: Iterable[str] = (), approve_all: bool = False
    ) -> None:
        self.attended = attended
        """Whether a person is there to answer a question."""
        self.may_probe = tuple(may_probe)
        """The apps that the person agrees to have probed in this run. `*` stands for any text."""
        self.approve_all = approve_all
        """They agree beforehand to every action, and to probes of every app."""
        self.relay: Callable[[ConsentRequest], bool | None] | None = None
        """Asks a person who is in another process. None from it means that nobody is there."""
        self.breakpoints = Breakpoints()
        self.commands: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self.pause_wanted = threading.Event()
        self.stop_wanted = threading.Event()
        self.abort_wanted = threading.Event()
        self.settings: Settings | None = None

    def pause(self) -> None:
        """Pause before the next device operation."""
        self.pause_wanted.set()

    def resume(self) -> None:
        self.commands.put(Resume())

    def step(self, stride: Stride = "step") -> None:
        """Go on for one stride. Called before the run starts, it sets the first pause."""
        self.commands.put(Resume(stride))

    def run_to(self, step: int) -> None:
        """Go on to the start of a step."""
        self.commands.put(Resume(until_step=step))

    def hand_back(self, stride: Stride | None = None) -> None:
        """Go on as before the pause. A run that was not being stepped goes on for `stride`."""
        self.commands.put(HandBack(stride))

    def stop(self) -> None:
        """Cancel inference, roll back, and end the run."""
        self.stop_wanted.set()

    def abort(self) -> None:
        """End the run with no further input, wherever the phone is."""
        self.abort_wanted.set()
        self.stop_wanted.set()

    def change_settings(self, settings: Settings) -> None:
        """Use these from the next step on. The device and the model stay as they are."""
        self.settings = settings

    def change_action(self, action: Action) -> None:
        """At a pause with a pending action: do this one instead."""
        self.commands.put(ChangeAction(action))

    def skip_action(self) -> None:
        """At a pause with a pending action: drop it, so that the model looks afresh."""
        self.commands.put(ChangeAction(None))

    def edit_hints(self, lines: tuple[str, ...]) -> None:
        """At a pause: give these hints for this step, asking again if the model was asked."""
        self.commands.put(EditHints(lines))

    def edit_prompt(self, texts: Mapping[int, str]) -> None:
        """While an outside agent's reply is held: ask its model again, at once.

        `texts` replace parts of the latest recorded prompt, by their position in its `parts`.
        """
        self.commands.put(EditPrompt(dict(texts)))

    def edit_reply(self, text: str) -> None:
        """While an outside agent's reply is held: give it this one when the run goes on."""
        self.commands.put(EditReply(text))

    def probe(self, index: int) -> None:
        """At a pause outside a probe: probe this element of the step's screen, and roll back."""
        self.commands.put(ProbeElement(index))

    def perform(self, action: Action, shown: Frame) -> None:
        """Take over: pause, and send a person's input, recorded with the frame they were shown."""
        self.commands.put(Perform(action, shown))
        self.pause()

    def decide(self, yes: bool) -> None:
        """Answer the question in `Paused.question`, and go on."""
        self.commands.put(Decide(yes))
