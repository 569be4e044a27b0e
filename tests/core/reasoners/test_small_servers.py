"""Servers with a small context, and servers that enlarge pictures."""

import base64
import json
import math

import pytest

from mobile_explorer_core._record.request import Turn
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from tests.support.engine_run import play
from tests.support.models.chat_server import answers, ask, connect, delta, fails, says, streams
from tests.support.models.model_requests import a_request, frame

pytestmark = pytest.mark.slow

GOAL = "Open Wi-Fi"


def parts(message):
    content = message["content"]
    return content if isinstance(content, list) else [{"text": content}]


def size_seen(part):
    """As Ollama gives a picture to Qwen-VL: in whole patches, and at least 1,024 of them."""
    size = Frame(base64.b64decode(part["image_url"]["url"].partition(",")[2])).size
    scale = math.sqrt(1024 * 28 * 28 / (size[0] * size[1]))
    whole = (math.ceil(x * scale / 28) if scale > 1 else round(x / 28) for x in size)
    return tuple(28 * patches for patches in whole)


def tokens(messages):
    return sum(
        len(part["text"]) // 4 if "text" in part else math.prod(size_seen(part)) // 28**2
        for message in messages
        for part in parts(message)
    )


def tool(**arguments):
    return (
        f"<tool_call>\n{json.dumps({'name': 'mobile_use', 'arguments': arguments})}\n</tool_call>"
    )


TAPS = {
    "qwen2.5-vl": lambda x, y: tool(action="click", coordinate=[x, y]),
    "gui-owl": lambda x, y: tool(action="click", coordinate=[x, y]),
    "ui-tars": lambda x, y: f"Action: click(start_box='({x},{y})')",
}


@pytest.mark.parametrize("dialect", TAPS)
@pytest.mark.parametrize("size", [(1080, 2400), (2400, 1080), (480, 800)])
@pytest.mark.parametrize("resolution", ["540x1200", "360x800"])
def test_a_tap_in_pixels_lands_on_a_server_that_enlarges_small_pictures(
    server, dialect, size, resolution
):
    def taps_the_middle(handler):
        pictures = [x for x in parts(handler.server.bodies[-1]["messages"][-1]) if "text" not in x]
        says(TAPS[dialect](*(side // 2 for side in size_seen(pictures[-1]))))(handler)

    server.replies = [taps_the_middle]
    request = a_request(frame=frame(size=size), resolution=tuple(map(int, resolution.split("x"))))
    point = connect(server, dialect=dialect).start(request).result().action.point
    assert math.dist(point, (size[0] / 2, size[1] / 2)) <= 2


def ollama_lists(context, loaded):
    model = {"name": "Some-Model:latest", "model": "Some-Model:latest", "context_length": context}
    other = {"name": "other", "context_length": 100_000}
    return lambda handler: answers(200, {"models": [other, *[model] * loaded()]})(handler)


@pytest.mark.parametrize("dialect", ["mai-ui", "ui-tars", "gui-owl-1.5", "autoglm", "indexed"])
@pytest.mark.parametrize("loaded_at_first", [True, False])
def test_prompts_keep_within_a_context_that_ollama_would_cut_them_to(
    server, dialect, loaded_at_first
):
    server.pages["/api/ps"] = ollama_lists(4096, lambda: loaded_at_first or bool(server.bodies))
    reasoner, reply = connect(server, dialect=dialect), "I go back, as that seems best. " * 20
    for steps in (12, 5, 30):
        turns = (
            Turn(Action("type", text=reply), raw=reply, frame=frame(n % 3)) for n in range(steps)
        )
        reasoner.start(a_request(history=(*turns,))).result()
        body = server.bodies[-1]
        assert GOAL in str(body["messages"])
        assert tokens(body["messages"]) + min(body["max_tokens"], 1024) <= 4096


def test_a_larger_context_is_used_once_ollama_has_loaded_the_model(server):
    server.pages["/api/ps"] = ollama_lists(32_768, lambda: bool(server.bodies))
    reasoner = connect(server, dialect="ui-tars")
    turns = (Turn(Action("back"), raw="Action: press_back()", frame=frame(n)) for n in range(4))
    request = a_request(history=(*turns,))
    for _ in range(2):
        reasoner.start(request).result()
    first, second = (tokens(body["messages"]) for body in server.bodies)
    assert first < 4096 < second


def small_context(context, status, words, reply=None):
    def respond(handler):
        body = handler.server.bodies[-1]
        room = body["max_tokens"]
        fits = tokens(body["messages"]) + room <= context
        ((reply(room) if reply else says("Action: finish")) if fits else fails(status, words))(
            handler
        )

    return respond


@pytest.mark.parametrize(
    ("context", "status", "words"),
    [
        (4096, 400, "The request exceeds the model's context length."),
        (2048, 400, "context window exceeded"),
        (1536, 400, "context_length_exceeded"),
        (4096, 422, "Input and output together are too long for this model"),
        (4096, 400, "Too many tokens were requested"),
        (4096, 500, "Requested tokens exceed the available context"),
        (4096, 400, "输入长度超过了模型上限"),
    ],
)
def test_a_run_goes_on_where_the_prompt_and_the_replys_budget_do_not_fit(
    server, context, status, words
):
    server.replies = [small_context(context, status, words)]
    run = play("Look", connect(server, outage_timeout=0), agent="sequential")
    assert run.summary.outcome == "done"


def test_a_reply_that_the_lowered_budget_cuts_short_gets_the_prompts_room(server):
    def thinks(room):
        return says("Action: back") if room > 600 else streams(delta("length", reasoning="Hm"))

    server.replies = [small_context(3000, 400, "context length exceeded", thinks)]
    reasoner = connect(server)
    request = a_request(history=(Turn(Action("type", text="word " * 50)),) * 18)
    replies = [reasoner.start(request).result() for _ in range(2)]
    assert [reply.action for reply in replies] == [None, Action("back")]


@pytest.mark.parametrize(
    ("message", "headers"),
    [
        ("You exceeded your current quota. See https://help.example/error-code#token-limit", {}),
        ("Allocated quota exceeded. See https://help.example/error-code#rate-limit", {}),
        ("Quota of 60,000 tokens per minute exceeded", {}),
        ("TPM quota reached, try again in 20s", {}),
        ("每分钟配额已用完", {}),
        ("You exceeded your current quota", {"Retry_After": "0.001"}),
    ],
)
def test_a_quota_that_comes_back_in_a_minute_is_waited_for(server, monkeypatch, message, headers):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    error = {"message": message, "type": "insufficient_quota", "code": "insufficient_quota"}
    limited = answers(429, {"error": error}, **headers)
    assert ask(server, limited, limited, says("Action: back")).action == Action("back")
