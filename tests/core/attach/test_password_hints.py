"""With no tree to go by, the keyboard's report says whether typing may be a password."""

import pytest


@pytest.mark.parametrize(
    ("hint", "secret"), [("Password", True), ("Search", False), ("null", False)]
)
def test_a_plain_field_is_known_by_its_hint(listened, monkeypatch, hint, secret):
    report = f"mInputEditorInfo:\n  inputType=0x1 imeOptions=0x0\n  hintText={hint} label=null\n"
    monkeypatch.setattr(listened, "_shell", lambda *words: report)
    assert listened.may_take_password() == secret
