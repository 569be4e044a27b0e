"""The navigator as a reasoner."""

import random
import re

from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._reasoners.interface.reasoner import Call, Progress, Reasoner
from mobile_explorer_core._reasoners.navigator.goal import parts_of
from mobile_explorer_core._reasoners.navigator.policy import Policy
from mobile_explorer_core._record.request import ModelInfo, Prompt, Reply, Request

_PART = re.compile(r"Part (\d+) of")


class Navigator(Reasoner):
    """Chooses by embedding relevance, from the request alone, and pretends to take time."""

    info = ModelInfo("Navigator (not a VLM)", simulated=True)

    def __init__(self, think_time: float, jitter: float = 0.0, seed: int = 0) -> None:
        self._think_time = think_time
        self._jitter = jitter
        self._seed = seed

    def load(self, progress: Progress) -> None:
        shared_embedder().load(progress)

    def decide(self, request: Request, prompt: Prompt, call: Call) -> Reply:
        chance = random.Random(f"{self._seed} {len(request.history)} {request.purpose}")
        seconds = round(self._think_time * (1 + chance.uniform(-self._jitter, self._jitter)), 3)
        if request.purpose == "summarise":
            summary = f"Now on '{request.screen_title}'."
            return Reply(None, summary, summary, seconds=seconds)
        parts = parts_of(request.goal)
        # Like a model, it knows how far it has got only from its own earlier replies.
        reached = [0]
        for turn in request.history:
            said = _PART.match(turn.thought)
            reached.append(min(int(said[1]), len(parts)) - 1 if said else reached[-1])
        for position in range(reached[-1], len(parts)):
            turns = [
                t for t, at in zip(request.history, reached[1:], strict=True) if at == position
            ]
            action, why = Policy(parts[position], request, turns, shared_embedder()).choose()
            if action.kind != "finish" or not action.success:
                break
        thought = f"Part {position + 1} of {len(parts)}: {why}" if len(parts) > 1 else why
        raw = f"Reason: {thought}\nAction: {action.describe()}"
        return Reply(action, raw, thought, seconds=seconds)
