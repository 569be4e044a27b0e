"""Agents in turn, on the same tasks, through AndroidWorld's `suite_utils.run`."""

import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

from android_world import registry, suite_utils
from android_world.env import env_launcher

from mobile_explorer_app._android_world.agent import HarnessAgent
from mobile_explorer_app._android_world.checkpoints import Checkpoints
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._evaluation.variants import Variant

_SDK_FOLDERS = ("~/Android/Sdk", "~/Library/Android/sdk")


def create_suite(tasks: list[str] | None, instances: int, seed: int) -> Any:
    family = registry.TaskRegistry.ANDROID_WORLD_FAMILY
    known = registry.TaskRegistry().get_registry(family=family)
    try:
        suite = suite_utils.create_suite(known, instances, seed, tasks)
    except ValueError as error:
        raise UsageError(f"--task: {error}") from error
    suite.suite_family = family
    return suite


def open_env(console_port: int, grpc_port: int, adb: Path | None, set_up: bool) -> Any:
    in_sdk = (Path(folder, "platform-tools", "adb").expanduser() for folder in _SDK_FOLDERS)
    candidates = [adb.expanduser()] if adb else [*in_sdk, Path("adb")]
    found = next(filter(None, (shutil.which(str(each)) for each in candidates)), None)
    if found is None:
        raise UsageError(f"There is no adb at {adb or 'the usual places'}. Name it with --adb.")
    try:
        return env_launcher.load_and_setup_env(
            console_port=console_port, emulator_setup=set_up, adb_path=found, grpc_port=grpc_port
        )
    except Exception as error:
        raise UsageError(
            f"AndroidWorld cannot use emulator-{console_port} ({type(error).__name__}). Start it "
            f"from a terminal, with -grpc {grpc_port}. It said: {str(error)[:300]}"
        ) from error


def run_agent(env: Any, suite: Any, experiment: Experiment, variant: Variant) -> None:
    """The harness skips the episodes that have a result, unless they ended in an exception."""
    with closing(
        HarnessAgent(env, variant.settings, None, experiment.folder / "episodes")
    ) as agent:
        suite_utils.run(suite, agent, checkpointer=Checkpoints(experiment, variant.name))
