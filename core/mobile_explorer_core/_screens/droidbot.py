"""A screen as DroidBot saved it."""

from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from mobile_explorer_core._basics.errors import CaptureError, UsageError
from mobile_explorer_core._screens.frame import MAX_BYTES, Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import MAX_DEPTH, MAX_NODES, MAX_TREE_BYTES, TOO_LARGE, Node


class _View(BaseModel):
    class_name: str | None = Field(None, alias="class")
    bounds: tuple[tuple[int, int], tuple[int, int]] = ((0, 0), (0, 0))
    text: str | None = None
    content_description: str | None = None
    resource_id: str | None = None
    package: str | None = None
    visible: bool = True
    enabled: bool = True
    clickable: bool = False
    long_clickable: bool = False
    checkable: bool = False
    checked: bool = False
    selected: bool = False
    scrollable: bool = False
    focused: bool = False
    is_password: bool = False
    parent: int = -1


class _State(BaseModel):
    foreground_activity: str | None = None
    views: list[_View] | None = None


def read_state(json_path: Path, image_path: Path) -> Screen:
    """Raises UsageError if either file cannot be used."""
    try:
        if json_path.stat().st_size > MAX_TREE_BYTES or image_path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{json_path} or its picture is too large to be a screen.")
        state = _State.model_validate_json(json_path.read_text(encoding="utf-8-sig"))
        views = state.views or []
        frame = _without_band(Frame(image_path.read_bytes()), views)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from error
    except (ValidationError, UnicodeDecodeError) as error:
        raise UsageError(f"{json_path} is not a DroidBot state.") from error
    except CaptureError as error:
        raise UsageError(f"{image_path}: {error}") from error
    windows = _windows(views)
    package, _, activity = (state.foreground_activity or "").partition("/")
    return Screen(
        frame,
        windows,
        (windows[0].package if windows else "") or package,
        activity,
        tree_problem="" if windows else "the recorded tree is empty",
    )


def _without_band(frame: Frame, views: list[_View]) -> Frame:
    """Some emulators pad a 16:9 screen with black to the height of a taller one."""
    width, height = frame.size
    real_height = width * 16 // 9
    reached = max((view.bounds[1][1] for view in views if view.visible), default=0)
    band = frame.sketch[real_height * len(frame.sketch) // height + 2 :]
    if reached > real_height or not band.size or band.max() > 8 or frame.black:
        return frame
    return Frame.from_image(frame.image().crop((0, 0, width, real_height)))


def _windows(views: list[_View]) -> tuple[Node, ...]:
    if len(views) > MAX_NODES:
        raise UsageError(TOO_LARGE)
    children: dict[int, list[int]] = {}
    for index, view in enumerate(views):
        children.setdefault(view.parent if view.parent < index else -1, []).append(index)

    def below(parent: int, depth: int) -> list[Node]:
        if depth > MAX_DEPTH + 1:
            raise UsageError(TOO_LARGE)
        nodes = []
        for index in children.get(parent, []):
            inner = below(index, depth + 1)
            nodes += [_node(views[index], tuple(inner))] if views[index].visible else inner
        return nodes

    return tuple(below(-1, 1))


def _node(view: _View, children: tuple[Node, ...]) -> Node:
    (left, top), (right, bottom) = view.bounds
    return Node(
        class_name=view.class_name or "",
        bounds=(left, top, right, bottom),
        text=view.text or "",
        description=view.content_description or "",
        resource_id=view.resource_id or "",
        package=view.package or "",
        clickable=view.clickable,
        long_clickable=view.long_clickable,
        checkable=view.checkable,
        checked=view.checked,
        selected=view.selected,
        scrollable=view.scrollable,
        focused=view.focused,
        password=view.is_password,
        enabled=view.enabled,
        children=children,
    )
