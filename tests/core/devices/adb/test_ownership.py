"""One owner for a phone."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import pytest

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.interface.ownership import own, reserve
from mobile_explorer_core._devices.registry import open_device, reserve_device
from tests.support.phones.adb_server import serve_phone

WIFI = "phone.invalid:5555"
HOLDER = """
from mobile_explorer_core._devices.registry import open_device
phone = open_device("adb", None)
print("open", flush=True)
input()
"""


def opened(spec="adb"):
    return closing(open_device(spec, WallClock()))


def test_a_second_owner_is_refused_and_leaves_the_first_alone(server, phone):
    service = server.service
    with ThreadPoolExecutor(1) as thread:
        for attempt in (opened, thread.submit(opened).result):
            with pytest.raises(UsageError, match=rf"in use by .*process {os.getpid()}"):
                attempt()
        assert server.service is service
        thread.submit(phone.close).result()
    with opened() as second:
        assert second.capture().elements


def test_the_same_phone_over_wi_fi_or_another_adb_server_is_the_same_phone(server, phone):
    server.others = {WIFI: "device"}
    with pytest.raises(UsageError, match="in use"):
        opened(f"adb:{WIFI}")
    with serve_phone() as other:
        other.android = server.android
        with pytest.raises(UsageError, match="in use"):
            opened()


def test_two_phones_with_one_serial_number_are_two_phones(phone):
    with serve_phone(), opened() as other:
        assert other.capture().elements


def test_copies_of_an_emulator_are_told_apart_by_their_ports():
    with serve_phone(serial="emulator-5554") as server, opened():
        server.android.properties["ro.serialno"] = "EMULATOR35X1X4X0"
        server.others = {"emulator-5556": "device", "127.0.0.1:5555": "device"}
        opened("adb:emulator-5556").thing.close()
        with pytest.raises(UsageError, match="in use"):
            opened("adb:127.0.0.1:5555")


def test_a_phone_that_fails_to_open_is_not_held(android):
    android.other_tool = True
    with pytest.raises(UsageError, match="Another tool") as kept:
        opened()
    android.other_tool = False
    with opened():
        assert kept.value


def test_a_reserved_phone_is_refused_between_episodes(server):
    with reserve_device("adb"), pytest.raises(UsageError, match="in use"):
        opened()


@pytest.mark.slow
def test_a_reserved_phone_opens_in_its_owners_workers(server):
    spawn = multiprocessing.get_context("spawn")
    with reserve_device("adb"), ProcessPoolExecutor(1, spawn) as worker:
        worker.submit(exec, HOLDER.replace("input()", "phone.close()"), {}).result()
    assert server.android.files


def test_a_phone_in_use_cannot_be_reserved(tmp_path):
    keys = [str(tmp_path)]
    with own("It", keys), pytest.raises(UsageError, match="It is in use"), reserve("It", keys):
        pass


@pytest.mark.slow
def test_a_run_from_another_data_folder_is_refused_until_the_first_is_killed(server, tmp_path):
    elsewhere = os.environ | dict.fromkeys(("MOBILE_EXPLORER_HOME", "TMPDIR"), str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", "from mobile_explorer_app import main; exit(main())"]
    with subprocess.Popen([sys.executable, "-c", HOLDER], env=elsewhere, **pipes) as first:
        first.stdout.readline()
        second = subprocess.run(
            [*command, "run", "Open Settings", "--device", "adb"], capture_output=True, text=True
        )
        first.kill()
    assert second.returncode == 2
    assert f"process {first.pid}" in " ".join(second.stderr.split())
    assert server.android.inputs == []
    with opened():
        pass
