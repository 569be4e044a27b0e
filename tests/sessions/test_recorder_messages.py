import base64
import io

import openai
import pytest
from PIL import Image

from mobile_explorer_core import UsageError
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_sessions import Recorder, Session
from tests.support.models.chat_server import ChatServer, answers, as_ollama

PICTURE = Image.linear_gradient("L")
CALL = {"id": "c1", "type": "function", "function": {"name": "tap", "arguments": '{"x": 3}'}}
WRITTEN = '<tool_call>\n{"name": "tap", "arguments": {"x": 3}}\n</tool_call>'
COMPLETION = {
    "choices": [{"message": {"role": "assistant", "content": None, "tool_calls": [CALL]}}],
    "usage": {"prompt_tokens": 70, "completion_tokens": 5},
}


def recorded(path, *calls):
    with Recorder("Look", path) as recorder:
        recorder.screen(PICTURE)
        for prompt, reply in calls:
            recorder.model_call(prompt, reply)
    with Session(path) as session:
        made = session.state().steps[0].calls
        return [(PROMPT.load(session, each.asked.prompt).parts, each.answered) for each in made]


def test_the_clients_own_objects_are_taken_as_they_are(path):
    PICTURE.save(png := io.BytesIO(), "PNG")
    address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    look = [
        {"type": "text", "text": "下一步?"},
        {"type": "image_url", "image_url": {"url": address}},
    ]
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": look}]
    with ChatServer() as server, openai.OpenAI(base_url=server.url, api_key="none") as client:
        server.replies = [answers(200, COMPLETION), as_ollama({"x": 4}, "Again.", "Hm.")]
        whole = client.chat.completions.create(model="m", messages=messages)
        said = whole.choices[0].message
        later = [*messages, said, {"role": "tool", "tool_call_id": "c1", "content": "ok"}]
        chunks = list(client.chat.completions.create(model="m", messages=later, stream=True))
    forms = whole, whole.choices[0], said, COMPLETION
    *first, (parts, streamed) = recorded(path, *((messages, f) for f in forms), (later, chunks))

    assert [answer.raw for _, answer in first] == [WRITTEN] * 4
    assert (first[0][1].usage.prompt_tokens, first[0][1].usage.reply_tokens) == (70, 5)
    assert [(part.role, part.text) for part in parts] == [
        *(("system", "Be brief."), ("user", "下一步?"), ("user", "")),
        *(("assistant", WRITTEN), ("tool", "ok")),
    ]
    with Session(path) as session:
        assert session.blob(parts[2].image) == png.getvalue()
    assert streamed.raw.startswith("<think>Hm.</think>") and '{"x": 4}' in streamed.raw
    assert streamed.usage.prompt_tokens == 900


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ([{"content": "no role"}], "ok"),
        ([{"role": "user", "content": object()}], "ok"),
        ("Next?", {"answer": 1}),
        ("Next?", {"choices": 3}),
        ("Next?", None),
        ("Next?", object()),
    ],
)
def test_what_is_no_chat_is_refused_and_the_recording_goes_on(path, prompt, reply):
    with Recorder("Look", path) as recorder:
        recorder.screen(PICTURE)
        with pytest.raises(UsageError, match=r"raw reply|Each message"):
            recorder.model_call(prompt, reply)
        recorder.model_call("Next?", "ok")
    with Session(path) as session:
        assert session.summary().model_calls == 1
