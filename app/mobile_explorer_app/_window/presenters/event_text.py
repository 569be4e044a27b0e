"""Events in words."""

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._screens.actions import Action

NOT_A_VLM = "not a VLM"

OUTCOMES: dict[str, str] = {
    "done": "Done",
    "gave_up": "Gave up",
    "step_limit": "Step limit",
    "stopped": "Stopped",
    "error": "Error",
    "interrupted": "Interrupted",
}

_ROLES: dict[ev.InputRole, str] = {
    "action": "Action",
    "route": "Route",
    "probe": "Probe",
    "rollback": "Level 1",
    "replay": "Level 2",
    "undo": "Undo",
    "person": "You",
    "fork": "Fork replay",
}

PROBE_RESULTS = {
    "restored": "restored",
    "unchanged": "no change",
    "kept": "kept",
    "failed": "not restored",
    "abandoned": "abandoned",
}

_INPUT_FAILURES = {
    "not_recorded": "The recording holds no outcome for that",
    "refused": "The phone refused the input",
    "unknown": "The input may or may not have arrived",
}

_CHECKS = {
    "rollback": "Rollback check",
    "before_action": "Check before acting",
    "resume": "Check on resuming",
    "fork": "Fork check",
}


def model_name(model: ModelInfo) -> str:
    unlabelled = model.simulated and NOT_A_VLM not in model.name
    return f"{model.name} ({NOT_A_VLM})" if unlabelled else model.name


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def setting_value(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case dict() if value:
            return ", ".join(
                f"{name} {setting_value(each)}" for name, each in value.items() if each != ""
            )
        case list() if value:
            return "; ".join(map(setting_value, value))
        case dict() | list() | None:
            return "none"
    return str(value)


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def in_order(*actions: Action | None) -> str:
    return ", then ".join(each.describe() for each in actions if each)


def narrate(event: ev.Event) -> str:
    match event:
        case ev.RunStarted():
            origin = f" (forked from {event.forked_from} at step {event.fork_step})"
            return f"Goal: {event.goal}{origin if event.forked_from else ''}"
        case ev.SettingsChanged():
            changes = (f"{name} to {setting_value(to)}" for name, to in event.changes.items())
            return f"You set {', '.join(changes)}"
        case ev.StepStarted():
            title = event.screen.title
            return f"Step {event.step} on '{title}'" if title else f"Step {event.step} begins"
        case ev.HintsChosen():
            return f"Chose {counted(event.hints, 'hint')} and {counted(event.routes, 'route')}"
        case ev.ModelAsked() if event.sought:
            return f"Asked the model, and began to search for '{event.sought}'"
        case ev.ModelAsked():
            return "Asked the model" + (" for a summary" if event.purpose == "summarise" else "")
        case ev.ModelAnswered(cancelled=True):
            return f"Cancelled the call after {event.seconds:.1f} s, as the search was quicker"
        case ev.ModelAnswered() if event.problem:
            return f"Unusable reply: {event.problem}"
        case ev.ModelAnswered(action=None):
            return "The model answered"
        case ev.ModelAnswered():
            return f"The model chose: {in_order(event.action, *event.then)}"
        case ev.ActionPlanned() if event.sought:
            return f"The way to '{event.sought}': {event.action.label}"
        case ev.ActionPlanned():
            return f"Next in the plan: {event.action.describe()}"
        case ev.PhoneAnswered():
            return f"The agent read: {event.command}"
        case ev.Looked():
            return f"Looked: '{event.screen.title}'" if event.screen.title else "Looked"
        case ev.Recalled():
            return f"Known from earlier runs: {event.what}"
        case ev.CandidatesRanked():
            left = "" if event.chosen is not None else "; none to probe"
            return f"Ranked the controls of '{event.screen.title}' at depth {event.depth}{left}"
        case ev.ProbeStarted():
            return f"{'You probed' if event.by_person else 'Probing'} '{event.label}'"
        case ev.ProbeFinished():
            return f"Probe ended: {PROBE_RESULTS[event.result]}"
        case ev.InputStarted():
            return f"{_ROLES[event.role]}: {event.action.describe()}"
        case ev.InputFinished(status="ok"):
            title = event.screen.title if event.screen else ""
            return f"Now on '{title}'" if title else "Input sent"
        case ev.InputFinished():
            return event.message or _INPUT_FAILURES[event.status]
        case ev.RollbackStarted():
            return f"Level {event.level} rollback"
        case ev.RollbackFinished():
            return _with("Restored" if event.restored else "Not restored", event.reason)
        case ev.ScreenChecked(verdict=verdict):
            result = "same" if verdict.same else "different"
            line = f"{_CHECKS[event.purpose]}: {result}, distance {verdict.distance}"
            return line + (f" ({verdict.reason})" if verdict.reason else "")
        case ev.SideEffectFound():
            undone = "It was undone." if event.undone else "It was NOT undone."
            return f"Side effect of probing '{event.label}': {event.change.rstrip('.')}. {undone}"
        case ev.Noted():
            return event.message
        case ev.Paused():
            return _with("Paused", event.question or event.reason)
        case ev.Resumed():
            return "Resumed"
        case ev.PersonIntervened():
            did = event.what.replace("_", " the ")
            return _with(f"You {did}", event.action.describe() if event.action else "")
        case ev.RunFinished():
            return _with(OUTCOMES[event.outcome], event.error or event.answer)


def _with(headline: str, detail: str) -> str:
    return f"{headline}: {detail}" if detail else headline
