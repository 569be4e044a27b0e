"""What a run knew of each app from earlier runs, as its session holds it."""

from pydantic import BaseModel

from mobile_explorer_core._app_map.stored_map import StoredMap
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._record.tape import recalled

_WHAT = "map"
#: About 500 screens. A session should not be mostly a copy of the map.
_MOST_BYTES = 5_000_000


class RecalledMap(BaseModel):
    package: str
    stored: StoredMap
    """With every ban that held, whichever map it came from."""
    problem: str = ""
    whole: bool = True
    """False if it was too large to be recorded, but for its bans."""

    def record(self, journal: Journal) -> None:
        kept = self
        if len(self.stored.dump()) > _MOST_BYTES:
            bans = self.stored.model_copy(update={"places": {}, "links": []})
            kept = self.model_copy(update={"stored": bans, "whole": False})
        journal.recall(_WHAT, kept.model_dump(mode="json", exclude_defaults=True))


def recalled_maps(state: RunState, blobs: Blobs) -> dict[str, RecalledMap]:
    """By package. Empty for a session that does not say."""
    maps = recalled(state.events, blobs, _WHAT, RecalledMap)
    return {each.package: each for each in reversed(maps)}
