"""No app on a person's own phone is probed until they have agreed to it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._control.run_control import ConsentRequest, RunControl
from mobile_explorer_core._control.viewer import Viewer
from mobile_explorer_core._devices.identity import identity_of
from mobile_explorer_core._safety.consent_store import Answer, ConsentStore
from mobile_explorer_core._safety.rules import names_app

#: Under this name a run recalls `{"package", "agreed", "asked"}` for each app, once.
RECALLED_AS = "consent"


def stray_patterns(patterns: Iterable[str], names_by_package: Mapping[str, str]) -> list[str]:
    """A warning for each that names none of the phone's apps."""
    return [
        f"--probe {pattern} matches no app that this phone lists. Give its name or its package."
        for pattern in patterns
        if not any(names_app(pattern, *app) for app in names_by_package.items())
    ]


class Consent:
    """One run's. An answer holds until it ends."""

    def __init__(self, phone: Viewer, control: RunControl, pause: Callable[[str], bool]) -> None:
        """`pause` puts a question."""
        self._phone, self._control, self._pause = phone, control, pause
        self._given = ("*",) if control.approve_all else control.may_probe
        self._answers: dict[str, bool] = {}

    @property
    def needed(self) -> bool:
        return "*" not in self._given and self._store is not None

    def answer(self, package: str) -> bool | None:
        """None if the person has yet to be asked."""
        if not self.needed:
            return True
        if package not in self._answers and (known := self._known(package)) is not None:
            self._settle(package, known, asked=False)
        return self._answers.get(package)

    def obtain(self, package: str) -> bool:
        """Asks if need be, which is a pause: the model goes on thinking."""
        if (agreed := self.answer(package)) is None:
            self._settle(package, agreed := self._asked(package), asked=True)
        return agreed

    def _settle(self, package: str, agreed: bool, asked: bool) -> None:
        self._answers[package] = agreed
        self._phone.journal.recall(
            RECALLED_AS, {"package": package, "agreed": agreed, "asked": asked}
        )

    def _known(self, package: str) -> bool | None:
        if any(names_app(each, package, self._name(package)) for each in self._given):
            return True
        kept = self._kept.get(package)
        return kept.agreed if kept else None

    def _asked(self, package: str) -> bool:
        phone, control, agreed = self._phone, self._control, None
        request = ConsentRequest(package, self._name(package), phone.device.info.name)
        if control.attended:
            agreed = self._pause(request.question)
        elif control.relay:
            with phone.time.held():
                agreed = control.relay(request)
            phone.stop.poll()
        if agreed is None:
            phone.journal.note("warning", request.advice)
        elif self._store:
            try:
                self._store.keep(request.phone, package, Answer(name=request.app, agreed=agreed))
            except UsageError as error:
                phone.journal.note("warning", f"Your answer holds for this run alone. {error}")
        return bool(agreed)

    def _name(self, package: str) -> str:
        return self._phone.app_names.get(package) or package

    @cached_property
    def _store(self) -> ConsentStore | None:
        identity = identity_of(self._phone.device.info)
        return None if identity is None else ConsentStore.for_phone(identity)

    @cached_property
    def _kept(self) -> dict[str, Answer]:
        return self._store.read().apps if self._store else {}
