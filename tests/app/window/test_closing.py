"""What closing the window leaves behind."""

import threading

import shiboken6
from PySide6.QtCore import QObject

from mobile_explorer_app._window.background import jobs


def test_a_job_that_outlives_qt_ends_quietly(qapp, monkeypatch):
    relay, closed, failures = jobs._Relay(), threading.Event(), []
    monkeypatch.setattr(jobs, "_relay", lambda: relay)
    monkeypatch.setattr(threading, "excepthook", failures.append)
    jobs.run_job(QObject(), closed.wait, failures.append, failures.append, must_finish=True)
    shiboken6.delete(relay)
    closed.set()
    jobs.finish_jobs()
    assert not failures


def test_a_password_in_a_server_s_address_is_not_remembered(open_window, home):
    window = open_window().window
    window.bench.settings.change(model="http://me:SECRET@localhost/v1")
    window.quit()
    kept = (home / "window.ini").read_text("utf-8")
    assert "localhost" in kept and "SECRET" not in kept
