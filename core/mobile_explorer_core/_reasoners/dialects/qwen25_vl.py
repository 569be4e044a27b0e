"""Qwen2.5-VL: a bare tool call, in the pixels of the picture that it saw."""

from mobile_explorer_core._reasoners.prompting.mobile_use import (
    MobileUse,
    call_json,
    tool_instructions,
)
from mobile_explorer_core._record.request import Turn


class Qwen25VL(MobileUse):
    name = "qwen2.5-vl"
    takes_notes = True
    models = r"qwen-?2[.-]?5-?vl"
    base_model = True
    scale = None
    patch = 28
    instructions = tool_instructions("{width}x{height}", ["key", "open"]) + "Write only the call."

    def recall(self, turn: Turn) -> str:
        return call_json(turn)
