"""Whether the last action of a plan did enough for a `finish` that the model wrote unseen."""

from collections.abc import Sequence

from mobile_explorer_core._app_map.place import resembles
from mobile_explorer_core._safety.wording import confirms, plainly_commits
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.layers import LAUNCHER
from mobile_explorer_core._screens.screen import Screen


def came_up(before: Screen, now: Screen) -> bool:
    return not resembles(before, now) and (now.layers.dialog or not before.layers.floating)


def only_opened_a_page(move: Move, earlier: Sequence[Move]) -> bool:
    """An act stays on its page or closes it. "Add account" and "Buy now" only lead on."""
    used, before, after = move.element, move.before, move.after
    if used is None:
        return move.action.kind == "long_press" and not resembles(before, after)
    if used.role == "tab":
        return before.key != after.key
    if resembles(before, after):
        # A row that unfolds, or a page without a title that is much like the last.
        is_row = used.role == "button" and not plainly_commits(used)
        return is_row and any(e.tappable and not before.find(e.key) for e in after.elements)
    had_a_form = any(each.role == "input" and each.value for each in before.elements)
    submits = had_a_form and (confirms(used.label) or bool(plainly_commits(used)))
    returned = any(resembles(each, after) for each in _pages_beneath(earlier))
    return not (submits or returned or before.layers.dialog)


def _pages_beneath(moves: Sequence[Move]) -> list[Screen]:
    """Those that the moves led through, and have not come back from."""
    pages: list[Screen] = []
    for move in moves:
        pages.append(move.before)
        back_to = next((at for at, each in enumerate(pages) if resembles(each, move.after)), None)
        pages = pages[:back_to]
    return pages


def took_effect(move: Move) -> bool:
    """New text alone is no effect, since it may as well be an error."""
    before, after = move.before, move.after
    if not before.elements or not after.elements:
        return False
    used = move.element
    if after.package != before.package:
        # An app that crashes leaves the launcher too.
        return move.action.kind not in ("tap", "enter") or not LAUNCHER.search(after.package)
    if used is not None and used.role == "button" and _is_still_filled_in(before, after):
        return False
    if not resembles(before, after):
        return True
    if used is not None and used.checked is not None:
        return (now := after.find(used.key)) is not None and now.checked != used.checked
    return any(
        (now := after.find(was.key)) is None
        or (now.value, now.checked, now.selected) != (was.value, was.checked, was.selected)
        or (was == used and now.text != was.text)
        for was in before.elements
        if was.tappable
    )


def _is_still_filled_in(before: Screen, after: Screen) -> bool:
    """A form that went through closes or empties, whatever has become of its button."""
    filled = [each for each in before.elements if each.role == "input" and each.value]
    return bool(filled) and all(
        (now := after.find(was.key)) is not None and now.value == was.value for was in filled
    )
