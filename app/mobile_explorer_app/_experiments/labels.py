"""What an episode's session is told afterwards, since an agent never learns its own verdict."""

from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_sessions._store import annotations


def labels_of(result: Result) -> tuple[annotations.Row, ...]:
    return (
        annotations.verdict_row(RunVerdict(result.success, result.reason, "check")),
        annotations.task_row(result.task),
        annotations.tag_row(result.agent[: annotations.MAX_TAG]),
    )
