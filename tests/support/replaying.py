"""Records the scripted agent on a simulated phone, and replays it."""

import sys
from dataclasses import replace
from pathlib import Path

from mobile_explorer_app._common.recorded_run import open_run
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.run import AttachedCommand
from mobile_explorer_core._replay.command import ReplayedCommand
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions._store.tapes import open_tape
from tests.support.attached_run import replies
from tests.support.engine_run import Phone
from tests.support.models.chat_server import ChatServer
from tests.support.phones.trees import PagedPhone

GOAL = "Turn on dark theme"
PAGES = {
    "Settings": ["Display", "Sound"],
    "Display": ["?Dark theme", "?Night Light"],
    "Sound": ["?Mute"],
}
DARK_THEME = ("tap Display", "tap Dark theme", "done")


def agent(code="loop()"):
    script = str(Path(__file__).with_name("scripted_agent.py"))
    return [sys.executable, "-I", "-S", script, code, "{goal}"]


def pages(real=False, **changed):
    phone = PagedPhone(PAGES | changed)
    phone.info = replace(phone.info, real=real)
    return phone


class Settled(Phone):
    """The virtual phone, with no transition left after an input."""

    def perform(self, action):
        super().perform(action)
        self.clock.sleep(1)


def record(path, said=DARK_THEME, code="loop()", phone=None, goal=GOAL, explore=False, **options):
    """`said` are the model's replies: texts, or responders of `ChatServer`."""
    phone = phone or pages()
    with ChatServer() as server:
        server.replies = [replies(x)[0] if isinstance(x, str) else x for x in said]
        outside = OutsideAgent(agent(code), server.url, reads_input=False, goal=goal)
        driver = AttachedCommand(goal, outside, explore)
        with open_run(driver, Settings(), path, device=phone, clock=phone.clock, **options) as run:
            run.run()
    return path


def replay(path, code="loop()", *, said=None, phone=None, control=None, watcher=None, **plan):
    """With `said` the model is live, and with `phone` the phone.

    Gives the run, with its `judgement` and the bodies that the live model was `asked`.
    """
    plan = ReplayPlan(live_phone=bool(phone), live_model=bool(said), **plan)
    with ChatServer() as server, open_tape(path) as tape:
        server.replies = replies(*said or ["unasked"])
        outside = OutsideAgent(agent(code), server.url if said else "", reads_input=False)
        driver, clock = ReplayedCommand(tape, outside, plan), (phone or pages()).clock
        with open_run(driver, Settings(), None, control, watcher, device=phone, clock=clock) as run:
            run.run()
    run.judgement, run.asked = driver.judgement, server.bodies
    assert run.judgement, run.finished
    return run


def outcome(run):
    return run.judgement.result, run.judgement.step
