"""Agents: configurations of the one loop."""

from dataclasses import dataclass, replace
from typing import Literal

AgentName = Literal["explorer", "paper", "sequential", "m3a", "t3a", "pruned", "offline"]

Switch = Literal[
    "explore",
    "ranked_probing",
    "two_level_rollback",
    "alignment",
    "safety_gate",
    "side_effect_detection",
    "verified_rollback",
    "app_map",
    "look_ahead",
    "scroll_probes",
    "routes",
    "adaptive_budget",
    "outline",
    "branching",
    "plans",
    "search",
    "follow_through",
    "notes",
]
#: Stored sessions, experiments and configs may still name these.
REMOVED_SWITCHES = frozenset({"keep_probe"})


@dataclass(frozen=True, slots=True)
class Agent:
    # The paper's method.
    explore: bool = False
    ranked_probing: bool = True
    two_level_rollback: bool = True
    alignment: bool = True
    # What `explorer` adds.
    safety_gate: bool = False
    side_effect_detection: bool = False
    verified_rollback: bool = False
    app_map: bool = False
    look_ahead: bool = False
    scroll_probes: bool = False
    routes: bool = False
    adaptive_budget: bool = False
    outline: bool = False
    branching: bool = False
    plans: bool = False
    search: bool = False
    follow_through: bool = False
    notes: bool = False
    # What sets the baselines apart.
    picture: Literal["plain", "numbered", "none"] = "plain"
    picture_scale: float = 1.0
    summarise: bool = False
    crawl_first: bool = False

    @property
    def reads_map(self) -> bool:
        return self.app_map or self.look_ahead or self.routes or self.verified_rollback


_EXPLORER = Agent(
    explore=True,
    safety_gate=True,
    side_effect_detection=True,
    verified_rollback=True,
    app_map=True,
    look_ahead=True,
    scroll_probes=True,
    routes=True,
    adaptive_budget=True,
    outline=True,
    branching=True,
    plans=True,
    search=True,
    follow_through=True,
    notes=True,
)

AGENTS: dict[AgentName, Agent] = {
    "explorer": _EXPLORER,
    "paper": Agent(explore=True),
    "sequential": Agent(),
    "m3a": Agent(picture="numbered", summarise=True),
    "t3a": Agent(picture="none", summarise=True),
    "pruned": Agent(picture_scale=0.5),
    "offline": replace(
        _EXPLORER, explore=False, routes=False, plans=False, follow_through=False, crawl_first=True
    ),
}
