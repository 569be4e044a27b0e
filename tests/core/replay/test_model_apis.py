"""An agent on each vendor's official client gets its taped replies as a stream."""

from pathlib import Path

import pytest

from mobile_explorer_app._common.recorded_run import open_run
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.run import AttachedCommand
from mobile_explorer_core._replay.command import ReplayedCommand
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions._store.tapes import open_tape
from tests.support.models import vendors
from tests.support.replaying import agent, pages

CODE = f"""
import runpy
vendor = runpy.run_path({str(Path(vendors.__file__))!r})["VENDORS"][sys.argv[2]]
client = vendor(os.environ["OPENAI_BASE_URL"].removesuffix("/v1"), stream=True)
for text in ("Open Display", "And now?"):
    shell("input tap {{x}} {{y}}".format(**client.ask(text, shell("screencap -p")).arguments))
"""


def on_client(api, server=""):
    words = [each for each in agent(CODE) if each != "-S"]
    return OutsideAgent(words, server, reads_input=False, goal=api)


@pytest.mark.slow
@pytest.mark.parametrize("api", vendors.VENDORS)
def test_a_streamed_run_replays_the_same(api, tmp_path):
    path, phone = tmp_path / "run.mxs", pages(Settings=["Display"] * 9)
    with vendors.VendorServer(vendors.VENDORS[api]) as server:
        driver = AttachedCommand(api, on_client(api, server.url))
        with open_run(driver, Settings(), path, device=phone, clock=phone.clock) as run:
            assert run.run() == "done"
    with open_tape(path) as tape:
        driver = ReplayedCommand(tape, on_client(api), ReplayPlan())
        with open_run(driver, Settings()) as run:
            run.run()
    assert (driver.judgement.result, driver.judgement.difference) == ("same", "")
