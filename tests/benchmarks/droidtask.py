"""DroidTask's demonstrations as the engine would meet them."""

import json
from copy import deepcopy
from dataclasses import dataclass

from PIL import Image

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.learning import learn
from mobile_explorer_core._exploration.assembly import build_explorer
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node
from mobile_explorer_core._settings.settings import Settings
from tests.support.engine_run import door
from tests.support.phones.trees import StillPhone

BLANK = Frame.from_image(Image.new("RGB", (1080, 2400), "white"))
CLASSES = {"input": "EditText", "checkbox": "CheckBox", "text": "TextView"}


@dataclass
class Shown:
    """A screen, and the data's own index for each of its elements."""

    screen: Screen
    indices: list[int]

    def element(self, index):
        return self.screen.elements[self.indices.index(index)] if index in self.indices else None


def shown(app, entry):
    # The data has no positions. Rows lie low enough that no text is taken for a title.
    rows = [row for row in entry["elements"] if row["kind"] != "text" or row["label"].strip()]
    nodes = tuple(
        Node(
            class_name=CLASSES.get(row["kind"], "Button"),
            bounds=(0, 500 + position, 1080, 501 + position),
            text=row["label"],
            hint=row["label"] if row["kind"] == "input" else "",
            clickable=row["kind"] != "text",
            checkable=row["kind"] == "checkbox",
            checked=bool(row.get("checked")),
        )
        for position, row in enumerate(rows)
    )
    screen = Screen(BLANK, (Node(bounds=(0, 0, 1080, 2400), children=nodes),), app)
    return Shown(screen, [rows[each.bounds[1] - 500]["index"] for each in screen.elements])


def tasks(folder):
    """Each task's app and steps, with an explorer whose map is built from the app's walk alone."""
    for path in sorted((folder / "droidtask").glob("*.json")):
        data = json.loads(path.read_text(encoding="utf-8-sig"))
        walk = [shown(data["app"], entry) for entry in data["walk"]]
        walked = AppMap()
        for entry, before, after in zip(data["walk"], walk, walk[1:], strict=False):
            if used := before.element(entry["tapped"]):
                learn(walked, before.screen, used, after.screen, probeable=False)
        for task in data["tasks"]:
            phone, memory = door(StillPhone(None)), Memory(deepcopy(walked))
            yield (
                data["app"],
                build_explorer(task["goal"], Settings(), phone, memory),
                task["steps"],
            )
