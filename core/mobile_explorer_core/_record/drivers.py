"""The kinds of driver, and what one may be unable to do. Views ask these, and never guess."""

from typing import Literal

#: Who chose the inputs: our own loop, an attached command, a script with a `Recorder`, or an agent
#: whose run was imported.
DriverKind = Literal["engine", "command", "script", "import"]

#: What a driver may lack: a fork that goes on with the same agent, a `RunControl` method, or a
#: breakpoint.
Capability = Literal[
    "fork",
    "pause",
    "stop",
    "perform",
    "probe",
    "change_action",
    "skip_action",
    "change_settings",
    "edit_hints",
    "edit_prompt",
    "edit_reply",
    "before_action",
    "before_probe",
    "before_reply",
    "level2",
    "failed_rollback",
    "side_effect",
    "parse_error",
    "loop",
    "distance_above",
    "app",
    "text",
    "steps",
]
NEED_EXPLORING: tuple[Capability, ...] = (
    *("probe", "change_settings", "before_probe", "level2", "failed_rollback", "side_effect"),
    "distance_above",
)
#: Why each that is lacking is.
Unavailable = dict[Capability, str]
