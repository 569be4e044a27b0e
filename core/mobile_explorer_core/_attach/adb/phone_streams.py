"""The streams that an agent opens to its phone: shells, file transfers and tunnels."""

import re
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import replace

from mobile_explorer_core._attach.adb import rpc_tunnel
from mobile_explorer_core._attach.adb.closed_port import DID_NOT_START, ClosedPort
from mobile_explorer_core._attach.adb.hand import Hand
from mobile_explorer_core._attach.adb.link import Line, Peer, Refusal, Upstream, ask, relay
from mobile_explorer_core._attach.adb.offer import Offer
from mobile_explorer_core._attach.adb.own_files import OwnFiles
from mobile_explorer_core._attach.adb.reading import Reading, is_plain_typing
from mobile_explorer_core._attach.adb.shell_lines import (
    joined,
    pipelines,
    read_line,
    starts_a_driver,
    without_dispensable_server,
    without_inputs,
)
from mobile_explorer_core._attach.adb.stream_filters import SyncRequests, TypedLines
from mobile_explorer_core._attach.heard.answers import Answer, rule_for
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb.service import LISTENING, MAIN_CLASS, STREAM
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.shell_line import LAST_STATUS

SLOT_IS_TAKEN = (
    "The agent starts an automation driver of its own, but Android has one slot for that, and "
    "--explore holds it. If the driver fails, attach without --explore."
)

_SERVER_LEFT_OUT = (
    "The agent's own server was not started on the phone, so that it sends all by the shell."
)
_SHELLS = ("", "sh", "/system/bin/sh", "su")
_READING_SERVICES = ("framebuffer", "jdwp", "track-jdwp", "track-app")
_STATUS_MARK = "MOBILE_EXPLORER_STATUS:"
#: A terminal lets these edit the line, which is then not what it seems.
_EDITING_KEYS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class PhoneStreams:
    def __init__(self, upstream: Upstream, inbox: Inbox) -> None:
        self.serve_dumps: Callable[[str], str] | None = None
        """Given a line that dumps the tree, the line to run in its place."""
        self.closed_port = ClosedPort(upstream)
        self._upstream = upstream
        self._inbox = inbox
        self._hand = Hand(upstream)
        self._files = OwnFiles(lambda path: inbox.asks and upstream.has_file(path))
        self._rpc = rpc_tunnel.RpcTunnel(inbox, self._hand)
        #: By service, whether the person has let the agent use it.
        self._tunnels: dict[str, bool] = {}
        #: A screenshot or a tree has been saved since the last input, so a file may be one.
        self._saved_look = False

    def serve(self, client: Peer, line: Line, service: str) -> None:
        self._inbox.claim_phone()
        name, _, words = service.partition(":")
        if shell := wire.parse_shell(service):
            self._shell(client, line, name, shell)
        elif name in ("abb", "abb_exec"):
            shell = _as_shell(name, words)
            self._command(client, line, "shell,v2,raw" if shell.v2 else "exec", shell, service)
        elif name == "tcp" or name.startswith("local"):
            service = self.closed_port.stream(service)
            server = ask(line.take(), service)
            client.send(wire.OKAY)
            self.tunnel(client, server, service)
        else:
            if name not in ("sync", *_READING_SERVICES):
                self._insist(client, f"adb {name[:60]}", f"use `adb {name[:60]}`")
            server = ask(line.take(), service)
            client.send(wire.OKAY)
            if name == "sync":
                self._sync(client, server)
            else:
                relay(client, server, self._claiming)

    def tunnel(self, client: Peer, server: Peer, service: str) -> None:
        if service == STREAM:
            with closing(Line(server, lambda: ask(self._upstream.phone(), service))) as line:
                self._rpc.serve(client, line)
            return
        named = f"a service on the phone ({service[:60]})"
        if self._inbox.asks and service not in self._tunnels:
            risk = f"talk to {named}, past every later approval"
            self._tunnels[service] = self._passes(client, Reading(acts=True, risk=risk))
        if not self._tunnels.get(service, True):
            server.close()
            return
        self._inbox.remark(
            "warning",
            f"The agent talks to {named}. An input sent that way is not recorded, and passes "
            "every breakpoint.",
        )
        relay(client, server, self._claiming)

    def _claiming(self, data: bytes) -> bytes:
        self._inbox.claim_phone()
        return data

    def _passes(self, client: Peer, reading: Reading) -> bool:
        """For what cannot be followed to its end."""
        offer = Offer(reading, client.has_hung_up)
        offer.finish()
        return self._is_let_through(offer)

    def _is_let_through(self, offer: Offer) -> bool:
        passes = not offer.reading.acts or offer.passes(self._inbox)
        self._hand.settle(offer.reading, passes)
        return passes

    def _insist(self, client: Peer, name: str, risk: str) -> None:
        """For what cannot be left out and still look done."""
        if not self._passes(client, Reading(acts=True, unknown=(name,), risk=risk)):
            raise Refusal("the person did not allow it")

    def _shell(self, client: Peer, line: Line, name: str, shell: wire.ShellRequest) -> None:
        if shell.line.strip() in _SHELLS:
            server = ask(line.take(), f"{name}:{shell.line}")
            client.send(wire.OKAY)
            relay(client, server, TypedLines(shell.v2, lambda texts: self._typed(client, texts)))
        elif self._inbox.asks and _is_better_in_parts(shell.line):
            client.send(wire.OKAY)
            self._in_parts(client, shell)
        else:
            self._command(client, line, name, shell)

    def _command(
        self, client: Peer, line: Line, name: str, shell: wire.ShellRequest, service: str = ""
    ) -> None:
        output = Output("packets" if shell.v2 else "none")
        offer, text = self._vetted(client, shell.line, output)
        service = service if service and text == shell.line else f"{name}:{text}"
        last = b""

        def keep(data: bytes) -> None:
            nonlocal last
            last = (last + data[-6:])[-6:]
            output.add(data)

        def end() -> None:
            output.whole = True
            offer.answered(output, _failure(shell, last))
            awaited = MAIN_CLASS in text and not text.rstrip().endswith("&")
            if awaited and not output.holds(LISTENING.encode()):
                self._inbox.remark("warning", DID_NOT_START)
            if not offer.reading.acts and (rule := rule_for(shell.line)):
                self._inbox.post(
                    Answer(shell.line, output, rule, last[-1] * shell.v2 if last else 0)
                )

        try:
            with self._inbox.slot.for_agent() if "tree" in offer.reading.kinds else nullcontext():
                server = ask(line.take(), service)
                client.send(wire.OKAY)
                relay(client, server, on_answer=keep, on_end=end)
        except Refusal as refusal:
            offer.finish(InputRefusedError(f"adb refused it: {refusal}"))
            raise
        finally:
            output.whole = True
            offer.finish(DisconnectedError("the connection dropped"))

    def _vetted(self, client: Peer, text: str, output: Output) -> tuple[Offer, str]:
        """Puts a line to the door, and gives the line to run. `output` is to get its answer."""
        reading = read_line(text, self._files, self._hand.finger)
        if self.serve_dumps and reading.unknown and starts_a_driver(text):
            self._inbox.remark("warning", SLOT_IS_TAKEN)
        offer = Offer(reading, client.has_hung_up)
        if not self._is_let_through(offer):
            text = without_inputs(text, self._files)
        elif "tree" in reading.kinds and self.serve_dumps:
            text = self.serve_dumps(text)
        elif starts_a_driver(text):
            self._inbox.slot.await_ours()
        looks = bool(reading.kinds & {"screenshot", "tree"})
        if looks or (self._saved_look and re.search(r"\bcat\b", text)):
            self._inbox.post(output)
        self._saved_look = looks or (self._saved_look and not reading.acts)
        return offer, self._with_our_services(text)

    def _with_our_services(self, text: str) -> str:
        if (without := without_dispensable_server(text)) != text:
            self._inbox.remark("info", _SERVER_LEFT_OUT)
        return self.closed_port.line(without)

    def _in_parts(self, client: Peer, shell: wire.ShellRequest) -> None:
        """So that each input is judged on the screen that it will meet."""
        status, answer = 0, b""
        for commands in pipelines(shell.line):
            if commands[0].joint == ("&&" if status else "||"):
                continue
            known = [
                replace(each, words=tuple(x.replace(LAST_STATUS, str(status)) for x in each.words))
                for each in commands
            ]
            offer, text = self._vetted(client, joined(known), output := Output("none"))
            try:
                data = self._upstream.shell(f"{text}; echo {_STATUS_MARK}$?")
                said, _, ending = data.rpartition(_STATUS_MARK.encode())
                if not ending.strip().isdigit():
                    raise EOFError
                output.add(said)
                status, answer = int(ending) % 256, answer + said
                offer.answered(output, _refusal(status))
            finally:
                output.whole = True
                offer.finish(DisconnectedError("the connection dropped"))
        client.send(wire.shell_answer(shell.v2, answer, status=status))

    def _typed(self, client: Peer, texts: list[str]) -> list[str]:
        """Lines for a shell that stays open. Nothing tells when such a command has ended."""
        self._inbox.claim_phone()
        vetted, queued = [], False
        for text in texts:
            reading = read_line(text, self._files, self._hand.finger)
            if _EDITING_KEYS.search(text):
                reading = replace(reading, acts=True, risk="run a line that holds control keys")
            # None of these lines runs until the last has been judged.
            reading = replace(reading, unseen=reading.unseen or (queued and not reading.lifts))
            moves_on = reading.unknown or not all(map(is_plain_typing, reading.actions))
            queued |= bool(moves_on or reading.unrecorded) or "sleep" in text
            if self._passes(client, reading):
                vetted.append(self._with_our_services(text))
            else:
                vetted.append(without_inputs(_EDITING_KEYS.sub("", text), self._files))
        return vetted

    def _sync(self, client: Peer, server: Peer) -> None:
        output: Output | None = None

        def end_pull() -> None:
            if output:
                output.whole = True

        def notice(tag: bytes, path: str) -> None:
            nonlocal output
            end_pull()
            output = Output("sync") if tag == b"RECV" and self._saved_look else None
            if output:
                self._inbox.post(output)
            if tag == b"SEND" and not self._files.may_write(path := path.rpartition(",")[0]):
                self._insist(client, "adb push", f"write {path[:200]} by `adb push`")

        requests = SyncRequests(notice)
        relay(client, server, requests, lambda x: output.add(x) if output else None, end_pull)


def _is_better_in_parts(line: str) -> bool:
    if not re.search(r"[;&|\n]", line):
        return False
    reading = read_line(line)
    return reading.unseen and len(pipelines(line)) > 1 and "unknown" not in reading.kinds


def _as_shell(name: str, words: str) -> wire.ShellRequest:
    """`abb` is `cmd` without a shell, and its words are parted by nulls."""
    quoted = ("'" + word.replace("'", r"'\''") + "'" for word in words.split("\0"))
    return wire.ShellRequest(" ".join(["cmd", *quoted]), v2=name == "abb")


def _failure(shell: wire.ShellRequest, last: bytes) -> DeviceError | None:
    """Only the second version of the shell protocol tells how a command ended."""
    if not shell.v2:
        return None
    if last[:5] != wire.packet(wire.EXIT, b"\0")[:5]:
        return DisconnectedError("the connection dropped")
    return _refusal(last[5])


def _refusal(status: int) -> DeviceError | None:
    return InputRefusedError(f"The command ended with status {status}.") if status else None
