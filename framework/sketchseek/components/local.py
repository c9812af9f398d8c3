"""Components that no package installs: those of a Python file, and those defined on the spot."""

import os
import sys
from functools import cache
from importlib import invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from sketchseek import hooks
from sketchseek.components.discovery import Catalog, Registration, catalog
from sketchseek.errors import PluginError

_ON_THE_SPOT = "sketchseek.register"


def register(kind: str, name: str, cls: type) -> None:
    """Give a class a name for the rest of this process, as in a notebook.

    Doing so again replaces it. The name of a plugin's component cannot be taken.
    """
    found = catalog()
    registration = Registration(kind, name, cls, _ON_THE_SPOT, found.methods(kind))
    if (first := found.components.get((kind, name))) and first.plugin != _ON_THE_SPOT:
        raise PluginError(f"the name is taken by the {first}")
    registration.load()
    found.components[kind, name] = registration


def registered() -> list[Registration]:
    return [one for one in catalog().components.values() if one.plugin == _ON_THE_SPOT]


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file that has plugin hooks, and add what it registers.

    It can import the files beside it. It runs again only if it has been edited.
    """
    file, found = Path(path).expanduser().absolute(), catalog()
    if not (file.is_file() and file.suffix == ".py"):
        raise PluginError(f"{path}: is not a Python file")
    if found.files.get(file) == (source := file.read_bytes()):
        return
    if any(other.stem == file.stem for other in found.files.keys() - {file}):
        raise PluginError(f"{path}: another plugin file has the same name; rename one")
    for folder in {other.parent for other in found.files} - {file.parent}:
        for twin in folder.glob("*.py"):
            if twin.stem in sys.modules and file.with_name(twin.name).is_file():
                raise PluginError(f"{path}: {twin} would stand in for its neighbour; rename one")
    trial = Catalog(files=found.files | {file: source})
    trial.add_plugins(found.plugins | {file.name: cache(lambda: _run(file, source))})
    # The user asked for this file by name, so going on without it would mislead.
    if problems := [problem for problem in trial.problems if problem not in found.problems]:
        raise PluginError("\n".join(problems))
    trial.components = {(one.kind, one.name): one for one in registered()} | trial.components
    vars(found).update(vars(trial), problems=found.problems)


def _run(file: Path, source: bytes) -> object:
    # The prefix, and the last place on the path, keep a json.py from hiding that module.
    name, folder = f"sketchseek_local_{file.stem.replace('.', '_')}", str(file.parent)
    sys.path += [] if folder in sys.path else [folder]
    invalidate_caches()
    spec = spec_from_file_location(name, file, submodule_search_locations=[folder])
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    exec(compile(source, file, "exec"), vars(module))  # a .pyc can miss a quick edit
    if not any(name.startswith(f"{hooks.PROJECT}_") for name in vars(module)):
        raise PluginError("it has no hook, such as `sketchseek_components`")
    return module
