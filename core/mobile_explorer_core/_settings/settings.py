"""Everything that can be set for a run, and the TOML file that holds it."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_serializer,
    field_validator,
)

from mobile_explorer_core._basics.credentials import masked_address
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import write_whole
from mobile_explorer_core._settings.switches import (
    AGENTS,
    REMOVED_SWITCHES,
    Agent,
    AgentName,
    Switch,
)

MAX_TOML_BYTES = 2_000_000

#: The settings that can be changed during a run.
TUNABLE = (
    "depth",
    "revisit_penalty",
    "delta",
    "alignment_delta",
    "budget",
    "hint_tokens",
    "max_steps",
    "switches",
    "allow",
    "deny",
)


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Rule(_Table):
    """Matches the controls for which every pattern given matches. `*` stands for any text."""

    app: str = ""
    id: str = ""
    label: str = ""


class Settings(_Table):
    """The keys of a `--config` file."""

    agent: AgentName = "explorer"
    """Which of our agents runs."""
    depth: int = Field(default=2, ge=0, le=5)
    """d: how many taps deep a probe goes. 0 turns probing off."""
    revisit_penalty: float = Field(default=0.3, ge=0, le=2)
    """λ: how much a control's score drops once it has been probed."""
    delta: int = Field(default=8, ge=0, le=64)
    """δ: the most bits, of 64, by which two pHashes of the same screen may differ."""
    alignment_delta: int = Field(default=8, ge=0, le=64)
    """The same, when `paper` chooses which screens that it saw give hints."""
    budget: float | None = Field(default=None, ge=0, le=3600)
    """τ: the seconds for probing in a step. By default, as long as the model takes."""
    hint_tokens: int = Field(default=400, ge=0, le=2000)
    """The most tokens that the outline may take in a prompt."""
    max_steps: int = Field(default=30, ge=1, le=10_000)
    """The step limit."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds the virtual phone, random probing and the navigator's timing."""
    switches: dict[Switch, bool] = {}
    """Parts of the agent turned on or off."""
    allow: tuple[Rule, ...] = ()
    """Rules for controls that may be probed though the safety gate would skip them."""
    deny: tuple[Rule, ...] = ()
    """Rules for controls that are never probed. They win over `allow`."""

    device: str = "virtual"
    """The phone, as for `--device`."""

    model: str = "navigator"
    """The model, as for `--model`."""
    mmproj: str | None = None
    """The vision projector of a GGUF model."""
    model_name: str | None = None
    """Which of a server's models to ask. Not needed if it lists only one."""
    dialect: str | None = None
    """The prompt and reply format. By default it follows the model's name."""
    prompt_file: str | None = None
    """A UTF-8 file of up to 200 kB that replaces the system message."""
    resolution: str = Field(default="540x1200", pattern=r"^[1-9]\d{1,3}[x×X][1-9]\d{1,3}$")
    """Screenshots are shrunk to fit this size, either way up."""
    gpu_layers: int = Field(default=0, ge=-1, le=1000)
    """For a local model: how many layers run on the GPU, or -1 for all."""
    threads: int | None = Field(default=None, ge=1, le=512)
    """For a local model. By default the physical cores, less one if there are over four."""
    context_size: int = Field(default=8192, ge=1024, le=1_048_576)
    """Tokens for the prompt and the reply together."""
    image_tokens: int = Field(default=1024, ge=16, le=16_384)
    """For a local model: the most tokens for a picture. SmolVLM's fixed tiles ignore it."""
    model_timeout: float = Field(default=300, gt=0, le=86_400)
    """Seconds to wait for one answer."""
    think_time: float = Field(default=6, ge=0, le=3600)
    """Seconds that the navigator pretends to think. In `eval` and `tune` the default is 30."""
    think_jitter: float = Field(default=0, ge=0, le=1)
    """The fraction by which the navigator's thinking time varies either way."""
    reply_tokens: int = Field(default=4096, ge=64, le=32_768)
    """The most tokens for one reply, its thinking included."""
    outage_timeout: float = Field(default=120, ge=0, le=86_400)
    """Seconds to wait for a server that is away or overloaded."""
    multilingual_model: str | None = None
    """The sentence-transformers model, or its folder, for goals and screens not in English."""

    @field_validator("agent", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @field_validator("switches", mode="before")
    @classmethod
    def _without_removed(cls, switches: object) -> object:
        if not isinstance(switches, Mapping):
            return switches
        return {name: on for name, on in switches.items() if name not in REMOVED_SWITCHES}

    @field_serializer("model", "device", when_used="json")
    def _as_stored(self, spec: str) -> str:
        return masked_address(spec)

    def changed(self, **values: Any) -> "Settings":
        """A copy with other values. Raises UsageError if one is out of range."""
        return parse_settings({**self.model_dump(), **values})

    def resolved_agent(self) -> Agent:
        switches: dict[str, Any] = {name: on for name, on in self.switches.items()}  # noqa: C416
        return replace(AGENTS[self.agent], **switches)

    def picture_size(self) -> tuple[int, int]:
        """The short and the long side of the screenshot that the model gets."""
        short, long = sorted(map(int, self.resolution.lower().replace("×", "x").split("x")))
        scale = AGENTS[self.agent].picture_scale
        return round(short * scale), round(long * scale)


def tunable_changes(now: Settings, wanted: Settings) -> dict[str, Any]:
    old, new = (each.model_dump(mode="json", include=set(TUNABLE)) for each in (now, wanted))
    return {name: value for name, value in new.items() if value != old[name]}


def parse_settings(values: Mapping[str, Any], source: str = "") -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(str(part) for part in first["loc"] if part != "[key]")
        problem = (
            "there is no such setting"
            if first["type"] == "extra_forbidden"
            else f"{first['msg'].replace('Input ', '')}, not {first['input']!r}"
        )
        raise UsageError(f"{source + ': ' if source else ''}{name}: {problem}.") from error


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file as an editor saved it. Raises UsageError naming the file."""
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise UsageError(f"{path} is over {MAX_TOML_BYTES // 10**6} MB. Is it the right file?")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error


def load_settings(path: Path) -> Settings:
    return parse_settings(read_toml(path), str(path))


def save_settings(settings: Settings, path: Path) -> None:
    text = tomli_w.dumps(settings.model_dump(mode="json", exclude_none=True))
    write_whole(path, text.encode())
