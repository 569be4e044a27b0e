"""The result of comparing two screens."""

from dataclasses import dataclass

from mobile_explorer_core._screens.tree import Bounds


@dataclass(frozen=True, slots=True)
class Verdict:
    same: bool
    distance: int
    """Bits of 64 by which the pHashes differ."""
    delta: int
    """The δ in force: the pHash test passes when `distance` is at most this."""
    tree: bool | None = None
    """Whether the trees agree; None if that was not tested."""
    pixels: bool | None = None
    """Whether the pixels agree locally; None if that was not tested."""
    regions: tuple[Bounds, ...] = ()
    """Where the pictures differ."""
    reason: str = ""
    """The first difference found, in words."""
