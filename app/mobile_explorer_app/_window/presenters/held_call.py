"""The model call that an outside agent waits for, and how long it will wait."""

import math

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import RunState


def latest_question(state: RunState) -> ev.ModelAsked | None:
    return next((each for each in reversed(state.events) if isinstance(each, ev.ModelAsked)), None)


def latest_reply(state: RunState) -> str:
    """As the agent would get it. Empty while the model is still at work."""
    asked, reply = latest_question(state), None
    for event in state.events[asked.seq :] if asked else ():
        if isinstance(event, ev.PersonIntervened) and event.what == "edited_reply":
            reply = event.text
        elif isinstance(event, ev.ModelAnswered) and asked and event.asked == asked.seq:
            reply = event.raw if reply is None else reply
    return reply or ""


def seconds_left(paused: ev.Paused, now: float) -> float | None:
    limit = paused.hold.seconds if paused.hold else None
    return None if limit is None else max(0.0, limit - (now - paused.wall))


def hold_text(paused: ev.Paused, now: float) -> str:
    if paused.hold is None:
        return ""
    left = seconds_left(paused, now)
    if left is None:
        return "The agent is waiting"
    minutes, seconds = divmod(math.ceil(left), 60)
    return f"The agent times out in {minutes}:{seconds:02}" if left else "The agent has timed out"
