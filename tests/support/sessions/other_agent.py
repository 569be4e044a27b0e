"""Runs of somebody else's agent on the virtual phone, logged through `Recorder`."""

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Recorder
from tests.support.phones.finger import Finger


def record_other_agent(path, taps, goal="Turn on dark theme", passed=None, **particulars):
    """It starts in Settings. Each tap is a label or a point, and then it finishes."""
    clock = VirtualClock()
    phone = VirtualPhone(clock)
    finger = Finger(phone, clock).open("Settings")
    with Recorder(goal, path, **{"agent": "my-agent", **particulars}) as run:
        for tap in (*taps, None):
            screen = finger.look()
            run.screen(screen.frame.data)
            prompt = f"You drive a phone. Your task: {goal}"
            if tap is None:
                run.model_call(prompt, "That is done.\nAction: finish", seconds=2)
                run.action("finish")
                break
            point = next((e.centre for e in screen.elements if e.label == tap), tap)
            run.model_call(prompt, f"Action: tap {point[0]} {point[1]}", seconds=2)
            run.action("tap", point)
            phone.perform(Action("tap", point))
        if passed is not None:
            run.verdict(passed, "" if passed else "The theme is still light")
    return run.path
