"""The one place where an agent's switches choose the explorer's parts."""

import random

from mobile_explorer_core._basics.password_words import passwords_in
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.blind_rollback import BlindRollback
from mobile_explorer_core._exploration.branching import BranchingExplorer
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.outline import Outliner
from mobile_explorer_core._exploration.pace import Pace
from mobile_explorer_core._exploration.rankers import LookAheadRanker, Ranker
from mobile_explorer_core._exploration.scoring import GoalScorer
from mobile_explorer_core._exploration.side_effects import SideEffects
from mobile_explorer_core._exploration.verified_rollback import VerifiedRollback
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._settings.settings import Settings


def build_explorer(
    goal: str, settings: Settings, phone: Phone, memory: Memory, takes_routes: bool = True
) -> Explorer:
    """Call again, with the same memory, when the settings or the embedder's model change."""
    agent, embedder = settings.resolved_agent(), phone.embedder
    phone.verifier.tune(settings.delta, thorough=agent.verified_rollback)
    # On a real phone, no setting lifts the gate.
    gate = Gate(phone, memory, settings, embedder, agent.safety_gate or phone.device.info.real)
    # A replay has the goal without its passwords, and must rank alike.
    goal = SecretSearch(set(passwords_in(goal))).mask(goal)
    scorer = GoalScorer(goal, embedder, phone.app_names.values())
    pace = Pace(agent.adaptive_budget)
    chance = None if agent.ranked_probing else random.Random(settings.seed)
    ranking = memory, scorer, settings.revisit_penalty, agent.scroll_probes, chance
    side_effects = SideEffects(phone, memory) if agent.side_effect_detection else None
    returning = phone, memory, gate, pace, agent.two_level_rollback, side_effects
    # Only a verified rollback can tell that it has reached a branch.
    branches = agent.branching and agent.verified_rollback
    return (BranchingExplorer if branches else Explorer)(
        phone,
        memory,
        gate,
        LookAheadRanker(*ranking, gate, phone.app_names) if agent.look_ahead else Ranker(*ranking),
        VerifiedRollback(*returning)
        if agent.verified_rollback
        else BlindRollback(*returning, settings.depth),
        Outliner(
            phone.journal,
            memory,
            scorer,
            looks_ahead=agent.look_ahead,
            in_full=agent.outline,
            aligns=agent.alignment,
            offers_routes=agent.routes and takes_routes,
            alignment_delta=settings.alignment_delta,
            tokens=settings.hint_tokens,
        ),
        pace,
        settings.depth,
        charts=agent.reads_map,
    )
