"""Routes through lists, which never scroll equally far twice."""

import pytest

from mobile_explorer_core import Action, Node
from tests.support.engine_run import play
from tests.support.phones.trees import StillPhone, button, group, page, text

TOP, ROW, VIEW = 300, 200, 2000
NAMES = [
    f"{kind} {fruit}" for fruit in ("apples", "pears", "plums", "figs") for kind in "ABCDEFGHIJ"
]


class ListPhone(StillPhone):
    """One long list, where a swipe moves by `glide` times the finger's way."""

    def __init__(self, glide, row=button):
        super().__init__(None)
        self.glide, self.row, self.offset, self.tapped = glide, row, 0, []

    def capture(self):
        tops = ((name, TOP + ROW * at - self.offset) for at, name in enumerate(NAMES))
        rows = tuple(self.row(name, top) for name, top in tops if TOP <= top <= TOP + VIEW - ROW)
        listed = Node("ListView", (0, TOP, 1080, TOP + VIEW), scrollable=True, children=rows)
        self.screen = page(text("Fruit", (40, 120, 600, 200)), listed)
        return super().capture()

    def perform(self, action):
        if action.kind == "swipe":
            self.offset += round(self.glide * (action.point[1] - action.end[1]))
        elif action.kind == "tap":
            self.tapped.append(NAMES[(action.point[1] - TOP + self.offset) // ROW])


def take_route(goal, label, tmp_path, row=button):
    """After a run whose model flung the list, on a phone where our own scrolls go less far."""
    fling = Action("swipe", (540, 2200), (540, 400))
    play(goal, [fling, fling], ListPhone(1, row), maps=tmp_path, depth=0)

    def choose(request):
        routes = [route.labels for route in request.routes]
        return Action(
            "route", route=routes.index(max((r for r in routes if r[-1] == label), key=len))
        )

    return lambda glide: play(goal, [choose], ListPhone(glide, row), maps=tmp_path, depth=0)


@pytest.mark.parametrize("glide", [0.8, 1.0, 1.2])
def test_a_route_finds_its_row_though_the_list_scrolls_less_far(glide, tmp_path):
    run = take_route("Open D plums", "D plums", tmp_path)(glide)
    assert run.phone.tapped == ["D plums"] and not run.notes("route_left")
    assert run.model.requests[1].history[0].action.label == "D plums"


def test_a_route_gives_up_on_a_list_that_hardly_moves(tmp_path):
    run = take_route("Open D plums", "D plums", tmp_path)(0.1)
    assert not run.phone.tapped and "'D plums' was not there" in run.notes("route_left")[0]


def test_a_button_that_any_item_may_have_is_not_taken_from_another_item(tmp_path):
    def card(name, top):
        opener = [button("Open", (800, top, 1000, top + 170))] * (name in ("D plums", "D figs"))
        return group((0, top, 1080, top + 170), text(name, (0, top, 700, top + 170)), *opener)

    take = take_route("Open D plums", "Open", tmp_path, card)
    assert take(1.5).phone.tapped == ["D plums"]
    overshot = take(2.5)
    assert overshot.notes("route_left") and not overshot.phone.tapped
