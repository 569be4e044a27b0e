"""Writes a DroidBot output folder of our own, by crawling the virtual phone."""

import json
import zlib
from datetime import datetime, timedelta

from mobile_explorer_core._basics.clock import VirtualClock
from tests.support.phones.finger import Finger, centre
from tests.support.phones.rigged import RiggedPhone

_BEGAN = datetime(2025, 5, 14, 9, 41)


class Crawler(Finger):
    """A finger that saves each input, with the screens before and after it."""

    def __init__(self, folder):
        clock = VirtualClock()
        super().__init__(RiggedPhone(clock), clock)
        self.folder = folder
        self.seconds = 0
        """The crawl's own time, which names its files."""
        self._saved = set()
        self._touched = None
        for part in ("states", "events"):
            (folder / part).mkdir(parents=True)

    def node(self, label):
        self._touched = super().node(label)
        return self._touched

    def send(self, kind, *points, **details):
        start = self.save_state()
        super().send(kind, *points, **details)
        self.save_event(self._event(kind, points, details.get("text")), start, self.save_state())
        return self

    def save_state(self):
        """Save the screen unless it is saved already, and give its id."""
        screen = self.look()
        window = next(each for each in screen.windows if each.package == screen.package)
        views = _views(window, -1, [])
        id = f"state-{zlib.crc32(json.dumps(views).encode()):x}"
        if id not in self._saved:
            self._saved.add(id)
            tag = self._tag()
            activity = f"{screen.package}/{screen.activity}"
            state = {"state_str": id, "foreground_activity": activity, "views": views}
            (self.folder / "states" / f"state_{tag}.json").write_text(json.dumps(state))
            (self.folder / "states" / f"screen_{tag}.jpg").write_bytes(screen.frame.data)
        return id

    def save_event(self, event, start, stop):
        tag = self._tag()
        path = self.folder / "events" / f"event_{tag}.json"
        saved = {"tag": tag, "event": event, "start_state": start, "stop_state": stop}
        path.write_text(json.dumps(saved))
        return path

    def _event(self, kind, points, text):
        match kind:
            case "tap" | "long_press":
                assert points == (centre(self._touched),)
                return touch(self._touched, "touch" if kind == "tap" else "long_touch")
            case "type":
                return {**touch(self._touched, "set_text"), "text": text}
            case "swipe":
                downwards = points[1][1] < points[0][1]
                return {"event_type": "scroll", "direction": "DOWN" if downwards else "UP"}
            case "open_app":
                return launch(self.look().package)
        return {"event_type": "key", "name": kind.upper()}

    def _tag(self):
        self.seconds += 1
        return f"{_BEGAN + timedelta(seconds=self.seconds):%Y-%m-%d_%H%M%S}"


def touch(node, kind="touch"):
    return {"event_type": kind, "x": None, "y": None, "view": {"bounds": _corners(node)}}


def launch(package):
    return {"event_type": "intent", "intent": f"am start {package}/.MainActivity"}


def _corners(node):
    return [node.bounds[:2], node.bounds[2:]]


def _views(node, parent, views):
    same = ("text", "resource_id", "package", "clickable", "long_clickable", "checkable")
    same += ("checked", "selected", "scrollable", "focused", "enabled")
    views.append(
        {
            **{name: getattr(node, name) for name in same},
            "class": node.class_name,
            "content_description": node.description,
            "bounds": _corners(node),
            "parent": parent,
        }
    )
    index = len(views) - 1
    for child in node.children:
        _views(child, index, views)
    return views
