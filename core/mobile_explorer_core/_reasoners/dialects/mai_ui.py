"""MAI-UI: thinking and a tool call, on a scale of 0 to 999. A swipe names the finger's way."""

import math
from collections.abc import Iterable

from mobile_explorer_core._reasoners.prompting.conversation import conversation
from mobile_explorer_core._reasoners.prompting.dialect import Steps
from mobile_explorer_core._reasoners.prompting.mobile_use import MobileUse
from mobile_explorer_core._reasoners.prompting.retyping import HOW_TO_RETYPE
from mobile_explorer_core._reasoners.prompting.wording import app_names
from mobile_explorer_core._record.request import Message, Request


class MaiUI(MobileUse):
    name = "mai-ui"
    models = r"mai-?ui"
    scale = 999
    rounding = math.floor
    patch = 32
    instructions = (
        """\
You carry out a task on an Android phone. From the screenshots and your earlier steps, choose the \
next step, and write it like this:
<thinking>
your plan, ending with what you will do now
</thinking>
<tool_call>
{"name": "mobile_use", "arguments": ARGUMENTS}
</tool_call>
ARGUMENTS is one of these. Points run from 0 to 999, from the top left corner.
{"action": "click", "coordinate": [x, y]}
{"action": "long_press", "coordinate": [x, y]}
{"action": "type", "text": "..."}
{"action": "swipe", "direction": "up|down|left|right", "coordinate": [x, y]} (the way the finger \
moves; the point is optional)
{"action": "drag", "start_coordinate": [x, y], "end_coordinate": [x, y]}
{"action": "open", "text": "the app's name"}
{"action": "system_button", "button": "back|home|enter"}
{"action": "wait"}
{"action": "ask_user", "text": "what only the user can do"}
{"action": "answer", "text": "..."}
{"action": "terminate", "status": "success|fail"}
"""
        + HOW_TO_RETYPE
    )

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        yield Message("user", (f"{request.goal}\n", app_names(request.apps)))
        yield from conversation(self, request, steps, pictures=3)
