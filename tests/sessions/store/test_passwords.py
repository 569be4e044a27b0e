import html
import json
from dataclasses import replace
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.tree import Node
from mobile_explorer_sessions import Session, SessionWriter, export_session
from mobile_explorer_sessions._secrets.masking import Masker
from tests.support.engine_run import play
from tests.support.phones.trees import StillPhone, button, page, screen_of, window
from tests.support.scripted_run import TO_PASSWORD, HurriedClock, record
from tests.support.sessions.long_session import record_long_run
from tests.support.sessions.session_files import contents, prompt_text, read_whole, sql, state_of

PASSWORD = "paper7lantern"
GOAL = f'Join Studio with the password "{PASSWORD}"'
JOIN = (*TO_PASSWORD, Action("type", text=PASSWORD), Action("enter"))


def on_disk(folder):
    return b"".join(contents(folder).values())


@pytest.mark.parametrize("clock", [VirtualClock, HurriedClock])
def test_a_typed_password_is_in_no_byte_of_the_session_from_then_on(path, folder, clock):
    def look(event):
        if event.type == "step_started":
            leaks[event.step] = PASSWORD.encode() in on_disk(folder)

    clock, watcher, leaks = clock(), Watcher(), {}
    phone, watcher.event = VirtualPhone(clock), look
    record(path, JOIN, GOAL, phone, clock, watcher)
    assert phone.truth.app("settings")["network"] == "Studio"
    assert not leaks[6] and not leaks[7]
    assert PASSWORD.encode() not in on_disk(folder)


def test_the_mask_stands_in_the_goal_the_prompts_the_replies_and_the_actions(path, tmp_path):
    record(path, JOIN, GOAL)
    state = read_whole(path)
    typing = state.steps[4]
    assert state.started.goal == GOAL.replace(PASSWORD, MASK)
    assert typing.action.text == typing.inputs[0].started.action.text == MASK
    assert json.loads(typing.calls[0].answered.raw)["text"] == MASK
    with Session(path) as session:
        assert all(MASK in prompt_text(session, step) for step in state.steps)
    for form in ("html", "jsonl", "otlp"):
        export_session(path, tmp_path / form, form)
        assert PASSWORD.encode() not in (tmp_path / form).read_bytes()


def test_a_mistyped_password_and_the_right_one_are_both_masked(path, folder):
    wrong = Action("type", text="paper7")
    record(path, (*TO_PASSWORD, wrong, replace(JOIN[-2], clear=True)), GOAL)
    assert state_of(path).started.goal == GOAL.replace(PASSWORD, MASK)
    assert b"paper7" not in on_disk(folder)
    assert b"lantern" not in on_disk(folder)


def test_a_password_in_an_earlier_unusable_reply_is_masked_too(path, folder):
    babble = Reply(None, f"I shall type {PASSWORD}", problem=f"No action in '{PASSWORD}'.")
    record(path, (*TO_PASSWORD, babble, *JOIN[-2:]))
    assert state_of(path).steps[4].calls[0].answered.raw == f"I shall type {MASK}"
    assert PASSWORD.encode() not in on_disk(folder)


def test_text_typed_into_an_ordinary_field_is_kept(path):
    moves = (TO_PASSWORD[0], "Search settings", Action("type", text="bluetooth"))
    record(path, moves)
    assert state_of(path).steps[2].action.text == "bluetooth"


def test_a_fork_needs_the_password_again_and_masks_it_again(path, folder):
    record(path, JOIN, GOAL)
    with Session(path) as session:
        fork = Fork(session.state(), session, 6, path.name)
        goal, clock = fork.state.started.goal, VirtualClock()
        refused = record(folder / "without.mxs", JOIN[-1:], goal, fork=fork)
        phone, fork = VirtualPhone(clock), replace(fork, secret=PASSWORD)
        record(folder / "with.mxs", JOIN[-1:], goal, phone, clock, fork=fork)
    assert "Give it again" in refused.finished.error
    assert phone.truth.app("settings")["network"] == "Studio"
    assert read_whole(folder / "with.mxs").started.goal == goal
    assert PASSWORD.encode() not in on_disk(folder)


def test_a_masked_prompt_loses_the_checksum_that_would_confirm_a_guess(path, folder):
    with SessionWriter(path) as writer:
        record_long_run(writer, 1, goal=f"Type {PASSWORD}")
        before = state_of(path).steps[0].calls[0].asked.prompt
        writer.conceal(PASSWORD)
        assert MASK in PROMPT.load(writer, before).parts[1].text
    assert before.encode() not in on_disk(folder)
    assert sql(path, "SELECT rewrites FROM about") == [(1,)]


@pytest.mark.parametrize("secret", ["tap", "1", "a", "done", '"', "\\", "step_started", "null"])
def test_a_password_that_looks_like_part_of_the_format_leaves_the_session_readable(path, secret):
    with SessionWriter(path) as writer:
        record_long_run(writer, 2, goal=f"Use <{secret}>", probes=1)
        writer.conceal(secret)
    state = read_whole(path)
    assert state.started.goal == f"Use <{MASK}>"
    assert (state.steps[0].action.kind, state.finished.outcome) == ("tap", "done")
    assert state.started.settings["resolution"] == "540x1200"


def test_a_password_in_the_title_or_the_notes_of_a_running_session_is_masked(path, folder):
    with SessionWriter(path) as writer:
        writer.append(ev.Noted(kind="info", message="hello"))
        sql(path, "UPDATE about SET title = ?, notes = ?", GOAL, f"Try {PASSWORD}.")
        writer.conceal(PASSWORD)
    with Session(path) as session:
        assert session.notes == f"Try {MASK}."
    assert PASSWORD.encode() not in on_disk(folder)


_SECRETS = st.text("abcXYZ019 \"'\\<&é😀\n", min_size=1, max_size=30).map("Q{}Q".format)
_SPELLINGS = {
    "as it is": str,
    "in JSON": lambda text: json.dumps(text)[1:-1],
    "in JSON twice": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "in Python": lambda text: repr(text)[1:-1],
    "in XML": html.escape,
    "in an address": quote,
    "in a form": quote_plus,
    "on one line": lambda text: " ".join(text.split()),
}


@pytest.mark.parametrize("spell", _SPELLINGS.values(), ids=_SPELLINGS)
@given(secret=_SECRETS)
def test_a_password_is_found_however_a_reply_escapes_it(spell, secret):
    masker, text = Masker([secret]), f"type({spell(secret)}) now"
    assert masker.text(text) == f"type({MASK}) now"
    assert json.loads(masker.document(json.dumps([text]), {})) == [f"type({MASK}) now"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("type 'correct horse battery…'", f"type '{MASK}…'"),
        ("type 'correct h…'", f"type '{MASK}'"),
        ('{"text": "correct ho', f'{{"text": "{MASK}'),
        ("a correct answer", "a correct answer"),
    ],
)
def test_a_password_is_found_when_it_is_cut_short(text, masked):
    assert Masker(["correct horse battery staple"]).text(text) == masked


FIELD = Node("android.widget.EditText", (0, 600, 900, 750), focused=True, password=True)
LOG_IN = page(FIELD, button("Show", (900, 600, 1080, 750)))
SUGGESTIONS = window("app", (0, 750, 900, 1100), button("Saved accounts", 750))


@pytest.mark.parametrize(
    "then",
    [page(replace(FIELD, password=False)), screen_of(*LOG_IN.windows, SUGGESTIONS)],
    ids=["made visible", "beneath suggestions"],
)
def test_a_password_field_stays_one_whatever_a_tap_does_to_it(then, monkeypatch):
    class Changing(StillPhone):
        def perform(self, action):
            self.screen = then

    concealed = []
    monkeypatch.setattr(MemorySink, "conceal", lambda _, secret: concealed.append(secret))
    play("Log in", ["Show", Action("type", text=PASSWORD)], Changing(LOG_IN), agent="sequential")
    assert set(concealed) == {PASSWORD}
