"""A session may be somebody else's, so its goal must stay text in the agent's command."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mobile_explorer_core._attach.command import PROGRAM_TEXT
from mobile_explorer_core._basics.errors import UsageError

_CODE = re.compile(r"""["'`$\\;&|<>(){}\n]""")


def check_goal_stays_text(command: Sequence[str], goal: str, session: str) -> None:
    """Raises UsageError if filling in `{goal}` could make code or an option of it."""
    for before, word in pairwise(command):
        if "{goal}" in word and PROGRAM_TEXT.fullmatch(before) and (sign := _CODE.search(goal)):
            raise UsageError(
                f"The goal of {session} holds {sign[0]!r}, which would be code after {before}. "
                """Give {goal} as an argument of its own, as in: sh -c 'agent "$1"' sh {goal}"""
            )
        if word.startswith("{goal}") and goal.startswith("-") and before != "--":
            raise UsageError(
                f"The goal of {session} begins with a dash, so the agent would take it for an "
                "option. Put -- before {goal}, or write it as in --goal={goal}."
            )
