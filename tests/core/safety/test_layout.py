"""What a screen's layout says of a control."""

import pytest

from mobile_explorer_core._safety.layout import doubt_by_layout
from tests.support.phones.trees import button, group, page


@pytest.mark.parametrize(
    ("bounds", "list_ends", "is_doubted"),
    [
        ((0, 1900, 1080, 2120), 2400, True),
        ((0, 1900, 1080, 2000), 2000, True),
        ((0, 1700, 1080, 1920), 2400, False),
    ],
    ids=["beneath a bar", "clipped", "whole"],
)
def test_the_only_row_in_view_is_left_alone_unless_it_shows_whole(bounds, list_ends, is_doubted):
    listed = group((0, 0, 1080, list_ends), button("Morning", bounds), scrollable=True)
    screen = page(listed, button("Now on", (20, 2000, 1060, 2400)))
    (row,) = (each for each in screen.elements if each.label == "Morning")
    assert ("cut off" in doubt_by_layout(row, screen)) == is_doubted
