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
    """Probe while the model thinks."""
    ranked_probing: bool = True
    """Probe the controls nearest the goal first, and not at random."""
    two_level_rollback: bool = True
    """Try Level 2 when Level 1 fails."""
    alignment: bool = True
    """Give hints only about the screen that the action led to."""
    # What `explorer` adds.
    safety_gate: bool = False
    """Probe only what looks like navigation. It is always on for a real phone."""
    side_effect_detection: bool = False
    """Report a screen that comes back changed, and ban the control that changed it."""
    verified_rollback: bool = False
    """Let the screen settle, and compare its tree and pixels as well as its pHash."""
    app_map: bool = False
    """Store what was seen for later runs."""
    look_ahead: bool = False
    """Score a control by what lies behind it. Stop once the goal's switches are found."""
    scroll_probes: bool = False
    """Scroll lists to see the rest of them."""
    routes: bool = False
    """Let the model reach any control in the outline with one call."""
    adaptive_budget: bool = False
    """Probe only if there is time to get back. An untimed model is taken to need 30 s."""
    outline: bool = False
    """Show all findings that fit `hint_tokens`, and not only three hints."""
    branching: bool = False
    """Go back only to the next branch. A launcher icon and three scrolls add no depth."""
    plans: bool = False
    """Let one reply hold several actions."""
    search: bool = False
    """Look anywhere in the open app for a control that a plan names. Needs `plans`."""
    follow_through: bool = False
    """When a model without routes starts on the best known way, walk on to its last control."""
    notes: bool = False
    """Let the model keep ten short notes, such as a code that it read in another app."""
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
