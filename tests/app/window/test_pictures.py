"""Frames are decoded on one thread while the window reads its own images on another."""

import subprocess
import sys
from io import BytesIO

import pytest
from PIL import Image

from mobile_explorer_app._window.widgets.pictures import decode
from mobile_explorer_core._screens.frame import Frame

RACE = """
import sys, threading
from PIL import Image
from PySide6.QtGui import QGuiApplication, QIcon
from mobile_explorer_app._window.widgets.pictures import decode
from mobile_explorer_core._screens.frame import Frame

app, picture = QGuiApplication([]), Image.new("RGB", (8, 8))
picture.save(sys.argv[1])
frame = Frame.from_image(picture)
sys.setswitchinterval(1e-5)
worker = threading.Thread(target=lambda: [decode(frame, (4, 4)) for _ in range(2000)])
worker.start()
while worker.is_alive():
    QIcon(sys.argv[1]).availableSizes()
"""


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_frame_is_shrunk_with_its_colours(qapp, kind):
    Image.new("RGB", (1080, 2400), "red").save(data := BytesIO(), kind)
    image = decode(Frame(data.getvalue()), (135, 300))
    assert (image.width(), image.height()) == (135, 300)
    assert image.pixelColor(60, 60).red() > 250 > 5 > image.pixelColor(60, 60).blue()


def test_decoding_never_deadlocks_with_the_windows_thread(tmp_path):
    subprocess.run([sys.executable, "-c", RACE, tmp_path / "a.png"], check=True, timeout=60)
