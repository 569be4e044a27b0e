"""Options that several commands take, and the settings that they add up to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from mobile_explorer_core._devices.registry import BUILT_IN

if TYPE_CHECKING:
    from mobile_explorer_core._settings.settings import Settings


def _option(panel: str, text: str, metavar: str) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


DEVICES = ", ".join(BUILT_IN)
_WHERE, _HOW = "Phone and model", "Exploration"

Device = Annotated[
    str | None,
    _option(_WHERE, f"{DEVICES}. The default is virtual.", "SPEC"),
]
Model = Annotated[
    str | None,
    _option(
        _WHERE,
        "navigator (the default; a stand-in, not a VLM), a preset, PATH.gguf, "
        "hf:OWNER/REPO[:QUANT], an OpenAI-compatible base URL, or phone:PORT.",
        "SPEC",
    ),
]
Mmproj = Annotated[str | None, _option(_WHERE, "The vision projector for a GGUF model.", "PATH")]
ModelName = Annotated[str | None, _option(_WHERE, "Which of a server's models to ask.", "NAME")]
Dialect = Annotated[
    str | None, _option(_WHERE, "The reply format. By default it follows the model's name.", "NAME")
]
ThinkTime = Annotated[
    float | None,
    _option(
        _WHERE, "How long the navigator pretends to think: 6, or 30 in eval and tune.", "SECONDS"
    ),
]
Agent = Annotated[
    str | None,
    _option(
        _HOW, "explorer (the default), paper, sequential, m3a, t3a, pruned or offline.", "NAME"
    ),
]
Depth = Annotated[int | None, _option(_HOW, "d: how many taps deep a probe goes, 0 to 5 (2).", "N")]
RevisitPenalty = Annotated[
    float | None, _option(_HOW, "λ: the penalty for a control probed before, 0 to 2 (0.3).", "X")
]
Delta = Annotated[
    int | None,
    _option(_HOW, "δ: the pHash distance that still counts as back, 0 to 64 (8).", "BITS"),
]
Budget = Annotated[
    float | None,
    _option(_HOW, "τ: the time for probing in a step (the model's latency).", "SECONDS"),
]
MaxSteps = Annotated[int | None, _option(_HOW, "The step limit (30).", "N")]
Seed = Annotated[
    int | None, Option(help="Makes chance repeat (0).", metavar="N", show_default=False)
]
Config = Annotated[
    Path | None,
    Option(help="TOML settings. Options override them.", metavar="FILE", show_default=False),
]
NewSession = Annotated[
    Path | None, Option(help="A new file to record to, not in the library.", metavar="FILE")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Yes = Annotated[
    bool,
    Option("--yes", help="On a real phone, pay, delete, send and probe any app unasked."),
]
Probe = Annotated[
    list[str] | None,
    Option(
        "--probe",
        metavar="APP",
        help="Agree to probes of this app on your phone, by package or name. "
        "Repeat it, or give '*' for every app.",
    ),
]


def settings_of(
    context: Context, defaults: dict[str, Any] | None = None, **instead: Any
) -> "Settings":
    """From --config and each option named like a setting. `instead` replaces options' values."""
    from mobile_explorer_core._settings.settings import Settings

    given = {name: value for name, value in context.params.items() if name in Settings.model_fields}
    config = context.params["config"]
    return settings_from(config and Path(config), defaults, **given | instead)


def settings_from(
    config: Path | None, defaults: dict[str, Any] | None = None, **options: Any
) -> "Settings":
    """Options that were given win over the file, and the file over `defaults`."""
    from mobile_explorer_core._basics.errors import UsageError
    from mobile_explorer_core._settings.settings import load_settings, parse_settings

    filed = load_settings(config).model_dump(exclude_unset=True) if config else {}
    settings = parse_settings({**(defaults or {}), **filed})
    for name, value in options.items():
        if value is not None:
            try:
                settings = settings.changed(**{name: value})
            except UsageError as error:
                problem = str(error).removeprefix(name)
                raise UsageError(f"--{name.replace('_', '-')}{problem}") from error
    return settings
