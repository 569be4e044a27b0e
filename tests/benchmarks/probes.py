"""What seeded probes do to the virtual phone, held against its true state. Simulated."""

import argparse
from collections import Counter

from tests.benchmarks.reporting import report, share
from tests.support.wanderer import wander


def measure(agent, probes, traits=None):
    totals = Counter()
    while totals["probes"] < probes:
        run = wander(totals["runs"], agent=agent, traits=traits)
        summary, audit = run.summary, run.audit
        assert summary.outcome == "step_limit", summary.error
        totals.update(
            runs=1,
            probes=summary.probes,
            level2_rollbacks=summary.rollbacks.level2,
            failed_rollbacks=summary.rollbacks.failed,
            false_restores=audit.false_restores,
            actions_on_a_wrong_screen=audit.wrong_screen_actions,
            taps_under_a_new_pop_up=audit.under_pop_up,
            taps_on_a_covered_control=audit.covered_taps,
            side_effects=audit.side_effects,
            showing_on_the_start_screen=audit.visible,
            showing_but_unreported=audit.visible_unreported,
            not_showing=audit.side_effects - audit.visible,
            seconds=summary.seconds,
            waited=summary.rollback_wait,
        )
    waiting = share(totals.pop("waited"), totals.pop("seconds"))
    return {**totals, "waiting_for_rollback": waiting}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, default=10_000, help="for each agent")
    parser.add_argument("--agent", action="append", help="explorer and paper, by default")
    parser.add_argument("--poor-tree", action="store_true", help="no ids, switches or `selected`")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    agents = arguments.agent or ["explorer", "paper"]
    traits = ("poor_tree",) if arguments.poor_tree else None
    report({agent: measure(agent, arguments.probes, traits) for agent in agents}, arguments.json)
