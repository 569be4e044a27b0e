"""What a session holds for a replay, and how what repeats is stored once."""

import base64
import hashlib
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record import tape
from mobile_explorer_core._record.details import PROMPT, REQUEST, TapedRequest
from mobile_explorer_core._record.inline_pictures import InlinePictures
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Message, Prompt
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._screens.tree import MAX_DEPTH, Node
from mobile_explorer_sessions import Session, SessionWriter
from tests.support.phones.trees import page
from tests.support.sessions.session_files import contents

PASSWORD = "paper7lantern"
SCREEN = VirtualPhone(VirtualClock()).peek()


def journal_on(sink):
    return Journal(sink, lambda: 0.0)


def keep(journal, body):
    stored = tape.storable_body(body, InlinePictures(), journal.frame, str)
    return journal.detail(REQUEST, TapedRequest("chat", "/v1/chat/completions", stored))


def ask(journal, texts):
    prompt = journal.prompt(Prompt(tuple(Message("user", (text,)) for text in texts)))
    body = {"messages": [{"role": "user", "content": text} for text in texts]}
    journal.emit(ev.ModelAsked(prompt=prompt, sent=keep(journal, body)))


def long_text(n):
    return f"Message {n}: " + hashlib.sha256(b"%d" % n).hexdigest() * 15


_KEYS = st.sampled_from(["a", "$piece", "$$piece", "$items", "$picture", "$ref"])
_TEXTS = st.builds(lambda text, n: text * n, st.text(max_size=4), st.sampled_from([1, 200]))
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | _TEXTS,
    lambda inner: st.lists(inner, max_size=30) | st.dictionaries(_KEYS, inner),
    max_leaves=60,
)


@pytest.mark.slow
@given(body=_JSON)
def test_any_body_comes_back_as_it_was_sent(body):
    sink = MemorySink()
    assert tape.request_of(sink, keep(journal_on(sink), body)).body == body


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("prefix", ["", "data:image/jpeg;base64,"])
def test_a_picture_in_a_body_is_stored_as_a_picture(encode, prefix):
    sink, body = MemorySink(), {"images": [prefix + encode(SCREEN.frame.data).decode()]}
    sha = keep(journal_on(sink), body)
    assert tape.request_of(sink, sha).body == body
    (picture,) = tape.request_of(sink, sha, pictures=False).body["images"]
    assert sink.blob(picture[tape.PICTURE]) == SCREEN.frame.data


@pytest.mark.slow
@pytest.mark.parametrize(
    "chat",
    [
        lambda n: range(n),
        lambda n: [1000 + n, *range(n)],
        lambda n: range(n // 2, n),
    ],
    ids=["that grows", "whose first message changes", "that forgets its start"],
)
def test_a_message_is_stored_once_in_a_chat(path, chat):
    with SessionWriter(path) as writer:
        journal = journal_on(writer)
        for n in range(1, 101):
            ask(journal, [*map(long_text, chat(n))])
    assert path.read_bytes().count(b"Message 60: ") == 1
    assert path.stat().st_size < 900_000
    with Session(path) as session:
        last, texts = session.events()[-1], [*map(long_text, chat(100))]
        assert [part.text for part in PROMPT.load(session, last.prompt).parts] == texts
        sent = tape.request_of(session, last.sent).body["messages"]
        assert [message["content"] for message in sent] == texts


def test_a_password_is_masked_in_pieces_stored_before_and_after_it_is_known(path, folder):
    texts = [long_text(n) + PASSWORD * (n % 7 == 3) for n in range(60)]
    with SessionWriter(path) as writer:
        journal = journal_on(writer)
        for n in range(1, 61):
            ask(journal, texts[:n])
            if n == 40:
                journal.conceal(PASSWORD)
    assert PASSWORD.encode() not in b"".join(contents(folder).values())
    with Session(path) as session:
        for n, asked in enumerate(session.events(), 1):
            sent = tape.request_of(session, asked.sent).body["messages"]
            masked = [text.replace(PASSWORD, MASK) for text in texts[:n]]
            assert [message["content"] for message in sent] == masked
            assert [part.text for part in PROMPT.load(session, asked.prompt).parts] == masked


def test_a_password_is_masked_under_any_key_of_a_body(path):
    body = {"result": "4821", "image": "4821", "source": {"status": ["4821"]}, "text": 4821}
    with SessionWriter(path) as writer:
        journal = journal_on(writer)
        journal.emit(ev.ModelAsked(prompt="", sent=keep(journal, body)))
        journal.conceal("4821")
    with Session(path) as session:
        assert "4821" not in json.dumps(tape.request_of(session, session.events()[0].sent).body)


def test_an_event_is_copied_with_all_its_pieces():
    source, copy = MemorySink(), MemorySink()
    ask(journal_on(source), [*map(long_text, range(40))])
    (asked,) = source.events
    journal_on(copy).copy_blobs(asked, source)
    assert tape.request_of(copy, asked.sent) == tape.request_of(source, asked.sent)
    assert len(PROMPT.load(copy, asked.prompt).parts) == 40


def test_pieces_that_stand_for_too_much_are_refused():
    sink, value = MemorySink(), "x" * 1000
    for level in range(12):
        sink.put(str(level), json.dumps({"body": value}).encode())
        value = [{"$piece": str(level)}] * 10
    sink.put("top", json.dumps({"api": "chat", "path": "", "body": value}).encode())
    with pytest.raises(UsageError, match="damaged"):
        tape.request_of(sink, "top")


def test_a_screen_comes_back_with_its_whole_tree():
    deep = Node("leaf", text="At the bottom")
    for _ in range(MAX_DEPTH - 1):
        deep = Node("layout", children=(deep,))
    screen = replace(SCREEN, windows=(*SCREEN.windows, deep), activity=".Main", dump="<a/>")
    sink = MemorySink()
    again = tape.screen_of(sink, journal_on(sink).screen(screen))
    assert again.windows[:-1] == SCREEN.windows
    assert [node.text for node in again.windows[-1].walk()] == [node.text for node in deep.walk()]
    assert (again.frame, again.activity, again.dump) == (screen.frame, ".Main", "<a/>")


def test_what_a_password_field_shows_is_not_stored():
    field = Node("android.widget.EditText", (0, 600, 900, 750), text="••x", password=True)
    sink, screen = MemorySink(), replace(page(field), dump='<node text="••x"/>')
    again = tape.screen_of(sink, journal_on(sink).screen(screen))
    assert [node.text for node in again.windows[0].walk() if node.password] == ["•••"]
    assert not again.dump


def test_a_short_password_is_masked_in_a_dump_s_words_and_not_in_its_bounds(path):
    dump = '<node text="PIN 1200" bounds="[0,1200][9,1300]"/>'
    with SessionWriter(path) as writer:
        journal = journal_on(writer)
        journal.step = 1
        journal.emit(ev.StepStarted(screen=journal.screen(replace(SCREEN, dump=dump))))
        journal.conceal("1200")
    with Session(path) as session:
        again = tape.screen_of(session, session.events()[0].screen)
    assert again.dump == dump.replace("PIN 1200", f"PIN {MASK}")


def test_the_phone_s_answers_are_kept_up_to_a_cap():
    sink = MemorySink()
    journal = journal_on(sink)
    journal.phone_answered("wm size", "Physical size: 1080x2400\n")
    journal.phone_answered("dumpsys window", "x" * 1_000_000)
    journal.recall("bans", {"com.shop": ["Buy"]})
    size, windows, bans = sink.events
    assert tape.answer_of(sink, size) == "Physical size: 1080x2400\n"
    assert len(tape.answer_of(sink, windows)) == 200_000
    assert tape.recalled_of(sink, bans) == {"com.shop": ["Buy"]}
