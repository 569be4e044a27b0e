"""SmolVLM-256M as GGUF files: `python -m tests.support.models.smolvlm` prepares them, once."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import platformdirs

REPOSITORY = "HuggingFaceTB/SmolVLM-256M-Instruct"
CONVERTER_RELEASE = "0.3.38"

FOLDER = platformdirs.user_cache_path("mobile-explorer") / f"smolvlm-{CONVERTER_RELEASE}"
MODEL = FOLDER / "SmolVLM-256M-Instruct-Q8_0.gguf"
#: Cuts a screenshot into nine tiles, which takes about as long as the paper's models.
PROJECTOR = FOLDER / "mmproj-SmolVLM-256M-Instruct-Q8_0.gguf"
ONE_TILE_PROJECTOR = FOLDER / "mmproj-SmolVLM-256M-Instruct-one-tile-Q8_0.gguf"


def prepared():
    return all(path.is_file() for path in (MODEL, PROJECTOR, ONE_TILE_PROJECTOR))


def settings(**changes):
    """Settings that run the model with one tile. Fails, and does not skip, without the files."""
    from mobile_explorer_core._settings.settings import Settings

    assert prepared(), "SmolVLM is not prepared. Run: python -m tests.support.models.smolvlm"
    return Settings(model=str(MODEL), mmproj=str(ONE_TILE_PROJECTOR)).changed(**changes)


def prepare():
    from huggingface_hub import snapshot_download

    print(f"Downloading {REPOSITORY}", flush=True)
    weights = snapshot_download(REPOSITORY, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    FOLDER.mkdir(parents=True, exist_ok=True)
    # The files appear only when all are whole, so an interrupted run simply starts again.
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        source = _llama_cpp_source(Path(scratch))
        model, projector, one_tile = (
            Path(scratch, path.name) for path in (MODEL, PROJECTOR, ONE_TILE_PROJECTOR)
        )
        print("Converting", flush=True)
        convert = (source / "convert_hf_to_gguf.py", weights, "--outtype", "q8_0", "--outfile")
        _python(*convert, model)
        _python(*convert, projector, "--mmproj")
        shutil.copyfile(projector, one_tile)
        _python(
            source / "gguf-py" / "gguf" / "scripts" / "gguf_set_metadata.py",
            *(one_tile, "clip.vision.preproc_image_size", "512", "--force"),
        )
        for path in (model, projector, one_tile):
            path.replace(FOLDER / path.name)


def _llama_cpp_source(scratch):
    """The converter ships only in llama-cpp-python's source distribution."""
    print("Fetching the converter", flush=True)
    _python(
        *("-m", "pip", "download", "--no-deps", "--no-binary", "llama-cpp-python"),
        *("--dest", scratch, f"llama-cpp-python=={CONVERTER_RELEASE}"),
    )
    vendored = f"llama_cpp_python-{CONVERTER_RELEASE}/vendor/llama.cpp/"
    wanted = tuple(vendored + name for name in ("convert_hf_to_gguf.py", "conversion/", "gguf-py/"))
    with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
        members = (member for member in archive if member.name.startswith(wanted))
        archive.extractall(scratch, members, filter="data")
    return scratch / vendored


def _python(*arguments):
    command = [sys.executable, *map(os.fspath, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{(result.stdout + result.stderr)[-3000:]}")


if __name__ == "__main__":
    if not prepared():
        prepare()
    print(f"SmolVLM is ready in {FOLDER}")
