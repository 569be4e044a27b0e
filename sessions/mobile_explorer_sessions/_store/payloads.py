"""Events as the JSON that is stored."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic_core import PydanticSerializationError

from mobile_explorer_core._record.events import Event

Payload = dict[str, Any]

#: How the notes of version 1 began that told of a drop which was no problem.
_INTENDED_DROPS = ("The phone was moved on during the pause", "A person", "An input meant for an")


def _say_in_fields(event: Payload) -> Payload:
    """Version 1 left the driver, and whether a drop was intended, to be read from other things."""
    if event["type"] == "noted" and event["kind"] == "dropped":
        return event | {"intended": event["message"].startswith(_INTENDED_DROPS)}
    if event["type"] != "run_started" or event["model"].get("dialect", "indexed"):
        return event
    kind = "command" if event.get("attached") else "import" if event.get("inferred") else "script"
    unavailable = {"fork": "Its agent cannot be started from here."} | event.get("unavailable", {})
    return event | {"driver": kind, "unavailable": unavailable}


#: The first turns a payload of version 1 into one of version 2, and so on. Add one whenever an
#: event changes in a way that a default value cannot cover.
UPGRADERS: list[Callable[[Payload], Payload]] = [_say_in_fields]

_EVENT: TypeAdapter[Event] = TypeAdapter(Event, config=ConfigDict(ser_json_inf_nan="strings"))


def current_version() -> int:
    return len(UPGRADERS) + 1


def dump(event: Event) -> str:
    try:
        return _EVENT.serializer.to_json(event, warnings=False).decode()
    except PydanticSerializationError:
        # Half a surrogate pair, as in a reply that was cut short, has no UTF-8 form.
        text = json.dumps(asdict(event), ensure_ascii=False, default=str)
        return text.encode(errors="replace").decode()


def load(payload: str, version: int | None = None) -> Event:
    """Raises ValueError if it is not an event."""
    if version is not None and version <= len(UPGRADERS):
        try:
            fields = json.loads(payload)
            for upgrade in UPGRADERS[version - 1 :]:
                fields = upgrade(fields)
        except (LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError("not an event of its version") from error
        payload = json.dumps(fields)
    event: Event = _EVENT.validator.validate_json(payload)
    return event
