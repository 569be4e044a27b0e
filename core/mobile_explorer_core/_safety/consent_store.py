"""A person's answers on which apps may be probed, kept for each phone."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from mobile_explorer_core._basics.paths import file_error, home, write_whole


class Answer(BaseModel, frozen=True):
    name: str
    """The app's everyday name."""
    agreed: bool


class Answers(BaseModel):
    version: Literal[1] = 1
    phone: str = ""
    apps: dict[str, Answer] = {}
    """By package."""


class ConsentStore:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def for_phone(cls, identity: str) -> "ConsentStore":
        name = hashlib.sha256(identity.encode()).hexdigest()[:12]
        return cls(home() / "consent" / f"{name}.json")

    def read(self) -> Answers:
        """What cannot be read is no consent, so the person is asked again."""
        with suppress(OSError, UnicodeDecodeError, ValidationError):
            return Answers.model_validate_json(self.path.read_text(encoding="utf-8-sig"))
        return Answers()

    def keep(self, phone: str, package: str, answer: Answer) -> None:
        """Raises UsageError, as does `forget`."""
        self._write(Answers(phone=phone, apps=self.read().apps | {package: answer}))

    def forget(self, package: str) -> None:
        answers = self.read()
        answers.apps.pop(package, None)
        self._write(answers)

    def _write(self, answers: Answers) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise file_error("write", self.path, error) from error
        write_whole(self.path, answers.model_dump_json(indent=1).encode())


@dataclass(frozen=True)
class KeptAnswer:
    store: ConsentStore
    phone: str
    package: str
    name: str
    agreed: bool

    @property
    def phone_id(self) -> str:
        """Tells two phones of one model apart."""
        return self.store.path.stem

    @property
    def verdict(self) -> str:
        return "may be probed" if self.agreed else "is not probed"

    def forget(self) -> None:
        self.store.forget(self.package)


def kept_answers() -> list[KeptAnswer]:
    stores = map(ConsentStore, sorted((home() / "consent").glob("[!.]*.json")))
    return [
        KeptAnswer(store, answers.phone, package, each.name, each.agreed)
        for store in stores
        for answers in [store.read()]
        for package, each in sorted(answers.apps.items())
    ]
