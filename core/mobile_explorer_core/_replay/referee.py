"""Holds what an agent does against the tape, and says how the replay ends."""

from dataclasses import replace

from mobile_explorer_core._record.events import RunFinished
from mobile_explorer_core._replay.position import Position
from mobile_explorer_core._replay.results import Judgement, Result
from mobile_explorer_core._replay.scenes import Scene, Way
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._screens.actions import Action

_FINISH, _WAIT = Action("finish"), Action("wait")
#: A recording that ended so does not show what its agent would have done next.
_CUT_SHORT = ("stopped", "interrupted", "step_limit")


class Referee:
    """The first judgement stands. With `side_ways`, the agent may take another recorded way."""

    def __init__(self, tape: Tape, side_ways: bool) -> None:
        self.position = Position(tape)
        self.judgement: Judgement | None = None
        self._tape = tape
        self._side_ways = side_ways
        marks = tape.annotations.right_actions
        first = min(marks.keys() & tape.steps.keys(), default=None)
        self._mark = None if first is None else (tape.steps[first], marks[first])
        #: What has been typed at the marked step, once the agent has begun to type there.
        self._typed: str | None = None
        self._departure: Judgement | None = None
        #: No input has come since the agent's step began.
        self._idle = False

    @property
    def step(self) -> int:
        return self.position.scene.step

    @property
    def at_end(self) -> bool:
        """Whether the recorded agent sent no input from here on."""
        scene = self.position.scene
        while scene.later:
            scene = scene.later
        return scene is self._tape.last and not scene.way_on and not self._departure

    def step_began(self) -> None:
        position = self.position
        if self._mark and self._typed is not None:
            self._judge_mark(Action("type", text=self._typed) if self._typed else _WAIT)
        elif self._idle and self._mark and self._mark[0] is position.scene is not position.shown:
            self._judge_mark(_WAIT)
        position.move(position.shown)
        self._idle = True
        if not position.scene.seen and self.at_end and self.was_cut_short:
            self.repeat()
        elif not position.scene.seen:
            self.differ("The agent looked at a screen that the recorded one passed unseen.")

    def input(self, action: Action) -> Way | None:
        """Move on by the way that it takes. None if the tape has none."""
        position, scene = self.position, self.position.scene
        self._idle = False
        own = position.way_on(action)
        way = own or (position.side_way(action) if self._side_ways else None)
        if self._is_at_mark():
            self._take_at_mark(action)
        if self._typed is not None and not self.judgement:
            way = way or Way(action, scene)
        elif not own and self.at_end and self.was_cut_short:
            self.repeat()
        elif not own:
            departure = self._difference("differs", scene, self._expected(), action)
            if way is None:
                self._leave(departure)
            self._departure = self._departure or departure
        if way:
            position.follow(way)
        return way

    def ended(self, finished: RunFinished, by_itself: bool) -> Judgement:
        """`by_itself`: the agent ended, and was not stopped."""
        recorded = self._tape.state.finished
        failed = bool(recorded and recorded.outcome in ("error", "gave_up"))
        if finished.outcome == "done" and self._is_at_mark():
            self._judge_mark(_FINISH)
        elif finished.outcome == "done" and self.at_end and not failed:
            self.repeat()
        elif finished.outcome == "done" and self.at_end and recorded and recorded.error:
            self.differ(f"The agent finished where the recorded one failed. {recorded.error}")
        elif finished.outcome == "done":
            self._leave(self._difference("differs", self.position.scene, self._expected(), _FINISH))
        elif by_itself and self.at_end and self._failed_alike(finished):
            if self._is_at_mark():
                self._judge_mark(Action("finish", success=False))
            self.repeat()
        why = finished.error or "The replay was stopped."
        return self.judge(Judgement("error", self.step, why))

    @property
    def was_cut_short(self) -> bool:
        finished = self._tape.state.finished
        return finished is None or finished.outcome in _CUT_SHORT

    def judge(self, judgement: Judgement) -> Judgement:
        self.judgement = self.judgement or judgement
        return self.judgement

    def differ(self, difference: str, step: int | None = None) -> None:
        self._leave(Judgement("differs", step or self.step, difference))

    def repeat(self) -> None:
        """The agent has done all that the recorded one did."""
        verdict = self._tape.annotations.verdict
        if verdict and not verdict.passed:
            why = f": {verdict.reason.rstrip('.')}" if verdict.reason else ""
            self.judge(Judgement("unfixed", None, f"It repeated a run that failed{why}."))
        self.judge(Judgement("same"))

    def _leave(self, judgement: Judgement) -> None:
        if first := self._departure:
            scene = self.position.scene
            end = judgement.difference
            if came := judgement.came:
                end = f"On '{scene.screen.title}', it took {came.describe()}"
                end += "." if came is _FINISH else ", which was not recorded there."
            judgement = replace(first, difference=f"{first.difference} That way is taped. {end}")
        self.judge(judgement)

    def _expected(self) -> Action:
        scene = self.position.scene
        if scene.way_on or scene.later:
            return scene.way_on.action if scene.way_on else _WAIT
        finished = self._tape.state.finished
        return (
            _FINISH if finished and finished.outcome == "done" else replace(_FINISH, success=False)
        )

    def _failed_alike(self, finished: RunFinished) -> bool:
        recorded = self._tape.state.finished
        if recorded is None or recorded.outcome in ("done", "stopped", "interrupted"):
            return False
        # Only a command's own failure has an exit status to compare.
        return recorded.error == finished.error or self._tape.state.driver != "command"

    def _is_at_mark(self) -> bool:
        if self._mark is None or self._typed is not None:
            return self._mark is not None
        marked, position = self._mark[0], self.position
        if self._departure:
            return self._tape.look_alike(position.scene, marked)
        return any(scene is marked for scene in position.unchanged())

    def _take_at_mark(self, action: Action) -> None:
        """To type may take several inputs: a tap on the field, clearing it, and the letters."""
        assert self._mark
        marked, right = self._mark
        if right.kind == "type" and action.kind == "type":
            self._typed = ("" if action.clear else self._typed or "") + action.text
            action = replace(action, text=self._typed, submit=right.submit)
            if right.text.startswith(self._typed) and right.text != self._typed:
                return
        elif right.kind == "type" and self._typed is None and action.kind == "tap" and action.point:
            field = self._tape.screen(marked.screen).element_at(action.point)
            is_meant = right.point and self.position.is_same(
                Action("tap", right.point), action, marked
            )
            if is_meant or (not right.point and (field is None or field.role == "input")):
                self._typed = ""
                return
        self._judge_mark(action)

    def _judge_mark(self, action: Action) -> None:
        assert self._mark
        marked, right = self._mark
        if right.kind == "route":
            right = Action("tap", right.point, label=right.label)
        if self.position.is_same(right, action, marked):
            self.judge(Judgement("fixed", marked.step))
        self.judge(self._difference("unfixed", marked, right, action))

    def _difference(
        self, result: Result, scene: Scene, expected: Action, came: Action
    ) -> Judgement:
        screen = self._tape.screen(scene.screen)
        told = []
        for action in (expected, came):
            touches = action.kind in ("tap", "long_press")
            hit = screen.element_at(action.point) if touches and action.point else None
            named = replace(action, label=hit.label) if hit else action
            where = f" at {action.point}" if touches and named.label else ""
            told.append("no input" if action is _WAIT else named.describe() + where)
        source = "The right action is" if result == "unfixed" else "The recording has"
        difference = f"{source} {told[0]}, and the agent took {told[1]}."
        return Judgement(result, scene.step, difference, expected, came, scene.screen.frame)
