"""`adb forward`. The proxy opens the port itself, so that its traffic cannot go round it."""

import threading
from contextlib import suppress

from mobile_explorer_core._attach.adb.link import Listener, Peer, Refusal, Upstream, ask
from mobile_explorer_core._attach.adb.phone_streams import PhoneStreams
from mobile_explorer_core._devices.adb_server import wire

VERBS = ("forward", "killforward", "killforward-all", "list-forward")
#: Agents open one or two.
_MOST_FORWARDS = 64


class Forwards:
    def __init__(self, upstream: Upstream, streams: PhoneStreams) -> None:
        self._upstream = upstream
        self._streams = streams
        self._open: dict[str, tuple[Listener, str]] = {}
        self._lock = threading.Lock()

    def answer(self, request: wire.HostRequest) -> bytes:
        with self._lock:
            match request.verb:
                case "list-forward":
                    rows = self._open.items()
                    serial = self._upstream.serial
                    return wire.okay("".join(f"{serial} {at} {to}\n" for at, (_, to) in rows))
                case "forward":
                    return self._add(request.argument)
                case "killforward" if request.argument not in self._open:
                    raise Refusal(f"listener '{request.argument}' not found")
                case "killforward":
                    self._open.pop(request.argument)[0].close()
                case _:
                    self.close()
        return wire.OKAY * 2

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][0].close()

    def _add(self, argument: str) -> bytes:
        local, _, remote = argument.removeprefix("norebind:").partition(";")
        kind, _, number = local.partition(":")
        if kind != "tcp" or not (number.isdecimal() and len(number) < 6 and remote):
            raise Refusal("an attached agent can forward only from tcp:PORT")
        if local in self._open and argument.startswith("norebind:"):
            raise Refusal("cannot rebind existing socket")
        if local in self._open:
            listener = self._open[local][0]
        elif len(self._open) >= _MOST_FORWARDS:
            raise Refusal(f"an attached agent can forward at most {_MOST_FORWARDS} ports")
        else:
            listener = self._listen(int(number))
        self._open[f"tcp:{listener.port}"] = (listener, remote)
        return wire.OKAY + (wire.OKAY if int(number) else wire.okay(str(listener.port)))

    def _listen(self, port: int) -> Listener:
        if port:
            # An earlier run of the agent, without us, may have left this very forward.
            with suppress(Refusal, OSError, EOFError):
                left = f"host-serial:{self._upstream.serial}:killforward:tcp:{port}"
                listed = self._upstream.query("host:list-forward")
                if f"{self._upstream.serial} tcp:{port} " in listed:
                    self._upstream.request(left).close()
        try:
            return Listener(self._serve, port)
        except (OSError, OverflowError) as error:
            raise Refusal(f"cannot bind listener: {error}") from error

    def _serve(self, client: Peer) -> None:
        if forward := self._open.get(f"tcp:{client.socket.getsockname()[1]}"):
            stream = self._streams.closed_port.stream(forward[1])
            self._streams.tunnel(client, ask(self._upstream.phone(), stream), stream)
