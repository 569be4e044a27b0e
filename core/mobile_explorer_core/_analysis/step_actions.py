"""What was done in a step, as a person would tell it."""

from mobile_explorer_core._record.events import Event, InputStarted, PersonIntervened
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.actions import INPUT_KINDS, Action


def actions_of(step: Step) -> list[Action]:
    """What was done in a step, which leaves out an action that was dropped or skipped.

    Typing and a route are one action each, however many inputs the engine made of them.
    """
    sent = [each.started for each in step.inputs]
    done = {each.seq: each.action for each in sent if each.role in ("action", "person")}
    if (chosen := step.action) is None:
        return list(done.values())
    if chosen.kind == "type":
        _join_typing(chosen, done)
    kept = any(probe.finished and probe.finished.result == "kept" for probe in step.probes)
    walked = chosen.kind == "route" and bool(_hops(step))
    if kept or walked or chosen.kind not in (*INPUT_KINDS, "route"):
        answers = [call.answered for call in step.calls if call.answered and call.answered.action]
        done[answers[-1].seq if answers else step.started.seq] = chosen
    return [done[seq] for seq in sorted(done)]


def chosen_action(step: Step) -> Action | None:
    """What the agent chose. Where its reply does not say, the first thing that it did."""
    return step.action or next(iter(actions_of(step)), None)


def describe_step(step: Step) -> str:
    return ", ".join(action.describe() for action in actions_of(step)) or "no action"


def events_of(state: RunState, step: Step) -> list[Event]:
    later = state.steps[step.number : step.number + 1]
    return state.events[step.started.seq : later[0].started.seq if later else None]


def interventions(state: RunState, step: Step) -> str:
    """What a person did in a step, as a sentence. Empty if nobody stepped in."""
    answers = (call.answered for call in step.calls if call.answered)
    planned = step.planned.action if step.planned else None
    chosen = next((answer.action for answer in answers if answer.action), planned)
    done = [
        each.what.replace("_", " the ")
        + (" the action" if each.what == "declined" else "")
        + (f" from {chosen.describe()}" if each.what == "changed_action" and chosen else "")
        + (
            f" ({chosen.describe()})"
            if each.what in ("skipped_action", "declined") and chosen
            else ""
        )
        for each in events_of(state, step)
        # A yes leaves the action the agent's own.
        if isinstance(each, PersonIntervened) and each.what != "approved"
    ]
    by_hand = (each.started for each in step.inputs if each.started.role == "person")
    done += [f"did {each.action.describe()} by hand" for each in by_hand]
    done += [f"probed '{x.started.label}'" for x in step.probes if x.started.by_person]
    return f"A person {', and '.join(dict.fromkeys(done))}." if done else ""


def is_worded(step: Step) -> bool:
    """Whether it typed, asked or answered something."""
    return any(action.kind in ("type", "ask", "answer") for action in actions_of(step))


def is_planned(step: Step) -> bool:
    """Its action came from the plan in an earlier reply, and took no call."""
    return step.planned is not None and not step.calls


def followed_through(step: Step) -> list[InputStarted]:
    """The hops that were walked for a model that only tapped the first."""
    took_route = step.action is not None and step.action.kind == "route"
    return [] if took_route else _hops(step)


def calls_saved(step: Step) -> int:
    """Its actions that took no call of their own. The first hop of a route did take one."""
    return len(followed_through(step) or _hops(step)[1:]) + is_planned(step)


def _hops(step: Step) -> list[InputStarted]:
    return [each.started for each in step.inputs if each.started.role == "route"]


def _join_typing(typing: Action, done: dict[int, Action]) -> None:
    """Put `typing` in place of its inputs: perhaps a tap on the field, the text, perhaps Enter."""
    order = list(done)
    for before, seq, after in zip([-1, *order], order, [*order[1:], -1], strict=False):
        if (done[seq].kind, done[seq].text) == ("type", typing.text):
            done[seq] = typing
            if before in done and (done[before].kind, done[before].point) == ("tap", typing.point):
                del done[before]
            if typing.submit and after in done and done[after].kind == "enter":
                del done[after]
            return
