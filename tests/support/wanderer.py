"""Seeded walks through the virtual phone, to meet probes on as many kinds of screen as possible."""

import random

from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.request import ModelInfo, Reply
from mobile_explorer_core._screens.actions import Action
from tests.support.engine_run import Phone, play

#: With the way to an app's screen where there is video, or a control that is not what it seems.
_STARTS = (
    ("Make the colors warmer and the display darker", "Settings", "Display"),
    ("Record on one channel, in mono", "Audio Recorder", "Settings"),
    ("Repeat this video and show its details", "Player", "Videos", "Alpine Flight"),
    ("Show distances in other units", "Trips", "Account"),
    ("Buy the turntable now", "Shop"),
    ("Read the message from the parcel service", "Messages"),
    ("Sort my notes and find the packing list", "Notes"),
    ("Start the stopwatch and check my alarms", "Clock"),
    ("What is on my calendar this week?", "Calendar"),
    ("Find the lease in my downloads", "Files"),
    ("Call Carla Rossi from my contacts", "Contacts"),
    ("Turn off Wi-Fi and Bluetooth", None),
)
_TRAITS = ((), ("sticky_bar", "edge_handle"), ("taskbar", "stubborn_field"))


class Wanderer(Reasoner):
    """Acts at random, after 30 s ± 20% of thought."""

    info = ModelInfo("Wanderer", simulated=True)

    def __init__(self, seed):
        self._chance = random.Random(seed)

    def decide(self, request, prompt, call):
        chance = self._chance
        buttons = [each.tap() for each in request.elements if each.role in ("button", "tab")]
        others = [
            Action("back"),
            Action("swipe", (540, 1600), (540, 900)),
            Action("open_app", text=chance.choice(request.apps)),
        ]
        action = chance.choice(buttons if buttons and chance.random() < 0.7 else others)
        return Reply(action, action.describe(), seconds=chance.uniform(24, 36))


def wander(seed, steps=8, traits=None, **settings):
    """Every other start has a pop-up in each 45 s, and two in three have awkward traits."""
    round_, position = divmod(seed, len(_STARTS))
    goal, *way = _STARTS[position]
    traits = traits or _TRAITS[(round_ // 2 + position) % len(_TRAITS)]
    phone = Phone(*way, seed=seed, traits=traits)
    if (round_ + position) % 2:
        phone.truth.interrupt()
    return play(goal, Wanderer(seed), phone, seed=seed, max_steps=steps, **settings)
