"""A step's probes as a tree of screens. Probes that begin alike share their first nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.state import Probe
from mobile_explorer_core._screens.actions import Action


@dataclass(slots=True)
class Branch:
    label: str
    screen: ScreenRef | None
    depth: int
    """Taps from the step's screen, which is at 0."""
    seqs: list[int] = field(default_factory=list)
    """The events at which the phone arrived here."""
    children: tuple["Branch", ...] = ()
    ended: tuple[Probe, ...] = ()
    """The probes that turned back here, or whose first tap, to here, was kept."""
    column: int = 0
    columns: int = 1

    def walk(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.walk()


#: No probe goes this deep; a file that claims more is drawn down to here.
_DEEPEST = 12


def hop_name(action: Action) -> str:
    return action.label if action.kind == "tap" and action.label else action.describe()


def grow(label: str, screen: ScreenRef | None, seq: int, probes: list[Probe]) -> Branch:
    root = Branch(label, screen, 0, [seq])
    reached: dict[tuple[int, str, str], Branch] = {}
    for probe in probes:
        node = first = root
        for position, hop in enumerate(probe.path[:_DEEPEST]):
            led_to = hop.finished.screen if hop.finished else None
            name = hop_name(hop.started.action)
            way = id(node), hop.started.element_key or name, led_to.key if led_to else ""
            if way not in reached:
                reached[way] = Branch(name, led_to, node.depth + 1)
                node.children += (reached[way],)
            node = reached[way]
            first = first if position else node
            # A probe that branches off begins where its stem ends.
            if position >= len(probe.stem) or not node.seqs:
                node.seqs.append((hop.finished or hop.started).seq)
            elif position == len(probe.stem) - 1:
                node.seqs.append(probe.started.seq)
        if node is not root:
            kept = probe.finished and probe.finished.result == "kept"
            (first if kept else node).ended += (probe,)
    _place(root, 0)
    return root


def _place(node: Branch, column: int) -> None:
    node.column = column
    for child in node.children:
        _place(child, column)
        column += child.columns
    node.columns = max(column - node.column, 1)


def path_name(probe: Probe) -> str:
    return " › ".join(hop_name(hop.started.action) for hop in probe.path) or probe.started.label
