"""Where a model's GGUF files come from: the disk, a preset or a hub repository."""

import io
import re
import threading
import time
import tomllib
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from dataclasses import dataclass
from functools import cache, partial
from importlib import resources
from logging import ERROR
from math import inf
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, TypeVar

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners.interface.reasoner import Progress
from mobile_explorer_core._settings.settings import Settings

T = TypeVar("T")

#: A hub that has not answered by now is out of reach. Its client would try for minutes.
_ANSWER_SECONDS = 8.0
_POLL_SECONDS = 0.1
_SPEC = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?", re.ASCII)
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)", re.IGNORECASE)
_MODEL_QUANTS = ("Q4_K_M", "Q8_0", "F16", "BF16")
_PROJECTOR_QUANTS = ("Q8_0", "F16", "BF16", "F32")


@dataclass(frozen=True, slots=True)
class Preset:
    description: str
    repository: str
    model: str
    projector: str


@cache
def presets() -> dict[str, Preset]:
    text = (resources.files("mobile_explorer_resources") / "models.toml").read_text("utf-8")
    return {name: Preset(**table) for name, table in tomllib.loads(text).items()}


class Files(Protocol):
    name: str

    def fetch(self, progress: Progress) -> tuple[Path, Path | None]:
        """The model, and its projector if the agent sends pictures."""


class LocalFiles:
    def __init__(self, model: Path, settings: Settings) -> None:
        self.name = model.stem
        self._paths = _checked(model, "model"), _own_projector(settings)
        if self._paths[1] is None and _sends_pictures(settings):
            beside = sorted(self._paths[0].parent.glob("*mmproj*"))
            example = f", such as {beside[0]}" if beside else ""
            raise UsageError(f"{model.name} needs its projector file: add --mmproj PATH{example}.")

    def fetch(self, progress: Progress) -> tuple[Path, Path | None]:
        return self._paths


class HubFiles:
    """Files that are downloaded once, into the Hugging Face cache."""

    def __init__(
        self, repository: str, settings: Settings, quant: str = "", known: tuple[str, ...] = ()
    ) -> None:
        self.name = f"{repository}:{quant}" if quant else repository
        self._repository = repository
        self._quant = quant
        self._known = known
        self._projector = _own_projector(settings)
        self._needs_projector = self._projector is None and _sends_pictures(settings)

    @classmethod
    def from_spec(cls, spec: str, settings: Settings) -> "HubFiles":
        if (parts := _SPEC.fullmatch(spec.strip())) is None:
            raise UsageError("Write a hub model as hf:OWNER/REPO or hf:OWNER/REPO:QUANT.")
        return cls(parts[1], settings, parts[2] or "")

    @classmethod
    def from_preset(cls, preset: Preset, settings: Settings) -> "HubFiles":
        return cls(preset.repository, settings, known=(preset.model, preset.projector))

    def fetch(self, progress: Progress) -> tuple[Path, Path | None]:
        from huggingface_hub.utils import logging

        # It would print every retry.
        logging.set_verbosity(ERROR)
        listed = self._known or self._listing(progress)
        names = [name for name in listed if name.lower().endswith(".gguf")]
        shards = self._model_files([name for name in names if "mmproj" not in name.lower()])
        projector = self._projector
        if self._needs_projector:
            projectors = [name for name in names if "mmproj" in name.lower()]
            if not projectors:
                raise UsageError(
                    f"{self._repository} has no projector (mmproj) file, so its model cannot see. "
                    "Choose a vision model, or add --mmproj PATH."
                )
            name = (_of_quant(projectors, _PROJECTOR_QUANTS) or projectors)[0]
            projector = self._download(name, progress)
        paths = [self._download(name, progress) for name in shards]
        return paths[0], projector

    def _model_files(self, names: list[str]) -> list[str]:
        """One file, or all the shards of one."""
        if not names:
            raise UsageError(f"{self._repository} has no GGUF model. Look for a -GGUF repository.")
        fitting = _of_quant(names, (self._quant,) if self._quant else _MODEL_QUANTS)
        if self._quant and not fitting:
            there = ", ".join(sorted({_SHARD.sub("", PurePosixPath(each).name) for each in names}))
            raise UsageError(f"{self._repository} has no {self._quant} model. It has: {there}.")
        whole = _SHARD.sub("", (fitting or names)[0])
        return sorted(name for name in names if _SHARD.sub("", name) == whole)

    def _listing(self, progress: Progress) -> list[str]:
        import huggingface_hub as hub

        try:
            return sorted(self._ask(lambda: hub.list_repo_files(self._repository), progress))
        except UsageError:
            # Offline, what was downloaded before still serves.
            cached = [
                file.file_path.relative_to(revision.snapshot_path).as_posix()
                for repo in (hub.scan_cache_dir().repos if _has_cache() else ())
                if repo.repo_id == self._repository
                for revision in repo.revisions
                for file in revision.files
            ]
            if cached:
                return sorted(set(cached))
            raise

    def _download(self, name: str, progress: Progress) -> Path:
        import huggingface_hub as hub
        from tqdm import tqdm

        done, left = 0.0, threading.Event()

        class Reporting(tqdm):  # type: ignore[type-arg]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                options.update(file=io.StringIO(), disable=False)
                super().__init__(*arguments, **options)

            def display(self, *_: Any, **__: Any) -> None:
                # One bar may count the bytes received, and another those written.
                nonlocal done
                done = max(done, min(self.n / self.total, 1.0) if self.total else 0.0)
                if left.is_set():
                    raise CancelledError

        def download() -> object:
            return hub.hf_hub_download(self._repository, name, tqdm_class=Reporting)

        if isinstance(cached := hub.try_to_load_from_cache(self._repository, name), str):
            return Path(cached)
        address = hub.hf_hub_url(self._repository, name)
        self._ask(lambda: hub.get_hf_file_metadata(address), progress)
        try:
            return Path(str(self._await(download, lambda: progress(f"Downloading {name}", done))))
        finally:
            left.set()

    def _ask(self, question: Callable[[], T], progress: Progress) -> T:
        waiting = partial(progress, f"Looking up {self._repository}", None)
        return self._await(question, waiting, _ANSWER_SECONDS)

    def _await(self, work: Callable[[], T], waiting: Callable[[], None], seconds: float = inf) -> T:
        """On a thread that can be left behind, as nothing interrupts the hub's client."""
        future, deadline = Future[T](), time.monotonic() + seconds

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        waiting()
        threading.Thread(target=run, name="download", daemon=True).start()
        while not wait([future], _POLL_SECONDS).done and time.monotonic() < deadline:
            waiting()
        waiting()
        try:
            return future.result(0)
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> UsageError:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            advice = "Check the name; if the repository is gated or private, set HF_TOKEN."
        elif isinstance(error, OSError) and error.strerror:
            advice = f"{error.strerror}."
        else:
            advice = "Check the connection to huggingface.co, or set HF_ENDPOINT to a mirror."
        return UsageError(f"Cannot download {self._repository}. {advice}")


def _has_cache() -> bool:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE).is_dir()


def _of_quant(names: list[str], quants: tuple[str, ...]) -> list[str]:
    """The files of the first of these quantisations that has any."""
    for quant in quants:
        pattern = re.compile(rf"(?:^|[-_./]){re.escape(quant)}(?:[-./]|$)", re.IGNORECASE)
        if fitting := [name for name in names if pattern.search(name)]:
            return fitting
    return []


def _sends_pictures(settings: Settings) -> bool:
    return settings.resolved_agent().picture != "none"


def _own_projector(settings: Settings) -> Path | None:
    return _checked(Path(settings.mmproj), "projector") if settings.mmproj else None


def _checked(path: Path, role: str) -> Path:
    path = path.expanduser()
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise UsageError(f"Cannot read the {role} file {path}: {error.strerror}.") from error
    if magic != b"GGUF":
        raise UsageError(f"{path} is not a GGUF file. If it is a Git LFS pointer, fetch the file.")
    return path.absolute()
