"""The agent engine. What is named here is what a device or a reasoner of your own needs."""

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import (
    CaptureError,
    DeviceError,
    DisconnectedError,
    ExplorerError,
    InputRefusedError,
    ReasonerError,
    UsageError,
)
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._reasoners.interface.reasoner import Call, Reasoner
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._record.request import (
    Hint,
    Message,
    ModelInfo,
    Prompt,
    Reply,
    Request,
    Route,
    Turn,
    Usage,
)
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node, parse_hierarchy
from mobile_explorer_core._settings.settings import Settings, load_settings

__all__ = [
    "Action",
    "App",
    "Call",
    "CaptureError",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "DisconnectedError",
    "Element",
    "ExplorerError",
    "Frame",
    "Hint",
    "InputRefusedError",
    "Message",
    "ModelInfo",
    "Node",
    "Prompt",
    "Reasoner",
    "ReasonerError",
    "Reply",
    "Request",
    "Route",
    "Screen",
    "Settings",
    "Turn",
    "Usage",
    "UsageError",
    "VirtualClock",
    "load_settings",
    "parse_hierarchy",
]
