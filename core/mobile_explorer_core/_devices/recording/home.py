"""The recorded app's everyday name, and a home screen for a crawl that has none."""

from collections.abc import Iterable

from mobile_explorer_core._devices.interface.app_names import name_apps
from mobile_explorer_core._devices.virtual.android.buttons import AppIcon, grid
from mobile_explorer_core._devices.virtual.android.layout import lay_out
from mobile_explorer_core._devices.virtual.android.painter import paint
from mobile_explorer_core._devices.virtual.android.views import NOTHING, Page
from mobile_explorer_core._language.words import units
from mobile_explorer_core._screens.screen import Screen

_LONGEST_NAME_WORDS = 3


def everyday_name(package: str, screens: Iterable[Screen]) -> str:
    """A short text on these screens that spells out what the package suggests, or else that."""
    word = name_apps([package])[0].name
    texts = (node.text.strip() for each in screens for top in each.windows for node in top.walk())
    names = [
        text
        for text in texts
        if len(text.split()) <= _LONGEST_NAME_WORDS
        and text.replace(" ", "").isalnum()
        and _letters(text).startswith(_letters(word))
    ]
    return min(names, key=len, default=word)


def _letters(text: str) -> str:
    return "".join(units(text))


def plain_launcher(name: str) -> Screen:
    icons = grid(4, AppIcon(name, NOTHING, "android", "#188038"))
    package = "com.android.launcher3"
    scene = lay_out(package, Page("", tuple(icons), leave="none", wallpaper=True))
    return Screen(paint(scene.strokes), (scene.window,), package)
