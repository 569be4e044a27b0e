"""Brings the phone to where a fork begins."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._analysis.ask_again import recorded_prompt, recorded_request
from mobile_explorer_core._app_map.recalled import recalled_maps
from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError, UsageError
from mobile_explorer_core._control.early_exits import LookAfresh, Stop
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.pace import size_of
from mobile_explorer_core._exploration.recollection import recollect
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Request
from mobile_explorer_core._record.state import Input
from mobile_explorer_core._record.tape import screen_of
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame, hamming
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.verdict import Verdict

_TODAYS_MAP = "That session does not hold its app map, so the fork goes by today's."
_PROBES_UNKNOWN = "That session has no trees, so the fork does not know what its probes had found."


def reach_fork(run: Run, fork: Fork) -> Request:
    """Begin the run with the past, replay that on the phone, and return the next request."""
    if fork.needs_secret and not fork.secret:
        raise UsageError("That run typed a password, which was not stored. Give it again to fork.")
    # So the fork replays from the start, and its steps line up with its parent's.
    run.begin(fork.past, fork.blobs)
    phone, explorer = run.phone, run.explorer
    phone.debugger.forget_breakpoint_hit()
    with phone.time.held(at=fork.point.time):
        if recalled := recalled_maps(fork.state, fork.blobs):
            run.maps.begin_from(recalled)
        elif fork.state.driver == "engine" and run.settings.resolved_agent().app_map:
            phone.journal.note("warning", _TODAYS_MAP)
        try:
            if phone.device.info.real:
                _replay_verified(run, fork)
                _recollect_from_tape(phone, explorer, fork)
            else:
                _replay_exactly(phone, explorer, fork)
        except LookAfresh as moved:
            explorer.observe(*moved.moves)
            phone.settle()
        _check_arrival(phone, fork, run.settings.delta)
    for call in (call for step in fork.state.steps[: fork.step - 1] for call in step.calls):
        if call.answered and not call.answered.cancelled and call.asked.purpose == "act":
            prompt = recorded_prompt(fork.blobs, call.asked.prompt)
            run.latencies.add(call.answered.seconds, size_of(prompt))
    request = recorded_request(fork.state, fork.blobs, fork.step)
    turns = (
        replace(t, action=fork.revealed(t.action), raw=fork.reveal(t.raw)) for t in request.history
    )
    return replace(request, history=(*turns,), notes=(*map(fork.reveal, request.notes or ()),))


def _replay_exactly(phone: Phone, explorer: Explorer, fork: Fork) -> None:
    """A simulated phone depends only on its seed and on which inputs came when."""
    clock = phone.clock
    origin = clock.now()

    def repeat(started: ev.InputStarted, finished: ev.InputFinished) -> tuple[Screen, Screen]:
        phone.stop.poll()
        before = phone.screen
        clock.sleep(origin + started.time - clock.now())
        with suppress(InputRefusedError):
            phone.device.perform(fork.revealed(started.action))
        clock.sleep(origin + finished.time - look_seconds - clock.now())
        # A person's inputs came while working time stood still.
        return before, phone.look() if finished.time > started.time else phone.settle(before)

    with clock.skipping():
        phone.look()
        look_seconds = clock.now() - origin
        recollect(explorer, fork.past, {each.started.seq for each in _trunk(fork)}, repeat)
        clock.sleep(origin + fork.point.time - look_seconds - clock.now())
        phone.look()


def _replay_verified(run: Run, fork: Fork) -> None:
    """The agent's own path, by the identity of each control, asking before any side effect."""
    phone, explorer, first = run.phone, run.explorer, fork.state.steps[0].started.screen
    if phone.settle().key == fork.point.screen.key:
        return
    if phone.screen.key != first.key:
        explorer.observe(*phone.act(Action("home"), "fork").moves)
        if phone.screen.package != first.package:
            explorer.observe(*phone.act(Action("open_app", text=first.package), "fork").moves)
    for recorded in _trunk(fork):
        action = fork.revealed(recorded.started.action)
        key = recorded.started.element_key
        # An app resumes where it was left, which may be deeper than the recorded run found it.
        for _ in range(6):
            if (
                not key
                or phone.screen.find(key)
                or not _is_just_opened(phone.screen, run.memory.trunk)
            ):
                break
            phone.send(Action("back"), "fork")
        element = phone.screen.find(key) if key else None
        if key and element is None:
            raise DeviceError(
                f"The fork cannot repeat '{recorded.started.action.describe()}': that control is "
                f"not on the screen. Bring the phone to step {fork.step} by hand, and fork again."
            )
        if element is not None:
            action = replace(action, point=element.centre, element=element.index)
        touches = action.kind in ("tap", "long_press")
        doubtful = touches and (
            element is None or (element.role != "input" and explorer.refusal(phone.screen, element))
        )
        if doubtful or action.kind in ("type", "enter") or stakes(action, phone.screen):
            repeated = recorded.started.action.describe()
            wish = f"To reach step {fork.step}, the fork would {repeated} again"
            if not phone.control.attended:
                raise Stop(f"{wish}, and nobody is there to ask.")
            if not phone.pause(
                "Waiting for approval", question=f"{wish}, which may repeat a side effect. Do it?"
            ).yes:
                continue
        explorer.observe(*phone.act(action, "fork").moves)


def _recollect_from_tape(phone: Phone, explorer: Explorer, fork: Fork) -> None:
    """A real phone is taken along the agent's own path alone, and probes saw more than that."""
    if not any(step.probes for step in fork.state.steps[: fork.step - 1]):
        return
    if not fork.point.screen.tree:
        phone.journal.note("warning", _PROBES_UNKNOWN)
        return
    shown, before = fork.state.steps[0].started.screen, {}
    for event in fork.past:
        before[event.seq], shown = shown, getattr(event, "screen", None) or shown

    def taped(started: ev.InputStarted, finished: ev.InputFinished) -> tuple[Screen, Screen]:
        first = before[started.seq]
        return screen_of(fork.blobs, first), screen_of(fork.blobs, finished.screen or first)

    recollect(explorer, fork.past, {each.started.seq for each in _trunk(fork)}, taped)


def _is_just_opened(screen: Screen, moves: Sequence[Move]) -> bool:
    opened = len(moves) == 1 or (bool(moves) and moves[-1].action.kind == "open_app")
    return opened and screen.package == moves[-1].after.package


def _trunk(fork: Fork) -> Iterator[Input]:
    """The inputs whose effect was kept."""
    for step in fork.state.steps[: fork.step - 1]:
        kept = [
            hop
            for probe in step.probes
            if probe.finished and probe.finished.result in ("kept", "abandoned")
            for hop in probe.path[: 1 if probe.finished.result == "kept" else None]
        ]
        own = [each for each in step.inputs if each.started.role in ("action", "route", "person")]
        for each in sorted([*kept, *own], key=lambda one: one.started.seq):
            if each.finished and each.finished.status in ("ok", "unknown"):
                yield each


def _check_arrival(phone: Phone, fork: Fork, delta: int) -> None:
    wanted, screen, journal = fork.point.screen, phone.screen, phone.journal
    arrived = screen.key == wanted.key
    reason = "" if arrived else f"the phone shows '{screen.title}', not '{wanted.title}' as it was"
    distance = hamming(wanted.phash, screen.frame.phash)
    journal.emit(
        ev.ScreenChecked(
            purpose="fork",
            expected=journal.frame(Frame(fork.blobs.blob(wanted.frame))),
            actual=journal.frame(screen.frame),
            verdict=Verdict(arrived, distance, delta, tree=arrived, reason=reason),
        )
    )
    if not arrived:
        raise DeviceError(
            f"The fork did not reach step {fork.step}: {reason}. "
            "Bring the phone there by hand, and fork again."
        )
