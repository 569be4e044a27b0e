"""Reads another tool's files, which may come from anyone. Nothing in them is run."""

import gzip
import io
import json
import zlib
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions._store.annotations import storable
from mobile_explorer_sessions._store.database import refusing

MAX_FILE_BYTES = 64_000_000
#: A report holds its screenshots, at about 1 MB a step.
MAX_REPORT_BYTES = 1_000_000_000
#: A bundle of 161 runs unpacks to under 10 MB.
MAX_UNPACKED_BYTES = 200_000_000
#: Each takes up to 100 bytes once it is parsed, however short it is in the file.
MAX_JSON_VALUES = 5_000_000
MAX_ENTRIES = 100_000

T = TypeVar("T")


def _as_text(value: object) -> object:
    return "" if value is None else storable(value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Number = Annotated[float, Field(ge=-1e6, le=1e6)]


class Record(BaseModel):
    """The fields that we use of something that another tool wrote."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


def read_inside(folder: Path, name: str, limit: int | None = None) -> bytes | None:
    """None if there is no such file."""
    file, limit = folder / name, limit or MAX_FILE_BYTES
    with refusing(file):
        if not file.is_file():
            return None
        if not file.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"{file} is a link or a path that leads out of the folder.")
        if file.stat().st_size > limit:
            raise UsageError(f"{file} is over the limit of {limit // 10**6} MB.")
        return file.read_bytes()


def unpacked(data: bytes, where: object) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            whole = file.read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{where} is not a whole gzip file. Get another copy of it.") from error
    if len(whole) > MAX_UNPACKED_BYTES:
        raise UsageError(f"{where} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    return whole


def decoded(data: bytes, where: object) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{where} is not UTF-8 text. Save it as UTF-8.") from error


def parsed_json(data: bytes, where: object) -> Any:
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise UsageError(f"{where} holds over the limit of {MAX_JSON_VALUES:,} values.")
    try:
        return json.loads(decoded(data, where), strict=False)
    except RecursionError as error:
        raise UsageError(f"{where} is nested too deeply.") from error
    except ValueError as error:
        raise UsageError(f"{where} is not whole JSON: {error}.") from error


def shaped(value: object, shape: TypeAdapter[T], where: object, tool: str) -> T:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise misshapen(error, where, tool) from error


def misshapen(error: ValidationError, where: object, tool: str) -> UsageError:
    first = error.errors()[0]
    problem = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
    return UsageError(f"{where} is not as {tool} writes it: {problem}.")
