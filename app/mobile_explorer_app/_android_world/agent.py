"""The engine, one step at a time, as an AndroidWorld agent."""

import tempfile
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from android_world.agents import base_agent

from mobile_explorer_app._android_world.device import EnvDevice
from mobile_explorer_app._common.recorded_run import open_run
from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.stopping import stopping_on_signals
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import new_session_path


class HarnessAgent(base_agent.EnvironmentInteractingAgent):  # type: ignore[misc]
    """Each `step` is one step of ours: a question to the model, probes meanwhile, and an action."""

    def __init__(
        self, env: Any, settings: Settings, reasoner: Reasoner | None, sessions: Path | None
    ) -> None:
        super().__init__(env, name=f"mobile-explorer {settings.agent}", transition_pause=0)
        self._settings = settings
        self._sessions = sessions
        self._episode: _Episode | None = None
        with ExitStack() as owned:
            self._reasoner = reasoner or owned.enter_context(closing(open_reasoner(settings)))
            # Now, or a missing model would pass for a failure at every task.
            self._reasoner.load(lambda what, fraction: None)
            self._owned = owned.pop_all()

    def reset(self, go_home: bool = False) -> None:
        self._end_episode()
        super().reset(go_home)
        # Pointer trails stay in the picture, so that no rollback could be verified.
        self.env.hide_automation_ui()

    def set_max_steps(self, max_steps: int) -> None:
        super().set_max_steps(max_steps)
        self._settings = self._settings.changed(max_steps=max_steps)

    def step(self, goal: str) -> Any:
        """The result's data holds the `session` file and, once the run has ended, its `summary`.

        Only the outcome `done` is reported as done. After any other, further steps do nothing, and
        the harness scores zero; an exception would drop the task from its mean instead.
        """
        if self._episode is None or self._episode.goal != goal:
            self._end_episode()
            path = new_session_path()
            path = self._sessions / path.name if self._sessions else path
            self._episode = _Episode(goal, self._settings, self.env, self._reasoner, path)
        summary = self._episode.advance()
        return base_agent.AgentInteractionResult(
            done=summary is not None and summary.outcome == "done",
            data={"session": str(self._episode.path), "summary": summary and asdict(summary)},
        )

    def close(self) -> None:
        """Finish the session under way, and free the model. The `env` is left open."""
        self._end_episode()
        self._owned.close()

    def _end_episode(self) -> None:
        if self._episode is not None:
            self._episode.close()
            self._episode = None


class _Episode:
    """One recorded run. It starts from an empty app map, and only its bans outlive it."""

    def __init__(
        self, goal: str, settings: Settings, env: Any, reasoner: Reasoner, path: Path
    ) -> None:
        self.goal, self.path = goal, path
        self._device = EnvDevice(env)
        self._steps_left = settings.max_steps
        self._summary: Summary | None = None
        # The tasks ask for deletions and messages, and the harness restores the apps.
        self._control = RunControl(attended=False, approve_all=True)
        with ExitStack() as stack:
            maps = MapStore(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            driver, device = Engine(goal, reasoner), self._device
            opening = open_run(driver, settings, path, self._control, device=device, maps=maps)
            self._run = stack.enter_context(opening)
            self._steps = stack.enter_context(closing(self._run.steps()))
            self.close = stack.pop_all().close

    def advance(self) -> Summary | None:
        """Take a step. Returns the summary if the run is over."""
        if self._summary is None:
            self._steps_left -= 1
            with stopping_on_signals(self._control.stop, self._control.abort, pass_on=True):
                ended = next(self._steps, True)
                if ended or not self._steps_left:
                    self._summary = self._finish()
        return self._summary

    def _finish(self) -> Summary:
        self.close()
        summary = self._run.summary()
        if summary.outcome == "done" and self._run.finished and self._run.finished.answer:
            # The engine's own copy: in the record, a typed password would be masked.
            self._device.answer(self._run.finished.answer)
        return summary
