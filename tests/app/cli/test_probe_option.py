"""`attach` on a person's own phone, with and without consent to probe."""

import sys
import time
from pathlib import Path

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._safety.consent_store import kept_answers
from mobile_explorer_sessions import Session
from tests.support.attached_run import replies
from tests.support.models.chat_server import ChatServer
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.finger import Finger
from tests.support.replaying import agent


def test_consent_to_probe_is_refused_where_nothing_explores(command):
    assert "--explore" in command.refusal("attach", "--probe", "Settings", "--", sys.executable)


@pytest.mark.slow
@pytest.mark.parametrize("agreed", [True, False])
def test_an_attached_agents_app_is_probed_only_if_it_is_named(agreed, tmp_path, capsys):
    def think(handler):
        deadline = time.monotonic() + (30 if agreed else 3)
        while not server.android.inputs and time.monotonic() < deadline:
            time.sleep(0.05)
        replies("done")[0](handler)

    path = Path(tmp_path, "run.mxs")
    with serve_phone() as server, ChatServer() as model:
        Finger(server.android.phone, server.android.clock).open("Settings").look()
        model.replies = [think]
        options = ["--explore", "--probe", "settings" if agreed else "Clock", "--budget", "60"]
        options += ["--goal", "Turn on dark theme", "--model", model.url, "--session", str(path)]
        assert main(["attach", *options, "--", *agent()]) == 0
    printed = capsys.readouterr()
    with Session(path) as session:
        assert bool(session.summary().probes) == bool(server.android.inputs) == agreed
    assert ("pass --probe" in " ".join((printed.out + printed.err).split())) != agreed
    assert not kept_answers()
