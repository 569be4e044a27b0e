"""A stand-in for the model in the tutorial on attaching: python docs/examples/model.py [PORT]

It is a few rules behind the OpenAI chat API. Like a model, it knows only what its prompt says.
"""

import json
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

#: What it tries when no control is named in the goal, the nearest to dark theme first.
HUNCHES = ("Display", "Settings")


def reply_to(prompt):
    goal, _, listing = prompt.partition("Controls:")
    goal, lines = goal.casefold(), [line.strip() for line in listing.splitlines()]
    for line in filter(None, lines):
        name, _, state = line.removesuffix(")").partition(" (")
        if name.casefold() in goal:
            return "done" if state and f"turn {state} " in goal else f"tap {name}"
    return next((f"tap {each}" for each in HUNCHES if each in lines), "done")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = request["messages"][-1]["content"]
        prompt = content if isinstance(content, str) else content[0]["text"]
        message = {"role": "assistant", "content": reply_to(prompt)}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server, suppress(KeyboardInterrupt):
        print(f"Serving at http://localhost:{port}/v1")
        server.serve_forever()
