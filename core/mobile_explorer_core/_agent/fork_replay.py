"""Brings the phone to where a fork begins."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mobile_explorer_core._actions import Action
from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._analysis.ask_again import recorded_history
from mobile_explorer_core._control.debugger import Debugger
from mobile_explorer_core._control.early_exits import LookAfresh, Stop
from mobile_explorer_core._errors import DeviceError, InputRefusedError, UsageError
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.memory import Move, Observation
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Turn
from mobile_explorer_core._record.state import Input
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.frame import Frame, hamming
from mobile_explorer_core._screens.gestures import used_element
from mobile_explorer_core._screens.verdict import Verdict


def reach_fork(context: Context, debugger: Debugger, fork: Fork, attended: bool) -> list[Turn]:
    """Copy the past into this run's record, replay it on the phone, and return its history."""
    if fork.needs_secret and not fork.secret:
        raise UsageError("That run typed a password, which was not stored. Give it again to fork.")
    with debugger.deaf():
        fork.copy_past(context.journal)
    with context.time.held(at=fork.point.time):
        if context.phone.device.info.real:
            try:
                _replay_verified(context, debugger, fork, attended)
            except LookAfresh:
                context.phone.settle()
        else:
            _replay_exactly(context, debugger, fork)
        _check_arrival(context, fork)
    for step in fork.state.steps[: fork.step - 1]:
        acting = (call for call in step.calls if call.asked.purpose == "act")
        context.pace.latencies.extend(call.answered.seconds for call in acting if call.answered)
    history = recorded_history(fork.state, fork.blobs, fork.step)
    return [replace(t, action=fork.revealed(t.action), raw=fork.reveal(t.raw)) for t in history]


def _replay_exactly(context: Context, debugger: Debugger, fork: Fork) -> None:
    """A simulated phone depends only on its seed and on which inputs came when."""
    phone, clock = context.phone, context.time.clock
    origin = clock.now()
    trunk = {each.started.seq for each in _trunk(fork)}
    depth = 0
    with clock.skipping():
        before = phone.look()
        look_seconds = clock.now() - origin
        for event in fork.past:
            debugger.poll()
            match event:
                case ev.StepStarted():
                    context.memory.observations.clear()
                case ev.ProbeStarted():
                    depth = 0
                case ev.InputStarted() if event.role != "fork":
                    started, before = event, phone.screen
                    clock.sleep(origin + event.time - clock.now())
                    with suppress(InputRefusedError):
                        phone.device.perform(fork.revealed(event.action))
                case ev.InputFinished() if event.screen and started.role != "fork":
                    clock.sleep(origin + event.time - look_seconds - clock.now())
                    # A person's inputs came while working time stood still.
                    after = phone.look() if event.time > started.time else phone.settle(before)
                    move = Move(before, started.action, used_element(started.action, before), after)
                    context.chart(move)
                    if started.seq in trunk:
                        context.memory.follow(move)
                    if started.role == "probe":
                        depth += 1
                        context.memory.observations.append(Observation(after, depth))
                        if move.element:
                            context.memory.tried.on(before).add(move.element.key)
        clock.sleep(origin + fork.point.time - look_seconds - clock.now())
        phone.look()


def _replay_verified(context: Context, debugger: Debugger, fork: Fork, attended: bool) -> None:
    """The agent's own path, by the identity of each control, asking before any side effect."""
    phone = context.phone
    first = fork.state.steps[0].started.screen
    if phone.settle().key == fork.point.screen.key:
        return
    if phone.screen.key != first.key:
        context.carry_out(Action("home"), "fork")
        if phone.screen.package != first.package:
            context.carry_out(Action("open_app", text=first.package), "fork")
    for recorded in _trunk(fork):
        action = fork.revealed(recorded.started.action)
        key = recorded.started.element_key
        # An app resumes where it was left, which may be deeper than the recorded run found it.
        for _ in range(6):
            at_root = context.memory.is_launcher(phone.screen)
            if not key or phone.screen.find(key) or at_root or not _just_opened(context):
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
            element is None or (element.role != "input" and context.refusal(phone.screen, element))
        )
        if doubtful or action.kind in ("type", "enter") or stakes(action, phone.screen):
            repeated = recorded.started.action.describe()
            wish = f"To reach step {fork.step}, the fork would {repeated} again"
            if not attended:
                raise Stop(f"{wish}, and nobody is there to ask.")
            if not debugger.pause(
                "Waiting for approval", f"{wish}, which may repeat a side effect. Do it?"
            ):
                continue
        context.carry_out(action, "fork")


def _just_opened(context: Context) -> bool:
    trunk = context.memory.trunk
    return len(trunk) == 1 or (bool(trunk) and trunk[-1].action.kind == "open_app")


def _trunk(fork: Fork) -> Iterator[Input]:
    """The inputs whose effect was kept."""
    for step in fork.state.steps[: fork.step - 1]:
        kept = [
            hop
            for probe in step.probes
            if probe.finished and probe.finished.result in ("kept", "abandoned")
            for hop in probe.hops
        ]
        own = [each for each in step.inputs if each.started.role in ("action", "route", "person")]
        for each in sorted([*kept, *own], key=lambda one: one.started.seq):
            if each.finished and each.finished.status in ("ok", "unknown"):
                yield each


def _check_arrival(context: Context, fork: Fork) -> None:
    wanted, screen, journal = fork.point.screen, context.phone.screen, context.journal
    arrived = screen.key == wanted.key
    reason = "" if arrived else f"the phone shows '{screen.title}', not '{wanted.title}' as it was"
    distance = hamming(wanted.phash, screen.frame.phash)
    journal.emit(
        ev.ScreenChecked(
            purpose="fork",
            expected=journal.frame(Frame(fork.blobs.blob(wanted.frame))),
            actual=journal.frame(screen.frame),
            verdict=Verdict(arrived, distance, context.settings.delta, tree=arrived, reason=reason),
        )
    )
    if not arrived:
        raise DeviceError(
            f"The fork did not reach step {fork.step}: {reason}. "
            "Bring the phone there by hand, and fork again."
        )
