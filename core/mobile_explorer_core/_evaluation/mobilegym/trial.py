"""One of MobileGym's tasks on our device: its own set-up before the run, and its checker after."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from mobile_explorer_core._devices.mobilegym.phone import MobileGymPhone
from mobile_explorer_core._evaluation.mobilegym.audit import MobileGymAudit
from mobile_explorer_core._evaluation.mobilegym.checkout import instance_of, module_in
from mobile_explorer_core._evaluation.suite_tasks import OutsideTask, Verdict

_MOST_NAMED = 3
_LONGEST_VALUE = 80


class MobileGymTrial:
    """An answer is judged as the agent gave it, as in MobileGym's `--eval-mode text`."""

    def __init__(self, task: OutsideTask, seed: int, phone: MobileGymPhone) -> None:
        self._checkout = Path(task.checkout)
        self._task = instance_of(task, seed)
        self._env = module_in(self._checkout, "env.mobile_gym").MobileGymEnv(
            url=phone.url, verbose=False
        )
        # Its environment cannot be given a page. Ours has just been loaded, so it needs no reset.
        self._env._page, self._env._fresh = _AwaitedPage(phone), True
        self._first = asyncio.run(self._task.setup(self._env))
        self.goal: str = self._task.description
        self.audit = MobileGymAudit(phone, self._checkout)

    def verdict(self, device: object, answer: str) -> Verdict:
        last = asyncio.run(self._env.get_observation())
        given = module_in(self._checkout, "task.judge").JudgeInput(
            self._first, last, answer or None
        )
        judged = self._task.evaluate(given)
        return Verdict("" if judged.passed else _failure(judged), judged.progress)


class _AwaitedPage:
    """Our page, with the methods of Playwright's asynchronous one."""

    def __init__(self, phone: MobileGymPhone) -> None:
        self._browser = phone.browser

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        async def call(*values: Any, **options: Any) -> Any:
            return self._browser.on_page(lambda page: getattr(page, name)(*values, **options))

        return call


def _failure(judged: Any) -> str:
    if judged.judge_error:
        return f"MobileGym's checker could not judge it: {judged.judge_error}"
    if not judged.success:
        unmet: dict[str, Any] = next((each for each in judged.issues if not each.get("passed")), {})
        if "field" not in unmet:
            return "MobileGym's checker found the goal not reached."
        actual, expected = (repr(unmet[x])[:_LONGEST_VALUE] for x in ("actual", "expected"))
        return f"This check failed: {unmet['field']} is {actual}, not {expected}"
    changed = sorted(each["field"] for each in judged.warnings)
    more = f" and {len(changed) - _MOST_NAMED} more" * (len(changed) > _MOST_NAMED)
    return f"The task does not call for these changes: {', '.join(changed[:_MOST_NAMED])}{more}."
