"""The `offline` baseline's exploration, done before the first step."""

from dataclasses import replace

from mobile_explorer_core._exploration.consenting import app_of
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.pace import Deadline
from mobile_explorer_core._screens.actions import Action

#: The goal's app is nearly always one of the two likeliest.
_APPS = 2
#: With no model waiting, there is time to go deeper than during a step.
_DEPTH = 3
_SECONDS_AN_APP = 300


def crawl(explorer: Explorer) -> None:
    """Map the app in front or, from the launcher, the apps most relevant to the goal."""
    explorer = replace(explorer, depth=max(_DEPTH, explorer.depth))
    phone, launcher = explorer.phone, explorer.phone.screen
    phone.journal.note("crawl", "Exploring before the first step.")
    if not explorer.memory.is_launcher(launcher):
        _explore(explorer)
        return
    icons = [e for e in launcher.elements if e.tappable and not explorer.gate.refusal(launcher, e)]
    scored = zip(explorer.ranker.scorer.scores(icons), icons, strict=True)
    for _, icon in sorted(scored, key=lambda pair: -pair[0])[:_APPS]:
        agreed = phone.consent.obtain(app_of(icon, launcher, phone, on_launcher=True))
        if agreed and (here := phone.screen.find(icon.key)):
            for move in phone.send(here.tap(), "probe").moves:
                explorer.chart(move)
            _explore(explorer)
            phone.send(Action("home"), "rollback")


def _explore(explorer: Explorer) -> None:
    phone = explorer.phone
    deadline = phone.moment + _SECONDS_AN_APP
    explorer.explore(phone.screen, Deadline(lambda: deadline - phone.moment))
    explorer.memory.observations.clear()
