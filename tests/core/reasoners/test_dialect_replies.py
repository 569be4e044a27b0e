import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS
from mobile_explorer_core._reasoners.prompting.reply_text import MAX_REPLY_CHARACTERS
from mobile_explorer_core._screens.actions import Action
from tests.support.models.model_requests import a_request, frame


def call(action, **arguments):
    body = json.dumps({"name": "mobile_use", "arguments": {"action": action, **arguments}})
    return f"<tool_call>\n{body}\n</tool_call>"


def parse(dialect, raw, **changes):
    return DIALECTS[dialect]().parse(raw, a_request(**{"resolution": (1080, 2400), **changes}))


def act(dialect, raw, **changes):
    reply = parse(dialect, raw, **changes)
    assert reply.action is not None, reply.problem
    return replace(reply.action, model_point=None)


CLICK = call("click", coordinate=[500, 250])
PIXEL_CLICK = call("click", coordinate=[546, 602])
TAP = Action("tap", (540, 600))
EXAMPLES = {
    "indexed": "Reason: Open Wi-Fi.\nAction: tap (500,250)",
    "mai-ui": f"<thinking>Open Wi-Fi.</thinking>{CLICK}",
    "qwen3-vl": f"Thought: Open\nAction: Wi-Fi.\n{CLICK}",
    "qwen2.5-vl": PIXEL_CLICK,
    "gui-owl": f"<thinking>Open</thinking>\n{PIXEL_CLICK}\n<conclusion>Wi-Fi.</conclusion>",
    "gui-owl-1.5": f"Action: Open Wi-Fi.\n{CLICK}",
    "ui-tars": "Thought: Open Wi-Fi.\nAction: click(start_box='(546,602)')",
    "ui-tars-1.0": "Thought: Open Wi-Fi.\nAction: click(start_box='(500,250)')",
    "gelab": "<THINK> Open </THINK>\nexplain:Wi-Fi.\taction:CLICK\tpoint:500,250\tsummary:Opened.",
    "autoglm": 'Open Wi-Fi. do(action="Tap", element=[500,250])',
}
each_dialect = pytest.mark.parametrize("dialect", DIALECTS)


@each_dialect
def test_the_usual_tap(dialect):
    reply = parse(dialect, EXAMPLES[dialect])
    assert reply.action.kind == "tap"
    assert reply.action.point == ((541, 601) if dialect == "qwen3-vl" else (540, 600))
    assert reply.action.model_point == ((546, 602) if "546" in reply.raw else (500, 250))
    assert reply.thought == ("" if dialect == "qwen2.5-vl" else "Open Wi-Fi.")


def test_thousandths_of_a_half_size_picture_land_on_the_full_screen():
    raw = call("click", coordinate=[500, 500])
    action = parse("gui-owl-1.5", raw, resolution=(540, 1200)).action
    assert (action.point, action.model_point) == ((540, 1200), (500, 500))


def test_pixels_count_in_the_picture_that_was_sent():
    middle = call("click", coordinate=[266, 602])
    assert act("qwen2.5-vl", middle, resolution=(540, 1200)).point == (540, 1200)
    turned = {"frame": frame(size=(2400, 1080)), "resolution": (540, 1200)}
    assert act("qwen2.5-vl", call("click", coordinate=[602, 266]), **turned).point == (1200, 540)


@each_dialect
@pytest.mark.parametrize(
    "wrapping",
    [
        "```\n{}\n```",
        "```json\n{}\n```",
        "<answer>{}</answer>",
        "<|begin_of_box|>{}<|end_of_box|>",
        "<|box_start|>{}<|box_end|>",
        "\r\n{}\r\n",
    ],
)
def test_a_wrapped_action_is_the_same_action(dialect, wrapping):
    assert act(dialect, wrapping.format(EXAMPLES[dialect])) == act(dialect, EXAMPLES[dialect])


@each_dialect
@pytest.mark.parametrize(
    "raw", ["[{'Type':'Type'}]", "", " \n", "I have finished.", '{"a":' * 3000]
)
def test_nonsense_is_kept_and_is_no_action(dialect, raw):
    reply = parse(dialect, raw)
    assert (reply.action, reply.raw) == (None, raw)
    assert reply.problem


# Nothing closes a point in `gelab`, so there only the server can tell that a reply was cut.
@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"gelab"}))
def test_a_reply_cut_anywhere_is_never_another_action(dialect):
    raw = EXAMPLES[dialect]
    whole = parse(dialect, raw).action
    assert {parse(dialect, raw[:end]).action for end in range(len(raw))} <= {None, whole}


@each_dialect
def test_an_action_that_is_only_thought_about_is_not_taken(dialect):
    thought = EXAMPLES[dialect].rpartition("</thinking>")[2].rpartition("</THINK>")[2]
    assert parse(dialect, f"<think>\n{thought}\n</think>").action is None
    assert parse(dialect, f"<think>\n{thought}").action is None


@each_dialect
def test_an_overlong_reply_is_refused(dialect):
    reply = parse(dialect, EXAMPLES[dialect] + " " * MAX_REPLY_CHARACTERS)
    assert reply.action is None
    assert "20,000 characters" in reply.problem
    assert len(reply.raw) == MAX_REPLY_CHARACTERS


@pytest.mark.parametrize(
    ("raw", "action"),
    [
        (CLICK, TAP),
        (f"Open Wi-Fi.</think>{CLICK}", TAP),
        (call("click", coordinate=[400, 200, 600, 300]), TAP),
        (call("double_click", coordinate=[500, 250]), replace(TAP, taps=2)),
        (call("long_press", coordinate=[500, 250]), replace(TAP, kind="long_press")),
        (call("click", coordinate=[999, 1000]), Action("tap", (1079, 2399))),
        (call("swipe", direction="up"), Action("swipe", (540, 1800), (540, 600))),
        (
            call("swipe", direction="down", coordinate=[500, 250]),
            Action("swipe", (540, 600), (540, 1560)),
        ),
        (
            call("drag", start_coordinate=[500, 250], end_coordinate=[0, 250]),
            Action("swipe", (540, 600), (0, 600), hold=True),
        ),
        (call("type", text="你好"), Action("type", text="你好")),
        (call("open", text="Notes"), Action("open_app", text="Notes")),
        (call("answer", text=0), Action("answer", text="0")),
        (call("ask_user", text="Solve the captcha"), Action("ask", text="Solve the captcha")),
        (call("system_button", button="enter"), Action("enter")),
        (call("wait"), Action("wait")),
        (call("terminate", status="success"), Action("finish")),
        (call("terminate", status="fail"), Action("finish", success=False)),
    ],
)
def test_mai_ui(raw, action):
    assert act("mai-ui", raw) == action


@pytest.mark.parametrize(
    ("raw", "action"),
    [
        (call("tap", coordinate=[546, 602]), TAP),
        (json.dumps({"arguments": '{"action": "click", "coordinate": [546, 602]}'}), TAP),
        (f"<thinking>Open Wi-Fi.</think>{PIXEL_CLICK}", TAP),
        (
            call("long_press", coordinate=[546, 602], time=2),
            replace(TAP, kind="long_press", seconds=2),
        ),
        (
            call("swipe", coordinate=[546, 1204], coordinate2=[546, 602]),
            Action("swipe", (540, 1200), (540, 600)),
        ),
        (call("open_app", text="Notes"), Action("open_app", text="Notes")),
        (call("system_button", button="Back"), Action("back")),
        (call("key", text="KEYCODE_HOME"), Action("home")),
        (call("interact", text="Log in"), Action("ask", text="Log in")),
        (call("wait", time=3), Action("wait", seconds=3)),
        (call("wait", time=10**9), Action("wait", seconds=60)),
        (call("terminate", status="failure"), Action("finish", success=False)),
    ],
)
@pytest.mark.parametrize("dialect", ["qwen2.5-vl", "gui-owl"])
def test_mobile_use(dialect, raw, action):
    assert act(dialect, raw) == action


@pytest.mark.parametrize(
    ("line", "action"),
    [
        ("click(point='<point>546 602</point>')", TAP),
        ("click(start_box='<|box_start|>(546,602)<|box_end|>')", TAP),
        ("click(start_box='(546,602)'", TAP),
        ("click(start_box='(546,602)')\n\ntype(content='x')", TAP),
        ("long_press(start_box='(546,602)')", replace(TAP, kind="long_press")),
        ("type(content='it's 5 (or 6)')", Action("type", text="it's 5 (or 6)")),
        ("type(content='cats\\n')", Action("type", text="cats", submit=True)),
        (
            "scroll(point='<point>546 1204</point>', direction='down')",
            Action("swipe", (540, 1200), (540, 240)),
        ),
        (
            "scroll(start_box='(546,1204)', end_box='(546,602)')",
            Action("swipe", (540, 1200), (540, 600)),
        ),
        (
            "drag(start_point='<point>546 602</point>', end_point='<point>0 0</point>')",
            Action("swipe", (540, 600), (0, 0), hold=True),
        ),
        ("open_app(app_name='Notes')", Action("open_app", text="Notes")),
        ("press_home()", Action("home")),
        ("press_back()", Action("back")),
        ("finished(content='It is 5.')", Action("finish", text="It is 5.")),
    ],
)
def test_ui_tars(line, action):
    assert act("ui-tars", f"Thought: Not Action: wait() yet.\nAction: {line}") == action


@pytest.mark.parametrize(
    ("line", "action"),
    [
        ('do(action="Tap", element=[500,250])', TAP),
        ('do(action="Tap", element=[500,250], message="Pays")', replace(TAP, sensitive=True)),
        ('do(action="Double Tap", element=[500,250])', replace(TAP, taps=2)),
        ('do(action="Long Press", element=[500,250])', replace(TAP, kind="long_press")),
        ('do(action="Type", text="say "hi"")', Action("type", text='say "hi"', clear=True)),
        ('do(action="Type_Name", text="张三")', Action("type", text="张三", clear=True)),
        (
            'do(action="Swipe", start=[500,500], end=[500,250])',
            Action("swipe", (540, 1200), (540, 600)),
        ),
        ('do(action="Launch", app="微信")', Action("open_app", text="微信")),
        ('do(action="Back")', Action("back")),
        ('do(action="Home")', Action("home")),
        ('do(action="Wait", duration="2 seconds")', Action("wait", seconds=2)),
        ('do(action="Take_over", message="Captcha")', Action("ask", text="Captcha")),
        ('do(action="Interact")', Action("ask", text="The model needs you to choose.")),
        ('do(action="Note", message="True")', Action("wait", seconds=0)),
        ('do(action="Call_API", instruction="Sum up")', Action("wait", seconds=0)),
        ('finish(message="Done")', Action("finish", text="Done")),
    ],
)
@pytest.mark.parametrize("form", ["So. {}", "<think>So.</think><answer>{}</answer>"])
def test_autoglm(form, line, action):
    assert act("autoglm", form.format(line)) == action


@pytest.mark.parametrize(
    "line",
    [
        "Action: click(start_box='(235,512)')",
        "Action：click(start_box='<bbox>230 510 240 514</bbox>')",
        "Action： click(start_box=<bbox>235 512 235 512</bbox>)",
        "Action：click（point=‘<point>235 512</point>’）。",
        "**Action:** click(start_box='(235,512)')",
        "**action**: click(start_box='(235,512)')",
    ],
)
def test_ui_tars_10_and_doubao_count_in_thousandths(line):
    reply = parse("ui-tars-1.0", f"Thought：打开设置。\n{line}", resolution=(540, 1200))
    assert (reply.action.point, reply.thought) == ((254, 1229), "打开设置。")


def test_actions_that_a_model_borrows_from_its_relatives():
    for line in ("press_enter()", "hotkey(key='Enter')"):
        assert act("ui-tars", f"Action: {line}") == Action("enter")
    swipe = act("ui-tars-1.0", "Action: swipe(start_point='(500,500)', end_point='(500,250)')")
    assert swipe == Action("swipe", (540, 1200), (540, 600))
    drag = call("drag", coordinate=[500, 500], coordinate2=[500, 250])
    assert act("gui-owl-1.5", drag) == replace(swipe, hold=True)


@each_dialect
def test_full_width_punctuation_gives_the_same_action(dialect):
    wide = EXAMPLES[dialect].translate(str.maketrans(":,()", "：，（）"))
    assert act(dialect, wide) == act(dialect, EXAMPLES[dialect])


@pytest.mark.parametrize(
    ("dialect", "raw"),
    [
        ("qwen3-vl", '{"action"："type"，"text"："好：（一），“二”"}'),
        ("ui-tars", "Action：type（content='好：（一），“二”'）"),
        ("autoglm", "do（action=“Type”，text=“好：（一），“二””）"),
        ("gelab", "action：TYPE\tvalue：好：（一），“二”"),
    ],
)
def test_full_width_punctuation_in_a_text_is_typed_as_it_is(dialect, raw):
    assert act(dialect, raw).text == "好：（一），“二”"


@pytest.mark.parametrize(
    ("fields", "action"),
    [
        ("action:CLICK\tpoint:500,250", TAP),
        ("action:CLICK\tsummary:点了\tpoint:500 250", TAP),
        ("action:LONGPRESS\tpoint:500,250", replace(TAP, kind="long_press")),
        ("action:TYPE\tvalue:a: b\tpoint:500,150", Action("type", (540, 360), text="a: b")),
        ("action:SLIDE\tpoint1:500,500\tpoint2:500,250", Action("swipe", (540, 1200), (540, 600))),
        ("action:AWAKE\tvalue:微信", Action("open_app", text="微信")),
        ("action:WAIT\tvalue:3", Action("wait", seconds=3)),
        ("action:INFO\tvalue:Which one?", Action("ask", text="Which one?")),
        ("action:COMPLETE\treturn:It is 5.", Action("finish", text="It is 5.")),
        ("action:ABORT\tvalue:No such app", Action("finish", text="No such app", success=False)),
        ("action:BACK", Action("back")),
    ],
)
@pytest.mark.parametrize("gap", ["\t", "\n", "  "])
@pytest.mark.parametrize(
    "thinking", ["<THINK> action:HOME </THINK>", "<think>Hm.</think>\n<TINK>action:HOME</TINK>"]
)
def test_gelab(thinking, gap, fields, action):
    line = f"explain:Go on.\t{fields}\tsummary:So far".replace("\t", gap)
    assert act("gelab", f"{thinking}\n{line}") == action


@pytest.mark.parametrize(
    ("dialect", "raw"),
    [
        ("gelab", "action:CLICK\taction:LONGPRESS\tpoint:500,250"),
        ("gelab", "action:TYPE\tpoint:500,150"),
        ("mai-ui", "<thinking>Open Wi-Fi.</thinking>"),
        ("mai-ui", call("system_button", button="menu")),
        ("mai-ui", call("swipe", direction="up", coordinate=[500, 0])),
        ("qwen3-vl", call("click")),
        ("qwen3-vl", call("click", coordinate=[500, 1500])),
        ("qwen3-vl", call("click", coordinate=[-5, 10])),
        ("qwen3-vl", call("click", coordinate=[0.5, 0.25])),
        ("qwen3-vl", call("click", coordinate=[float("nan"), 5])),
        ("qwen3-vl", call("swipe", coordinate=[5, 5], coordinate2=[5, 5])),
        ("qwen3-vl", call("terminate")),
        ("qwen3-vl", call("type", text=None)),
        ("qwen3-vl", CLICK.replace("mobile_use", "computer_use")),
        ("qwen2.5-vl", call("key", text="power")),
        ("ui-tars", "Action: click(start_box='=')"),
        ("ui-tars", "Action: type(content='cut sho"),
        ("ui-tars", "Action: finished("),
        ("ui-tars", "Action: click(start_box=str(546) + ',602')"),
        ("autoglm", 'do(action="Swipe", start=[x1,y1], end=[x2,y2])'),
        ("autoglm", 'finish(message="cut sho'),
        ("autoglm", 'I will finish(message="ok") later. do(action="Back")'),
        ("autoglm", 'do(action="Fly")'),
    ],
)
def test_malformed_replies(dialect, raw):
    reply = parse(dialect, raw)
    assert reply.action is None
    assert reply.problem


@pytest.mark.parametrize(
    ("dialect", "write"),
    [
        ("qwen3-vl", lambda text: call("type", text=text)),
        ("ui-tars", lambda text: f"Action: type(content={json.dumps(text, ensure_ascii=False)})"),
        ("autoglm", lambda text: f'<answer>do(action="Type", text={text!r})</answer>'),
    ],
)
@given(
    pieces=st.lists(
        st.sampled_from([*"ab '\"\\(),=你é$", "</answer>", "```", '")', "', x='", "\n."]),
        min_size=1,
    )
)
def test_typed_text_arrives_exactly(dialect, write, pieces):
    assert act(dialect, write("".join(pieces))).text == "".join(pieces)


@each_dialect
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 6),
            st.text(max_size=4) | st.sampled_from([*"[]{}()\"',:=-.\\\n", "1e999", "null", "9999"]),
        ),
        max_size=4,
    )
)
def test_a_damaged_reply_gives_a_problem_or_a_point_on_the_screen(dialect, edits):
    raw = EXAMPLES[dialect]
    for place, removed, inserted in edits:
        at = round(place * len(raw))
        raw = raw[:at] + inserted + raw[at + removed :]
    reply = parse(dialect, raw)
    assert reply.raw == raw
    assert (reply.action is None) == bool(reply.problem)
    if reply.action is not None:
        assert reply.action.kind == "tap"
        assert reply.action.point[0] in range(1080)
        assert reply.action.point[1] in range(2400)


@given(
    action=st.sampled_from(["click", "swipe", "drag", "type", "key", "wait", "terminate"]),
    arguments=st.dictionaries(
        st.sampled_from(["coordinate", "coordinate2", "direction", "text", "time", "status"]),
        st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists),
    ),
)
def test_arguments_of_any_type_give_an_action_or_a_problem(action, arguments):
    reply = parse("qwen3-vl", call(action, **arguments))
    assert (reply.action is None) == bool(reply.problem)
