"""What a run has to show, and so which panels it needs."""

import hashlib
from dataclasses import dataclass

from mobile_explorer_core._analysis.views import has_elements, has_picture
from mobile_explorer_core._record.details import PROMPT, RecordedPrompt
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._settings.switches import AGENTS

_NO_PROMPT = hashlib.sha256(PROMPT.dump(RecordedPrompt(()))).hexdigest()


@dataclass(frozen=True, slots=True)
class RunShape:
    """A live run may yet bring anything."""

    exploring: bool = True
    pictures: bool = True
    times: bool = True
    elements: bool = True
    prompts: bool = True
    hints: bool = True


def shape_of(state: RunState, live: bool) -> RunShape:
    if live or state.started is None:
        return RunShape()
    agent = state.settings_at(len(state.events)).get("agent")
    explores = any(each.explore for name, each in AGENTS.items() if name == agent)
    if state.driver != "engine":
        explores = state.driver == "command" and "probe" not in state.unavailable
    if explores or state.crawl or any(state.probes()):
        return RunShape()
    screens = [step.started.screen for step in state.steps]
    return RunShape(
        exploring=False,
        pictures=any(has_picture(screen, state) for screen in screens),
        times=not state.started.untimed,
        elements=any(map(has_elements, screens)),
        prompts=any(call.asked.prompt != _NO_PROMPT for x in state.steps for call in x.calls),
        hints=state.driver == "engine",
    )
