"""The adb server that the agent sees: the real one, with a single phone and no way to kill it."""

import re
import time
from contextlib import closing
from functools import cached_property

from mobile_explorer_core._attach.adb import forwards
from mobile_explorer_core._attach.adb.link import Line, Listener, Peer, Refusal, Upstream, relay
from mobile_explorer_core._attach.adb.listings import only_of
from mobile_explorer_core._attach.adb.phone_streams import PhoneStreams
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._devices.adb_server import wire

#: With these, a pulled screenshot or tree would pass compressed.
_COMPRESSING = "sendrecv_v2"
_LISTS = ("devices", "devices-l")
#: Requests that concern the server, and no one phone.
_OF_THE_SERVER = ("version", "host-features", "server-status", "mdns", "pair", "connect")
_TRACKING_SECONDS = 0.5


class AdbProxy:
    def __init__(self, upstream: Upstream, inbox: Inbox) -> None:
        self.streams = PhoneStreams(upstream, inbox)
        self._upstream = upstream
        self._inbox = inbox
        self._forwards = forwards.Forwards(upstream, self.streams)
        self._listener = Listener(self._serve)
        self.port = self._listener.port

    def close(self) -> None:
        self._listener.close()
        self._forwards.close()

    @cached_property
    def _version(self) -> str:
        """Kept, like the features, since `adb` asks for both before every command."""
        return self._upstream.query("host:version")

    @cached_property
    def _features(self) -> str:
        features = self._upstream.query(f"host-serial:{self._upstream.serial}:features").split(",")
        return ",".join(each for each in features if not each.startswith(_COMPRESSING))

    def _serve(self, client: Peer) -> None:
        try:
            text = wire.read_message(client.stream)
            if (request := wire.parse_host(text)) is None:
                raise Refusal("unknown host service")
            self._check_phone(text, request)
            if request.switches:
                self._serve_phone(client, request)
            else:
                self._serve_host(client, request, text)
        except wire.ProtocolError as error:
            self._inbox.remark("warning", f"The adb proxy refused a request. {error}")
            client.send(wire.fail(str(error)))
        except Refusal as refusal:
            client.send(wire.fail(str(refusal)))

    def _serve_phone(self, client: Peer, request: wire.HostRequest) -> None:
        upstream = self._upstream
        if request.verb == "tport":
            server = upstream.request(f"host:tport:serial:{upstream.serial}")
            accepted = wire.OKAY + wire.read_exactly(server.stream, 8)
        else:
            server, accepted = upstream.phone(), wire.OKAY
        with closing(Line(server, upstream.phone)) as line:
            client.send(accepted)
            service = wire.read_message(client.stream)
            # The server takes its own requests on this socket too, `host:kill` among them.
            if again := wire.parse_host(service):
                self._check_phone(service, again)
                self._serve_host(client, again, service)
            elif service.startswith("host"):
                raise Refusal("unknown host service")
            else:
                self.streams.serve(client, line, service)

    def _serve_host(self, client: Peer, request: wire.HostRequest, text: str) -> None:
        upstream, verb = self._upstream, request.verb
        if verb == "kill" or text.endswith(":kill"):
            self._inbox.remark(
                "info", "The agent asked adb's server to end. That was not passed on."
            )
            client.send(wire.OKAY)
        elif request.switches:
            raise Refusal("a phone has been chosen already")
        elif verb in forwards.VERBS:
            client.send(self._forwards.answer(request))
        elif verb in _LISTS:
            client.send(wire.okay(only_of(upstream.serial, upstream.query(f"host:{verb}"))))
        elif verb.startswith("track-devices"):
            self._track(client, verb)
        elif verb == "mdns" and request.argument == "services":
            client.send(wire.okay(""))
        elif verb == "features":
            client.send(wire.okay(self._features))
        elif verb == "version":
            client.send(wire.okay(self._version))
        elif verb == "disconnect" or verb.startswith("reconnect"):
            self._inbox.remark("info", f"The agent's `adb {verb}` was not passed on.")
            client.send(wire.okay(""))
        else:
            of_server = verb in _OF_THE_SERVER
            asked = f"{verb}:{request.argument}" if request.argument else verb
            server = upstream.request(
                f"host:{asked}" if of_server else f"host-serial:{upstream.serial}:{asked}"
            )
            client.send(wire.OKAY)
            # Nothing more goes up: the server would read it as a request that we had not seen.
            relay(client, server, on_request=lambda data: b"")

    def _track(self, client: Peer, verb: str) -> None:
        # A listing in protocol buffers comes only as the first message of a tracking.
        asked = f"host:{verb if 'proto' in verb else verb.removeprefix('track-')}"

        def listing() -> str:
            return only_of(self._upstream.serial, self._upstream.query(asked), verb)

        told = listing()
        client.send(wire.okay(told))
        while not client.has_hung_up():
            time.sleep(_TRACKING_SECONDS)
            if (now := listing()) != told:
                client.send(wire.message(told := now))

    def _check_phone(self, text: str, request: wire.HostRequest) -> None:
        """Another phone is neither ours to give nor in the record."""
        serial, named = self._upstream.serial, request.serial
        if by_id := re.match(r"host[-:]transport-id:(\d+)", text):
            listed = only_of(serial, self._upstream.query("host:devices-l"))
            named = serial if f"transport_id:{by_id[1]}" in listed.split() else f"id {by_id[1]}"
        # adb lets a phone on Wi-Fi be named without its port.
        if named and named not in (serial, serial.rpartition(":")[0]):
            self._inbox.remark(
                "warning",
                f"The agent asked for the phone '{named[:60]}', but this run is attached to "
                f"'{serial}'. Give the agent that serial, or choose its phone with --device.",
            )
            raise Refusal(f"device '{named}' not found")
