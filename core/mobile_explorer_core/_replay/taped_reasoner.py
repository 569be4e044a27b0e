"""The model of our own agent's replay: the tape, and a live model where the plan has one."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from mobile_explorer_core._reasoners.interface.reasoner import Call, Progress, Reasoner
from mobile_explorer_core._record.request import ModelInfo, Prompt, Reply, Request
from mobile_explorer_core._record.state import ModelCall
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._replay.referee import Referee
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.taped_dialogue import TapedDialogue, with_password

_UNANSWERED = "The recorded call got no reply."
#: How much longer than the recorded search took a replayed one is given.
_SEARCH_MARGIN_SECONDS = 30
_NEVER_SECONDS = 3600


class TapedReasoner(Reasoner):
    """It settles on each answer as the prompt is made, which is on the run's thread."""

    dialogue: TapedDialogue
    before_asking: Callable[[], None] = staticmethod(lambda: None)

    def __init__(
        self, tape: Tape, plan: ReplayPlan, referee: Referee, live: Reasoner | None
    ) -> None:
        self.info: ModelInfo = replace(tape.started.model, name="taped", remote_host="")
        self.taped = plan.begins_taped
        self.lacks_reply = False
        """The latest call is one that the recorded run did not wait for."""
        self._tape, self._plan, self._referee, self._live = tape, plan, referee, live
        self._calls: deque[ModelCall] = deque()
        self._call: ModelCall | None = None
        self._reply: Reply | None = None
        # A live phone waits as long as the model once did only if what probes found was used.
        steps = tape.state.steps[: plan.until and plan.until - 1]
        self._waits = not plan.live_phone or any(
            x.action and x.action.kind == "route" for x in steps
        )

    def load(self, progress: Progress) -> None:
        if self._live:
            self._live.load(progress)
            self.info = self._live.info

    def begin_step(self, number: int) -> None:
        self._calls = deque(self._tape.state.steps[number - 1].calls)

    def prompt(self, request: Request) -> Prompt:
        self.before_asking()
        call = self._call = self._calls.popleft() if self._calls else None
        self._reply, self.lacks_reply = None, False
        unanswered = call and (call.answered is None or call.answered.cancelled)
        if self.taped or (unanswered and not self._plan.live_phone):
            prompt = self.dialogue.prompt(request)
            self._reply = self._taped_reply(call, request, prompt)
            if self._reply or not self._plan.goes_on:
                self._reply = self._reply or Reply(None, seconds=0)
                return prompt
            self.taped = False
        assert self._live
        return self._live.prompt(request)

    def decide(self, request: Request, prompt: Prompt, call: Call) -> Reply:
        if self._reply:
            return self._reply
        assert self._live
        answered = self._call and self._call.answered
        reply = self._live.decide(request, prompt, call)
        # A taped phone has the probes that fitted into the recorded time, and no others.
        return (
            replace(reply, seconds=answered.seconds)
            if answered and not self._plan.live_phone
            else reply
        )

    def remedy(self) -> str:
        if self._live:
            return "" if self._plan.live_phone else " Give an earlier --until, or none."
        return " Add --model URL to ask a model."

    def _taped_reply(
        self, call: ModelCall | None, request: Request, prompt: Prompt
    ) -> Reply | None:
        """None once the referee has been told why there is none."""
        referee, plan = self._referee, self._plan
        if call is None:
            if referee.at_end and referee.was_cut_short:
                referee.repeat()
            referee.differ(f"The recording has no further call here.{self.remedy()}")
        # A live phone's probes never repeat, so its screen is checked in place of the prompt.
        elif (
            self.taped and not plan.live_phone and (lines := self.dialogue.difference(call, prompt))
        ):
            opening = f"The prompt is not the recorded one.{self.remedy()}"
            referee.differ("\n".join([opening, *lines]))
        elif call.answered is None or call.answered.cancelled:
            self.lacks_reply = True
            longest = 0 if plan.live_phone else _NEVER_SECONDS
            seconds = call.answered.seconds + _SEARCH_MARGIN_SECONDS if call.answered else longest
            return Reply(None, problem=_UNANSWERED, seconds=seconds)
        elif not plan.live_phone:
            return self.dialogue.reply(call, request)
        elif reply := self.dialogue.reply_elsewhere(call, request):
            reply = with_password(reply, call.asked.step, plan.passwords)
            return reply if self._waits else replace(reply, seconds=0)
        else:
            referee.differ("The recorded reply takes a route that no probe has found this time.")
        return None
