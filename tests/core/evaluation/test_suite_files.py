import codecs

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._evaluation.suite import MAX_TASKS, load_suite
from mobile_explorer_core._evaluation.suite_tasks import Task
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.finger import Finger

SUITE = """\
name = "Réglages"

[[task]]
id = "find-page"
goal = '''
Open the {page} page,
and stay there'''
start = "Settings"
params.page = ["Display", "Battery"]
checks = [{ app = "Settings" }, { text = "{page}" }, { no_text = "Search settings" }]

[[task]]
id = "dark"
category = "switches"
goal = "Turn on dark theme"
max_steps = 8

[[task.checks]]
switch = "Dark theme"
on = true
"""
SOUND = {"id": "mine", "goal": "Do it", "checks": [{"text": "Done"}]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my süite.toml"


def loaded(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_suite(path)


def refusal(path, content):
    with pytest.raises(UsageError) as caught:
        loaded(path, content)
    assert "\n" not in str(caught.value)
    assert str(path) in str(caught.value)
    return str(caught.value)


def instance(**fields):
    return Task.model_validate({**SOUND, **fields}).instantiate(0)


@pytest.fixture(params=["virtual", "adb"])
def finger(request):
    clock = VirtualClock()
    with serve_phone(clock=clock):
        device = open_device(request.param, clock)
        yield Finger(device, clock)
        device.close()


def test_a_users_suite_is_judged_on_the_screen_of_any_device(path, finger):
    page, dark = (task.instantiate(0) for task in loaded(path, SUITE).tasks)
    device = finger.device
    page.prepare(device)
    assert not page.judge(device, "")
    finger.tap(page.values["page"]).look()
    assert page.judge(device, "")

    finger.back()
    dark.prepare(device)
    finger.tap("Settings", "Display").look()
    assert not dark.judge(device, "")
    finger.tap("Dark theme").look()
    assert dark.judge(device, "")


def test_a_task_that_reads_the_true_state_refuses_a_phone():
    task = instance(checks=[{"state": "settings.dark_theme", "equals": True}])
    with serve_phone(), pytest.raises(UsageError, match="needs the virtual phone"):
        task.judge(open_device("adb", VirtualClock()), "")


def test_a_tree_that_cannot_be_trusted_proves_no_text_absent():
    task = instance(checks=[{"no_text": "Milk"}])
    with serve_phone() as server:
        phone = open_device("adb", VirtualClock())
        assert task.judge(phone, "")
        server.android.rewrite_tree = lambda xml: ""
        assert not task.judge(phone, "")


@pytest.mark.parametrize(
    ("wanted", "answer", "right"),
    [
        ("4", "There are 4.", True),
        ("4", "42", False),
        ("4", "4.5 stars", False),
        ("30", "At 7:30", False),
        ("Kyoto Grand", "the  KYOTO grand", True),
        (["two", "2"], "2 notes", True),
        ("北京", "在北京市", True),
        (4, "４", True),
    ],
)
def test_an_answer_must_hold_the_words_whole(wanted, answer, right):
    assert instance(checks=[{"answer": wanted}]).judge(None, answer) == right


def test_seeds_step_through_parameters_and_double_braces_are_plain():
    task = Task.model_validate({**SOUND, "goal": "Type {{{n}}}", "params": {"n": [1, 2, 3]}})
    goals = {task.instantiate(seed).goal for seed in range(3)}
    assert goals == {"Type {1}", "Type {2}", "Type {3}"}


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + SUITE.encode(),
        codecs.BOM_UTF8 + SUITE.replace("\n", "\r\n").encode(),
        ("\n\n" + SUITE.replace("\n[[", "\n \t\n[[").rstrip()).encode(),
    ],
    ids=["BOM", "BOM and CRLF", "blank lines"],
)
def test_a_file_as_an_editor_saves_it_gives_the_same_suite(path, saved):
    assert loaded(path, saved) == loaded(path, SUITE)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (SUITE.encode("utf-16"), "Save it as UTF-8"),
        (SUITE.encode("cp1252"), "Save it as UTF-8"),
        (SUITE.replace('"dark"', "“dark”"), "line 13"),
        ("", "task: it is missing"),
        ("task = []", "task: it is empty"),
        ('[task]\nid = "a"', "task: it should be a list: write [[task]]"),
        (SUITE.replace("[[task", "[[tasks"), "tasks: there is no such field"),
        ("version = 2\n" + SUITE, "update MobileExplorer"),
        (SUITE.replace('"dark"', '"Find-Page"'), "task 'Find-Page': id: an earlier task"),
        (SUITE.replace('id = "dark"', ""), "task 2: id: it is missing"),
        ("[[task]]\n" * (MAX_TASKS + 1), "at most 2000"),
        ("#" * 2_000_001, "over 2 MB"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_named_with_the_cause(path, content, words):
    assert words in refusal(path, content)


def test_a_missing_file_is_named(path):
    with pytest.raises(UsageError, match=r"Cannot read .*my süite\.toml"):
        load_suite(path)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"goal": " "}, "goal: it is empty"),
        ({"gaol": "x"}, "gaol: there is no such field"),
        ({"max_steps": 0}, "max_steps: it should be greater than or equal to 1"),
        ({"goal": "Call {who}"}, "goal: {who} is not in 'params'"),
        ({"params": {"who": []}}, "params.who: it is empty"),
        ({"params": {"who": "Ann"}}, "params.who: it should be a list"),
        ({"goal": "{a.x}", "params": {"a": [{"x": 1}, {"y": 2}]}}, "goal: {a.x} is not in"),
        ({"checks": []}, "checks: it is empty"),
        ({"checks": ["Done"]}, "checks[1]: it should be a table"),
        ({"checks": [{"text": "a"}, {"txt": "b"}]}, "checks[2].txt: there is no such field"),
        ({"checks": [{"text": "a", "app": "b"}]}, "checks[1]: give exactly one of"),
        ({"checks": [{"switch": "Wi-Fi"}]}, "checks[1]: a switch needs 'on = true'"),
        ({"checks": [{"switch": "a", "on": "maybe"}]}, "checks[1].on: it should be a valid bool"),
        ({"checks": [{"text": "a", "count": 1}]}, "checks[1]: 'count' goes only with 'state'"),
        ({"checks": [{"answer": []}]}, "checks[1]: 'answer' is empty"),
        ({"checks": [{"state": "mail.x"}]}, "checks[1]: state: there is no app 'mail'"),
        ({"checks": [{"state": "settings.dark"}]}, "checks[1]: state: settings has no 'dark'"),
        ({"checks": [{"state": "settings.nfc", "equals": "on"}]}, "checks[1]: settings.nfc holds"),
        ({"checks": [{"state": "notes.notes", "where": {"x": 1}}]}, "checks[1]: the items have no"),
        (
            {"checks": [{"state": "notes.notes", "where": {"title": "New", "bdy": "x"}}]},
            "checks[1]: the items have no 'bdy'",
        ),
        (
            {"checks": [{"state": "notes.notes", "where": {"id": 99}, "containing": {"x": "y"}}]},
            "checks[1]: the items have no 'x'",
        ),
        ({"setup": [{"state": "settings.nfc"}]}, "setup[1].value: it is missing"),
        ({"setup": [{"state": "notes.notes", "value": 1}]}, "setup[1]: notes.notes is a list"),
        ({"media": True, "start": "Mail"}, "start: No app called 'Mail'"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_task_is_named_with_its_field(path, fields, words):
    content = tomli_w.dumps({"task": [{**SOUND, "id": "fine"}, {**SOUND, **fields}]})
    assert f"{path}: task 'mine': {words}" in refusal(path, content)


_FIELDS = "id goal start params setup checks text on answer state equals where containing value"
_WORDS = [*_FIELDS.split(), "notes.notes", "settings.nfc", "{id}", "a\nb", ""]
_VALUES = st.recursive(
    st.sampled_from(_WORDS) | st.integers(-1, 2) | st.booleans() | st.dates() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_WORDS), inner),
    max_leaves=6,
)
_TABLES = st.dictionaries(st.sampled_from(_WORDS), _VALUES, max_size=2)


@given(task=_TABLES, check=_TABLES, state=st.sampled_from(["notes.notes", "settings.nfc"]))
def test_any_toml_gives_a_suite_or_one_line(tmp_path_factory, task, check, state):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    for fields in (task, {"checks": [{"state": state, **check}]}):
        try:
            assert loaded(path, tomli_w.dumps({"task": [{**SOUND, **fields}]})).tasks
        except UsageError as error:
            assert "\n" not in str(error)
