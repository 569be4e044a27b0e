"""Findings as the lines of an outline: one for each page, within a budget of tokens.

Display > Advanced: [1] Dark theme (off); [4] Font size = Default
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mobile_explorer_core._app_map.app_map import AppMap, Link
from mobile_explorer_core._app_map.place import Control
from mobile_explorer_core._exploration.findings import Finding
from mobile_explorer_core._exploration.hint_text import clipped, tokens_of
from mobile_explorer_core._language.words import length_in_words
from mobile_explorer_core._record.request import Route
from mobile_explorer_core._safety.wording import closes_screen

#: A dialect clips a hint at 300 characters.
_LONGEST_LINE = 290
#: What a dialect puts around each line.
_TOKENS_A_LINE = 4
#: The words under a row are its value if they are few. More only describe it.
_LONGEST_VALUE = 2


@dataclass(slots=True)
class Line:
    best: Finding
    text: str
    routes: list[int] = field(default_factory=list)


def write_lines(
    found: Sequence[Finding], app_map: AppMap, tokens: int, numbered: bool
) -> tuple[list[Line], list[Finding]]:
    """The best findings that fit, and those of them that are `numbered` as routes."""
    lines: list[Line] = []
    by_page: dict[tuple[Link, ...], Line] = {}
    routes: list[Finding] = []
    for finding in found:
        is_route = numbered and can_take(finding)
        # A route does its own scrolling, so a page is one line however long it is.
        page = _without_scrolls(finding.path) if numbered else finding.path
        if not (entry := _entry(finding, app_map)):
            continue
        entry = f"[{len(routes) + 1}] {entry}" if is_route else entry
        line = by_page.get(page)
        if line and len(line.text) + len(entry) + 2 > _LONGEST_LINE:
            line = None
        more = f"; {entry}" if line else f"{_heading(page)}: {entry}"
        cost = tokens_of(more) + (0 if line else _TOKENS_A_LINE)
        if cost > tokens or len(more) > _LONGEST_LINE:
            continue
        tokens -= cost
        if line is None:
            lines.append(line := Line(finding, ""))
            by_page[page] = line
        line.text += more
        if is_route:
            line.routes.append(len(routes))
            routes.append(finding)
    return lines, routes


def can_take(finding: Finding) -> bool:
    """A tap on the middle of a slider would set it to a value that nobody chose."""
    control = finding.control
    return control.role not in ("text", "slider") and not _leads_back(control)


def _leads_back(control: Control) -> bool:
    """A switch named "Skip intro" closes nothing."""
    return control.checked is None and closes_screen(control.label)


def route_to(finding: Finding, first: int, app_map: AppMap) -> Route:
    is_current = finding.path[-1].target in app_map.current
    return Route(first, finding.names, finding.control.checked if is_current else None)


def _without_scrolls(path: tuple[Link, ...]) -> tuple[Link, ...]:
    """The first hop stays, since it is what the line points at on this screen."""
    return path[0], *(link for link in path[1:] if link.control.role != "list")


def _heading(path: Sequence[Link]) -> str:
    controls = (link.control for link in path)
    return " > ".join("scroll" if each.role == "list" else clipped(each.label) for each in controls)


def _entry(finding: Finding, app_map: AppMap) -> str:
    """A value that may be out of date is left out, since a model would repeat it as true."""
    control, node = finding.control, finding.path[-1].target
    label, state = clipped(control.label), "on" if control.checked else "off"
    if _leads_back(control) or not any(map(str.isalnum, control.text)):
        return ""
    if node not in app_map.current:
        # A route stops short of a switch that has changed, so the model may rely on this.
        # A choice mostly closes its dialog, so the map never saw what became of it.
        was = f" (was {state})" if control.role == "toggle" else ""
        was = was or (" (as seen earlier)" if any(map(str.isdigit, label)) else "")
        return "" if control.role == "text" else label + was
    if control.checked is not None:
        return f"{label} ({state})"
    value = control.detail
    if control.role == "text" and not value:
        # A caption and its value are often two texts, one after the other.
        controls = app_map.place(node).controls
        following = controls[controls.index(control) + 1 :][:1]
        return " / ".join([label, *(clipped(e.label) for e in following if e.role == "text")])
    is_value = length_in_words(value) <= _LONGEST_VALUE or any(map(str.isdigit, value))
    return f"{label} = {clipped(value)}" if value and is_value else label
