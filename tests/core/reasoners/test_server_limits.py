import pytest

from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._record.request import Turn
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._wire.apis.chat import chat_message
from tests.support.models.chat_server import ask, connect, delta, fails, says, streams
from tests.support.models.model_requests import a_request, frame, pictures_of

BACK = Action("back")


def refuses(unfit, status, words, reply="Action: back"):
    def respond(handler):
        (fails(status, words) if unfit(handler.server.bodies[-1]) else says(reply))(handler)

    return respond


def pictures_in(messages):
    lists = (each["content"] for each in messages if isinstance(each["content"], list))
    return [part for parts in lists for part in parts if part["type"] == "image_url"]


@pytest.mark.parametrize(
    ("most", "status", "words"),
    [
        (1, 400, "At most 1 image(s) may be provided in one request."),
        (2, 422, "Too many images: 5 were sent, the maximum is 2"),
        (1, 500, "this model only supports one image while more than one image requested"),
        (1, 500, "Image count 2 exceeds limit 1 per request."),
        (3, 413, "Request Entity Too Large"),
        (1, 400, "Requête invalide"),
    ],
)
def test_old_pictures_are_left_out(server, most, status, words):
    reply = "Action: press_back()"
    server.replies = [
        refuses(lambda body: len(pictures_in(body["messages"])) > most, status, words, reply)
    ]
    reasoner = connect(server, dialect="ui-tars")
    request = a_request(history=tuple(Turn(BACK, raw=reply, frame=frame(n)) for n in range(1, 5)))
    everything = pictures_in(map(chat_message, reasoner.prompt(request).messages))
    assert reasoner.start(request).result().action == BACK
    assert pictures_in(server.bodies[-1]["messages"]) == everything[-most:]
    # From now on, the prompt that is recorded is the one that is sent, at the first attempt.
    assert len(pictures_of(reasoner.prompt(request))) == most
    server.bodies.clear()
    assert (reasoner.start(request).result().action, len(server.bodies)) == (BACK, 1)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("temperature", "Temperature is fixed for this model"),
        ("stream_options", "Unknown field: include_usage"),
        ("stream", "Streaming is not supported"),
        ("max_tokens", "Unknown parameter: max_tokens"),
        ("grammar", "Extra inputs are not permitted"),
    ],
)
def test_an_option_is_left_out_however_it_is_refused(server, option, words):
    assert ask(server, refuses(lambda body: option in body, 400, words)).action == BACK
    assert len(server.bodies) == 2


def test_the_bound_on_a_reply_goes_by_the_name_that_the_server_wants(server):
    words = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    assert ask(server, refuses(lambda body: "max_tokens" in body, 400, words)).action == BACK
    assert server.bodies[-1]["max_completion_tokens"] == 4096


@pytest.mark.parametrize(
    "words",
    [
        "Range of max_tokens should be [1, 2048]",
        "The maximum context length is 4096. You asked for 5000 (904 + 4096 in the completion)",
    ],
)
def test_a_server_with_less_room_gets_a_lower_bound(server, words):
    assert ask(server, refuses(lambda body: body["max_tokens"] > 2048, 400, words)).action == BACK
    assert server.bodies[-1]["max_tokens"] == 2048


def test_without_a_system_role_the_user_gives_the_instructions(server):
    picky = refuses(lambda body: len(body["messages"]) > 1, 400, "System role not supported")
    assert ask(server, picky).action == BACK
    assert "You operate" in server.bodies[-1]["messages"][0]["content"][0]["text"]


def test_a_guess_that_does_not_help_is_forgotten(server):
    server.replies = [fails(400, "No"), fails(400, "Still no"), says("Action: back")]
    reasoner = connect(server)
    with pytest.raises(ReasonerError, match="Still no"):
        reasoner.start(a_request()).result()
    assert reasoner.start(a_request()).result().action == BACK
    assert ["grammar" in body for body in server.bodies] == [True, False, True]


@pytest.mark.parametrize(
    ("tokens", "settings", "ends"),
    [
        (1500, {}, True),
        (1500, {"reply_tokens": 1000}, False),
        (1500, {"context_size": 2048}, False),
        (9000, {"reply_tokens": 10_000, "context_size": 16_384}, True),
    ],
)
def test_a_reply_may_grow_as_far_as_the_settings_allow(server, tokens, settings, ends):
    def thinks(handler):
        room = handler.server.bodies[-1]["max_tokens"]
        end = delta("stop", content="Action: back") if room > tokens else delta("length")
        streams(delta(reasoning="word " * min(room, tokens)), end)(handler)

    reply = ask(server, thinks, **settings)
    assert (reply.action == BACK, "reply_tokens" in reply.problem) == (ends, not ends)
