"""Notices an agent that goes round a proxy, and takes it back if that proves wrong."""

import re
import time
from itertools import pairwise

from mobile_explorer_core._attach.adb.offer import Offer
from mobile_explorer_core._attach.door import is_another_picture
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.heard.looks import Output, is_picture, picture_in, tree_in
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._record.events import Noted, Silence
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._screens.screen import Screen

#: Longer than most agents take to start and make their first call.
_PATIENCE_SECONDS = 30.0
#: One change may be a transition, and after an input a second may be the page loading.
_CHANGES, _CHANGES_AFTER_INPUT = 2, 3
#: An agent that polls the screen must not keep the run busy with comparing.
_MOST_LOOKS = 40
_SHOWN = re.compile(r'\b(?:text|content-desc|checked)="([^"]*)"')

_OUR_PORT = (
    "Try --preset, or have it take its adb server's port from ANDROID_ADB_SERVER_PORT, or set its "
    "own variable or option, as in: -- env ADB_HOST=127.0.0.1 ADB_PORT={adb_port} COMMAND"
)
NO_ADB = (
    "THE ADB PROXY HAS HEARD NO COMMAND FOR THE PHONE. If this agent is driving a phone, it does "
    f"so past every breakpoint and approval, and unrecorded. Stop it. {_OUR_PORT}"
)
NO_INPUTS = (
    "THE SCREEN KEEPS CHANGING, BUT NO INPUT IS HEARD. Unless the app moves by itself, the agent's "
    f"inputs are going round us: past every breakpoint and approval, and unrecorded. {_OUR_PORT}"
)
NO_MODEL_CALL = (
    "THE MODEL PROXY HAS HEARD NOTHING. If this agent asks a model, its prompts and replies are "
    "not recorded, and cannot be held. Try --preset, or put {model_url} in its command, or write "
    "http://127.0.0.1:PORT/v1 in its settings and pass --model-port PORT."
)
_WARNINGS: dict[Silence, tuple[str, str]] = {
    "no adb": (NO_ADB, "The adb proxy hears the agent now."),
    "no inputs": (NO_INPUTS, "The agent's touches do come through us."),
    "no model": (NO_MODEL_CALL, "The model proxy hears the agent now."),
}


class SilenceWatch:
    def __init__(self, inbox: Inbox, journal: Journal, preset: Preset) -> None:
        self._inbox = inbox
        self._journal = journal
        self._asks_model = preset.asks_model
        self._began = time.monotonic()
        self._standing: set[Silence] = set()
        self._changes = _Changes()
        self._most_changes = _CHANGES

    def looked(self, output: Output) -> None:
        if "no inputs" not in self._standing:
            self._changes.add(output)

    def heard(self, offer: Offer) -> None:
        """An agent may type or open apps through us, and still tap some other way."""
        self._changes = _Changes()
        if offer.reading.lands or any(action.point for action in offer.actions):
            self._most_changes = _CHANGES_AFTER_INPUT
            self._set("no inputs", False)

    def check(self, ended: bool) -> None:
        """A step that one proxy has heard shows that the other should have heard something."""
        inbox, steps = self._inbox, self._journal.step
        # A tool server waits for as long as its client has nothing to ask.
        overdue = self._asks_model and (ended or time.monotonic() - self._began > _PATIENCE_SECONDS)
        self._set("no adb", not inbox.phone_commands and bool(overdue or steps))
        # A script may open its app before the model is first asked.
        self._set(
            "no model", self._asks_model and not inbox.model_requests and (overdue or steps > 1)
        )
        if self._changes.reach(self._most_changes):
            self._changes = _Changes()
            self._set("no inputs", True)

    def _set(self, silence: Silence, stands: bool) -> None:
        if stands != (silence in self._standing):
            self._standing ^= {silence}
            warning, relief = _WARNINGS[silence]
            self._journal.emit(
                Noted(kind="warning", message=warning, silence=silence)
                if stands
                else Noted(
                    kind="info", message=f"{relief} That warning is withdrawn.", silence=silence
                )
            )


class _Changes:
    """Between the looks that no input has parted. Pictures are decoded only if there are enough."""

    def __init__(self) -> None:
        self._unread: list[Output] = []
        self._room = _MOST_LOOKS
        self._pictures: list[bytes] = []
        self._trees: list[list[str]] = []
        self._picture_changes = 0
        self._compared = 1

    def add(self, output: Output) -> None:
        self._room -= 1
        self._unread += [output] * (self._room >= 0)

    def reach(self, count: int) -> bool:
        if _MOST_LOOKS - self._room <= count or not (self._unread and self._unread[0].whole):
            return False
        while self._unread and self._unread[0].whole:
            if is_picture(content := self._unread.pop(0).content()):
                self._pictures.append(content)
            elif tree := tree_in(content):
                self._trees.append([re.sub(r"\d", "", each) for each in _SHOWN.findall(tree)])
        if len(self._pictures) > count:
            frames = map(picture_in, self._pictures[self._compared - 1 :])
            screens = [Screen(frame) for frame in frames if frame]
            self._picture_changes += sum(is_another_picture(*pair) for pair in pairwise(screens))
            self._compared = len(self._pictures)
        tree_changes = sum(earlier != later for earlier, later in pairwise(self._trees))
        return max(self._picture_changes, tree_changes) >= count
