"""The streams that an agent opens to its phone: shells, file transfers and tunnels."""

import io
import re
from collections.abc import Callable
from contextlib import closing, suppress

from mobile_explorer_core._attach.adb import rpc_tunnel
from mobile_explorer_core._attach.adb.link import Line, Peer, Refusal, Upstream, ask, relay
from mobile_explorer_core._attach.adb.offer import Offer, not_understood
from mobile_explorer_core._attach.adb.shell_lines import Reading, read_line, without_inputs
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb_server import wire

_SHELLS = ("", "sh", "/system/bin/sh", "su")
#: A shell's commands are a line each, and adb's own limit for one is this.
_MAX_LINE_BYTES = wire.MAX_MESSAGE


class PhoneStreams:
    def __init__(self, upstream: Upstream, inbox: Inbox) -> None:
        self.serve_dumps: Callable[[str], str] | None = None
        """Given a line that dumps the tree, the line to run in its place."""
        self._upstream = upstream
        self._inbox = inbox
        self._rpc = rpc_tunnel.RpcTunnel(inbox)
        #: A screenshot or a tree has been saved since the last input, so a file may be one.
        self._saved_look = False

    def serve(self, client: Peer, line: Line, service: str) -> None:
        self._inbox.claim_phone()
        name, _, words = service.partition(":")
        if shell := wire.parse_shell(service):
            self._shell(client, line, name, shell)
        elif name in ("abb", "abb_exec"):
            shell = _as_shell(name, words)
            self._shell(client, line, "shell,v2,raw" if shell.v2 else "exec", shell, service)
        else:
            server = ask(line.take(), service)
            client.send(wire.OKAY)
            if name == "sync":
                self._sync(client, server)
            else:
                self.tunnel(client, server, service)

    def tunnel(self, client: Peer, server: Peer, service: str) -> None:
        if service == rpc_tunnel.SERVICE:
            with closing(Line(server, lambda: ask(self._upstream.phone(), service))) as line:
                self._rpc.serve(client, line)
            return
        if service.startswith(("tcp:", "local")):
            self._inbox.remark(
                "warning",
                f"The agent talks to a service on the phone ({service[:60]}). An input sent that "
                "way is not recorded, and passes every breakpoint.",
            )
        else:
            self._inbox.remark("info", not_understood(service.partition(":")[0][:60]))
        relay(client, server, self._claiming)

    def _claiming(self, data: bytes) -> bytes:
        self._inbox.claim_phone()
        return data

    def _shell(
        self, client: Peer, line: Line, name: str, shell: wire.ShellRequest, service: str = ""
    ) -> None:
        if shell.line.strip() in _SHELLS:
            server = ask(line.take(), f"{name}:{shell.line}")
            client.send(wire.OKAY)
            relay(client, server, TypedLines(shell.v2, lambda text: self._typed(client, text)))
            return
        reading = self._read(shell.line)
        offer = Offer(
            reading.actions, reading.guesses, ", ".join(reading.unknown), client.has_hung_up
        )
        service = service or f"{name}:{shell.line}"
        if reading.acts and not offer.passes(self._inbox):
            service = f"{name}:{without_inputs(shell.line)}"
        elif "tree" in reading.kinds and self.serve_dumps:
            service = f"{name}:{self.serve_dumps(shell.line)}"
        looks = bool(reading.kinds & {"screenshot", "tree"})
        output = Output("packets" if shell.v2 else "none")
        if looks or (self._saved_look and re.search(r"\bcat\b", shell.line)):
            self._inbox.post(output)
        self._saved_look = looks or (self._saved_look and not reading.acts)
        last = b""

        def keep(data: bytes) -> None:
            nonlocal last
            last = (last + data[-6:])[-6:]
            output.add(data)

        try:
            server = ask(line.take(), service)
            client.send(wire.OKAY)
            relay(
                client,
                server,
                on_answer=keep,
                on_end=lambda: offer.answered(output, _failure(shell, last)),
            )
        except Refusal as refusal:
            offer.finish(InputRefusedError(f"adb refused it: {refusal}"))
            raise
        finally:
            offer.finish(DisconnectedError("the connection dropped"))

    def _typed(self, client: Peer, text: str) -> str:
        """A line for a shell that stays open. Nothing tells when such a command has ended."""
        self._inbox.claim_phone()
        reading = self._read(text)
        offer = Offer(
            reading.actions, reading.guesses, ", ".join(reading.unknown), client.has_hung_up
        )
        offer.finish()
        return without_inputs(text) if reading.acts and not offer.passes(self._inbox) else text

    def _read(self, line: str) -> Reading:
        reading = read_line(line)
        # An input with no action is noted by the run, each time that it passes.
        for name in reading.unknown if reading.actions or not reading.acts else ():
            self._inbox.remark("info", not_understood(name))
        return reading

    def _sync(self, client: Peer, server: Peer) -> None:
        output: Output | None = None

        def notice_pull(data: bytes) -> bytes:
            nonlocal output
            if data.startswith(b"RECV"):
                output = Output("sync") if self._saved_look else None
                if output:
                    self._inbox.post(output)
            return data

        relay(client, server, notice_pull, lambda data: output.add(data) if output else None)


class TypedLines:
    """Lets what is written to an open shell through a whole line at a time."""

    def __init__(self, v2: bool, vet: Callable[[str], str]) -> None:
        self._v2 = v2
        self._vet = vet
        self._unread = self._unfinished = b""

    def __call__(self, data: bytes) -> bytes:
        if not self._v2:
            return self._lines(data)
        stream, passed = io.BytesIO(self._unread + data), []
        self._unread = stream.getvalue()
        try:
            with suppress(EOFError):
                while True:
                    kind, content = wire.read_packet(stream)
                    self._unread = stream.getvalue()[stream.tell() :]
                    if kind == wire.CLOSE_STDIN and self._unfinished:
                        passed.append(wire.packet(wire.STDIN, self._lines(b"\n")))
                    if kind != wire.STDIN or (content := self._lines(content)):
                        passed.append(wire.packet(kind, content))
        except wire.ProtocolError as error:
            raise Refusal(str(error)) from error
        return b"".join(passed)

    def _lines(self, data: bytes) -> bytes:
        *lines, self._unfinished = re.split(rb"\r\n?|\n", self._unfinished + data)
        if len(self._unfinished) > _MAX_LINE_BYTES:
            raise Refusal("the line is too long")
        texts = (line.decode(errors="surrogateescape") for line in lines)
        return "".join(f"{self._vet(text)}\n" for text in texts).encode(errors="surrogateescape")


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
    return InputRefusedError(f"The command ended with status {last[5]}.") if last[5] else None
