"""Works a device by the words on its screen, through `capture` and `perform` alone."""

from mobile_explorer_core._screens.actions import Action


class Finger:
    """Each step returns the finger, so that steps can be chained."""

    def __init__(self, device, clock):
        self.device, self.clock = device, clock

    def look(self):
        """The screen once it has settled and any pop-up has gone."""
        self.clock.sleep(0.6)
        for _ in range(30):
            screen = self.device.capture()
            if not _interrupted(screen):
                return screen
            self.clock.sleep(1)
        raise AssertionError("A pop-up never went away")

    def texts(self):
        return [text for node in app_nodes(self.look()) if (text := node.text or node.description)]

    def node(self, label):
        """The last node with this text, description or hint, scrolling down to it if need be."""
        for _ in range(6):
            nodes = app_nodes(self.look())
            found = [node for node in nodes if label in (node.text, node.description, node.hint)]
            if found:
                return found[-1]
            self.scroll()
        raise AssertionError(f"No {label!r} among {self.texts()}")

    def send(self, kind, *points, **details):
        self.device.perform(Action(kind, *points, **details))
        return self

    def open(self, app):
        return self.send("open_app", text=app)

    def tap(self, *labels):
        for label in labels:
            self.send("tap", centre(self.node(label)))
        return self

    def hold(self, label):
        return self.send("long_press", centre(self.node(label)))

    def fill(self, label, text):
        return self.tap(label).send("type", text=text, clear=True)

    def scroll(self, distance=800):
        return self.send("swipe", (540, 1400), (540, 1400 - distance))

    def back(self):
        return self.send("back")


def centre(node):
    left, top, right, bottom = node.bounds
    return (left + right) // 2, (top + bottom) // 2


def app_nodes(screen):
    windows = [window for window in screen.windows if window.package == screen.package]
    return [node for window in windows for node in window.walk()]


def _interrupted(screen):
    system = [window for window in screen.windows if window.package == "com.android.systemui"]
    return len(system) > 2 or screen.activity == ".AlarmActivity"
