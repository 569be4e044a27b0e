"""From the walk of MobileGym's page to an accessibility tree."""

import json
from functools import cache
from typing import Any

from mobile_explorer_core._screens.layers import SYSTEM_UI
from mobile_explorer_core._screens.tree import Node
from mobile_explorer_resources import ROOT

_LAUNCHER = "com.mobilegym.launcher"
_KEYBOARD = "com.mobilegym.keyboard"
#: The page does not give its apps' packages, and agents open apps by them.
_PACKAGES = {
    "alipay": "com.eg.android.AlipayGphone",
    "bilibili": "com.bilibili.app.in",
    "browser": "com.miui.browser",
    "calculator": "com.miui.calculator",
    "calculator2": "com.android.calculator2",
    "calendar": "com.android.calendar",
    "clock": "com.android.deskclock",
    "compass": "com.miui.compass",
    "contacts": "com.android.contacts",
    "ebay": "com.ebay.mobile",
    "file_manager": "com.android.fileexplorer",
    "gallery": "com.miui.gallery",
    "map": "com.autonavi.minimap",
    "notes": "com.miui.notes",
    "railway12306": "com.MobileTicket",
    "redbook": "com.xingin.xhs",
    "reddit": "com.reddit.frontpage",
    "settings": "com.android.settings",
    "sms": "com.android.mms",
    "spotify": "com.spotify.music",
    "tencent_meeting": "com.tencent.wemeet.app",
    "theme_store": "com.android.thememanager",
    "weather": "com.miui.weather2",
    "wechat": "com.tencent.mm",
    "wechat_reading": "com.tencent.weread",
    "x": "com.twitter.android",
}


@cache
def walk_script() -> str:
    return (ROOT / "mobilegym-tree.js").read_text(encoding="utf-8")


def package_of(app_id: str) -> str:
    return _PACKAGES.get(app_id, f"com.mobilegym.{app_id}")


def read_walk(walked: str, scale: float) -> tuple[str, tuple[Node, ...]]:
    """The package in front, and the windows. `scale` is screen pixels to a CSS pixel."""
    page = json.loads(walked)
    package = package_of(page["app"]) if page["app"] else _LAUNCHER
    owners = {"app": package, "system": SYSTEM_UI, "keyboard": _KEYBOARD}
    return package, tuple(
        _node({"class_name": "FrameLayout", **window}, owners[window["kind"]], scale)
        for window in page["windows"]
    )


def _node(walked: dict[str, Any], package: str, scale: float) -> Node:
    walked.pop("kind", None)
    left, top, right, bottom = (round(edge * scale) for edge in walked.pop("bounds"))
    return Node(
        class_name=f"android.widget.{walked.pop('class_name')}",
        bounds=(left, top, right, bottom),
        package=package,
        children=tuple(_node(child, package, scale) for child in walked.pop("children")),
        **walked,
    )
