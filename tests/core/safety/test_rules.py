"""The person's rules match what a person would take for the same."""

import pytest

from mobile_explorer_core import Settings
from mobile_explorer_core._safety.rules import allows, denies, denies_app
from tests.core.safety.test_gate import reason
from tests.support.engine_run import Phone, play
from tests.support.phones.trees import button, page

DENIED = "a deny rule matches it"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Today's deals", "Today’s deals"),
        ('The "Best" list', "The „Best“ list"),
        ("Hawai'i", "Hawaiʻi"),
        ("My  orders", "My\u00a0orders"),
        ("Wi-Fi", "Wi\u2011Fi"),
        ("A - Z", "A\u202f— Z"),
        ("Archive", "\u200fAr\u00adchi\u200bve\u2069"),
        ("VIP(2)", "ＶＩＰ（２）"),
        ("iletişim", "İLETİŞİM"),
        ("AYRINTILAR", "Ayrıntılar"),
        ("Café...", "Cafe\u0301…"),
        ("\ue001 Cart", "Cart"),
        ("❤ list", "❤\ufe0f list"),
    ],
)
def test_a_rule_matches_a_label_that_reads_the_same(typed, shown):
    assert reason(shown, deny=[{"label": typed}]) == DENIED
    assert reason(typed, deny=[{"label": shown}]) == DENIED
    assert reason(f"{shown} 2", deny=[{"label": typed}]) != DENIED


def test_an_invisible_pattern_does_not_name_a_control():
    assert reason("Delete", allow=[{"app": "*", "label": "\u200b＊"}])


@pytest.mark.parametrize("rule", [{"app": "settings"}, {"app": "Settings", "label": "Battery"}])
def test_an_app_may_be_given_by_its_name(rule):
    run = play("Battery", phone=Phone("Settings"), deny=[rule], budget=5)
    assert "Battery" not in run.probed() and run.notes("warning") == []


def test_a_rule_for_an_app_that_is_not_there_is_reported():
    deny = [{"app": "Setings"}, {"app": "com.example.*"}, {"label": "Pay"}]
    (warning,) = play("Battery", deny=deny, depth=0).notes("warning")
    assert "deny" in warning and "'Setings'" in warning


@pytest.mark.parametrize(
    "control",
    [
        button("📦 Archive ›", 400),
        button("Archive\n12 items", 400),
        button("Archive, tab 2 of 3", 400),
        button("Old", 400, description="Archive"),
    ],
)
def test_a_deny_rule_matches_any_line_of_a_control_and_an_allow_rule_only_its_label(control):
    rules, (element,) = [{"label": "Archive"}], page(control).elements
    assert denies(Settings(deny=rules), element, "app")
    assert not allows(Settings(allow=rules), element, "app")


def test_a_family_of_packages_includes_its_stem():
    settings = Settings(deny=[{"app": "com.mybank.*"}])
    assert denies_app(settings, "com.mybank") and not denies_app(settings, "com.mybanker")
