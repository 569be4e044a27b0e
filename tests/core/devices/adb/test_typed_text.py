"""Text that is only formatted was taken. Text that lost characters was not."""

import pytest

from mobile_explorer_core._devices.adb.typed_text import took


@pytest.mark.parametrize(
    "text, shown",
    [
        ("555014219", "555 014 219"),
        ("5550142190", "+1 (555) 014-2190"),
        ("(555) 014-2190", "5550142190"),
        ("4111 1111 1111 1111", "4111-1111-1111-1111"),
        ("1225", "12/25"),
        ("de89370400440532013000", "DE89 3704 0044 0532 0130 00"),
        ("1200", "$1,200.00"),
        ("1,200", "1200"),
        ("12.5", "12,50\u00a0€"),
        ("70", "70 kg"),
        ("2024", "٢٠٢٤"),
        ("it's ann ", "It’s Ann"),
    ],
)
def test_formatted_text_was_taken(text, shown):
    assert took(text, "", shown, whole=True, password=False)


@pytest.mark.parametrize(
    "text, shown",
    [
        ("555014219", "555 014 2__"),
        ("12.50", "1250"),
        ("-5", "5"),
        ("5", "15"),
        ("1", "1,000"),
        ("ann@x.org", "annx.org"),
        ("buy 2 apples", "buy2apples"),
        ("café", "cafe"),
        ("new", "oldnew"),
        ("", "old"),
        ("", "..."),
    ],
)
def test_changed_text_was_not(text, shown):
    assert not took(text, "old", shown, whole=True, password=False)


@pytest.mark.parametrize(
    "before, text, shown, taken",
    [
        ("555 0", "14219", "555 014 219", True),
        ("555 0", "14219", "555 014 2", False),
        ("$0", "", "$0", False),
        ("one three", "two ", "one two three", True),
        ("ab", "ab", "aba", False),
    ],
)
def test_added_text(before, text, shown, taken):
    assert took(text, before, shown, whole=False, password=False) is taken


@pytest.mark.parametrize(
    "before, shown, whole, taken",
    [(0, 1, True, False), (0, 8, True, True), (3, 8, False, False), (3, 11, False, True)],
)
def test_a_password_is_counted(before, shown, whole, taken):
    assert took("Tr0ub4do", "•" * before, "•" * shown, whole, password=True) is taken
