"""An attached agent's uiautomator2 gets the closed service."""

from contextlib import closing

import pytest
import uiautomator2
from adbutils import AdbClient

from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._devices.adb import service
from tests.support.attached_run import answer_on, eventually, standing_by
from tests.support.phones.adb_server import serve_phone

STOCK = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main"


@pytest.fixture
def server():
    with serve_phone() as server:
        yield server
    assert not [each for each in server.requests if "uia2" in each or each == "tcp:9008"]


@pytest.fixture
def run(server, tmp_path, request):
    explore = getattr(request, "param", False)
    with (
        closing(open_target("adb", WallClock(), explore)) as device,
        standing_by(tmp_path, device, explore=explore, approve_all=True) as run,
    ):
        yield run


@pytest.mark.parametrize(
    ("run", "port"), [(False, 9008), (False, 9100), (True, 9008)], indirect=["run"]
)
def test_its_own_client_works_unchanged(server, run, port):
    client = uiautomator2.Device(AdbClient("127.0.0.1", run.port).device(server.serial), port=port)
    assert "Settings" in client.dump_hierarchy()
    client.press(4)
    assert [each.action.kind for each in run.events("input_started")] == ["back"]
    assert server.service_streams == (f"localabstract:{service.SOCKET}",)
    client.stop_uiautomator(wait=False)


@pytest.mark.parametrize(
    "line",
    [
        f"nohup sh -c '{STOCK} --port=9008' > /dev/null 2>&1 &",
        "/system/bin/app_process64 -cp /data/local/tmp/u2.jar /system/bin 'com.wetest.uia2.Main'",
        f"cd /data/local/tmp; {STOCK} -p9008",
        "am instrument -w -r -e debug false -e class com.github.uiautomator.stub.Stub "
        "com.github.uiautomator.test/androidx.test.runner.AndroidJUnitRunner",
    ],
)
def test_however_it_is_started(server, run, line):
    with run.start_shell(line):
        eventually(lambda: server.service)
    (sent,) = [each for each in server.requests if "app_process" in each]
    assert f"env {service.START_LINE}" in sent and "9008" not in sent and "instrument" not in sent
    assert {service.LAUNCHER, service.JAR} <= set(server.android.files)


def test_a_failure_of_ours_is_explained_and_the_open_one_is_not_tried(server, run):
    server.android.start_service = lambda: "Killed\n"
    assert b"Killed" in answer_on(run.start_shell(STOCK))
    run.wait_for_note("ours was started in its place")


@pytest.mark.slow
def test_exploring_without_the_service_serves_its_dumps_and_says_so(server, tmp_path):
    server.android.start_service = lambda: "Killed\n"
    with (
        closing(open_target("adb", WallClock(), explore=True)) as device,
        standing_by(tmp_path, device, explore=True, approve_all=True) as run,
    ):
        assert b"Settings" in run.shell("uiautomator dump /dev/tty")
        run.shell("input keyevent 4")
        run.wait_for_note("Android's own commands are used")
