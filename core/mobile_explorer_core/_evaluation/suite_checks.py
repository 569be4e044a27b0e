"""What a task requires of the screen, the answer or the virtual phone's true state."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.interface.app_names import find_package
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._language.words import folded
from mobile_explorer_core._screens.screen import Screen

Scalar = bool | int | float | str
#: Every app's saved data, by the app's key.
Saved = Mapping[str, dict[str, Any]]

_KINDS = ("text", "no_text", "switch", "app", "answer", "state")
#: Each option, and the kind of check that it belongs to.
_OPTIONS = {"on": "switch", **dict.fromkeys(("equals", "where", "containing", "count"), "state")}


class Table(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        str_max_length=2000,
        coerce_numbers_to_str=True,
    )


class Check(Table):
    """One requirement. Text is compared without regard to case or spacing."""

    text: str | None = Field(None, pattern=r"\S")
    no_text: str | None = Field(None, pattern=r"\S")
    switch: str | None = Field(None, pattern=r"\S")
    on: bool | None = None
    app: str | None = Field(None, pattern=r"\S")
    answer: str | tuple[str, ...] | None = None
    """What the answer must contain as whole words. Of several, any will do."""
    state: str | None = None
    """`app.key` in the virtual phone's saved data."""
    equals: Scalar | None = None
    where: dict[str, Scalar] | str | None = None
    containing: dict[str, str] | None = None
    count: int | None = Field(None, ge=0)
    """How many items of a list match. Left out, at least one must."""

    @model_validator(mode="after")
    def _is_one_check(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            raise ValueError(f"give exactly one of {', '.join(_KINDS)}")
        for option, kind in _OPTIONS.items():
            if getattr(self, option) is not None and kinds != [kind]:
                raise ValueError(f"'{option}' goes only with '{kind}'")
        if self.switch and self.on is None:
            raise ValueError("a switch needs 'on = true' or 'on = false'")
        if self.answer is not None and not (self._answers and all(self._answers)):
            raise ValueError("'answer' is empty")
        return self

    def describe(self) -> str:
        """As a suite file would have it."""
        given = self.model_dump(mode="json", exclude_none=True).items()
        return ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given)

    @property
    def _answers(self) -> list[str]:
        given = (self.answer,) if isinstance(self.answer, str) else self.answer or ()
        return [folded(each) for each in given]

    def holds_for_answer(self, answer: str) -> bool:
        # "4" is not in "42" or "4.5". Only ASCII counts as a word: Chinese has no spaces.
        before, after = r"(?<![a-z0-9])(?<![0-9][.:])", r"(?![a-z0-9]|[.:][0-9]*[1-9])"
        return any(re.search(before + re.escape(x) + after, folded(answer)) for x in self._answers)

    def holds_on_screen(self, screen: Screen, device: Device) -> bool:
        if self.app:
            try:
                return screen.package in (self.app, find_package(self.app, device.apps()))
            except InputRefusedError:
                return screen.package == self.app
        if self.switch:
            named = (x for x in screen.elements if folded(x.label) == folded(self.switch))
            return {each.checked for each in named if each.checked is not None} == {self.on}
        nodes = [node for top in screen.layers.front for node in top.walk()]
        wanted = folded(self.text or self.no_text or "")
        shown = any(wanted in folded(text) for x in nodes for text in (x.text, x.description))
        # A tree that cannot be trusted proves nothing absent.
        return shown if self.text else bool(nodes) and not (shown or screen.tree_problem)

    def holds_in(self, saved: Saved) -> bool:
        """Raises ValueError if the check does not fit the data."""
        data, key = _locate(saved, self.state or "")
        if not isinstance(data[key], list):
            if self.equals is None or (self.where, self.containing, self.count) != (None,) * 3:
                raise ValueError(f"{self.state} is a single value, so give 'equals' alone")
            _check_type(self.state or "", data[key], self.equals)
            return _same(data[key], self.equals)
        if self.equals is not None:
            raise ValueError(f"{self.state} is a list, so give 'where', 'containing' or 'count'")
        parts = self.containing or {}
        _check_columns(data[key], parts)
        found = [
            item
            for item in _items(data[key], self.where)
            if all(folded(part) in folded(str(item[name])) for name, part in parts.items())
        ]
        return bool(found) if self.count is None else len(found) == self.count


class Setup(Table):
    """A change to the virtual phone's saved data, made before the task starts."""

    state: str
    value: Scalar | dict[str, Scalar]
    """For a list: the new columns of the items that match `where`."""
    where: dict[str, Scalar] | None = None

    def apply(self, saved: Saved) -> None:
        """Raises ValueError if the change does not fit the data."""
        data, key = _locate(saved, self.state)
        if not isinstance(data[key], list):
            _check_type(self.state, data[key], self.value)
            data[key] = self.value
            return
        items = _items(data[key], self.where)
        if not items or not isinstance(self.value, dict):
            raise ValueError(f"{self.state} is a list: 'where' must match, and 'value' be a table")
        _check_columns(items, self.value)
        for item in items:
            for name, value in self.value.items():
                _check_type(name, item[name], value)
                item[name] = value


def _locate(saved: Saved, path: str) -> tuple[dict[str, Any], str]:
    app, _, key = path.partition(".")
    if app not in saved:
        raise ValueError(f"state: there is no app '{app}'; there are {', '.join(saved)}")
    if key not in saved[app]:
        raise ValueError(f"state: {app} has no '{key}'; it has {', '.join(saved[app])}")
    return saved[app], key


def _items(items: list[Any], where: dict[str, Scalar] | str | None) -> list[Any]:
    if isinstance(where, str):
        if items and isinstance(items[0], dict):
            raise ValueError(f"'where' must be a table with some of {', '.join(items[0])}")
        return [item for item in items if _same(item, where)]
    wanted = where or {}
    _check_columns(items, wanted)
    return [item for item in items if all(_same(item[k], v) for k, v in wanted.items())]


def _check_columns(items: list[Any], names: Iterable[str]) -> None:
    for item, name in product(items, names):
        columns = item if isinstance(item, dict) else {}
        if name not in columns:
            known = ", ".join(columns) or "none"
            raise ValueError(f"the items have no '{name}'; they have {known}")


def _check_type(name: str, held: object, given: object) -> None:
    if type(held) is not type(given):
        raise ValueError(f"{name} holds a value such as {held!r}, not {given!r}")


def _same(held: object, wanted: object) -> bool:
    return folded(str(held)) == folded(str(wanted))
