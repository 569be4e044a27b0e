"""A package with entry points, as if pip had installed it."""


def install_plug_in(folder, monkeypatch, module, source, group, name, factory):
    """Besides `name`, it has `broken`, which does not load, and `odd`, which gives a dict."""
    (folder / f"{module}.py").write_text(source)
    metadata = folder / f"{module}-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        f"[{group}]\n{name} = {module}:{factory}\nbroken = {module}:Missing\nodd = builtins:dict\n"
    )
    monkeypatch.syspath_prepend(folder)
