"""The MobileGym device, in a real browser, on a small page of our own."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError, UsageError
from mobile_explorer_core._devices.mobilegym import browser
from mobile_explorer_core._devices.mobilegym import phone as module
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._screens.actions import Action
from tests.support.engine_run import play

PAGE = Path(__file__).parents[3] / "support" / "phones" / "web_phone.html"
needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")


@pytest.fixture(scope="module")
def opened():
    clock = VirtualClock()
    with closing(open_device(f"MobileGym:{PAGE.as_uri()}", clock)) as phone:
        phone.clock = clock
        yield phone


@pytest.fixture
def phone(opened):
    opened.reload()
    opened.perform(Action("open_app", text="Kitchen"))
    return opened


def labelled(phone):
    return {each.label: each for each in phone.capture().elements}


def tap(phone, *labels):
    for label in labels:
        phone.perform(labelled(phone)[label].tap())


@pytest.mark.slow
@needs_browser
class TestInABrowser:
    def test_the_tree_has_what_is_in_view_and_none_of_the_simulators_marks(self, phone):
        screen = phone.capture()
        assert (screen.size, screen.package) == ((1080, 2400), "com.mobilegym.kitchen")
        assert (screen.title, len(screen.layers.bars)) == ("Kitchen", 2)
        roles = {each.label: each.role for each in screen.elements}
        assert (roles["Account"], roles["Shelf 1"], "Shelf 20" in roles) == (
            "button",
            "text",
            False,
        )
        assert "ground" not in repr(screen.windows)

    def test_swipes_back_and_home_reach_the_page_from_any_thread(self, phone):
        with ThreadPoolExecutor(1) as other:
            other.submit(phone.perform, Action("swipe", (540, 1800), (540, 400))).result()
        assert "Shelf 12" in labelled(phone)
        phone.perform(Action("back"))
        assert "launcher" in phone.capture().package

    def test_a_switch_is_read_from_the_page_or_else_from_the_picture(self, phone):
        tap(phone, "Fan settings")
        assert (labelled(phone)["Night mode"].checked, labelled(phone)["Night mode"].drawn) == (
            False,
            True,
        )
        assert [e.checked for e in phone.capture().elements if e.class_name.endswith("Box")] == [
            True
        ]
        tap(phone, "Night mode")
        assert labelled(phone)["Night mode"].checked

    def test_what_a_dialog_hides_is_left_out(self, phone):
        tap(phone, "About")
        assert phone.capture().layers.dialog and "Account" not in labelled(phone)
        assert "Version 3" in labelled(phone)

    def test_text_is_typed_as_text_and_a_password_is_not_read_back(self, phone):
        tap(phone, "Account")
        with pytest.raises(InputRefusedError, match="Tap one first"):
            phone.perform(Action("type", text="lost"))
        for field, text in (("Name", '"); go({app: null}); 你好'), ("Code", "hunter2")):
            tap(phone, field)
            phone.perform(Action("type", text=text))
        assert labelled(phone)["Name"].value == '"); go({app: null}); 你好'
        assert phone.browser.evaluate("() => state.secret") == "hunter2"
        assert "hunter2" not in repr(phone.capture().windows)

    def test_a_run_explores_it_and_leaves_it_as_it_was(self, phone):
        before = phone.browser.evaluate("() => state")
        run = play("Turn on night mode for the fan", [Action("wait")], phone, budget=8)
        assert "Night mode (off)" in run.model.requests[1].hints[0].text
        assert (run.summary.rollbacks.failed, phone.browser.evaluate("() => state")) == (0, before)

    def test_an_app_whose_data_is_missing_is_refused(self, phone):
        phone.browser.evaluate("() => { __SIM__.waitForData = async () => { throw Error(); }; }")
        with pytest.raises(InputRefusedError, match="lacks the data of kitchen"):
            phone.perform(Action("open_app", text="Kitchen"))

    def test_no_server_or_another_page_gets_one_line(self, closed_port, tmp_path, monkeypatch):
        with pytest.raises(UsageError, match=r"Nothing answers at http://127\.0\.0\.1"):
            open_device(f"mobilegym:127.0.0.1:{closed_port}", VirtualClock())
        monkeypatch.setattr(module, "_START_SECONDS", 0)
        (other := tmp_path / "other.html").write_text("<p>Hello</p>")
        with pytest.raises(UsageError, match="is not MobileGym"):
            open_device(f"mobilegym:{other.as_uri()}", VirtualClock())

    def test_a_missing_browser_gets_one_line(self, tmp_path, monkeypatch):
        monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
        monkeypatch.setattr(browser, "_BROWSERS", ())
        with pytest.raises(UsageError, match="playwright install chromium"):
            open_device("mobilegym:http://127.0.0.1:1", VirtualClock())

    def test_a_browser_that_is_gone_is_a_device_error(self):
        phone = open_device(f"mobilegym:{PAGE.as_uri()}", VirtualClock())
        phone.close()
        with pytest.raises(DeviceError, match="closed"):
            phone.capture()


def test_a_missing_address_or_extra_gets_one_line(monkeypatch):
    with pytest.raises(UsageError, match="as in mobilegym:http"):
        open_device("mobilegym", VirtualClock())
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(UsageError, match="add mobilegym"):
        open_device("mobilegym:http://127.0.0.1:1", VirtualClock())
