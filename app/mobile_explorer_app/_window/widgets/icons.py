"""Line icons on a 16-unit grid, in colours that suit both themes."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from mobile_explorer_app._window.widgets.marks import COLOURS

_GREY, _GREEN, _BLUE, _RED = "#7b8596", COLOURS["level1"], COLOURS["probe"], COLOURS["failure"]
_DOT = "m-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0"

#: Path, colour, and whether it is filled.
_DRAWINGS: dict[str, tuple[str, str, bool]] = {
    "run": ("M4.5 3v10l8-5z", _GREEN, True),
    "pause": ("M4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z", _BLUE, True),
    "stop": ("M4 4h8v8H4z", _RED, True),
    "abort": ("M4 4l8 8M12 4l-8 8", _RED, False),
    "step": (f"M2 8.5a6.2 6.2 0 0 1 11.5-1.5M14 3.5V7.5h-4M8 12{_DOT}", _BLUE, False),
    "probe": (f"M8 1.5v7M5 6l3 3l3-3M8 13{_DOT}", _BLUE, False),
    "operation": (f"M1.5 8h7M6 5l3 3l-3 3M13 8{_DOT}", _BLUE, False),
    "play": ("M5 3.5v9l7-4.5z", _GREY, True),
    "hold": ("M5 4h1v8H5zM10 4h1v8h-1z", _GREY, True),
    "previous": ("M10 3.5L5.5 8l4.5 4.5", _GREY, False),
    "next": ("M6 3.5l4.5 4.5L6 12.5", _GREY, False),
    "previous_step": ("M8 4L4 8l4 4M12.5 4l-4 4l4 4", _GREY, False),
    "next_step": ("M8 4l4 4l-4 4M3.5 4l4 4l-4 4", _GREY, False),
    "end": ("M4 3.5L8.5 8L4 12.5M12 3.5v9", _GREY, False),
    "fit": ("M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10", _GREY, False),
    "follow": (f"M8 1.5V4M8 12v2.5M1.5 8H4M12 8h2.5M8 8{_DOT}", _GREY, False),
    "collapse": ("M2.5 2.5h11v11h-11zM5.5 8h5", _GREY, False),
    "settings": (f"M2 4.5h12M2 11.5h12M5.5 4.5{_DOT}M10.5 11.5{_DOT}", _GREY, False),
    "back": ("M12 3.5v9L4 8z", _GREY, False),
    "home": ("M3.5 8a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", _GREY, False),
    "boxes": ("M2.5 2.5h11v4h-11zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z", _GREY, False),
    "fork": ("M5 2v12M5 10c0-3 6.5-1 6.5-6.5M9 5l2.5-2.5L14 5", _GREY, False),
    "compare": ("M2 3h4.5v10H2zM9.5 3H14v10H9.5z", _GREY, False),
    "ask": ("M2.5 3h11v7.5H8L5 13.5v-3H2.5z", _GREY, False),
    "widen": ("M2 8h12M5 5L2 8l3 3M11 5l3 3l-3 3", _GREY, False),
    "table": ("M2 3h12v10H2zM2 6.5h12M2 9.8h12M6 3v10", _GREY, False),
    "verdict": ("M3 8.5L6.5 12L13 4", _GREY, False),
    "close": ("M4.5 4.5l7 7M11.5 4.5l-7 7", _GREY, False),
}


@cache
def icon(name: str) -> QIcon:
    path, colour, filled = _DRAWINGS[name]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="{path}" '
        f'stroke="{colour}" fill="{colour if filled else "none"}" stroke-width="1.5" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    result = QIcon()
    for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.3)):
        for side in (16, 32, 64):
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                QSvgRenderer(svg.encode()).render(painter)
            result.addPixmap(pixmap, mode)
    return result
