"""What Android prints about itself: only the lines that agents and their libraries look for."""

import re
from collections.abc import Callable
from datetime import datetime

from mobile_explorer_core._devices.virtual.dump import dump_hierarchy
from mobile_explorer_core._screens.screen import Screen

SDK = 34
PROPERTIES = {
    "ro.serialno": "0123456789ABCDEF",
    "ro.build.version.release": "14",
    "ro.build.version.sdk": str(SDK),
    "ro.product.brand": "simulated",
    "ro.product.manufacturer": "simulated",
    "ro.product.model": "Loopback Phone",
    "ro.product.name": "loop",
    "ro.product.device": "loop",
    "ro.product.cpu.abi": "arm64-v8a",
    "sys.boot_completed": "1",
}
#: Every app is opened through an activity of this name.
ACTIVITY = ".MainActivity"

#: What `uiautomator dump` prints. The spelling is Android's own, and agents search for it.
DUMPED = "UI hierchary dumped to: "
NO_ROOT = "ERROR: null root node returned by UiTestAutomationBridge."
#: A usual phone is this wide in Android's own units, which are pixels at a density of 160.
_WIDTH_DP = 411


def density(size: tuple[int, int]) -> int:
    return round(160 * min(size) / _WIDTH_DP)


def date(now: datetime, form: str) -> str:
    own = {"%s": str(int(now.timestamp())), "%3N": f"{now.microsecond // 1000:03}"}
    return re.sub(
        r"%(3N|[a-zA-Z%])",
        lambda field: own.get(field[0]) or now.strftime(field[0]),
        form or "%a %b %d %H:%M:%S %Z %Y",
    )


def apk(package: str) -> str:
    return f"/data/app/{package}/base.apk"


def brief_activity(package: str) -> tuple[str, str]:
    return "priority=0 preferredOrder=0 match=0x108000 isDefault=true", f"{package}/{ACTIVITY}"


def activity(package: str, label: str, resource: int = 0) -> str:
    return (
        f"    ActivityInfo:\n      packageName={package}\n      ApplicationInfo:\n"
        f"        labelRes={resource:#x} nonLocalizedLabel={label} icon=0x0 banner=0x0\n"
        f"        sourceDir={apk(package)}"
    )


def active_window_xml(screen: Screen) -> str:
    """As the `uiautomator` command dumps it: the top window alone, on one line. Empty if none."""
    if not screen.layers.front:
        return ""
    return re.sub(r">\s+", ">", dump_hierarchy(screen.layers.front[-1:]))


def device_info(screen: Screen) -> dict[str, object]:
    width, height = screen.size
    return {
        "currentPackageName": screen.package,
        "displayWidth": width,
        "displayHeight": height,
        "displayRotation": 0,
        "displaySizeDpX": width * 160 // density(screen.size),
        "displaySizeDpY": height * 160 // density(screen.size),
        "productName": PROPERTIES["ro.product.name"],
        "naturalOrientation": True,
        "screenOn": True,
        "sdkInt": SDK,
    }


def touch_panel(size: tuple[int, int], labelled: bool) -> list[str]:
    """As `getevent -p` describes it. Its units are pixels."""
    axes = ("ABS_MT_POSITION_X", "ABS_MT_POSITION_Y") if labelled else ("0035", "0036")
    return [
        "add device 1: /dev/input/event1",
        '  name:     "touchscreen"',
        "  events:",
        *(
            f"    {lead:11} {axis}  : value 0, min 0, max {side - 1}, fuzz 0, flat 0, resolution 0"
            for lead, axis, side in zip(("ABS (0003):", ""), axes, size, strict=True)
        ),
    ]


def focus(component: str, title: str = "") -> list[str]:
    return [
        f"  mCurrentFocus=Window{{1f u0 {title or component}}}",
        f"  mFocusedApp=ActivityRecord{{2e u0 {component} t7}}",
    ]


def _input_method(screen: Screen) -> list[str]:
    """The focused field's type is plain text, a password, or none."""
    field = next((each for each in screen.elements if each.role == "input" and each.focused), None)
    kind = "0" if field is None else "81" if field.password else "1"
    shown = str(screen.keyboard_shown).lower()
    return [
        f"  mInputShown={shown}",
        "  mInputEditorInfo:",
        f"    inputType=0x{kind} imeOptions=0x0",
    ]


def dumpsys(section: list[str], look: Callable[[], Screen]) -> list[str]:
    """Nothing for a service that is not simulated."""
    match section:
        case ["window", "policy"]:
            return ["    KeyguardServiceDelegate", "      showing=false"]
        case ["window", *_]:
            return focus(_component(look()))
        case ["activity", *_]:
            component = _component(look())
            return [
                f"  ACTIVITY {component} 2e pid=1000",
                f"    mResumedActivity: ActivityRecord{{2e u0 {component} t7}}",
                f"  topResumedActivity=ActivityRecord{{2e u0 {component} t7}}",
            ]
        case ["input_method"]:
            return _input_method(look())
        case ["battery"]:
            return ["Current Battery Service state:", "  USB powered: true", "  level: 100"]
        case ["package", package]:
            return [f"  Package [{package}] (2e):", "    versionCode=1", "    versionName=1.0"]
        case ["input"]:
            width, height = look().size
            return [
                "      SurfaceOrientation: 0",
                "      Viewport INTERNAL: displayId=0, uniqueId=local:0, port=0, orientation=0, "
                f"logicalFrame=[0, 0, {width}, {height}], isActive=[1]",
            ]
        case ["power"]:
            return [
                "  mWakefulness=Awake",
                "  mHoldingDisplaySuspendBlocker=true",
                "Display Power: state=ON",
            ]
        case ["display"]:
            width, height = look().size
            return [
                "  mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=true, "
                "displayId=0, uniqueId='local:0', physicalPort=0, orientation=0, "
                f"deviceWidth={width}, deviceHeight={height}}}]",
                "  mCurrentOrientation=0",
                "  mScreenState=ON",
            ]
        case ["SurfaceFlinger", "--display-id"]:
            return ['Display 0 (HWC display 0): port=0 pnpId=SIM displayName="Simulated"']
    return []


def _component(screen: Screen) -> str:
    return f"{screen.package}/{screen.activity or ACTIVITY}"
