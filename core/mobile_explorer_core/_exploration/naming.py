"""Which control a model means by a name, on the screen or anywhere that the map knows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from mobile_explorer_core._app_map.place import Control, Place, is_own_switch
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._language.names import Fit, fit_by_words, same_in_meaning
from mobile_explorer_core._safety.wording import LIKE_AN_ACT, UNREADABLE, confirms, plainly_commits
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen


class Surprise(Exception):
    """Why a plan or a route is handed back to the model."""


class Missing(Surprise):
    """The named control is not on this screen, and may be on another."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """An action that has only a name to go by."""

    action: Action
    ends_plan: bool = False
    """`finish` follows it, so the model expects more of it than to open a page."""
    least: Fit = Fit.MEANING

    @property
    def name(self) -> str:
        return self.action.label

    def suits(self, control: Control | Element) -> bool:
        if self.action.kind == "type":
            return control.role == "input"
        if self.action.checked is not None:
            return control.checked is not None
        return control.role not in ("list", "text")


@dataclass(frozen=True, slots=True)
class Match:
    fit: Fit
    control: Control
    node: str
    """Where the map has it."""


def is_named(action: Action) -> bool:
    touches = action.kind in ("tap", "long_press", "type")
    return touches and bool(action.label) and action.point is None and action.element is None


def is_act(control: Control | Element) -> bool:
    """A button that commits to something. A switch can be turned back."""
    button = Element(0, "button", control.label, (0, 0, 0, 0))
    return control.role == "button" and bool(plainly_commits(button) or confirms(control.label))


class Names:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._embedder = embedder = explorer.phone.embedder
        self._fit = cache(lambda name, label: fit_by_words(name, label, embedder))

    def on_screen(self, wanted: Wanted, screen: Screen) -> tuple[Element, Fit]:
        """Raises Missing if nothing here fits best, and Surprise if the model has to choose."""
        name, shown = wanted.name, [each for each in screen.elements if wanted.suits(each)]
        fits = self._fits(wanted, [each.label for each in shown], by_meaning=True)
        fit = max(fits.values(), default=Fit.NONE)
        elsewhere = self.known(wanted, screen.package) if Fit.NONE < fit < Fit.SAME else ()
        if not fit or any(each.fit > fit for each in elsewhere):
            raise Missing(f"'{name}' was not there")
        best = [each for each in shown if fits.get(each.label) == fit]
        # A row and its own switch share a name.
        if not all(best[0].contains(each.centre) for each in best):
            raise Surprise(several(name, [each.label for each in best]))
        element = best[0 if wanted.action.checked is None else -1]
        rivals = [
            e.control.label for e in elsewhere if e.fit == fit and e.control.label not in fits
        ]
        if rivals:
            raise Surprise(several(name, [element.label, *rivals]))
        if fit < Fit.SAME and not self._will_do(wanted, element, fit, screen):
            raise Missing(f"'{name}' was not there, and '{element.label}' may be something else")
        return element, fit

    def known(self, wanted: Wanted, package: str) -> list[Match]:
        """The controls that fit best, of all that the map has for this app."""
        app_map = self._explorer.memory.map
        app_map.notes(package)
        found = [
            (node, control)
            for node in app_map.nodes(package)
            for control in _without_doubles(app_map.place(node), wanted)
        ]
        fits = self._fits(wanted, [control.label for _, control in found], by_meaning=False)
        if not fits:
            # A stored map may have thousands of labels, too many to embed.
            seen = [control.label for node, control in found if node in app_map.seen]
            fits = self._fits(wanted, seen, by_meaning=True)
        best = max(fits.values(), default=Fit.NONE)
        return [Match(best, each, node) for node, each in found if fits.get(each.label) == best]

    def _fits(self, wanted: Wanted, labels: Sequence[str], by_meaning: bool) -> dict[str, Fit]:
        name, embedder = wanted.name, self._embedder
        if exact := [each for each in labels if each == name]:
            fits = dict.fromkeys(exact, Fit.VERBATIM)
        else:
            fits = {each: self._fit(name, each) for each in dict.fromkeys(labels)}
        if by_meaning and not any(fits.values()):
            fits = dict.fromkeys(same_in_meaning(name, fits, embedder), Fit.MEANING)
        return {label: fit for label, fit in fits.items() if fit >= wanted.least}

    def _will_do(self, wanted: Wanted, element: Element, fit: Fit, screen: Screen) -> bool:
        """Whether a control may stand in for one of a somewhat different name."""
        refusal = self._explorer.gate.refusal(screen, element)
        if is_act(element) or wanted.action.sensitive or refusal in (LIKE_AN_ACT, UNREADABLE):
            return False
        if fit == Fit.MEANING:
            return not refusal and not wanted.ends_plan and wanted.action.kind == "tap"
        return not (element.role == "button" and is_act(replace(element, label=wanted.name)))


def several(name: str, labels: Sequence[str]) -> str:
    first, *others = dict.fromkeys(labels)
    if not others:
        return f"there was more than one '{first}'"
    return f"'{name}' may be '{first}' or '{others[0]}'"


def _without_doubles(place: Place, wanted: Wanted) -> Iterator[Control]:
    return (each for each in place.controls if wanted.suits(each) and not is_own_switch(each))
