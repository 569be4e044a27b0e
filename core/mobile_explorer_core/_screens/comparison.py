"""Are we back? pHash first, then the tree, then local pixels."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import without_digits
from mobile_explorer_core._screens.frame import hamming, phash_of
from mobile_explorer_core._screens.pixels import changed_regions, is_fleeting, not_the_app, patched
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds, area, centre, inside
from mobile_explorer_core._screens.verdict import Verdict

_MOST_REGIONS = 12
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)")
#: A number and its unit, with "ago" before or after them.
_AGE = re.compile(
    r"\b(?:vor|hace|há|il y a|před|acum|πριν(?: από)?|قبل|منذ|לפני) \d+ ?[^\s\d]+|"
    r"\d+ ?(?:(?:s|sec|m|min|h|hour)\w* ago|[^\s\d]{1,4} ?(?:前|전|ที่แล้ว|ที่ผ่านมา)|[^\s\d]+ "
    r"(?:fa|atrás|geleden|sedan|siden|sitten|temu|назад|тому|önce|"
    r"(?:yang )?lalu|trước|पहले|پیش)(?!\w))",
    re.IGNORECASE,
)
_MINUTES = re.compile(r"(\d+) ?(?:min|m\b|分|분|мин|хв|دقي|דק|मिनट|นาที|phút|menit|dk|dakika)", re.I)
_BLACK = "both pictures are black, which proves nothing"


def compare_by_phash(expected: Screen, actual: Screen, delta: int) -> Verdict:
    """The paper's test."""
    distance = hamming(expected.frame.phash, actual.frame.phash)
    if expected.frame.black and actual.frame.black:
        return Verdict(False, distance, delta, reason=_BLACK)
    same = distance <= delta
    return Verdict(same, distance, delta, reason="" if same else _too_far(distance, delta))


def compare(expected: Screen, actual: Screen, delta: int, moving: Sequence[Bounds] = ()) -> Verdict:
    """All three tests. `moving` are the regions known to change by themselves."""
    if expected.size != actual.size:
        distance = hamming(expected.frame.phash, actual.frame.phash)
        return Verdict(False, distance, delta, False, False, reason="the screen turned or resized")
    tree_difference, ticked = _tree_difference(expected, actual, moving)
    distance, regions = _picture_difference(expected, actual, [*moving, *ticked])
    black = expected.frame.black and actual.frame.black
    reason = (
        (_BLACK if black else "")
        or tree_difference
        or (_too_far(distance, delta) if distance > delta else "")
        or (f"the picture differs near {centre(regions[0])}" if regions else "")
    )
    return Verdict(
        same=not reason,
        distance=distance,
        delta=delta,
        tree=not tree_difference,
        pixels=not regions and not black,
        regions=tuple(regions[:_MOST_REGIONS]),
        reason=reason,
    )


def same_layout(first: Screen, second: Screen) -> bool:
    """Whether the same elements stand in the same places, whatever their numbers and states."""
    return (
        first.key == second.key
        and first.size == second.size
        and first.keyboard_shown == second.keyboard_shown
        and all(_shift(a, b) <= 3 for a, b in zip(first.elements, second.elements, strict=True))
    )


def may_be_toast(without: Screen, shown: Screen) -> bool:
    """Whether a few centred words are all that one has more. A web page's toast is in its tree."""
    extra = [each for each in shown.elements if not without.find(each.key)]
    width = shown.size[0]
    is_toast = (e.role == "text" and abs(e.centre[0] - width / 2) < 0.15 * width for e in extra)
    keeps_all = all(shown.find(each.key) for each in without.elements if each.tappable)
    return 0 < len(extra) <= 2 and all(is_toast) and keeps_all


def unnoticed_shift(screen: Screen) -> int:
    """In pixels, how far from where it stood a list may come to rest. No finger does better."""
    return max(3, screen.size[1] // 300)


def moving_regions(earlier: Screen, later: Screen) -> list[Bounds]:
    """What changed between two looks with no input between them, widened to whole views.

    A ticking label or a video may have changed only in part so far. What the tree has no view
    for, such as a dancing level meter, is taken to be an icon.
    """
    if not same_layout(earlier, later):
        return []
    found = {
        _union(before.bounds, after.bounds)
        for before, after in zip(earlier.elements, later.elements, strict=True)
        if before.text != after.text or before.value != after.value
        if before.role in ("text", "slider")
    }
    leaves = [node.bounds for top in later.layers.front for node in top.walk() if not node.children]
    margin = min(later.size) // 24
    for region in changed_regions(earlier, patched(later, earlier, not_the_app(earlier, later))):
        around = [bounds for bounds in leaves if inside(centre(region), bounds)]
        left, top, right, bottom = region
        icon = left - margin, top - margin, right + margin, bottom + margin
        found.add(_union(region, min(around, key=area, default=icon)))
    return sorted(found)


def _picture_difference(
    expected: Screen, actual: Screen, masked: list[Bounds]
) -> tuple[int, list[Bounds]]:
    if expected.frame == actual.frame:
        return 0, []
    masked = [*masked, *not_the_app(expected, actual)]
    sketch = patched(actual, expected, masked)
    regions = changed_regions(expected, sketch)
    if fleeting := [region for region in regions[:_MOST_REGIONS] if is_fleeting(region, expected)]:
        sketch = patched(actual, expected, masked + fleeting)
    lasting = sorted((each for each in regions if each not in fleeting), key=area, reverse=True)
    return hamming(expected.frame.phash, phash_of(sketch)), lasting


def _tree_difference(
    expected: Screen, actual: Screen, moving: Sequence[Bounds]
) -> tuple[str, list[Bounds]]:
    """The first difference in words, and where clocks have moved on or a list has slipped."""
    if expected.package != actual.package:
        return f"{actual.package or 'another app'} is in front", []
    if expected.activity and actual.activity and expected.activity != actual.activity:
        return f"the activity is {actual.activity}", []
    if expected.keyboard_shown != actual.keyboard_shown:
        return f"the keyboard is {'shown' if actual.keyboard_shown else 'hidden'}", []
    known = {each.package for each in expected.layers.overlays} | actual.lasting
    if new := [each.package for each in actual.layers.overlays if each.package not in known]:
        return f"{new[0]} has put a window over it", []
    ticked = []
    for before, after in zip_longest(_telling(expected), _telling(actual)):
        if before == after:
            continue
        if (
            before is None
            or after is None
            or without_digits(before.key) != without_digits(after.key)
        ):
            if before is not None and actual.find(before.key) is None:
                return f"'{before.label}' is gone", []
            return f"'{(after or before).label}' is new here", []
        if _was_switched(before, after):
            return (
                f"'{after.label}' is now {'on' if after.checked or after.selected else 'off'}",
                [],
            )
        if (shift := _shift(before, after)) > unnoticed_shift(actual):
            return f"'{after.label}' has moved", []
        if shift:
            ticked += [
                e.bounds for e in actual.elements if e.role == "list" and e.contains(after.centre)
            ]
        was, now = f"{before.text} {before.value}".strip(), f"{after.text} {after.value}".strip()
        if was == now or _ticks(before, was, now, moving):
            continue
        if not _clock_moved_on(was, now, actual, before.role == "text"):
            return f"'{was}' became '{now}'", []
        ticked.append(_union(before.bounds, after.bounds))
    return "", ticked


def _telling(screen: Screen) -> list[Element]:
    """A web page leaves unseen things that take a tap lying about. The pixels test the seen."""
    return [
        e for e in screen.elements if e.label or e.resource_id or e.role not in ("button", "list")
    ]


def _shift(before: Element, after: Element) -> int:
    # A label's width follows its text, so only rows are compared.
    return abs(before.bounds[1] - after.bounds[1])


def _was_switched(before: Element, after: Element) -> bool:
    """What only the picture shows may be hidden by a toast. The pixels are then the test."""
    if before.drawn or after.drawn:
        return before.role == after.role == "toggle" and before.checked != after.checked
    return before.checked != after.checked or before.selected != after.selected


def _ticks(element: Element, was: str, now: str, moving: Sequence[Bounds]) -> bool:
    touched = any(
        element.contains(centre(region)) or inside(element.centre, region) for region in moving
    )
    return touched and without_digits(was) == without_digits(now)


def _clock_moved_on(was: str, now: str, screen: Screen, is_text: bool) -> bool:
    """A clock that ticks by the minute cannot be caught in the act, so it is known by its form."""
    if _AGE.search(was):
        return _AGE.sub("", was) == _AGE.sub("", now)
    if is_text and (earlier := _MINUTES.search(was)) and (later := _MINUTES.search(now)):
        # A countdown, such as the time left until an alarm. On a control it may be a setting.
        is_alike = without_digits(was) == without_digits(now)
        return is_alike and 0 < _minutes_up_to(earlier) - _minutes_up_to(later) <= 2
    before, after = _CLOCK.search(was), _CLOCK.search(now)
    if not before or not after or _CLOCK.sub("", was, 1) != _CLOCK.sub("", now, 1):
        return False
    minutes = (int(after[1]) - int(before[1])) * 60 + int(after[2]) - int(before[2])
    bars = [window for window in screen.windows if window.bounds in screen.layers.bars]
    shown = {m[2] for bar in bars for node in bar.walk() if (m := _CLOCK.search(node.text))}
    # A timer that a probe has just started reads like a clock too.
    tells_time = after[2] in shown if shown else int(before[1]) > 0
    return tells_time and minutes % 720 <= 3


def _minutes_up_to(minutes: re.Match[str]) -> int:
    """A number before the minutes is the hours."""
    *_, hours = 0, *re.findall(r"\d+", minutes.string[: minutes.start()])
    return 60 * int(hours) + int(minutes[1])


def _union(first: Bounds, second: Bounds) -> Bounds:
    return (
        min(first[0], second[0]),
        min(first[1], second[1]),
        max(first[2], second[2]),
        max(first[3], second[3]),
    )


def _too_far(distance: int, delta: int) -> str:
    return f"the pHash distance is {distance}, above δ = {delta}"
