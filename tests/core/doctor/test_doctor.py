import json

import pytest
from PIL import Image

from mobile_explorer_app._cli.main import main
from mobile_explorer_core._doctor.aim import SIZE, buttons
from mobile_explorer_core._screens.frame import Frame
from tests.support.models.chat_server import ChatServer, fails, says
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.android import EMPTY_TREE

CHECKS = ["adb", "phone", "device", "capture", "tree", "embedding", "model", "coordinates"]


@pytest.fixture
def server():
    with serve_phone() as server:
        yield server


@pytest.fixture
def chat():
    with ChatServer() as chat:
        yield chat


@pytest.fixture
def doctor(capsys):
    """Gives the checks by name, having seen that they agree with the exit status."""

    def run(*options):
        status = main(["doctor", "--json", *options])
        report = json.loads(capsys.readouterr().out)
        checks = {check["name"]: check for check in report["checks"]}
        failed = having("failed", checks)
        assert list(checks) == CHECKS
        assert (status, report["ok"]) == ((1, False) if failed else (0, True))
        assert all(checks[name]["remedy"] for name in failed)
        return checks

    return run


def having(status, checks):
    return [name for name, check in checks.items() if check["status"] == status]


def aims_in(extent):
    """A model that finds each button, and counts to `extent` at the screen's far corner."""

    def respond(handler):
        asked = json.dumps(handler.server.bodies[-1])
        button = next(each for each in buttons() if f"the {each.label} button" in asked)
        point = [value * extent[i] // SIZE[i] for i, value in enumerate(button.centre)]
        call = {"name": "mobile_use", "arguments": {"action": "click", "coordinate": point}}
        says(f"<tool_call>\n{json.dumps(call)}\n</tool_call>")(handler)

    return respond


def test_the_defaults_pass_with_no_adb_at_all(doctor):
    checks = doctor()
    assert having("ok", checks) == ["device", "capture", "tree", "embedding"]
    assert not having("failed", checks)
    assert "not a VLM" in checks["model"]["detail"]


def test_a_sound_phone_and_model_pass_with_timings_and_nothing_is_tapped(doctor, server, chat):
    chat.replies = [aims_in((999, 999))]
    checks = doctor("--device", "adb", "--model", chat.url, "--model-name", "Qwen3-VL-4B")
    assert having("ok", checks) == CHECKS
    assert "1080×2400" in checks["capture"]["detail"]
    assert "3 of 3 taps landed" in checks["coordinates"]["detail"]
    assert min(checks[name]["seconds"] for name in ("device", "capture", "coordinates")) > 0
    assert server.android.inputs == []


def test_an_attached_phone_is_pointed_out_but_left_alone(doctor, server):
    assert "--device adb:LOOP0001" in doctor()["phone"]["detail"]
    assert (server.android.files, server.android.calls) == ({}, [])


def test_a_missing_adb_fails_for_a_phone_and_the_models_are_still_checked(doctor):
    checks = doctor("--device", "adb")
    assert having("failed", checks) == ["adb"]
    assert having("skipped", checks) == ["phone", "device", "capture", "tree"]
    assert checks["embedding"]["status"] == "ok"


@pytest.mark.parametrize(
    ("state", "words"),
    [(None, "No phone"), ("unauthorized", "Allow USB debugging"), ("offline", "is offline")],
)
def test_a_phone_that_adb_cannot_use_is_explained(doctor, server, state, words):
    server.state = state
    checks = doctor("--device", "adb")
    assert having("failed", checks) == ["phone"]
    assert words in checks["phone"]["detail"]


@pytest.mark.parametrize(
    ("fault", "value", "check", "words"),
    [
        ("locked", True, "phone", "Unlock it"),
        ("other_tool", True, "device", "Another tool holds"),
        ("picture", Frame.from_image(Image.new("RGB", SIZE)), "capture", "black"),
        ("rewrite_tree", lambda xml: EMPTY_TREE, "tree", "tree is empty"),
    ],
)
def test_a_fault_of_the_phone_fails_its_own_check(doctor, server, fault, value, check, words):
    setattr(server.android, fault, value)
    checks = doctor("--device", "adb")
    assert having("failed", checks) == [check]
    assert words in checks[check]["detail"]


def test_a_missing_model_fails_and_its_aim_is_skipped(doctor, tmp_path):
    checks = doctor("--model", str(tmp_path / "gone.gguf"))
    assert having("failed", checks) == ["model"]
    assert checks["coordinates"]["status"] == "skipped"


@pytest.mark.parametrize(
    ("dialect", "reply", "words"),
    [
        ("qwen2.5-vl", aims_in((1000, 1000)), "--dialect gui-owl-1.5 or mai-ui or qwen3-vl."),
        ("qwen3-vl", aims_in((540, 1200)), "--dialect gui-owl or qwen2.5-vl."),
        ("qwen3-vl", aims_in((100, 100)), "trained on phone screens"),
        ("ui-tars", aims_in((540, 1200)), "--dialect gui-owl or qwen2.5-vl."),
        ("qwen3-vl", says("A blue button."), "fit no dialect"),
        ("qwen3-vl", fails(400, "This model takes no images"), "takes pictures"),
    ],
    ids=["thousandths", "pixels", "poor aim", "other format", "prose", "blind"],
)
def test_taps_that_miss_get_the_remedy_for_their_cause(doctor, chat, dialect, reply, words):
    chat.replies = [reply]
    checks = doctor("--model", chat.url, "--dialect", dialect)
    assert having("failed", checks) == ["coordinates"]
    assert words in checks["coordinates"]["remedy"]


@pytest.mark.parametrize(
    ("config", "warned"), [("", True), ('resolution = "720x1600"\nimage_tokens = 1536', False)]
)
def test_a_picture_too_small_for_qwen_is_reported(doctor, chat, tmp_path, config, warned):
    chat.replies = [aims_in((999, 999))]
    (path := tmp_path / "config.toml").write_text(config)
    checks = doctor("--model", chat.url, "--dialect", "qwen3-vl", "--config", str(path))
    assert checks["coordinates"]["status"] == "ok"
    assert ("646 image tokens" in checks["coordinates"]["detail"]) == warned
    assert ("1,024" in checks["coordinates"]["detail"]) == warned


def test_the_plain_report_has_a_line_a_check_and_keeps_outside_text_inert(capsys, server):
    server.state = "unauthorized"
    assert main(["doctor", "--device", "adb", "--model", "[red]\x1b[2J.gguf"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[1] for line in lines[:-2] if "Remedy:" not in line] == CHECKS
    assert sum("Remedy:" in line for line in lines) == 2
    assert lines[-1] == "Failed: phone, model."
    assert "[red] [2J.gguf" in "".join(lines)


def test_a_bad_config_file_is_unusable_input(capsys, tmp_path):
    assert main(["doctor", "--config", str(tmp_path / "gone.toml")]) == 2
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("port", "inode", "status", "words"),
    [
        (5555, 11, "ok", "local socket for adb alone. No port of ours is open."),
        (8000, 77, "failed", "has opened port 8000"),
        (9008, 11, "failed", "another program has opened port 9008"),
    ],
)
def test_the_phones_open_ports_are_checked(doctor, server, port, inode, status, words):
    row = "   0: 00000000:{:04X} 00000000:0000 {} 0000:0000 00:00000000 00000000  2000    0 {} 1"
    table = "  sl  local_address", row.format(port, "0A", inode), row.format(9008, "06", 78)
    server.android.files.write("/proc/net/tcp6", "\n".join(table).encode())
    shell, held = server.android.shell, "echo '5 -> socket:[77] 6 -> socket:[78]'"
    server.android.shell = lambda line, **how: shell(
        line.replace("ls -l /proc/4200/fd", held), **how
    )
    check = doctor("--device", "adb")["device"]
    assert check["status"] == status and words in check["detail"]


def test_a_phone_that_is_used_without_the_service_is_pointed_out(doctor, server):
    server.android.start_service = lambda: "Killed\n"
    checks = doctor("--device", "adb")
    assert (checks["device"]["status"], checks["tree"]["status"]) == ("info", "ok")
    assert "(Killed), so Android's own commands are used" in checks["device"]["detail"]


def test_a_mobilegym_that_cannot_be_opened_gets_its_own_remedy(doctor):
    check = doctor("--device", "mobilegym:")["device"]
    assert check["status"] == "failed" and "Chromium" in check["remedy"]
