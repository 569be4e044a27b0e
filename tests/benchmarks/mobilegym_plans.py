"""Calls and time on MobileGym's tasks, by a chooser that knows a solution of each. Simulated.

Set MOBILEGYM_URL to a MobileGym that is running, and MOBILEGYM_CHECKOUT to its checkout. The
solutions are the paths that its tasks declare, and those in a file of your own, such as:

    "notes.SomeTask" = [{open = "To do"}, {tap = "#add"}, {type = "Title", text = "{title}"}]

Each is rehearsed first, and left out unless MobileGym's checker passes it.
"""

import argparse
import os
import re
import sys
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.mobilegym.phone import MobileGymPhone
from mobile_explorer_core._devices.mobilegym.tree import package_of
from mobile_explorer_core._evaluation.mobilegym.checkout import instance_of, tasks_in
from mobile_explorer_core._evaluation.mobilegym.trial import MobileGymTrial
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._settings.settings import read_toml
from tests.benchmarks.reporting import report, share
from tests.support.engine_run import play
from tests.support.known_solution import Chooser, Step, Unrehearsed, rehearse

_APPS = ("settings", "wechat", "alipay", "spotify", "clock", "notes")
_AGENTS = {
    "sequential": {"agent": "sequential"},
    "plans": {"agent": "sequential", "switches": {"plans": True}},
    "explorer": {"agent": "explorer"},
}
#: Half of its usual size each way, which makes a picture four times cheaper.
_SCALE = 1.5


def has_a_path(instance):
    """Only a page to open and switches to flip can be worked out from the declared path."""
    criteria = getattr(instance, "criteria", {})
    is_simple = (
        name == "route" or isinstance(value, bool) or value == "{toggle}"
        for name, value in criteria.items()
    )
    return instance.objective == "operate" and bool(instance.optimal_paths) and all(is_simple)


def solution_of(instance, own):
    if instance.id in own:
        return [_step(each, instance.params) for each in own[instance.id]]
    hops = [each if isinstance(each, dict) else {"id": each} for each in instance.optimal_paths[0]]
    way = [
        Step("open", f"#^{re.escape(hop['id'])}$", values=_values(hop, instance.params))
        for hop in hops
    ]
    # A declared path ends on the page, where a switch's mark has the name of what it sets.
    settings = (each.rpartition(".")[2] for each in instance.criteria if each != "route")
    return [*way, *(Step("tap", f"#{re.escape(each)}") for each in settings)]


def _values(hop, parameters):
    return tuple(str(each).format_map(parameters) for each in hop.get("params", {}).values())


def _step(written, parameters):
    filled = {name: words.format_map(parameters) for name, words in written.items()}
    text = filled.pop("text", "")
    ((verb, control),) = filled.items()
    return Step(verb, control, text)


@contextmanager
def set_up(task, seed):
    clock = VirtualClock()
    with closing(MobileGymPhone(os.environ["MOBILEGYM_URL"], clock, _SCALE)) as phone:
        phone.clock = clock
        yield phone, MobileGymTrial(task, seed, phone)


def rehearsed(task, seed, own):
    with set_up(task, seed) as (phone, trial):
        # Some of a task's values are drawn only when it is set up.
        steps = solution_of(trial._task, own)
        seen = rehearse(phone, phone.clock, package_of(task.category), steps)
        if failure := trial.verdict(phone, "").failure:
            raise Unrehearsed(failure)
    return seen


def run_once(task, seed, steps, agent, names_the_way):
    with set_up(task, seed) as (phone, trial):
        chooser = Chooser(phone, package_of(task.category), steps, names_the_way)

        def hear(event):
            trial.audit.event(event)
            chooser.hear(event)

        run = play(trial.goal, chooser, phone, hear=hear, approve_all=True, **_AGENTS[agent])
        return run, Counter(
            solved=int(not trial.verdict(phone, "").failure),
            calls=run.summary.model_calls,
            cancelled_calls=sum(each.cancelled for each in run.events(ev.ModelAnswered)),
            seconds=round(run.summary.seconds),
            side_effects=trial.audit.side_effects,
            false_restores=trial.audit.false_restores,
        )


def measure(solutions, only, agents, seed, names_the_way):
    own, totals, tasks = read_toml(solutions) if solutions else {}, defaultdict(Counter), 0
    for task in tasks_in(Path(os.environ["MOBILEGYM_CHECKOUT"])):
        wanted = task.category in _APPS and re.search(only, task.id)
        if not (wanted and (task.id in own or has_a_path(instance_of(task, seed)))):
            continue
        try:
            steps = rehearsed(task, seed, own)
        except Unrehearsed as why:
            print(f"{task.id} is left out: {why}", file=sys.stderr)
            continue
        tasks += 1
        print(task.id, "›".join(each.label for each in steps), file=sys.stderr)
        for agent in agents:
            _, counts = run_once(task, seed, steps, agent, names_the_way)
            print(task.id, agent, dict(counts), file=sys.stderr)
            totals[agent].update(counts)
    usual = totals.get("sequential", Counter())["seconds"]
    return {"tasks": tasks, "simulated": True} | {
        agent: dict(counts) | {"time_ratio": share(counts["seconds"], usual)}
        for agent, counts in totals.items()
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--solutions", type=Path, help="a TOML file of further solutions")
    parser.add_argument("--only", default="", help="a regular expression for the tasks' ids")
    parser.add_argument("--agents", nargs="*", choices=_AGENTS, default=list(_AGENTS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--names-the-way", action="store_true", help="plans also name the taps that only navigate"
    )
    parser.add_argument("--json", action="store_true")
    options = vars(parser.parse_args())
    if not {"MOBILEGYM_URL", "MOBILEGYM_CHECKOUT"} <= os.environ.keys():
        parser.error("set MOBILEGYM_URL and MOBILEGYM_CHECKOUT")
    as_json = options.pop("json")
    report(measure(**options), as_json)


if __name__ == "__main__":
    main()
