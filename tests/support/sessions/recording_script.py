"""A script that records itself, on a thread. `sent` lists the taps that it was let to make."""

import threading

from PIL import Image

from mobile_explorer_sessions import Recorder

_XML = '<hierarchy><node package="org.shop" text="Page {}" bounds="[0,0][256,256]"/></hierarchy>'


class RecordingScript(threading.Thread):
    def __init__(self, path, steps=3, tree=True, **options):
        super().__init__(daemon=True)
        self.recorder = Recorder("Leaf through", path, **options)
        self.sent = []
        self.exit = None
        self._steps, self._tree = steps, tree

    def run(self):
        try:
            for step in range(1, self._steps + 1):
                xml = _XML.format(step) if self._tree else None
                self.recorder.screen(Image.linear_gradient("L"), xml)
                self.recorder.model_call("Next?", f"Tap {step}")
                self.recorder.action("tap", (step, step))
                self.sent.append(step)
        except SystemExit as error:
            self.exit = error
        finally:
            self.recorder.finish()
