"""Made-up app maps of any size, hung behind a real screen of the virtual phone."""

import random

from mobile_explorer_core._app_map.app_map import AppMap, Link
from mobile_explorer_core._app_map.place import Control, Place

_WORDS = (
    *("amber", "bridge", "cedar", "dune", "ember", "fjord", "grove", "harbour", "isle", "jetty"),
    *("kiln", "lagoon", "meadow", "nook", "orchard", "pier", "quarry", "ridge", "summit", "trail"),
)


def big_map(screen, screens, controls=20, padding=0):
    """A tree of `screens`, all within four taps of `screen`. The last has 'Telescope mode'."""
    app_map, chance = AppMap(), random.Random(0)
    nodes = [app_map.visit(Place.of(screen))]
    app_map.notes(screen.package).entries.add(nodes[0])
    for number in range(1, screens):
        labels = [f"{' '.join(chance.sample(_WORDS, 3))} {number}" for _ in range(controls)]
        if number == screens - 1:
            labels[-1] = "Telescope mode"
        rows = tuple(Control(f"|{each}", "button", each, "x" * padding) for each in labels)
        title = f"Page {number}"
        nodes.append(app_map.visit(Place(screen.package, f"{number:016x}", title, title, rows)))
        parent, position = divmod(number - 1, 7)
        buttons = [each for each in app_map.place(nodes[parent]).controls if each.role == "button"]
        app_map.connect(Link(nodes[parent], buttons[position], nodes[-1], True, True))
    return app_map
