"""The passwords that a session has masked, given again for a replay on a live phone."""

import json
import re
from collections.abc import Mapping

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._screens.actions import Action

DOTS_NOT_SENT = "The agent would have typed a masked password as dots, so that was not sent."

_MASKED = re.compile(f'"[^"\n]*{MASK}[^"\n]*"|{MASK}')


def password_steps(tape: Tape, until: int | None) -> list[int]:
    """The steps whose password a taped reply or the goal would hand to the agent as dots."""
    events = tape.state.events
    typed = (x for x in events if isinstance(x, ev.InputStarted) and x.action.kind == "type")
    steps = sorted({each.step for each in typed if MASK in each.action.text})
    if MASK in tape.started.goal:
        return steps
    told = any(isinstance(each, ev.ModelAnswered) and MASK in each.raw for each in events)
    return [step for step in steps if told and step < (until or step + 1)]


def revealed(text: str, step: int, passwords: Mapping[int, str]) -> str:
    """A reply's text, with the password that is typed next from `step` on, or else the last."""
    if not passwords or MASK not in text:
        return text
    password = passwords[min((each for each in passwords if each >= step), default=max(passwords))]
    # Between double quotes, it is within JSON or code.
    quoted = json.dumps(password, ensure_ascii=False)[1:-1]
    return _MASKED.sub(lambda x: password if x[0] == MASK else x[0].replace(MASK, quoted), text)


def revealed_goal(goal: str, passwords: Mapping[int, str]) -> str:
    """Its masks are taken to be in the order of typing."""
    waiting = list(dict.fromkeys(passwords[step] for step in sorted(passwords))) or [MASK]
    return re.sub(MASK, lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0], goal)


def types_dots(action: Action) -> bool:
    return action.kind == "type" and (MASK in action.text or set(action.text) == set(MASK))
