"""Consent to probe in the window: asked, listed and taken back."""

from mobile_explorer_core._safety.consent_store import kept_answers
from tests.support.engine_run import Model, Phone


def test_the_window_asks_remembers_and_takes_back(open_window):
    phone = Phone("Settings", real=True)
    user = open_window(Model(), phone, clock=lambda: phone.clock)
    user.start()
    user.wait_for_pause()
    assert "May Settings be probed on Test phone?" in user.labels()
    assert not list(user.state.probes())
    user.press("Allow")
    user.wait_for_end()
    assert list(user.state.probes())
    user.menu("Consent to probe…")
    assert "may be probed" in str(user.rows("Answers"))
    user.press("Take back")
    assert not user.rows("Answers") and not kept_answers()
