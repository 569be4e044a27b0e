"""A run on a phone whose tree is missing, stale, or has controls beneath others."""

from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from mobile_explorer_core import Action, Frame, Node, Screen
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.sink import MemorySink
from tests.support.engine_run import Phone, play
from tests.support.phones.trees import BLANK, StillPhone, button, page, screen_of, window

TAP = Action("tap", (540, 2300))
NO_TREE = Screen(BLANK, package="shop", tree_problem="It is too deep.")
STALE = replace(page(button("Settings", 2200)), package="shop")
STALE_BENEATH_A_BALL = replace(STALE, windows=(*STALE.windows, window("shop", (0, 900, 150, 1050))))
TURNED = screen_of(window("shop", (0, 0, 2400, 1080), button("Settings", 400)))
BLANK_WEB_PAGE = page(button("Close", 100), Node("android.webkit.WebView", (0, 300, 1080, 2400)))
GAME = page(Node("android.view.SurfaceView", (0, 0, 1080, 2400), description="Game view"))


@pytest.mark.parametrize(
    "screen", [NO_TREE, STALE, Screen(BLANK), STALE_BENEATH_A_BALL, TURNED, BLANK_WEB_PAGE, GAME]
)
def test_with_no_usable_tree_nothing_is_tapped_unasked(screen):
    run = play("Open the settings", [Action("back"), TAP], StillPhone(screen))
    assert run.phone.sent == [Action("back")]
    assert (run.summary.outcome, "--yes" in run.summary.error) == ("stopped", True)


@pytest.mark.parametrize(("yes", "questions", "taps"), [(True, 1, 2), (False, 2, 0)])
def test_the_person_is_asked_until_they_agree_to_go_on_without_approvals(yes, questions, taps):
    control = RunControl()

    def answer(event):
        if isinstance(event, ev.Paused):
            control.decide(yes)

    run = play("Buy it", [TAP, TAP], StillPhone(NO_TREE), control=control, hear=answer)
    assert (len(run.events(ev.Paused)), len(run.phone.sent)) == (questions, taps)


class LaggingPhone(StillPhone):
    """Each input draws the next page. Its tree stays that of the first."""

    def __init__(self, *pages):
        self._frames = [drawn(*each) for each in pages]
        rows = (button(label, 500 + 200 * at) for at, label in enumerate(pages[0][0]))
        super().__init__(replace(page(*rows), frame=self._frames.pop(0)))

    def perform(self, action):
        super().perform(action)
        if self._frames:
            self.screen = replace(self.screen, frame=self._frames.pop(0))


def drawn(labels, ground="white", ink="black"):
    image = Image.new("RGB", BLANK.size, ground) if isinstance(ground, str) else ground.copy()
    for at, label in enumerate(labels):
        ImageDraw.Draw(image).text((60, 560 + 200 * at), label, ink, font_size=48)
    return Frame.from_image(image)


ROWS = ["Display", "Sound", "Storage", "Help"]
SKY = Image.linear_gradient("L").resize(BLANK.size).convert("RGB")


@pytest.mark.parametrize(
    ("then", "believed"),
    [
        ((["Basket", "Total $9", "Visa", "Pay now"],), False),
        (([*ROWS[:3], "Pay now"],), False),
        ((["Volume", *ROWS[1:]],), True),
        ((ROWS, "black", "white"), True),
        ((ROWS, SKY, "white"), True),
    ],
    ids=["another page", "another button", "other words elsewhere", "dark theme", "over a video"],
)
def test_a_tree_is_not_believed_once_the_picture_has_other_words(then, believed):
    taps = [Action("tap", (540, 580)), Action("tap", (540, 1180))]
    run = play("Get help", taps, LaggingPhone((ROWS,), then), agent="sequential")
    assert (len(run.phone.sent), run.summary.outcome) == (
        (2, "done") if believed else (1, "stopped")
    )


def test_a_control_beside_a_blank_web_page_needs_no_approval():
    assert len(play("Leave", ["Close"], StillPhone(BLANK_WEB_PAGE), depth=0).phone.sent) == 1


@pytest.mark.parametrize("screen", [NO_TREE, BLANK_WEB_PAGE])
def test_text_typed_with_no_tree_is_kept_secret(monkeypatch, screen):
    concealed = []
    monkeypatch.setattr(MemorySink, "conceal", lambda _, secret: concealed.append(secret))
    play("Log in", [Action("type", text="hunter2")], StillPhone(screen), approve_all=True)
    assert set(concealed) == {"hunter2"}


def test_a_tap_at_the_middle_of_a_covered_element_goes_to_its_exposed_part():
    screen = page(button("Details", 2140), button("Buy now", (0, 2200, 1080, 2400)))
    taps = [Action("tap", element=0), Action("tap", (540, 2225), element=0)]
    run = play("See the details", taps, StillPhone(screen), depth=0)
    assert [each.point[1] < 2200 for each in run.phone.sent] == [True, True]


@pytest.mark.parametrize("trait", ["sticky_bar", "edge_handle", "taskbar"])
def test_probes_go_on_beside_a_trait_and_never_touch_it(trait):
    run = play("Show the system's version", phone=Phone("Settings", real=True, traits=[trait]))
    assert run.summary.rollbacks.level1 > 2
    assert not run.phone.truth.trait_taps()
