"""uiautomator2's calls, which reach the phone as HTTP inside an adb stream."""

import http.client
import io
import json
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from mobile_explorer_core._attach.adb.hand import Hand
from mobile_explorer_core._attach.adb.link import Line, Peer
from mobile_explorer_core._attach.adb.offer import Offer
from mobile_explorer_core._attach.adb.reading import Reading
from mobile_explorer_core._attach.heard.answers import DEVICE_INFO, Answer
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._basics.errors import DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.meaning import READ, Meaning, meaning_of_call
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._wire.loose_json import parsed

#: A call is a few numbers, or some text to paste.
_MAX_CALL_BYTES = 4_000_000
_MAX_LINE_BYTES = 8192


@dataclass(frozen=True, slots=True)
class _Head:
    data: bytes
    headers: http.client.HTTPMessage

    @property
    def length(self) -> int | None:
        length = self.headers.get("Content-Length", "").strip()
        return int(length) if length.isdecimal() and len(length) < 12 else None


class RpcTunnel:
    def __init__(self, inbox: Inbox, hand: Hand) -> None:
        self._inbox = inbox
        self._hand = hand
        self._clipboard: str | None = None

    def serve(self, client: Peer, line: Line) -> None:
        try:
            while self._serve_call(client, line):
                pass
        except (wire.ProtocolError, http.client.HTTPException) as error:
            self._inbox.remark("warning", f"A call to uiautomator2 was refused: {error}.")
            client.send(_response("400 Bad Request", {"error": str(error)}))

    def _serve_call(self, client: Peer, line: Line) -> bool:
        """Whether the connection can take another."""
        head = _read_head(client)
        if "Origin" in head.headers:
            raise wire.ProtocolError("it came from a web page")
        if b"?" in head.data.partition(b"\n")[0]:
            raise wire.ProtocolError("a call belongs in the body, and not in the address")
        if "Transfer-Encoding" in head.headers or (head.length or 0) > _MAX_CALL_BYTES:
            raise wire.ProtocolError(f"its length must be stated, and under {_MAX_CALL_BYTES:,}")
        body = wire.read_exactly(client.stream, head.length or 0)
        call = _parsed(body) if body else {}
        method, params = str(call.get("method", "")), call.get("params")
        meaning = meaning_of_call(method, params, self._clipboard) if body else READ
        match method, params:
            case "setClipboard", [_, str(text)]:
                self._clipboard = text
        self._inbox.claim_phone()
        offer = Offer(reading := self._read(method, params, meaning), client.has_hung_up)
        passes = not reading.acts or offer.passes(self._inbox)
        self._hand.settle(reading, passes)
        if not passes:
            done = {"jsonrpc": "2.0", "id": call.get("id"), "result": True}
            client.send(_response("200 OK", done))
            return True
        output = Output("rpc")
        if meaning.kind in ("screenshot", "tree"):
            self._inbox.post(output)
        try:
            with closing(line.take()) as server:
                server.send(head.data + body)
                reusable = _pass_answer(server, client, output)
            # A named key reports failure whenever the screen does not change.
            refused = reading.acts and method != "pressKey" and output.result() is False
            offer.answered(output, InputRefusedError("The phone refused it.") if refused else None)
        finally:
            output.whole = True
            offer.finish(DisconnectedError("the connection dropped"))
        self._inbox.slot.service_runs = True
        if method == "deviceInfo":
            self._inbox.post(Answer(method, output, DEVICE_INFO))
        return reusable

    def _read(self, method: str, params: object, meaning: Meaning) -> Reading:
        name, finger = f"uiautomator2's {method[:60]}", self._hand.finger
        if meaning.touch:
            earlier, gesture = finger.start, finger.feed(meaning.touch)
            lands = None if finger.start is earlier else finger.start
            actions = (gesture,) if gesture else ()
            return Reading(actions, bool(gesture or lands), lands=lands, lifts=bool(gesture))
        if meaning.kind != "unknown":
            acts = meaning.kind == "input"
            unrecorded = (name,) if acts and not meaning.actions else ()
            return Reading(
                meaning.actions, acts, unrecorded=unrecorded, focus_use=meaning.focus_use
            )
        selector, guesses = _by_selector(method, params)
        risk = f"call {name}"
        return Reading(acts=True, unknown=(name,), guesses=guesses, risk=risk, selector=selector)


def _by_selector(method: str, params: object) -> tuple[dict[str, Any] | None, tuple[Action, ...]]:
    match method, params:
        case "click" | "clickAndWaitForNewWindow", [dict(selector)] | [dict(selector), int()]:
            return selector, (Action("tap"),)
        case "longClick", [dict(selector)]:
            return selector, (Action("long_press"),)
        case "setText", [dict(selector), str(text)]:
            return selector, (Action("tap"), Action("type", text=text, clear=True))
        case "clearTextField", [dict(selector)]:
            return selector, (Action("tap"), Action("type", clear=True))
    return None, ()


def _pass_answer(server: Peer, client: Peer, output: Output) -> bool:
    head = _read_head(server)
    client.send(head.data)
    left = head.length
    while left != 0 and (data := server.receive()):
        output.add(data)
        client.send(data)
        left = left and max(0, left - len(data))
    return left == 0 and head.headers.get("Connection", "").lower() != "close"


def _read_head(peer: Peer) -> _Head:
    lines: list[bytes] = []
    while not lines or lines[-1].strip():
        if not (line := peer.stream.readline(_MAX_LINE_BYTES)):
            raise EOFError
        lines.append(line)
        if len(lines) > 100 or not line.endswith(b"\n") or b"HTTP/" not in lines[0]:
            raise wire.ProtocolError("it is not HTTP, or its headers are too long")
    return _Head(b"".join(lines), http.client.parse_headers(io.BytesIO(b"".join(lines[1:]))))


def _parsed(body: bytes) -> dict[str, Any]:
    """What cannot be read is refused, since the phone might still find an input in it."""
    if not isinstance(call := parsed(body), dict):
        raise wire.ProtocolError("it is not one JSON object")
    return call


def _response(status: str, content: object) -> bytes:
    body = json.dumps(content)
    head = f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()
