"""Makes a task of a recorded run: its goal, and checks proposed from how it ended."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from mobile_explorer_core._analysis.step_actions import actions_of
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import file_error, write_whole
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_core._evaluation.suite_tasks import Task
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.layers import LAUNCHER
from mobile_explorer_core._settings.settings import read_toml

_ID_LENGTH = 40
#: A longer answer is a sentence, which no other run will repeat word for word.
_LONGEST_ANSWER = 40
#: More would pin down the way that this run took, and not what it was for.
_MOST_CHECKS = 6


def proposed_task(
    state: RunState, blobs: Blobs, verdict: RunVerdict | None, texts: Sequence[str] = ()
) -> dict[str, Any]:
    """A suite's `[[task]]` table, to be looked over. `texts` must be on the last screen too."""
    if state.started is None or not state.steps:
        raise UsageError("That run has no steps to make a task of.")
    outcome = state.finished.outcome if state.finished else "interrupted"
    if not (verdict.passed if verdict else outcome == "done"):
        how = "failed" if verdict else f"did not finish ({outcome.replace('_', ' ')})"
        raise UsageError(
            f"That run {how}, so checks made from its last screen would test for the failure. "
            "Make the task from a run that passed, or judge this one as passed if it did. To "
            "keep this failure as a test, mark the right action at its wrong step and replay it."
        )
    goal, first = state.started.goal, state.steps[0].started.screen.package
    checks = [*({"text": text} for text in texts), *_checks(state, blobs)]
    return {
        "id": re.sub(r"[\W_]+", "-", goal.casefold())[:_ID_LENGTH].strip("-") or "task",
        "goal": _literal(goal),
        **({"start": first} if first and not LAUNCHER.search(first) else {}),
        "max_steps": max(Task.model_fields["max_steps"].default, 2 * len(state.steps)),
        "checks": [{key: _literal(value) for key, value in each.items()} for each in checks],
    }


def add_task(suite: Path, task: dict[str, Any]) -> str:
    """Append it, leaving the rest of the file as it was. Returns the lines that were added."""
    if not task["checks"]:
        raise UsageError(
            "The run's last screen lists nothing to check. Give a text to look for (--text)."
        )
    suite = suite.expanduser()
    try:
        # A new suite may have only its name so far.
        begun = suite.exists() and "task" in read_toml(suite)
        taken = load_suite(suite.absolute()).tasks if begun else ()
        before = suite.read_bytes() if suite.exists() else b""
        mode = suite.stat().st_mode if suite.exists() else 0o644
        names = (task["id"], *(f"{task['id']}-{number}" for number in range(2, len(taken) + 2)))
        ids = {each.id.casefold() for each in taken}
        added = _toml(task | {"id": next(x for x in names if x.casefold() not in ids)})
        newline = "\r\n" if b"\r\n" in before else "\n"
        gap = "" if not before else "\n" if before.endswith(b"\n") else "\n\n"
        whole = before + (gap + added).replace("\n", newline).encode(errors="replace")
        _check(whole, suite)
        write_whole(suite, whole)
        suite.chmod(mode)
    except OSError as error:
        raise file_error("write", suite, error) from error
    return added


def _check(text: bytes, suite: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, "suite.toml")).write_bytes(text)
        try:
            load_suite(draft)
        except UsageError as error:
            raise UsageError(str(error).replace(str(draft), f"{suite} with this task")) from error


def _checks(state: RunState, blobs: Blobs) -> list[dict[str, Any]]:
    last = _last_screen(state)
    elements = ELEMENTS.load(blobs, last.elements)
    shown = [each for each in elements if each.label.strip() and not each.password]
    actions = [action for step in state.steps for action in actions_of(step)]
    typed = (x.text.strip() for x in actions if x.kind == "type" and MASK not in x.text)
    left = [text for text in typed if text and any(text in f"{x.text} {x.value}" for x in shown)]
    # A title with digits in it may be a time or a count.
    titles = [x.label for x in shown if x.label == last.title and not re.search(r"\d", x.label)]
    checks: list[dict[str, Any]] = [
        *_switches(state, shown),
        *({"text": text} for text in dict.fromkeys([*left, *titles])),
        *([{"app": last.package}] if last.package else []),
    ]
    answer = actions[-1].text.strip() if actions and actions[-1].kind == "answer" else ""
    answers = [{"answer": answer}] if 0 < len(answer) <= _LONGEST_ANSWER else []
    return [*answers, *checks][:_MOST_CHECKS]


def _switches(state: RunState, shown: list[Element]) -> Iterator[dict[str, Any]]:
    """Those that the run touched, or that its goal names."""
    touched = {each.started.action.label for step in state.steps for each in step.inputs}
    touched |= {step.action.label for step in state.steps if step.action}
    goal = state.started.goal.casefold() if state.started else ""
    switches = [each for each in shown if each.checked is not None]
    labels = Counter(each.label for each in switches)
    for each in switches:
        if labels[each.label] == 1 and (each.label in touched or each.label.casefold() in goal):
            yield {"switch": each.label, "on": each.checked}


def _last_screen(state: RunState) -> ScreenRef:
    step = state.steps[-1]
    reached = (x.finished.screen for x in reversed(step.inputs) if x.finished and x.finished.screen)
    return next(reached, step.started.screen)


def _literal(value: Any) -> Any:
    """In a suite, a brace by itself begins a parameter."""
    return value.replace("{", "{{").replace("}", "}}") if isinstance(value, str) else value


def _toml(task: dict[str, Any]) -> str:
    """tomli-w would write a list of short tasks inline, and that cannot be appended to."""
    fields = {name: value for name, value in task.items() if name != "checks"}
    checks = (", ".join(tomli_w.dumps(each).strip().split("\n")) for each in task["checks"])
    lines = "".join(f"    {{ {each} }},\n" for each in checks)
    return f"[[task]]\n{tomli_w.dumps(fields)}checks = [\n{lines}]\n"
