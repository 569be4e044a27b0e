"""A session's words leave the disk with it."""

import shutil

import pytest

from mobile_explorer_sessions import Library, import_runs
from mobile_explorer_sessions._library import library
from tests.support.sessions.outside_runs import ANSWER, bundle, task, typed

WORD = "zanzibarquux"


@pytest.fixture
def runs(tmp_path):
    tasks = {f"Other{n}": task([typed(f"word{n}"), ANSWER]) for n in range(3)}
    tasks["Private"] = task([typed(WORD), ANSWER], goal=f"Tell {WORD}")
    import_runs(bundle(tmp_path / "runs.json.gz", tasks), folder=tmp_path / "runs")
    return tmp_path / "runs"


def on_disk(home):
    # The index stores only what a word does not share with the one before it.
    return any(WORD[2:].encode() in each.read_bytes() for each in home.glob("indexes/*"))


@pytest.mark.parametrize("how", ["here", "by hand", "by hand, while listed", "with its folder"])
def test_a_deleted_sessions_words_leave_the_index(runs, home, monkeypatch, how):
    monkeypatch.setattr(library, "send2trash", lambda file: file.unlink())
    listing = Library(runs)
    (private,) = listing.entries(WORD)
    listing.tag(private.path, ["read twice"])
    assert len(listing.entries()) == 4 and on_disk(home)
    if how == "here":
        listing.delete(private.path)
    elif how == "with its folder":
        shutil.rmtree(runs)
        Library().entries()
    else:
        private.path.unlink()
        assert len((listing if "listed" in how else Library(runs)).entries("word")) == 3
    assert not on_disk(home)
