"""Which app a probe would be of, and whether the person has agreed to that."""

from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._record.details import Candidate
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen

NOT_AGREED = "you have not agreed to probes of this app (see 'mobile-explorer consent')"


def app_of(element: Element, screen: Screen, phone: Phone, on_launcher: bool) -> str:
    """A launcher's icon stands for the app that it opens."""
    named = [package for package, name in phone.app_names.items() if name == element.label]
    return named[0] if on_launcher and len(named) == 1 else screen.package


def seek_consent(
    table: Sequence[Candidate], screen: Screen, phone: Phone, on_launcher: bool
) -> str:
    """Ask about the app that would be probed first. Returns why nothing may be, if so."""
    usable = (screen.elements[each.element] for each in table if not each.skipped)
    apps = [app_of(each, screen, phone, on_launcher) for each in usable]
    # Nobody is asked about the launcher itself, whose other controls may open anything.
    wanted = (app for app in apps if not on_launcher or app != screen.package)
    if first := next((app for app in wanted if phone.consent.answer(app) is not False), None):
        phone.consent.obtain(first)
    return NOT_AGREED if apps and not any(map(phone.consent.answer, apps)) else ""


def agreed_only(
    table: list[Candidate], screen: Screen, phone: Phone, on_launcher: bool
) -> list[Candidate]:
    if not phone.consent.needed:
        return table
    return [
        each
        if each.skipped
        or phone.consent.answer(app_of(screen.elements[each.element], screen, phone, on_launcher))
        else replace(each, skipped=NOT_AGREED)
        for each in table
    ]
