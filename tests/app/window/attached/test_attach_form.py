import sys

import pytest

from mobile_explorer_app._window.presenters.attach_form import AttachForm
from mobile_explorer_core import UsageError

PYTHON = f"'{sys.executable}'"


@pytest.mark.parametrize(
    "command",
    [
        "agent --api-key hunter2 go",
        "agent --apikey=hunter2 go",
        "agent --token 'hunter2 and more' go",
        "MODEL_API_KEY=hunter2 agent go",
        "agent --header 'Authorization: Bearer hunter2' go",
        """agent --config '{"api_key": "hunter2"}' go""",
        "agent --url https://me:hunter2@example.org/v1 go",
        "agent --url https://example.org/v1?key=hunter2 go",
        "agent sk-hunter2 go",
        "agent hunter2Zq81xv0p3LmT7 go",
        "agent hunter2-of-mine go",
    ],
)
def test_no_key_is_kept(command, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2-of-mine")
    kept = AttachForm(command=command).without_secrets().command
    assert "hunter2" not in kept and "agent" in kept and kept.endswith(" go")


@pytest.mark.parametrize(
    "command",
    [
        "python main.py --model Qwen3-VL-30B-A3B-Instruct --max-tokens 3000 'Open the keyboard'",
        "API_KEY=$MY_KEY agent --key $MY_KEY 打开设置",
    ],
)
def test_the_rest_is_kept_as_it_was_typed(command):
    assert AttachForm(command=command).without_secrets().command == command


def test_variables_are_set_and_read(monkeypatch):
    monkeypatch.setenv("MY_KEY", "a b")
    agent = AttachForm(command=f"KEY=$MY_KEY {PYTHON} --key ${{MY_KEY}} 'Pay $5'").agent()
    assert agent.command[1:] == ["--key", "a b", "Pay $5"]
    assert agent.preset.environment == {"KEY": "a b"}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"command": ""}, "Type the command"),
        ({"command": "no-such-program"}, "no such program"),
        ({"command": f"{PYTHON} 'open"}, "not closed"),
        ({"command": f"{PYTHON} | tee log"}, "No shell"),
        ({"command": f"{PYTHON} $NOT_SET_ANYWHERE"}, "was not set"),
        ({"command": f"{PYTHON} {{goal}}"}, "Type the goal"),
        ({"command": f"OPENAI_BASE_URL=x {PYTHON}"}, "Leave out OPENAI_BASE_URL"),
        ({"command": PYTHON, "folder": "no such folder"}, "no folder"),
        ({"command": PYTHON, "model": "qwen"}, "address"),
    ],
)
def test_what_could_not_start_is_refused(fields, reason):
    with pytest.raises(UsageError, match=reason):
        AttachForm(**fields).agent()
