"""History as a conversation, for the models that were trained on their own earlier replies."""

from collections.abc import Callable, Iterator

from mobile_explorer_core._reasoners.prompting.dialect import Dialect, Steps
from mobile_explorer_core._reasoners.prompting.wording import describe_result, describe_turn
from mobile_explorer_core._record.request import Message, Request, Turn


def conversation(
    dialect: Dialect,
    request: Request,
    steps: Steps,
    pictures: int,
    said: Callable[[Turn], str] = lambda turn: turn.raw.strip(),
) -> Iterator[Message]:
    """Each reply as the assistant's turn. The latest `pictures` screens show, this one included."""
    for position, (number, turn) in enumerate(steps):
        recent = len(steps) - position < pictures
        picture = dialect.earlier_picture(turn.frame, request) if recent else ()
        yield Message("user", picture or (f"Step {number}.\n",))
        if turn.raw:
            yield Message("assistant", (said(turn),))
        else:
            yield Message("user", (f"Done for you: {describe_turn(turn)}\n",))
        if turn.result:
            yield Message("user", (f"{describe_result(turn).strip()}\n",))
    yield Message("user", dialect.current_screen(request))
