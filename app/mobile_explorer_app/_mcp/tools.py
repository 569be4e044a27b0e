"""What an assistant can do. Each docstring is what it is told of that tool."""

from dataclasses import asdict
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import Context, Image
from pydantic import Field

from mobile_explorer_app._common.action_words import ACTION_WORDS, parsed_action
from mobile_explorer_core._analysis.causes.kinds import CAUSES
from mobile_explorer_core._analysis.diff import diff_runs
from mobile_explorer_core._analysis.views import has_picture
from mobile_explorer_core._record.annotations import Cause, Suggestion
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions import Library, Session
from mobile_explorer_sessions._library import reports, table
from mobile_explorer_sessions._library.library import locate
from mobile_explorer_sessions._library.reports import Report
from mobile_explorer_sessions._library.review import full_review
from mobile_explorer_sessions._library.scan import sessions_within
from mobile_explorer_sessions._store.session import summary_of

Run = Annotated[str, Field(description="A session's path, as list_runs gives it.")]
StepNumber = Annotated[int, Field(description="From 1.")]
Folder = Annotated[str, Field(description="A folder of sessions. By default the user's library.")]
Batch = Annotated[str, Field(description="A tag, a model or an agent.")]

_PICTURE_SIZE = (1200, 1200)


def list_runs(
    search: Annotated[str, Field(description="Words in goals, errors, prompts or replies.")] = "",
    verdict: Literal["passed", "failed", "none"] | None = None,
    cause: str = "",
    tag: str = "",
    model: str = "",
    group_by: Annotated[str, Field(description=", ".join(table.GROUP_KEYS))] = "",
    folder: Folder = "",
    offset: Annotated[int, Field(ge=0)] = 0,
    limit: Annotated[int, Field(ge=0, le=200)] = 15,
) -> Report:
    """List or search runs, newest first, each with its verdict, cause and first wrong step.

    Groups count all that match. By cause, it also says what sets each batch's failures apart.
    """
    library = _library(folder)
    found = library.entries(search, verdict=verdict, cause=cause, tag=tag, model=model)
    by = table.one_of(table.GROUP_KEYS, group_by, "group_by")
    report = reports.listing_report(found, library.known(), by, slice(offset, offset + limit))
    return report | {"total": len(found)}


def show_run(session: Run) -> Report:
    """One run's summary, problems, cause with its evidence, marks, and a run that passed."""
    with Session(locate(Path(session))) as opened:
        live, state = opened.live, opened.state()
        return reports.run_report(opened, summary_of(state, live), full_review(opened, state))


def read_transcript(
    session: Run, start: StepNumber = 1, count: Annotated[int, Field(ge=1, le=200)] = 50
) -> Report:
    """A page of steps: the model's reasoning, its action and what came of it.

    Long texts are cut at […]. Fewer steps leave more of each, and get_step has one whole.
    """
    with Session(locate(Path(session))) as opened:
        state = opened.state()
        return reports.transcript_page(state, full_review(opened, state), start, count)


def get_step(session: Run, step: StepNumber) -> tuple[Report] | tuple[Report, Image]:
    """One step whole, with its prompts, replies, controls and picture, where it has them."""
    with Session(locate(Path(session))) as opened:
        state = opened.state()
        report = reports.whole_step(opened, state, step)
        screen = state.steps[step - 1].started.screen
        if not has_picture(screen, state):
            return (report,)
        picture = BytesIO()
        Frame(opened.blob(screen.frame)).image(_PICTURE_SIZE).save(picture, "JPEG", quality=85)
    return report, Image(data=picture.getvalue(), format="jpeg")


def compare_runs(first: Run, second: Run) -> Report:
    """Where two runs part, their steps aligned in pairs, and what was set differently."""
    with Session(locate(Path(first))) as a, Session(locate(Path(second))) as b:
        return asdict(diff_runs(a.state(), a, b.state(), b))


def compare_batches(before: Batch, after: Batch, folder: Folder = "") -> Report:
    """Two batches task by task: what broke, what was fixed, and what sets them apart."""
    entries = _library(folder).entries()
    batches = (table.known_batch(entries, name) for name in (before, after))
    return reports.batches_report((before, after), *batches)


def mark_action(
    session: Run,
    step: StepNumber,
    action: Annotated[str, Field(description=f"One of: {ACTION_WORDS}. Such as 'tap Display'.")],
    context: Context,
) -> Report:
    """Suggest the right action at a step. It counts once the user accepts it."""
    return _suggest(session, Suggestion(_author(context), step=step, action=parsed_action(action)))


def mark_cause(
    session: Run,
    cause: Annotated[str, Field(description=f"{', '.join(CAUSES)}; or a few words of your own.")],
    context: Context,
    step: Annotated[int | None, Field(description="The first wrong step, if known.")] = None,
    evidence: Annotated[str, Field(description="What in the record shows it.")] = "",
) -> Report:
    """Suggest why a run failed. It counts once the user accepts it."""
    return _suggest(session, Suggestion(_author(context), Cause(cause, step, evidence), step))


READING = (list_runs, show_run, read_transcript, get_step, compare_runs, compare_batches)
MARKING = (mark_action, mark_cause)


def _suggest(session: str, suggestion: Suggestion) -> Report:
    return reports.mark_report(_library("").suggest(locate(Path(session)), suggestion))


def _author(context: Context) -> str:
    """A client names itself, so its name alone could pass for a person's."""
    client = context.session.client_params
    name = " ".join(client.client_info.name.split())[:60] if client else ""
    return f"assistant ({name})" if name else "assistant"


@lru_cache(4)
def _library(folder: str) -> Library:
    return Library(sessions_within(Path(folder).expanduser()) if folder else None)
