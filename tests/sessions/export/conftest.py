import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Library, export_session
from tests.support.scripted_run import SETTINGS, record
from tests.support.sessions.session_files import MARKUP


@pytest.fixture
def export(tmp_path):
    """Exports a session, and returns the file."""

    def export(session, form, **options):
        output = tmp_path / f"export.{form}"
        export_session(session, output, form, overwrite=True, **options)
        return output

    return export


@pytest.fixture(scope="session")
def marked_up(tmp_path_factory):
    """A run with markup in its goal, a label on its fourth screen, a reply and its notes."""
    path, clock = tmp_path_factory.mktemp("markup") / "run.mxs", VirtualClock()
    phone = VirtualPhone(clock)
    phone.truth.app("settings")["networks"][1]["name"] = MARKUP
    moves = (SETTINGS, "Network & internet", "Wi-Fi", MARKUP)
    moves += (Reply(Action("answer", text=MARKUP), f"reply {MARKUP}", seconds=1),)
    record(path, moves, f"goal {MARKUP}", phone, clock)
    Library().annotate(path, f"notes {MARKUP}")
    return path
