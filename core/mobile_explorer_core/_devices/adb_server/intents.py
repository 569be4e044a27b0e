"""The intent that `am start` or `am broadcast` is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

_SWITCHES = ("-W", "-S", "--activity-", "--receiver-", "--include-stopped-packages")
_VALUED = ("-a", "-c", "-d", "-f", "-n", "-p", "-t", "--user", "--display", "--windowingMode")


@dataclass(slots=True)
class Intent:
    action: str = ""
    data: str = ""
    package: str = ""
    component: str = ""
    """The class within the package."""
    categories: list[str] = field(default_factory=list)
    extras: dict[str, str] = field(default_factory=dict)


def read_intent(words: Sequence[str]) -> Intent:
    """Raises ValueError for an option that is not known. As on Android, the last of each counts."""
    intent, rest = Intent(), iter(words)
    for word in rest:
        if word in ("-e", "--es", "--ei", "--ez", "--eia"):
            # A client that does not quote an empty text leaves the value out.
            name = next(rest, "")
            intent.extras[name] = next(rest, "")
        elif word in _VALUED:
            _set(intent, word, next(rest, ""))
        elif not word.startswith("-"):
            _set(intent, "-d" if ":" in word else "-n", word)
        elif not word.startswith(_SWITCHES):
            raise ValueError(word)
    return intent


def _set(intent: Intent, option: str, value: str) -> None:
    match option:
        case "-a":
            intent.action = value
        case "-c":
            intent.categories.append(value)
        case "-d" | "-t":
            intent.data = value
        case "-n" | "-p":
            intent.package, _, intent.component = value.partition("/")
