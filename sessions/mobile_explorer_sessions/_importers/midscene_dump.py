"""Reads Midscene's dumps, from JSON or from the script tags of a report, which is never run."""

import base64
import binascii
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AliasChoices, Field, TypeAdapter

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions._importers import source_files as files
from mobile_explorer_sessions._importers.run_builder import checked_frame
from mobile_explorer_sessions._importers.source_files import Record, Text

TOOL = "Midscene"
# Midscene escapes every angle bracket in these tags. That tells them from the same words in the
# page's own program, and keeps the search linear.
_TAG = re.compile(
    rb'<script\s+type="(midscene_web_dump|midscene-image)"([^<>]{0,10000})>([^<]*+)(</script>)?'
)
_ATTRIBUTE = re.compile(r'\s([\w-]{1,100})="([^"]*)"')
Milliseconds = Annotated[float, Field(ge=0, le=1e13)]


class Size(Record):
    width: float = Field(ge=1, le=6000)
    height: float = Field(ge=1, le=20_000)


class Context(Record):
    size: Size | None = Field(None, validation_alias=AliasChoices("shotSize", "size"))
    """The space that points are in."""
    picture: Any = Field(
        None, validation_alias=AliasChoices("screenshot", "screenshotBase64"), exclude=True
    )


class Shot(Record):
    picture: Any = Field(None, validation_alias="screenshot", exclude=True)


class Timing(Record):
    start: Milliseconds | None = None
    end: Milliseconds | None = None


class Tokens(Record):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_input: int | None = None
    model_name: Text = ""


class Task(Record):
    type: Text
    kind: Text = Field("", validation_alias="subType")
    status: Text = "finished"
    param: Any = None
    output: Any = None
    log: Any = Field(None, exclude=True)
    thought: Text = ""
    error_message: Text = Field("", validation_alias="errorMessage")
    timing: Timing | None = None
    usage: Tokens | None = None
    context: Context | None = Field(None, validation_alias=AliasChoices("uiContext", "pageContext"))
    recorder: list[Shot] | None = None


class Execution(Record):
    id: Text = ""
    name: Text = ""
    tasks: list[Task] = Field(max_length=files.MAX_ENTRIES)


class Group(Record):
    name: Text = Field("", validation_alias="groupName")
    executions: list[Execution] = Field(max_length=files.MAX_ENTRIES)


_GROUP = TypeAdapter(Group)


@dataclass(slots=True)
class Dump:
    """One agent's work. A report adds a part for each change, and repeats what has not ended."""

    file: Path
    images: Mapping[str, object]
    parts: list[object] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)

    def group(self) -> Group:
        latest: dict[object, Execution] = {}
        for part in self.parts:
            data = (
                files.parsed_json(_unescaped(part), self.file) if isinstance(part, bytes) else part
            )
            group = files.shaped(data, _GROUP, self.file, TOOL)
            for position, each in enumerate(group.executions):
                began = next((task.timing.start for task in each.tasks if task.timing), None)
                latest[each.id or (each.name, began or position)] = each
        return group.model_copy(update={"executions": list(latest.values())})

    def frame(self, picture: object) -> Frame | None:
        """From any of the ways in which Midscene's versions refer to a screenshot."""
        path = None
        if isinstance(picture, dict):
            path = picture.get("path")
            picture = picture.get("base64") or picture.get("$screenshot") or picture.get("id")
        if not isinstance(picture, str):
            return None
        held = self.images.get(picture, picture)
        text = held.decode("latin-1") if isinstance(held, bytes) else str(held)
        if text.lstrip().startswith("data:"):
            try:
                return checked_frame(base64.b64decode(text.partition(",")[2]), str(self.file))
            except (binascii.Error, ValueError) as error:
                raise UsageError(f"{self.file}: a screenshot is not valid base64.") from error
        beside = (f"screenshots/{text}.{ending}" for ending in ("png", "jpeg"))
        for name in (path, text, *beside):
            usable = isinstance(name, str) and len(name) < 200 and name.isprintable()
            if usable and (data := files.read_inside(self.file.parent, str(name))):
                return checked_frame(data, str(self.file.parent / str(name)))
        return None


def dumps_in_json(file: Path, data: object) -> list[Dump]:
    """A dump, one execution of it, or a dump beside its images."""
    if not isinstance(data, dict):
        return []
    images, dump = data.get("images"), data.get("dump", data)
    if not (
        isinstance(dump, dict) and ("executions" in dump or {"tasks", "logTime"} <= dump.keys())
    ):
        return []
    group = dump if "executions" in dump else {"executions": [dump]}
    return [Dump(file, images if isinstance(images, dict) else {}, [group])]


def dumps_in_report(file: Path, page: bytes) -> list[Dump]:
    images: dict[str, bytes] = {}
    dumps: dict[object, Dump] = {}
    for position, (kind, attributes, content) in enumerate(_tags(page)):
        if kind == b"midscene-image":
            images[attributes.get("data-id", "")] = content
        elif content.lstrip().startswith(b"{"):
            dump = dumps.setdefault(attributes.get("data-group-id", position), Dump(file, images))
            dump.parts.append(content)
            dump.attributes |= attributes
        if position > files.MAX_ENTRIES:
            raise UsageError(f"{file} holds over the limit of {files.MAX_ENTRIES:,} parts.")
    return list(dumps.values())


def _tags(page: bytes) -> Iterator[tuple[bytes, dict[str, str], bytes]]:
    for tag in _TAG.finditer(page):
        # One that runs to the end of the file was cut short, which its reader will say.
        if tag[4] or tag.end() == len(page):
            written = _ATTRIBUTE.findall(tag[2].decode(errors="replace"))
            yield tag[1], {name: unquote(value) for name, value in written}, tag[3]


def _unescaped(content: bytes) -> bytes:
    return content.replace(b"__midscene_lt__", b"<").replace(b"__midscene_gt__", b">")
