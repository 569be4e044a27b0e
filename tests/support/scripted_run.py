"""Runs the real engine on the virtual phone, with a model that follows a script."""

import json
import tempfile
from pathlib import Path

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.request import ModelInfo, Reply, Usage
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import SessionWriter

SETTINGS = Action("open_app", text="Settings")
DARK_THEME = (SETTINGS, "Display", "Dark theme")
TO_PASSWORD = (SETTINGS, "Network & internet", "Wi-Fi", "Studio")


class HurriedClock(VirtualClock):
    """Passes for the wall clock, so that a run is recorded event by event, but never waits."""

    virtual = False


class Script(Reasoner):
    """Each move is a label to tap, an action or a whole reply. After the last it finishes."""

    info = ModelInfo("Script", simulated=True)

    def __init__(self, moves):
        self._moves = iter(moves)

    def decide(self, request, prompt, call):
        move = next(self._moves, Action("finish"))
        if isinstance(move, str):
            move = next(e for e in request.elements if e.tappable and e.label == move).tap()
        if isinstance(move, Reply):
            return move
        raw = json.dumps({"action": move.kind, "text": move.text or move.label})
        return Reply(move, raw, seconds=8.0, usage=Usage(prompt_tokens=900, reply_tokens=12))


class TapScript(Script):
    """Like a fine-tuned model, it takes no routes."""

    info = ModelInfo("Taps only", simulated=True, takes_routes=False)


def record_follow_through(path):
    """Probes branch in step 1, and the tap in step 2 is followed through for one hop."""
    taps = TapScript(["Settings", "Connected devices"])
    record(path, taps, "Turn off Bluetooth", agent="explorer")
    return path


def record_plan(path, last="Dark theme"):
    """One reply opens Settings, plans two taps and keeps a note."""
    plan = Action("tap", label="Display"), Action("tap", label=last)
    reply = Reply(SETTINGS, "…", seconds=1.0, then=plan, note="It was light")
    record(path, [reply], switches={"plans": True, "notes": True})
    return path


def record(
    path,
    moves=DARK_THEME,
    goal="Turn on dark theme",
    phone=None,
    clock=None,
    watcher=None,
    fork=None,
    agent="sequential",
    **settings,
):
    """`moves` may be a reasoner. Returns the run once it has ended."""
    clock = clock or VirtualClock()
    reasoner = moves if isinstance(moves, Reasoner) else Script(moves)
    with SessionWriter(path) as writer, tempfile.TemporaryDirectory() as maps:
        run = Run(
            Engine(goal, reasoner, fork),
            Settings(agent=agent, **settings),
            phone or VirtualPhone(clock),
            writer,
            clock,
            watcher=watcher,
            maps=MapStore(Path(maps)),
        )
        run.run()
    return run
