import subprocess
import sys
from contextlib import closing

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.registry import open_device, plug_in_devices
from tests.support.plug_ins import install_plug_in

PLUG_IN = """
from mobile_explorer_core import Device, DeviceInfo

class Farm(Device):
    def __init__(self, rack="any rack"):
        self.info = DeviceInfo(rack)
    def capture(self): ...
    def perform(self, action): ...
"""


@pytest.fixture
def plug_ins(tmp_path, monkeypatch):
    install_plug_in(
        tmp_path, monkeypatch, "farm_phones", PLUG_IN, "mobile_explorer.devices", "farm", "Farm"
    )


def test_the_virtual_phone_opens_however_it_is_typed():
    assert not open_device(" Virtual ", VirtualClock()).info.real


def test_a_plug_in_opens_with_or_without_an_argument(plug_ins):
    assert plug_in_devices() == ["broken", "farm", "odd"]
    for spec, name in [("farm", "any rack"), ("farm:rack:2", "rack:2")]:
        with closing(open_device(spec, VirtualClock())) as device:
            assert device.info.name == name


def test_a_plug_ins_phone_has_one_owner(plug_ins, tmp_path):
    spec = f"farm:{tmp_path}"
    with closing(open_device(spec, VirtualClock())), pytest.raises(UsageError, match="in use"):
        open_device(spec, VirtualClock())
    open_device(spec, VirtualClock()).close()


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("iphone", "Choose from: virtual, adb.*farm"),
        ("", "Choose from"),
        ("virtual:2", "takes nothing"),
        ("recording:", "recording:FOLDER"),
        ("recording:no such folder", "no such folder"),
        ("adb", "platform-tools"),
        ("broken", "did not open: AttributeError"),
        ("odd", "does not give a Device"),
    ],
)
def test_a_bad_device_gets_one_clear_line(plug_ins, spec, words):
    with pytest.raises(UsageError, match=words) as caught:
        open_device(spec, VirtualClock())
    assert "\n" not in str(caught.value)


def test_listing_devices_does_not_import_the_phone_libraries():
    script = (
        "import sys, mobile_explorer_core._devices.registry, "
        "mobile_explorer_core._devices.adb.tunnel; "
        "sys.exit('adbutils' in sys.modules or 'uiautomator2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
