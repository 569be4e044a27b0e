"""What the phone's launcher calls each app, read from the apps themselves."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from mobile_explorer_core._devices.adb.resource_table import read_strings
from mobile_explorer_core._devices.interface.app_names import bare_name


@dataclass(frozen=True, slots=True)
class Label:
    """An icon's label: either its text, or a resource that holds it."""

    package: str
    activity: str
    text: str
    resource: int
    archives: tuple[str, ...]


class AppLabels:
    def __init__(self, shell_bytes: Callable[..., bytes]) -> None:
        self._shell_bytes = shell_bytes
        self._labels: list[Label] = []
        self._read: dict[Label, tuple[str, ...]] = {}

    def update(self, listing: str) -> None:
        self._labels = parse_labels(listing)

    @property
    def known(self) -> dict[str, tuple[str, ...]]:
        """By package, in every language that the app has."""
        names: dict[str, tuple[str, ...]] = {}
        for label in filter(self._texts, self._labels):
            names[label.package] = names.get(label.package, ()) + self._texts(label)
        return names

    @property
    def plain(self) -> dict[str, str]:
        """Those that are the same in every language, and cost nothing to read."""
        firsts = {each.package: each.text for each in reversed(self._labels)}
        return {package: text for package, text in firsts.items() if text}

    @property
    def complete(self) -> bool:
        return bool(self._labels) and all(map(self._texts, self._labels))

    def activity(self, package: str, name: str) -> str:
        """Which of a package's icons has this name: one package may be Phone and Contacts."""
        icons = [each for each in self._labels if each.package == package]
        for label in icons if len(icons) > 1 else ():
            self._fetch(label)
            if bare_name(name) in map(bare_name, self._texts(label)):
                return label.activity
        return ""

    def read_more(self) -> Iterator[None]:
        """Fetch one app's string table at a time, those that the person installed first."""
        unread = [each for each in self._labels if each.resource and each not in self._read]
        for label in sorted(unread, key=lambda each: not each.archives[0].startswith("/data/")):
            self._fetch(label)
            yield

    def _texts(self, label: Label) -> tuple[str, ...]:
        return tuple(filter(None, self._read.get(label, (label.text,))))

    def _fetch(self, label: Label) -> None:
        if label.resource and label not in self._read:
            tables = (self._shell_bytes("unzip", "-p", x, "resources.arsc") for x in label.archives)
            texts = (x for table in tables for x in read_strings(table, label.resource).values())
            self._read[label] = tuple(dict.fromkeys(texts))


def parse_labels(listing: str) -> list[Label]:
    """From `cmd package query-activities`: one for each icon."""
    labels = []
    for block in listing.split("ActivityInfo:")[1:]:
        package = re.search(r"\bpackageName=([\w.]+)", block)
        if not package:
            continue
        base = re.findall(r"\bsourceDir=(/.*\.apk)", block)[:1]
        # The Play Store sends each language as an archive of its own.
        languages = re.findall(r"/[^\s,\[]*/split_config\.[a-z]{2,3}\.apk", block)
        archives = tuple(dict.fromkeys(base + languages))
        activity = re.search(r"\bname=([\w.$]+)", block[: package.start()])
        label = Label(package[1], activity[1] if activity else "", "", 0, archives)
        # The activity's own label comes first, and then the app's.
        for number, text in re.findall(r"labelRes=0x(\w+) nonLocalizedLabel=(.*?) icon=0x", block):
            if text != "null":
                label = replace(label, text=text)
                break
            if archives and re.fullmatch("[0-9a-f]{8}", number):
                label = replace(label, resource=int(number, 16))
                break
        labels.append(label)
    return labels
