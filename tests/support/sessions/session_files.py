"""The session fixtures, and ways to look into a session file or spoil it."""

import lzma
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from mobile_explorer_core._record import details
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions import Session, new_session_path
from mobile_explorer_sessions._export.run import Run
from mobile_explorer_sessions._importers.mobilerun import read_folder

FIXTURES = Path(__file__).parents[2] / "fixtures" / "sessions"

#: What would do something in a page, a template, a terminal or a query if it were not text.
MARKUP = (
    "</script></title></template><img src=x onerror='document.title=1'><b id=bold>\"&amp;"
    "{{ 7 * 7 }} [red]x[/red] '); DROP TABLE events;-- <!--"
)


def released_session(path, version=1):
    """A copy of the real file of that format version, or of one such as "2-plan"."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.decompress((FIXTURES / f"format-{version}.mxs.xz").read_bytes()))
    return path


def trajectories(folder):
    """Unpacks mobilerun's `wifi`, `theme` and `theme-normalised` into `folder`."""
    with zipfile.ZipFile(FIXTURES / "mobilerun-0.7.4.zip") as archive:
        archive.extractall(folder)
    shutil.copytree(folder / "theme/screenshots", folder / "theme-normalised/screenshots")
    return folder


def import_trajectory(source, path=None, overwrite=False):
    return read_folder(source).save(path or new_session_path(), overwrite)


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def state_of(path):
    with Session(path) as session:
        return session.state()


def summary_of(path):
    with Session(path) as session:
        return session.summary()


def read_whole(path):
    """The run's state, once every picture and detail that it names has been read."""
    with Session(path) as session:
        state = session.state()
        for _, blobs in Run(state, session).with_new_blobs(lambda done: None):
            for sha, kind in blobs:
                if kind:
                    kind.load(session, sha)
                else:
                    assert Frame(session.blob(sha)).size
    return state


def prompt_text(session, step):
    parts = details.PROMPT.load(session, step.calls[0].asked.prompt).parts
    return "\n".join(part.text for part in parts)
