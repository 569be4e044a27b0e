"""What may change between two runs of one prompt, and what may not."""

import uuid
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._replay.clocks import Period
from mobile_explorer_core._replay.volatile import Bindings, Volatile

RECORDED, REPLAYED = datetime(2026, 3, 5, 14, 21, 7), datetime(2026, 11, 22, 9, 48, 51)


def period(moment):
    return Period(moment.timestamp() - 20, moment.timestamp())


def match(old, new, *patterns):
    found = Bindings()
    same = Volatile(patterns).matches(old, new, period(RECORDED), period(REPLAYED), found)
    return found if same else None


@pytest.mark.parametrize(
    "form",
    [
        *("%c", "%a %b %d %H:%M:%S UTC %Y", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M", "%H:%M:%S"),
        *("%H:%M", "%I:%M %p", "%Y-%m-%d, %A", "%A, %B %d, %Y", "%d %b %Y", "%d/%m/%Y", "%A"),
        *("shot_%Y%m%d_%H%M%S.png", "task_%Y-%m-%d_%H-%M-%S", "%Y年%m月%d日"),
    ],
)
def test_the_time_of_the_run_is_ignored(form):
    assert match(f"Now: {RECORDED:{form}}. Go on.", f"Now: {REPLAYED:{form}}. Go on.")


def test_so_are_a_chinese_weekday_and_seconds_since_the_epoch():
    assert match("今天是2026年03月05日 星期四", "今天是2026年11月22日 星期日")
    assert match(f"at {RECORDED.timestamp():.0f}123", f"at {REPLAYED.timestamp():.0f}456")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Set an alarm for 7:00", "Set an alarm for 8:00"),
        ("Book 2026-06-01", "Book 2026-06-02"),
        ("Move it to Monday", "Move it to Tuesday"),
        ("Pay $5", "Pay $50"),
        ("Call 2025550147", "Call 2025550148"),
        ("Step 3 of 9", "Step 4 of 9"),
    ],
)
def test_a_time_or_a_number_that_is_no_clock_counts(old, new):
    assert match(old, new) is None


def test_a_run_that_crosses_midnight_has_both_days():
    start = datetime(2026, 3, 5, 23, 59, 30)
    both = Period(start.timestamp(), (start + timedelta(minutes=5)).timestamp())
    assert all(map(both.is_told_by, ("2026-03-05", "2026-03-06", "23:59", "0:03")))
    assert not both.is_told_by("2026-03-09")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (str(uuid.UUID(int=2**127 + 5)), str(uuid.UUID(int=2**126 + 9))),
        ("a" * 32, "b" * 32),
        ("/tmp/tmpa1b2c3d4/screen.png", "/tmp/tmp_zz9y8x7/screen.png"),
        (r"Temp\tmpa1b2c3d4.png", r"Temp\tmp_zz9y8x7.png"),
    ],
)
def test_an_id_or_a_temporary_name_is_bound_to_its_new_value(old, new):
    found = match(f"Subgoal [{old}] is open", f"Subgoal [{new}] is open")
    assert found.renamed(f'{{"done": ["{old}"]}}') == f'{{"done": ["{new}"]}}'


def test_a_users_pattern_binds_its_group_and_only_whole_values():
    assert match("ticket=ab12 next", "ticket=zz99 next") is None
    found = match("ticket=ab12 next", "ticket=zz99 next", r"ticket=(\w+)")
    assert found.renamed(r"close ab12, not ab123\nab12") == r"close zz99, not ab123\nzz99"


@pytest.mark.parametrize("pattern", ["(", r"\d*", ""])
def test_a_useless_pattern_is_refused(pattern):
    with pytest.raises(UsageError, match="--ignore"):
        Volatile([pattern])


@pytest.mark.parametrize(
    "password", ["hunter2", "correct horse", "12:34:56", "612fdc26-aa64-4f59-bc5e-30c977e984bb"]
)
def test_a_mask_matches_any_password_which_is_then_known(password):
    old = f"At {RECORDED:%X}, type {MASK} and again {MASK}"
    found = match(old, f"At {REPLAYED:%X}, type {password} and again {password}")
    assert found.passwords == {password}


def test_a_mask_hides_no_other_change():
    assert match(f"type {MASK}", f"type {MASK} twice") is None
    assert match(f"type {MASK} here", "type hunter2 there") is None
    assert match(f"type {MASK}", "type ") is None


@given(st.text("ab 1:-/•\0\n", max_size=30), st.text("ab 1:-/•\0\n", max_size=30))
def test_any_text_matches_itself_and_never_one_with_a_word_before_it(text, other):
    assert match(text, text) is not None
    assert match(f"old {text}", f"new {other}") is None
    match(text, other)
