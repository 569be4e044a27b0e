"""What programs may rely on. A name is removed only with a step in CHANGELOG.md."""

import importlib

import pytest

import mobile_explorer_app
from mobile_explorer_core import Action, Settings, UsageError
from mobile_explorer_sessions import Session
from tests.support.engine_run import Model, Phone

RELEASED = {
    "mobile_explorer_app": "Run main open_workbench run",
    "mobile_explorer_sessions": """Library LibraryEntry Recorder Session SessionWriter
        export_session import_runs new_session_path""",
    "mobile_explorer_core": """Action App Call CaptureError Device DeviceError DeviceInfo
        DisconnectedError Element ExplorerError Frame Hint InputRefusedError Message ModelInfo Node
        Prompt Reasoner ReasonerError Reply Request Route Screen Settings Turn Usage UsageError
        VirtualClock load_settings parse_hierarchy""",
}


@pytest.mark.parametrize("name", RELEASED)
def test_every_released_name_is_still_there(name):
    package = importlib.import_module(name)
    assert set(RELEASED[name].split()) <= set(package.__all__)
    assert all(callable(getattr(package, each)) for each in package.__all__)


def test_a_run_takes_a_reasoner_of_ones_own(tmp_path):
    model, settings = Model([Action("answer", text="42")], seconds=0), Settings(agent="sequential")
    run = mobile_explorer_app.run("Ask", settings, reasoner=model, session=tmp_path / "own.mxs")
    with Session(run.session) as session:
        assert session.summary() == run.summary
    assert (run.summary.answer, run.summary.model) == ("42", "Script")


def test_a_run_that_cannot_begin_raises():
    with pytest.raises(UsageError, match="missing"):
        mobile_explorer_app.run("Ask", Settings(model="missing.gguf"), device=Phone())


def test_a_device_serves_one_run_at_a_time(tmp_path):
    phone, settings, refused = Phone(), Settings(agent="sequential"), tmp_path / "refused.mxs"

    def run(model, **options):
        return mobile_explorer_app.run("Ask", settings, device=phone, reasoner=model, **options)

    def meanwhile(request):
        with pytest.raises(UsageError, match="in use by another run"):
            run(Model(seconds=0), session=refused)
        return Action("answer", text="Refused")

    assert run(Model([meanwhile], seconds=0)).summary.answer == "Refused"
    assert run(Model(seconds=0)).summary.outcome == "done" and not refused.exists()


def test_a_run_takes_its_time_from_a_virtual_clock():
    phone, model = Phone(), Model([Action("wait")], seconds=3600)
    settings = Settings(agent="sequential")
    run = mobile_explorer_app.run("Wait", settings, device=phone, reasoner=model, clock=phone.clock)
    assert phone.clock.now() >= run.summary.seconds > 7200
