import pytest

from tests.support.sessions.session_files import released_session


@pytest.fixture
def folder(tmp_path):
    """Empty, with a name that a database address would have to escape."""
    folder = tmp_path / "my runs #1 100% café?"
    folder.mkdir()
    return folder


@pytest.fixture
def path(folder):
    return folder / "run.mxs"


@pytest.fixture
def released(path):
    return released_session(path)
