"""Lining up two sequences."""

import random

import pytest

from mobile_explorer_core._analysis.alignment import aligned


@pytest.mark.parametrize("seed", range(8))
def test_every_item_keeps_its_order_and_nearly_all_equals_share_a_row(seed):
    chance = random.Random(seed)
    items = range(chance.choice([0, 5, 99, 101, 330]))
    left, right = ([n for n in items if chance.random() < 0.8] for _ in "ab")
    rows = list(aligned(left, right, lambda a, b: float(a == b)))
    assert [a for a, _ in rows if a is not None] == left
    assert [b for _, b in rows if b is not None] == right
    assert sum(a == b for a, b in rows) >= 0.98 * len(set(left) & set(right))
