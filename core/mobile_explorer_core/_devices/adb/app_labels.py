"""What the phone's launcher calls each app, read from the apps themselves."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mobile_explorer_core._devices.adb.resource_table import read_strings


@dataclass(frozen=True, slots=True)
class Label:
    """An icon's label: either its text, or a resource that holds it."""

    package: str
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
        names = {each.package: self._read.get(each, (each.text,)) for each in self._labels}
        return {package: texts for package, texts in names.items() if any(texts)}

    @property
    def plain(self) -> dict[str, str]:
        """Those that are the same in every language, and cost nothing to read."""
        return {each.package: each.text for each in self._labels if each.text}

    @property
    def complete(self) -> bool:
        return bool(self._labels) and len(self.known) == len(self._labels)

    def read_more(self) -> Iterator[None]:
        """Fetch one app's string table at a time, those that the person installed first."""
        unread = [each for each in self._labels if each.resource and each not in self._read]
        for label in sorted(unread, key=lambda each: not each.archives[0].startswith("/data/")):
            tables = (
                self._shell_bytes("unzip", "-p", archive, "resources.arsc")
                for archive in label.archives
            )
            texts = (x for table in tables for x in read_strings(table, label.resource).values())
            self._read[label] = tuple(dict.fromkeys(texts))
            yield


def parse_labels(listing: str) -> list[Label]:
    """From `cmd package query-activities`: each package's first icon."""
    labels: dict[str, Label] = {}
    for block in listing.split("ActivityInfo:")[1:]:
        package = re.search(r"\bpackageName=([\w.]+)", block)
        if not package:
            continue
        base = re.findall(r"\bsourceDir=(/.*\.apk)", block)[:1]
        # The Play Store sends each language as an archive of its own.
        languages = re.findall(r"/[^\s,\[]*/split_config\.[a-z]{2,3}\.apk", block)
        archives = tuple(dict.fromkeys(base + languages))
        label = Label(package[1], "", 0, archives)
        # The activity's own label comes first, and then the app's.
        for number, text in re.findall(r"labelRes=0x(\w+) nonLocalizedLabel=(.*?) icon=0x", block):
            if text != "null":
                label = Label(package[1], text, 0, archives)
                break
            if archives and re.fullmatch("[0-9a-f]{8}", number):
                label = Label(package[1], "", int(number, 16), archives)
                break
        labels.setdefault(label.package, label)
    return list(labels.values())
