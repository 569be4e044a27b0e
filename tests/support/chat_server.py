"""A scripted OpenAI-compatible server on loopback."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def says(*pieces, finish_reason="stop"):
    return streams(*(delta(content=piece) for piece in pieces), delta(finish_reason), "[DONE]")


def streams(*events):
    def respond(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        for event in events:
            data = event if isinstance(event, str) else json.dumps(event)
            handler.wfile.write(f"data: {data}\n\n".encode())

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

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = [says("Action: back")]
        self.listings = [lists("some-model")]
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
