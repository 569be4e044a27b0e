"""Everything that an app's file needs, in one import."""

from mobile_explorer_core._devices.virtual.android.app import (
    Data,
    VirtualApp,
    do,
    go,
    more,
    radios,
    table,
)
from mobile_explorer_core._devices.virtual.android.buttons import (
    AppIcon,
    Button,
    Card,
    Chip,
    Day,
    RoundButton,
    Tile,
    grid,
    strip,
)
from mobile_explorer_core._devices.virtual.android.times import minutes_and_seconds, parse_time
from mobile_explorer_core._devices.virtual.android.views import Dialog, Menu, Page, Sheet
from mobile_explorer_core._devices.virtual.android.widgets import (
    Bubble,
    Header,
    Icon,
    Picture,
    Row,
    Slider,
    Space,
    Text,
    Widget,
)

__all__ = [
    "AppIcon", "Bubble", "Button", "Card", "Chip", "Data", "Day", "Dialog", "Header", "Icon",
    "Menu", "Page", "Picture", "RoundButton", "Row", "Sheet", "Slider", "Space", "Text", "Tile",
    "VirtualApp", "Widget", "do", "go", "grid", "minutes_and_seconds", "more", "parse_time",
    "radios", "strip", "table",
]  # fmt: skip
