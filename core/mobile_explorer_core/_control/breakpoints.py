"""Which breakpoint, if any, an event or a screen hits."""

from mobile_explorer_core._control.run_control import Breakpoints
from mobile_explorer_core._language.words import folded
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.screen import Screen


def hit_by_event(points: Breakpoints, event: ev.Event) -> str:
    match event:
        case ev.StepStarted() if event.step in points.steps:
            return f"Breakpoint on step {event.step}"
        case ev.RollbackStarted(level=2) if points.level2:
            return "Level 2 is about to begin"
        case ev.ProbeFinished(result="failed") if points.failed_rollback:
            return "A rollback failed"
        case ev.SideEffectFound() if points.side_effect:
            return f"Side effect: {event.change}"
        case ev.ModelAnswered() if points.parse_error and event.problem:
            return f"The reply could not be used: {event.problem}"
        case ev.Noted(kind="loop") if points.loop:
            return f"A loop. {event.message}"
        case ev.ScreenChecked() if points.distance_above is not None:
            if event.verdict.distance > points.distance_above:
                return f"The distance {event.verdict.distance} is above {points.distance_above}"
    return ""


def hits_by_screen(points: Breakpoints, screen: Screen, app_name: str) -> set[str]:
    hits = set()
    if (app := folded(points.app)) and app in folded(f"{screen.package} {app_name}"):
        hits.add(f"{app_name or screen.package} is in front")
    text = folded(points.text)
    if text and any(text in folded(f"{each.text} {each.value}") for each in screen.elements):
        hits.add(f"'{points.text.strip()}' is on the screen")
    return hits
