"""What each known agent needs in order to go through the proxies."""

import re
import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_resources import ROOT

_SUGGESTED_PORT = 8765


class AddressFile(BaseModel):
    """The agent's own settings, for one that reads its model's address nowhere else."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    key: str
    path: str

    def port(self, folder: Path | None, wanted: int, taken: int | None) -> int:
        """The port of this computer that it names. `taken` is the model server's own."""
        try:
            text = Path(folder or "", self.name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            text = ""
        # The command may change to another folder, and read another file.
        if wanted and self.key not in text:
            return wanted
        local = rf"""^\s*{self.key}\s*:\s*["']?http://(?:127\.0\.0\.1|localhost):(\d{{1,5}})\b"""
        for port in map(int, re.findall(local, text, re.MULTILINE)):
            if port != taken and wanted in (0, port) and 0 < port < 2**16:
                return port
        line = f'{self.key}: "http://127.0.0.1:{wanted or _SUGGESTED_PORT}{self.path}"'
        where = "" if text else " Start it in the folder that holds that file."
        raise UsageError(
            f"This agent reads its model's address from {self.name} alone, and its calls would "
            f"go round us. Write {line} there, and give the real address as --model.{where}"
        )


class Preset(BaseModel):
    """The keys are explained in agent-presets.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str = ""
    environment: dict[str, str] = {}
    options: dict[str, str] = {}
    address_file: AddressFile | None = None
    asks_model: bool = True
    ignore: tuple[str, ...] = ()
    reply_seconds: float | None = None
    input_seconds: float | None = None


@cache
def presets() -> dict[str, Preset]:
    tables = tomllib.loads((ROOT / "agent-presets.toml").read_text(encoding="utf-8"))
    return {name: Preset.model_validate(table) for name, table in tables.items()}


def find_preset(name: str | None) -> Preset:
    if name is None:
        return Preset()
    if (preset := presets().get(name.strip().lower())) is None:
        raise UsageError(f"There is no preset {name!r}. Choose from: {', '.join(presets())}.")
    return preset
