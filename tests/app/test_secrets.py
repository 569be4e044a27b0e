"""Passwords and keys stay out of every file, and not only out of sessions."""

import logging
from concurrent.futures import Future

import pytest

from mobile_explorer_app._common.log_file import log_path, start_logging
from mobile_explorer_app._experiments import runner, worker
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_core import UsageError
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings, save_settings
from mobile_explorer_sessions._secrets.masking import typed_passwords
from tests.support.plans import plan_for
from tests.support.scripted_run import TO_PASSWORD, Script, record

PASSWORD = "heron-SECRET-7"
TYPING = (*TO_PASSWORD, Action("type", (540, 1100), text=PASSWORD))


def holders(folder, secret="SECRET"):
    files = [each for each in folder.rglob("*") if each.is_file()]
    assert files
    return [
        each.name for each in files if secret.encode() in each.name.encode() + each.read_bytes()
    ]


@pytest.mark.parametrize(
    "address",
    [
        "http://me:SECRET@localhost/v1",
        "https://SECRET@localhost",
        "http://me:a#b/SECRET@localhost",
        "http://localhost/v1?key=SECRET",
        "http://localhost/v1?key=a@SECRET",
        "http://localhost/v1#SECRET",
        "me:SECRET@localhost:8080/v1",
        "localhost:8080?key=SECRET",
        "plug-in:wss://me:SECRET@localhost",
    ],
)
def test_what_an_address_holds_is_stored_nowhere(address, tmp_path):
    plan = plan_for(models=[address, "navigator"], device=address)
    Experiment.begin(plan, tmp_path / "e")
    save_settings(Settings(model=address), tmp_path / "saved.toml")
    record(tmp_path / "run.mxs", (), model=address)
    assert not holders(tmp_path) and "SECRET" not in repr([name for name, _ in plan.episodes()])


@pytest.mark.parametrize(
    "spec", ["http://[::1]:80/v1", "hf:a/b@main", "/home/me@work/a#1.gguf", "adb:10.0.0.2:5555"]
)
def test_other_names_are_stored_as_they_are(spec):
    assert Settings(model=spec).model_dump(mode="json")["model"] == spec


def test_the_log_holds_no_password_or_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-SECRET-key")
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    # What other tests typed would be masked too.
    typed_passwords.clear()

    def moves():
        yield from TYPING
        raise ValueError(f"{PASSWORD!r}, sk-SECRET-key, http://localhost/v1?key=SECRET are bad")

    start_logging()
    record(tmp_path / "run.mxs", moves())
    logging.getLogger().handlers[-1].close()
    assert "are bad" in log_path().read_text("utf-8") and not holders(tmp_path)


class InThisProcess:
    """A pool without the seconds that a worker takes to start."""

    slots = 1
    questions = None

    def submit(self, slot, episode_json):
        played = Future()
        played.set_result(worker.play(episode_json, "test"))
        return played

    def close(self):
        pass


def test_a_password_from_a_goal_or_an_error_is_nowhere_in_an_experiment(tmp_path, monkeypatch):
    def moves():
        yield from TYPING
        raise ValueError(f"{PASSWORD!r} is wrong")

    monkeypatch.setattr(worker, "open_reasoner", lambda settings: Script(moves()))
    monkeypatch.setattr(runner, "LocalPool", lambda slots: InThisProcess())
    plan = plan_for(f"Join Studio with the password {PASSWORD}")
    runner.run_experiment(Experiment.begin(plan, tmp_path), ["virtual"])
    assert "is wrong" in (tmp_path / "episodes.csv").read_text("utf-8") and not holders(tmp_path)
    assert not Experiment.open(tmp_path).plan.self_contained
    assert Experiment.begin(plan, tmp_path).plan == plan
    with pytest.raises(UsageError, match="holds something else"):
        Experiment.begin(plan_for(f"Leave Studio with the password {PASSWORD}"), tmp_path)
