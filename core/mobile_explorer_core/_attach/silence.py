"""Notices an agent that goes round a proxy."""

import time

from mobile_explorer_core._attach.heard.inbox import Inbox

#: Longer than the known agents take to start and make their first call.
_PATIENCE_SECONDS = 30.0

NO_ADB = (
    "THE ADB PROXY HAS HEARD NO COMMAND FOR THE PHONE. If this agent is driving a phone, it does "
    "so past every breakpoint and approval, and unrecorded. Stop it, and try --preset, or give it "
    "the adb port in ANDROID_ADB_SERVER_PORT."
)
NO_MODEL_CALL = (
    "THE MODEL PROXY HAS HEARD NOTHING. If this agent asks a model, its prompts and replies are "
    "not recorded, and cannot be held. Try --preset, or put {model_url} in its command."
)


class SilenceWatch:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._began = time.monotonic()

    def check(self, steps: int, ended: bool) -> None:
        """A step that one proxy has heard shows that the other should have heard something."""
        inbox = self._inbox
        overdue = ended or time.monotonic() - self._began > _PATIENCE_SECONDS
        if not inbox.phone_commands and (overdue or steps):
            inbox.remark("warning", NO_ADB)
        # A script may open its app before the model is first asked.
        if not inbox.model_requests and (overdue or steps > 1):
            inbox.remark("warning", NO_MODEL_CALL)
