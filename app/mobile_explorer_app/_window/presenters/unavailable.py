"""What cannot work in the run that is shown, and why."""

from typing import get_args

from mobile_explorer_core._record.drivers import Capability, Unavailable
from mobile_explorer_core._record.state import RunState

_NO_XML = "The script gives no XML with its screens, so no text or app is known."


def while_steered(state: RunState) -> Unavailable:
    screens = (step.started.screen for step in state.steps)
    if (
        state.driver == "script"
        and state.steps
        and not any(x.package or x.controls for x in screens)
    ):
        return state.unavailable | {"app": _NO_XML, "text": _NO_XML}
    return state.unavailable


def out_of_reach(why: str) -> Unavailable:
    return dict.fromkeys(get_args(Capability), why)
