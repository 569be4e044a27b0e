"""Finds other tools' runs in a file or a folder, and imports them all."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions._importers import midscene, midscene_dump, mobilerun, mobileworld
from mobile_explorer_sessions._importers import source_files as files
from mobile_explorer_sessions._importers.outside_run import OutsideRun, Reader
from mobile_explorer_sessions._store.creation import library_folder
from mobile_explorer_sessions._store.database import refusing
from mobile_explorer_sessions._store.editing import annotate
from mobile_explorer_sessions._store.session import Session

#: Told the fraction done. It may raise, which stops the import and keeps what is done.
Progress = Callable[[float], None]

_PAGES = (".html", ".htm")
_ENDINGS = (*_PAGES, ".json", ".json.gz")
_MOBILERUN = ("trajectory.json", "macro.json")
#: MobileWorld sets an earlier try at a task aside under such a name.
_PASSED_OVER = re.compile(r"\..*|node_modules|__MACOSX|.*_backup_\d{8}_\d{6}")
#: Midscene can write each part of a report once more, beside it.
_PART_OF_A_REPORT = re.compile(r"\d+\.execution\.json")


@dataclass(slots=True)
class Imported:
    sessions: list[Path] = field(default_factory=list)
    """One for each run, whether it is new or was there already."""
    already_there: int = 0
    skipped: list[str] = field(default_factory=list)
    """Why each run or file that could not be used was left out."""


def import_runs(
    *sources: str | os.PathLike[str],
    folder: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Import every MobileWorld, Midscene and mobilerun run in these files and folders.

    The sessions go to `folder`, by default the library. A run that is there already is left as it
    is, unless `overwrite` is set. Raises UsageError if no run is found at all.
    """
    target = library_folder() if folder is None else Path(folder).expanduser()
    places = [place for source in sources for place in _places(Path(source).expanduser())]
    imported, seen = Imported(), set[Path]()
    for position, place in enumerate(places):
        try:
            readers = _readers(place)
        except UsageError as error:
            imported.skipped.append(str(error))
            continue
        for number, read in enumerate(readers):
            if progress:
                progress((position + number / len(readers)) / len(places))
            try:
                run = read()
                path = target / run.file_name
                new = _save(run, path, overwrite and path not in seen)
            except UsageError as error:
                imported.skipped.append(_naming(place, error))
                continue
            if path not in seen:
                seen.add(path)
                imported.sessions.append(path)
                imported.already_there += not new
    if not imported.sessions and not imported.skipped:
        raise _nothing_in(*sources)
    return imported


def import_one(source: Path, target: Path, overwrite: bool) -> Path:
    """Import a source that holds one run, to a file of the user's choosing."""
    readers = [read for place in _places(source.expanduser()) for read in _readers(place)]
    if not readers:
        raise _nothing_in(source)
    if len(readers) > 1:
        raise UsageError(f"{source} holds {len(readers)} runs, and a session takes only one.")
    return readers[0]().save(target.expanduser(), overwrite)


def _save(run: OutsideRun, path: Path, overwrite: bool) -> bool:
    """Returns whether it was written."""
    if overwrite or not os.path.lexists(path):
        run.save(path, overwrite)
        return True
    with Session(path) as session:
        tags = session.annotations().tags
    # The same run may be in two batches, and then counts in both.
    if run.batch not in tags:
        with suppress(UsageError):
            annotate(path, *run.tags)
    return False


def _places(source: Path) -> list[Path]:
    """The folders of single runs, and the files that may hold runs."""
    with refusing(source):
        if not source.exists():
            raise UsageError(f"There is no folder or file {source}.")
        if not source.is_dir():
            own = source.name in (mobileworld.LOG, *_MOBILERUN)
            return [source.parent if own else source.resolve()]
    # A report has the screenshots that the dump of the same run may lack.
    return sorted(_walk(source), key=lambda place: place.suffix.lower() not in _PAGES)


def _walk(top: Path) -> Iterator[Path]:
    for count, (parent, folders, names) in enumerate(os.walk(top)):
        if count > files.MAX_ENTRIES:
            raise UsageError(f"{top} holds over {files.MAX_ENTRIES:,} folders. Give one of them.")
        if {mobileworld.LOG, *_MOBILERUN} & set(names):
            folders.clear()
            yield Path(parent)
            continue
        folders[:] = sorted(name for name in folders if not _PASSED_OVER.fullmatch(name))
        wanted = (name for name in names if name.lower().endswith(_ENDINGS) and name[0] != ".")
        if any(name.lower().endswith(_PAGES) for name in names):
            wanted = (name for name in wanted if not _PART_OF_A_REPORT.fullmatch(name))
        yield from (Path(parent, name) for name in sorted(wanted))


def _readers(place: Path) -> list[Reader]:
    """None for a file that is about something else."""
    if place.is_dir():
        is_task = os.path.lexists(place / mobileworld.LOG)
        return [partial(mobileworld.read_folder if is_task else mobilerun.read_folder, place)]
    data = files.read_inside(place.parent, place.name, files.MAX_REPORT_BYTES)
    if data is None:
        return []
    if place.suffix.lower() in _PAGES:
        dumps = midscene_dump.dumps_in_report(place, data)
    else:
        # A browser may unpack a download and leave its name as it was.
        packed = data.startswith(b"\x1f\x8b")
        parsed = files.parsed_json(files.unpacked(data, place) if packed else data, place)
        if mobileworld.is_bundle(parsed):
            return mobileworld.bundle_readers(place, parsed)
        dumps = midscene_dump.dumps_in_json(place, parsed)
    return [partial(midscene.read_dump, dump) for dump in dumps]


def _naming(place: Path, error: UsageError) -> str:
    return str(error) if str(place) in str(error) else f"{place}: {error}"


def _nothing_in(*sources: object) -> UsageError:
    return UsageError(
        f"There is no run in {', '.join(map(str, sources))}. Give a MobileWorld task folder or "
        "bundle, a Midscene dump or report, a mobilerun trajectory, or a folder of them."
    )
