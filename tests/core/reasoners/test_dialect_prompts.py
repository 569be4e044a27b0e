from dataclasses import replace
from itertools import pairwise

import pytest

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners.dialects.catalogue import (
    DIALECTS,
    choose_dialect,
    read_prompt_file,
)
from mobile_explorer_core._reasoners.prompting.pictures import smart_resize
from mobile_explorer_core._record.request import NO_CHANGE, Hint, Route, Turn
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from tests.support.models.model_requests import a_request, frame, pictures_of, text_of

each_dialect = pytest.mark.parametrize("dialect", DIALECTS)
BACK = '{"name": "mobile_use", "arguments": {"action": "system_button", "button": "Back"}}'
CALL = f"<tool_call>\n{BACK}\n</tool_call>"


def prompt_after(dialect, raw, steps=6, **changes):
    turn = Turn(Action("back"), raw=raw, thought="Leave.", frame=frame(1))
    return DIALECTS[dialect](context_size=16_384).prompt(
        a_request(history=(turn,) * steps, **changes)
    )


def said(prompt):
    return [message.parts[0] for message in prompt.messages if message.role == "assistant"]


@pytest.mark.parametrize(
    ("size", "patch", "most", "expected"),
    [
        ((1080, 2400), 28, 12_845_056, (1092, 2408)),
        ((1080, 2400), 28, 1_003_520, (672, 1484)),
        ((1080, 2400), 32, 12_845_056, (1088, 2400)),
        ((100, 200), 28, 12_845_056, (224, 420)),
    ],
)
def test_smart_resize(size, patch, most, expected):
    assert smart_resize(size, patch, 78_400, most) == expected
    assert smart_resize(expected, patch, 78_400, most) == expected


def test_a_bound_on_image_tokens_moves_the_picture_and_its_coordinates_alike():
    dialect, request = DIALECTS["qwen2.5-vl"](image_tokens=1280), a_request(resolution=(1080, 2400))
    prompt = dialect.prompt(request)
    assert pictures_of(prompt)[0].size == (672, 1484)
    assert "672x1484" in text_of(prompt)
    reply = dialect.parse('{"action": "click", "coordinate": [336, 742]}', request)
    assert reply.action.point == (540, 1200)


@pytest.mark.parametrize(
    ("dialect", "raw", "recalled"),
    [
        ("qwen3-vl", f'Thought: Hm.\nAction: "Go back."\n{CALL}', "Go back."),
        ("qwen2.5-vl", CALL, BACK),
        ("gui-owl", f"<thinking>Hm.</thinking>{CALL}<conclusion>Left.</conclusion>", "Left."),
    ],
)
def test_history_as_a_line_of_steps(dialect, raw, recalled):
    prompt = prompt_after(dialect, raw, steps=2)
    assert f"Step 1: {recalled}; Step 2: {recalled}; " in text_of(prompt)
    assert (len(pictures_of(prompt)), said(prompt)) == (1, [])


@pytest.mark.parametrize(
    ("dialect", "raw", "replayed", "turns", "pictures"),
    [
        ("mai-ui", CALL, CALL, 6, 3),
        ("gui-owl-1.5", CALL, CALL, 4, 5),
        (
            "ui-tars",
            "Action: click(start_box='(1,2)')",
            "Action: click(start_box='<|box_start|>(1,2)<|box_end|>')",
            6,
            5,
        ),
        (
            "autoglm",
            'Leave. do(action="Back")',
            '<think>Leave.</think><answer>do(action="Back")</answer>',
            6,
            1,
        ),
    ],
)
def test_history_as_a_conversation(dialect, raw, replayed, turns, pictures):
    prompt = prompt_after(dialect, raw)
    assert said(prompt) == [replayed] * turns
    assert len(pictures_of(prompt)) == pictures


def test_gelab_is_given_its_latest_summary_and_what_came_after():
    said = [Turn(Action("back"), raw=f"action:BACK\tsummary:Went back {n}") for n in (1, 2)]
    text = text_of(DIALECTS["gelab"]().prompt(a_request(history=(*said, Turn(Action("home"))))))
    assert 'Done so far:\n"Went back 2"\n"home"\n' in text


def test_autoglm_is_told_the_current_app():
    assert text_of(prompt_after("autoglm", "", 0)).endswith('{"current_app": "Settings"}')


@each_dialect
def test_the_model_hears_of_hints_routes_results_and_a_persons_step(dialect):
    request = a_request(
        history=(
            Turn(Action("open_app", text="Clock")),
            Turn(Action("back"), "", CALL, "", NO_CHANGE),
        ),
        hints=(Hint("Display has 'Font size'"),),
        routes=(Route(3, ("Wi-Fi", "Saved networks")),),
        correction="The reply is empty.",
    )
    prompt = DIALECTS[dialect]().prompt(request)
    for words in (request.goal, "Clock", NO_CHANGE, "Font size", "Saved networks", "is empty"):
        assert words in text_of(prompt)
    roles = [message.role for message in prompt.messages]
    assert (roles[0], roles[-1]) == ("system", "user")
    assert all(first != second for first, second in pairwise(roles))


@each_dialect
def test_without_a_picture_the_elements_stand_in(dialect):
    prompt = prompt_after(dialect, CALL, picture="none")
    assert pictures_of(prompt) == []
    assert '3 button "Wi-Fi"' in text_of(prompt)


@each_dialect
def test_a_summary_shows_both_screens_and_chooses_nothing(dialect):
    assert len(pictures_of(prompt_after(dialect, CALL, purpose="summarise"))) == 2
    reply = DIALECTS[dialect]().parse("finish\n", a_request(purpose="summarise"))
    assert (reply.action, reply.thought, reply.problem) == (None, "finish", "")


@each_dialect
@pytest.mark.parametrize("context_size", [2560, 8192])
def test_a_long_run_on_a_crowded_screen_fits_the_context(dialect, context_size):
    turn = Turn(Action("type", text="很长" * 300), "标题", "想" * 400 + CALL, frame=frame(1))
    rows = [Element(i, "text", f"第 {i} 行" * 9, (0, 0, 9, 9)) for i in range(900)]
    request = a_request(
        history=(turn,) * 5000,
        elements=(*rows, replace(rows[0], index=900, role="button", label="Next")),
        picture="numbered",
    )
    speaker = DIALECTS[dialect](context_size=context_size, image_tokens=256)
    prompt = speaker.prompt(request)
    assert speaker.cost(prompt) + speaker.reply_tokens <= context_size
    assert '900 button "Next"' in text_of(prompt)


@pytest.mark.parametrize(
    ("model", "dialect"),
    [
        ("Tongyi-MAI/MAI-UI-2B", "mai-ui"),
        ("Qwen3VL-4B-Instruct-Q4_K_M", "qwen3-vl"),
        ("qwen3-vl:4b", "qwen3-vl"),
        ("Qwen2_5_VL-7B", "qwen2.5-vl"),
        ("qwen2.5vl:3b", "qwen2.5-vl"),
        ("GUI-Owl-7B", "gui-owl"),
        ("GUI-Owl-1.5-2B-Instruct", "gui-owl-1.5"),
        ("qwen2.5-vl-UI-TARS-1.5-7B", "ui-tars"),
        ("ui-tars", "ui-tars"),
        ("ByteDance-Seed.UI-TARS-1.5-7B.Q4_K_M", "ui-tars"),
        ("ui_tars_1_5_7b", "ui-tars"),
        ("UI-TARS-7B-DPO", "ui-tars-1.0"),
        ("UI-TARS-2B-SFT-Q5_K_M", "ui-tars-1.0"),
        ("ui-tars:72b", "ui-tars-1.0"),
        ("doubao-1-5-ui-tars-250428", "ui-tars-1.0"),
        ("doubao-1.5-thinking-vision-pro", "ui-tars-1.0"),
        ("stepfun-ai/GELab-Zero-4B-preview", "gelab"),
        ("autoglm-phone-9b", "autoglm"),
        ("gemma-3-4b-it", "indexed"),
    ],
)
def test_the_dialect_follows_the_models_name_unless_chosen(model, dialect):
    assert choose_dialect(None, model).name == dialect
    assert choose_dialect("UI-TARS", model).name == "ui-tars"


@each_dialect
def test_a_prompt_file_replaces_the_instructions(dialect, tmp_path):
    path = tmp_path / "mon modèle.txt"
    path.write_bytes('\ufeffDo {instruction}.\r\n{"a": {b}} 好\r\n'.encode())
    prompt = DIALECTS[dialect](read_prompt_file(str(path))).prompt(a_request(goal="{width} \\1"))
    assert prompt.messages[0].parts == ('Do {width} \\1.\n{"a": {b}} 好',)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        (b"\n", "empty"),
        (b"\xff\xfea\0", "UTF-8"),
        (b"a\0b\0", "NUL"),
        (b"a" * 300_000, "kB"),
    ],
    ids=["missing", "empty", "utf-16", "utf-16 with no mark", "huge"],
)
def test_an_unusable_prompt_file_is_named(tmp_path, content, cause):
    path = tmp_path / "prompt.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=cause) as caught:
        read_prompt_file(str(path))
    assert str(path) in str(caught.value)
