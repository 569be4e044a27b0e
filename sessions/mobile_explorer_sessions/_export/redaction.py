"""A copy of a run that keeps its structure, times and problems, and none of its content.

Private text cannot be recognised, and a PIN is only a row of points. So nothing is searched for:
the copy is built from the fields listed here, and a field that is added later is left out.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from PIL import Image

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._record.tape import without_tape
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions._export.run import Progress, Run, jpeg

T = TypeVar("T")

#: By class, the fields that are copied as they are. So is any `Literal`, which can hold only our
#: own words. Points, bounds, indices, scores and hashes are left out on purpose: they tell which
#: key was pressed, or confirm a guess.
SAFE_FIELDS = {
    "BaseEvent": "seq step time wall",
    "RunStarted": "versions virtual_time fork_step untimed",
    "HintsChosen": "hints routes",
    "ModelAnswered": "seconds followed_hint asked cancelled",
    "CandidatesRanked": "depth taps",
    "ProbeStarted": "by_person",
    "ProbeFinished": "depth",
    "RollbackFinished": "restored",
    "SideEffectFound": "undone",
    "Noted": "intended",
    "DeviceInfo": "listened_to real",
    "ModelInfo": "dialect simulated takes_routes",
    "ScreenRef": "size controls protected",
    "Hold": "seconds",
    "Action": "seconds clear submit taps success stop_short sensitive hold",
    "Verdict": "same distance delta tree pixels",
    "Usage": "prompt_tokens cached_tokens image_tokens reply_tokens "
    "encode_seconds prefill_seconds decode_seconds",
    "Element": "index",
    "WeighedHint": "depth",
    "Alignment": "distance kept",
    "PromptPart": "message",
    "RecordedRequest": "shared_turns",
    "Problem": "seq step kind",
    "RunVerdict": "passed",
}


def redact(run: Run, progress: Progress) -> Run:
    run = replace(run, state=fold(map(without_tape, run.state.events)))
    copy, redactor = MemorySink(), _Redactor()
    blank = jpeg(Image.new("RGB", (9, 20), "gray"))
    for event, blobs in run.with_new_blobs(progress):
        for sha, kind in blobs:
            data = kind.dump(redactor.copy(kind.load(run.blobs, sha))) if kind else blank
            redactor.renamed[sha] = hashlib.sha256(data).hexdigest()
            copy.put(redactor.renamed[sha], data)
        copy.append(redactor.copy(event))
    return Run(
        fold(copy.events),
        copy,
        redacted=True,
        live=run.live,
        verdict=redactor.copy(run.verdict),
        problems=redactor.copy(run.problems),
    )


class _Redactor:
    def __init__(self) -> None:
        self.renamed: dict[str, str] = {}
        """The name of each blob's copy."""
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)

    def copy(self, value: T) -> T:
        return cast(T, self._emptied(value))

    def _emptied(self, value: Any) -> Any:
        """Of the same shape. Text becomes MASK, as that there was an error or a reply is safe."""
        if is_dataclass(value):
            made: Any = type(value)
            kept = {each.name: self._field(value, each) for each in fields(value) if each.init}
            return replace(made(**kept), **self._stand_ins(value))
        if isinstance(value, str):
            return self.renamed.get(value, value and MASK)
        if isinstance(value, tuple | list):
            return type(value)(map(self._emptied, value))
        return type(value)()

    def _field(self, owner: Any, field: Field[Any]) -> Any:
        value = getattr(owner, field.name)
        if _is_safe(owner.__class__, field.name, value):
            return value
        if field.default is MISSING or _has_structure(value):
            return self._emptied(value)
        return field.default

    def _stand_ins(self, original: object) -> dict[str, Any]:
        """For fields of which a part is safe."""
        match original:
            case ev.ScreenRef():
                screen = self._numbered("Screen", original.key)
                app = original.package and self._numbered("App", original.package)
                return {"key": screen, "title": screen, "package": app}
            case ev.RunStarted():
                return {"settings": _safe_settings(original.settings)}
            case ev.SettingsChanged():
                return {"changes": _safe_settings(original.changes)}
            case ModelInfo() if "://" not in original.name:
                return {"name": original.name}
        return {}

    def _numbered(self, what: str, name: str) -> str:
        numbers = self._numbers[what]
        return f"{what} {numbers.setdefault(name, len(numbers) + 1)}"


def _has_structure(value: object) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_has_structure, value))
    return isinstance(value, str) or is_dataclass(value)


def _is_safe(owner: type, name: str, value: object) -> bool:
    listed, literals = _safe_in(owner)
    return name in listed or (isinstance(value, str | int) and value in literals[name])


@cache
def _safe_in(owner: type) -> tuple[set[str], dict[str, set[object]]]:
    listed = {name for cls in owner.__mro__ for name in SAFE_FIELDS.get(cls.__name__, "").split()}
    return listed, {name: set(_literals(hint)) for name, hint in get_type_hints(owner).items()}


def _literals(hint: object) -> Iterator[object]:
    for each in get_args(hint):
        yield from [each] if get_origin(hint) is Literal else _literals(each)


def _safe_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Our own numbers and switches. Rules name labels, and a `Recorder` may store anything."""
    return {
        name: value
        for name, value in settings.items()
        if name in Settings.model_fields
        and (name == "agent" or isinstance(value, int | float) or _are_switches(name, value))
    }


def _are_switches(name: str, value: object) -> bool:
    flags = isinstance(value, dict) and all(isinstance(each, bool) for each in value.values())
    return name == "switches" and flags
