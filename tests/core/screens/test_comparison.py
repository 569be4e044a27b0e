"""Whether two looks show the same screen."""

import io
from dataclasses import replace

import imagehash
import pytest
from PIL import Image

from mobile_explorer_core import CaptureError, Frame
from mobile_explorer_core._screens.comparison import compare, compare_by_phash, moving_regions
from mobile_explorer_core._screens.frame import hamming
from tests.support.engine_run import Phone
from tests.support.phones.trees import button, page


def before_and_after(way, label):
    phone = Phone(*way)
    return phone.screen(), phone.finger.tap(label).look()


def test_a_small_menu_within_delta_is_not_the_same_screen():
    closed, opened = before_and_after(["Notes"], "More options")
    assert compare_by_phash(closed, opened, 8).same
    assert not compare(closed, opened, 8).same


def test_a_flipped_switch_is_named():
    off, on = before_and_after(["Settings", "Battery"], "Battery Saver")
    assert compare_by_phash(off, on, 8).same
    assert compare(off, on, 8).reason == "'Battery Saver' is now on"


@pytest.mark.parametrize(
    "way, label", [(["Notes"], "More options"), (["Settings", "Battery"], "Battery Saver")]
)
def test_a_stale_tree_does_not_hide_a_change(way, label):
    first, second = before_and_after(way, label)
    verdict = compare(first, replace(first, frame=second.frame), 8)
    assert (verdict.same, verdict.tree, verdict.pixels) == (False, True, False)


def test_the_status_bars_clock_is_masked():
    phone = Phone("Settings")
    first = phone.screen()
    phone.clock.sleep(120)
    second = phone.screen()
    assert first.frame != second.frame and compare(first, second, 0).same


@pytest.mark.parametrize("way", [["Shop"], ["Player", "Videos", "Alpine Flight"]])
def test_what_was_seen_to_move_by_itself_is_masked(way):
    phone = Phone(*way)
    first = phone.screen()
    phone.clock.sleep(0.3)
    moving = moving_regions(first, phone.screen())
    phone.clock.sleep(4)
    later = phone.screen()
    assert not compare(first, later, 8).same
    assert compare(first, later, 8, moving).same


@pytest.mark.parametrize("test", [compare, compare_by_phash])
def test_two_black_frames_never_verify(test):
    black = replace(Phone().screen(), frame=Frame.from_image(Image.new("RGB", (1080, 2400))))
    verdict = test(black, black, 8)
    assert not verdict.same and "black" in verdict.reason


def test_the_hash_is_imagehashs_but_for_rounding():
    frame = Phone("Shop").screen().frame
    reference = int(str(imagehash.phash(Image.open(io.BytesIO(frame.data)))), 16)
    assert hamming(frame.phash, reference) <= 2


def test_a_damaged_or_huge_picture_is_refused():
    with pytest.raises(CaptureError, match="not a whole"):
        Frame(Phone().screen().frame.data[:3000]).image()
    huge = io.BytesIO()
    Image.new("1", (7000, 7000)).save(huge, "PNG")
    with pytest.raises(CaptureError, match="limit"):
        Frame(huge.getvalue()).image()


def test_an_icon_that_was_seen_to_move_in_part_may_move_all_over():
    def meter(*heights, dot=False):
        image = Image.new("RGB", (1080, 2400), "white")
        for at, height in enumerate(heights):
            image.paste("black", (240 + 16 * at, 660 - height, 252 + 16 * at, 660))
        image.paste("black" if dot else "white", (400, 630, 430, 660))
        return replace(page(button("Next", 900)), frame=Frame.from_image(image))

    first = meter(10, 10, 10)
    moving = moving_regions(first, meter(24, 10, 10))
    assert compare(first, meter(36, 20, 36), 8, moving).same
    assert not compare(first, meter(36, 20, 36, dot=True), 8, moving).same
