# Builds dist/mobile-explorer:  .venv/bin/pyinstaller --noconfirm packaging/mobile-explorer.spec
import shutil
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

here = Path(SPECPATH)
root = here.parent
folders = ("app", "sessions", "core", "resources")
icon = root / "resources" / "mobile_explorer_resources" / "app-icon.png"

# Virtual apps, dialects and the embedding model's parts are all found by name at run time.
modules = [name for each in folders for name in collect_submodules(f"mobile_explorer_{each}")]
modules += collect_submodules("sentence_transformers")
data = [
    *collect_data_files("mobile_explorer_resources"),
    *collect_data_files("mobile_explorer_sessions", include_py_files=True),  # Alembic's scripts
    *collect_data_files("uiautomator2"),
    *collect_data_files("adbutils"),
    *collect_data_files("py3langid"),
    *collect_data_files("spellchecker", includes=["**/en.json.gz"]),
    *collect_data_files("kernels"),  # transformers imports it, and it reads a JSON file
    *copy_metadata("mobile-explorer", recursive=True),
]

analysis = Analysis(
    [str(root / "app" / "mobile_explorer_app" / "__main__.py")],
    pathex=[str(root / each) for each in folders],
    binaries=collect_dynamic_libs("llama_cpp") if find_spec("llama_cpp") else [],
    datas=data,
    hiddenimports=modules,
    excludes=["tkinter", "pytest", "mypy", "hypothesis", "selenium"],
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="mobile-explorer",
    icon=str(icon),
)
bundle = COLLECT(program, analysis.binaries, analysis.datas, name="mobile-explorer")

shutil.copy(icon, Path(bundle.name) / "mobile-explorer.png")
for extra in (here / "mobile-explorer.desktop", root / "LICENSE"):
    shutil.copy(extra, bundle.name)
