"""Speed and memory are measured in tests/benchmarks/sessions.py. These show their causes."""

import tracemalloc

import pytest

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions import Session
from tests.support.sessions.long_session import SIZE, write_long_session
from tests.support.sessions.session_files import sql


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    return write_long_session(tmp_path_factory.mktemp("long") / "run.mxs", 500, probes=1)


@pytest.mark.slow
def test_500_steps_open_without_reading_a_frame(long, path):
    path.write_bytes(long.read_bytes())
    sql(path, "DELETE FROM blobs")
    with Session(path) as session:
        steps = session.state().steps
        assert len(steps) == 500
        with pytest.raises(UsageError, match="is missing"):
            session.blob(steps[0].started.screen.frame)


def test_frames_load_on_demand_and_are_not_held_on_to(long):
    with Session(long) as session:
        frames = [step.started.screen.frame for step in session.state().steps]
        tracemalloc.start()
        try:
            assert all(Frame(session.blob(sha)).size == SIZE for sha in frames)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert peak < len(frames) * len(session.blob(frames[0])) / 10
