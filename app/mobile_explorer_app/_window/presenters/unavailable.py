"""What cannot work in a run, and why: by the name of a `RunControl` method or of a breakpoint."""

from dataclasses import fields

from mobile_explorer_core._control.run_control import Breakpoints
from mobile_explorer_core._record.state import RunState

IN_OUR_RUN = {
    "before_reply": "Our own agent is held with its reply by Before each action.",
    "edit_prompt": "This is for an attached agent. For ours, use Edit hints or Ask again.",
    "edit_reply": "This is for an attached agent. For ours, use Change action.",
}

_IN_A_SCRIPT = {
    "A script sends its own inputs. Attach it to change them.": (
        "change_action skip_action perform"
    ),
    "A script logs a reply once it has it. Attach it to hold one.": (
        "before_reply parse_error edit_prompt edit_reply edit_hints"
    ),
    "A script is not probed, nor watched for loops.": (
        "probe before_probe level2 failed_rollback side_effect distance_above loop"
    ),
}
_NO_XML = "The script gives no XML with its screens, so no text or app is known."


def in_a_script(state: RunState) -> dict[str, str]:
    reasons = {name: why for why, names in _IN_A_SCRIPT.items() for name in names.split()}
    screens = (step.started.screen for step in state.steps)
    if state.steps and not any(each.package or each.controls for each in screens):
        reasons |= {"app": _NO_XML, "text": _NO_XML}
    return reasons


def in_an_attached_run(state: RunState) -> dict[str, str]:
    always = state.started.unavailable if state.started else {}
    return (state.paused.unavailable if state.paused else {}) | always


def out_of_reach(why: str) -> dict[str, str]:
    return dict.fromkeys(("pause", "stop", *(each.name for each in fields(Breakpoints))), why)
