"""The `offline` baseline's exploration, done before the first step."""

from mobile_explorer_core._actions import Action
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.explorer import Prober, Untimed
from mobile_explorer_core._exploration.memory import Move

_APPS = 2
_DEPTH = 3
_SECONDS_AN_APP = 300


def crawl(context: Context, prober: Prober) -> None:
    """Map the app in front or, from the launcher, the apps most relevant to the goal."""
    phone = context.phone
    context.journal.note("crawl", "Exploring before the first step.")
    launcher = phone.screen
    if not context.memory.is_launcher(launcher):
        _explore(context, prober)
        return
    icons = [e for e in launcher.elements if e.tappable and not context.refusal(launcher, e)]
    ranked = sorted(
        zip(context.scorer.scores(icons), icons, strict=True), key=lambda pair: -pair[0]
    )
    for _, icon in ranked[:_APPS]:
        before = phone.screen
        if here := before.find(icon.key):
            opened = phone.send(here.tap(), "probe").screen
            context.chart(Move(before, here.tap(), here, opened))
            _explore(context, prober)
            phone.send(Action("home"), "rollback")


def _explore(context: Context, prober: Prober) -> None:
    deadline = context.time.now() + _SECONDS_AN_APP
    errand = Untimed(lambda: deadline - context.time.now())
    prober.explore(context.phone.screen, errand, max(_DEPTH, context.settings.depth))
    context.memory.observations.clear()
