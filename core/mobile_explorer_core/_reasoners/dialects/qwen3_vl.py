"""Qwen3-VL: a thought, a sentence and a tool call, on a scale of 0 to 999."""

from mobile_explorer_core._reasoners.prompting.mobile_use import MobileUse, tool_instructions


class Qwen3VL(MobileUse):
    name = "qwen3-vl"
    takes_notes = True
    models = r"qwen-?3-?vl"
    base_model = True
    scale = 999
    patch = 32
    instructions = tool_instructions("999x999", ["answer"]) + (
        'Before the call, write a line that starts "Thought:" with your reasoning in one sentence, '
        'then a line that starts "Action:" and says briefly what you will do.'
    )
