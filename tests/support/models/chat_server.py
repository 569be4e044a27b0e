"""A scripted OpenAI-compatible server on loopback."""

import json
import re
import select
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._settings.settings import Settings
from tests.support.models.model_requests import a_request, no_progress


def connect(server, **settings):
    reasoner = open_reasoner(Settings(model=server.url, **settings))
    reasoner.load(no_progress)
    return reasoner


def ask(server, *replies, **settings):
    server.replies = list(replies)
    return connect(server, **settings).start(a_request()).result()


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def says(*pieces, finish_reason="stop"):
    return streams(*(delta(content=piece) for piece in pieces), delta(finish_reason), "[DONE]")


def as_ollama(arguments, content="", reasoning=""):
    """As Ollama sends Qwen3-VL's reply: thinking apart, and `mobile_use` whole in `tool_calls`.

    `arguments` may be a function of the request's body.
    """

    def respond(handler):
        given = arguments(handler.server.bodies[-1]) if callable(arguments) else arguments
        function = {"name": "mobile_use", "arguments": json.dumps(given, ensure_ascii=False)}
        call = {"id": "call_1", "index": 0, "type": "function", "function": function}
        piece = partial(delta, role="assistant", content="")
        streams(
            *(piece(reasoning=word) for word in re.findall(r"\S+\s*", reasoning)),
            *(piece(content=word) for word in re.findall(r"\S+\s*", content)),
            piece(tool_calls=[call]),
            piece("tool_calls"),
            {"choices": [], "usage": {"prompt_tokens": 900, "completion_tokens": 40}},
            "[DONE]",
        )(handler)

    return respond


def event_stream(*events):
    data = (
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in events
    )
    return "".join(f"data: {each}\n\n" for each in data)


def streams(*events):
    return sends(event_stream(*events))


def sends(text, content_type="text/event-stream"):
    def respond(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", content_type)
        handler.end_headers()
        handler.wfile.write(text.encode())

    return respond


def answers(status, body, **headers):
    def respond(handler):
        data = json.dumps(body).encode()
        handler.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.send_header("Content-Type", "application/json")
        handler.end_headers()
        handler.wfile.write(data)

    return respond


def fails(status, message, **headers):
    return answers(status, {"error": {"message": message}}, **headers)


def lists(*names):
    return answers(200, {"data": [{"id": name} for name in names]})


def thinks_forever(handler):
    handler.server.thinking.set()
    if select.select([handler.connection], [], [], 30)[0]:
        handler.server.hung_up.set()


class ChatServer(ThreadingHTTPServer):
    """Answers from `replies` and `listings` in order, repeating the last of each."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.replies = [says("Action: back")]
        self.listings = [lists("some-model")]
        self.pages = {}
        """What else answers a GET, by its path."""
        self.bodies = []
        self.keys = []
        self.thinking = threading.Event()
        self.hung_up = threading.Event()
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path in self.server.pages:
            self.server.pages[self.path](self)
        else:
            self._play("/v1/models", self.server.listings)

    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.keys.append(self.headers["Authorization"])
        self._play("/v1/chat/completions", self.server.replies)

    def _play(self, path, script):
        if self.path != path:
            fails(404, "Not found")(self)
        else:
            (script.pop(0) if len(script) > 1 else script[0])(self)

    def log_message(self, *_):
        pass
