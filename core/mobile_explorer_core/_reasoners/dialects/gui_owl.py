"""GUI-Owl: a tool call between thinking and a conclusion, in the picture's pixels."""

from mobile_explorer_core._reasoners.prompting.mobile_use import (
    MobileUse,
    sentence,
    tool_instructions,
)
from mobile_explorer_core._record.request import Turn


class GuiOwl(MobileUse):
    name = "gui-owl"
    takes_notes = True
    models = r"gui-?owl(?!-?1[.-]5)"
    scale = None
    patch = 28
    pixel_limits = (3_136, 10_035_200)
    instructions = tool_instructions("{width}x{height}", ["answer"]) + (
        "Before the call, reason inside <thinking></thinking>. "
        "After it, sum up the step in a sentence inside <conclusion></conclusion>."
    )

    def recall(self, turn: Turn) -> str:
        return sentence(turn, r"<conclusion>([^<]+)")
