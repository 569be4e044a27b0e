"""What the phone showed at an event, and what was about to be done to it."""

from dataclasses import dataclass

from mobile_explorer_app._window.presenters.event_categories import probe_at
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.actions import Action


@dataclass(frozen=True, slots=True)
class PlayheadScreen:
    screen: ev.ScreenRef | None = None
    """The last screen whose elements were recorded."""
    frame: str = ""
    """The last picture, which may be newer than `screen`."""
    action: Action | None = None
    aimed: bool = False
    """Whether `action` makes sense only on this frame, though the phone may show a newer one."""


def screen_at(state: RunState, seq: int) -> PlayheadScreen:
    if seq < 0:
        return PlayheadScreen()
    event = state.events[seq]
    action = _coming(state, event)
    if _weighs_answer(state, event, action) and (step := state.step_of(event)):
        # An answer is about the screen that the model saw, wherever a probe now stands.
        seen = step.started.screen
        return PlayheadScreen(seen, seen.frame, action, aimed=probe_at(state, event) is not None)
    sending = isinstance(event, ev.InputStarted)
    frame = ""
    for index in range(seq, -1, -1):
        match state.events[index]:
            case ev.InputStarted(frame=picture) | ev.ScreenChecked(actual=picture):
                frame = frame or picture
            case (
                ev.StepStarted(screen=screen)
                | ev.CandidatesRanked(screen=screen)
                | ev.InputFinished(screen=screen)
            ) if screen:
                return PlayheadScreen(screen, frame or screen.frame, action, sending)
    first = state.steps[0].started.screen if state.steps and not frame else None
    return PlayheadScreen(first, first.frame if first else frame, action, sending)


def pending_action(state: RunState) -> Action | None:
    """The action that a paused run would carry out next, with the person's changes."""
    paused = state.paused
    action = paused.pending if paused else None
    for event in state.events[paused.seq :] if paused else ():
        match event:
            case ev.PersonIntervened(what="changed_action"):
                action = event.action
            case ev.PersonIntervened(what="skipped_action") | ev.InputStarted(role="person"):
                action = None
    return action


def _weighs_answer(state: RunState, event: ev.Event, action: Action | None) -> bool:
    if isinstance(event, ev.ModelAnswered):
        return True
    waits = action is not None and not isinstance(event, ev.InputStarted)
    return waits and probe_at(state, event) is not None


def _coming(state: RunState, event: ev.Event) -> Action | None:
    match event:
        case ev.InputStarted() | ev.PersonIntervened() | ev.ModelAnswered() | ev.ActionPlanned():
            return event.action
        case ev.Paused():
            return event.pending
    return pending_action(state) if event is state.events[-1] else None
