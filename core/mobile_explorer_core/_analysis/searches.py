"""The search for a named control in a step, as a person would tell it."""

from mobile_explorer_core._record.state import Step


def sought(step: Step) -> str:
    """The name of the control that was searched for, on the map or by probes."""
    asked = (call.asked.sought for call in step.calls)
    return (step.planned.sought if step.planned else "") or next(filter(None, asked), "")


def describe_search(step: Step) -> str:
    if not (name := sought(step)):
        return ""
    if not (step.planned and step.planned.sought):
        return f"searched for '{name}'"
    cancelled = [c.answered.seconds for c in step.calls if c.answered and c.answered.cancelled]
    if cancelled:
        return f"found '{name}', call cancelled after {cancelled[0]:.0f} s"
    return f"knew the way to '{name}'" + ("" if step.calls else ", no call")
