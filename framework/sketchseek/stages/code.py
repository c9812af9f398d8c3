"""Digests of the code that a component runs: its author's own, and the versions of libraries."""

import ast
import dis
import hashlib
import inspect
import pickle
import re
import sys
import uuid
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import Distribution
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, ModuleType, SimpleNamespace
from typing import Any

from sketchseek.runtime.loaded import loaded_source, note_loaded

# The digest of the core stands for these.
_COVERED = frozenset({"sketchseek", "sklearn", *sys.stdlib_module_names})
_loaded: dict[ModuleType, str] = {}


def look_again() -> None:
    """Call it as a run starts, since code may have been edited or defined anew."""
    note_loaded()
    for remembering in (code_digest, run_mark, _spec, _distributions):
        remembering.cache_clear()


@cache
def code_digest(cls: type) -> str:
    """Of a class and its bases, with all that those import or refer to."""
    return object_digest(cls)


def object_digest(value: Any) -> str:
    """Of a value and the code in it. One that cannot be pickled never gets the same twice."""
    whole = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=whole.update))
    try:
        pickler.dump(value)
    except Exception:
        return uuid.uuid4().hex
    whole.update(repr(sorted(pickler.modules.items())).encode())
    return whole.hexdigest()[:32]


@cache
def run_mark() -> str:
    """Unique to each run."""
    return uuid.uuid4().hex


def is_importable(value: Any) -> bool:
    """Whether a class or a function is what its name in a module's file stands for."""
    module: Any = sys.modules.get(value.__module__)
    if value.__module__ == "__main__" or not getattr(module, "__spec__", None):
        return False
    for name in value.__qualname__.split("."):
        module = getattr(module, name, None)
    return module is value


class _Describer(pickle.Pickler):
    """Pickles data as usual, and puts in place of code what it is made of."""

    def __init__(self, stream: Any) -> None:
        super().__init__(stream, 5)
        self.fast = True  # no references between equal values, which come and go from run to run
        self.modules: dict[str, str] = {}
        self._seen: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        match value:
            case ModuleType():
                self._follow(value.__name__)
                return value.__name__
            case CodeType():
                return value.co_code, value.co_consts, value.co_names, value.co_exceptiontable
            case set() | frozenset():
                return sorted(value, key=repr)
            case property():
                return value.fget, value.fset
            case cached_property():
                return [value.func]
            case type() | FunctionType():
                return self._definition(value)
            case _ if isinstance(value, classmethod) or callable(value):
                return [value.__wrapped__] if hasattr(value, "__wrapped__") else None
        return None

    def _definition(self, value: Any) -> Any:
        name, top = (value.__module__, value.__qualname__), str(value.__module__).partition(".")[0]
        if id(value) in self._seen or (top in _COVERED and not getattr(value, "__closure__", None)):
            return name
        self._seen.add(id(value))
        bases = getattr(value, "__bases__", ())
        if is_importable(value):
            self._follow(value.__module__, own=top if len(self._seen) == 1 else "")
            return name, bases
        if isinstance(value, type):
            members = [(key, own) for key, own in vars(value).items() if _is_written(key, own)]
            return name, bases, members
        scope, used = value.__globals__, {}
        for step in _instructions(value.__code__):
            if step.opname == "IMPORT_NAME":
                self._follow(step.argval)
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                found = scope[step.argval]
                used[step.argval] = found.resolve() if type(found) is LazyImportType else found
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return name, value.__code__, value.__defaults__, value.__kwdefaults__, used, cells

    def _follow(self, module: str, own: str = "") -> None:
        """Through the source of the package ``own``, and of all that is not installed."""
        top = module.partition(".")[0]
        if top in _COVERED or module in self.modules or not _spec(top):
            return
        if top != own and (installed := _versions(top)):
            module, self.modules[top] = top, installed
        else:
            installed = ""
        if (
            (spec := _spec(module))
            and spec.has_location
            and (file := Path(spec.origin or "")).is_file()
        ):
            source = loaded_source(module, file)
            self.modules[module] = installed + hashlib.sha256(source).hexdigest()
            is_package = spec.submodule_search_locations is not None
            package = module if is_package else module.rpartition(".")[0]
            for name in _imports(source, package) if file.suffix == ".py" and not installed else ():
                self._follow(name, own)


def _is_written(name: str, member: Any) -> bool:
    """Leaves out what Python, attrs and scikit-learn add to a class."""
    if isinstance(inspect.unwrap(member), FunctionType):
        return not name.startswith(("__annotate", "__replace"))
    return not name.startswith(("__", "_abc_", "_sklearn_"))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        yield from _instructions(constant) if isinstance(constant, CodeType) else ()


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """Also those inside functions, and every imported name, since it may be a module."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # it is being edited
        return []
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            names += [parent] if node.module else []
            names += [f"{parent}.{alias.name}" for alias in node.names]
    return names


@cache
def _spec(module: str) -> ModuleSpec | None:
    """Found without importing anything, so that the answer does not depend on what has run."""
    parent, _, name = module.rpartition(".")
    if parent:
        folders = (outer := _spec(parent)) and outer.submodule_search_locations
        return PathFinder.find_spec(name, list(folders)) if folders else None
    try:
        return find_spec(module)
    except ValueError:  # a module that was made in memory
        return None


def _versions(top: str) -> str:
    """A loaded package stays what it was, even if another version is installed over it."""
    found, module = _distributions(top), sys.modules.get(top)
    return _loaded.setdefault(module, found) if module else found


@cache
def _distributions(top: str) -> str:
    """The versions of what installed a package, in whichever environment it lies."""
    spec = _spec(top)
    assert spec is not None
    place = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    folder = place.parent
    owners = _owners(folder, folder.stat().st_mtime_ns).get(top, ())
    versions = " ".join(Distribution.at(owner).version for owner in sorted(owners))
    return versions or ("unknown" if folder.name in ("site-packages", "dist-packages") else "")


@cache
def _owners(folder: Path, _modified: int) -> dict[str, set[Path]]:
    """``importlib.metadata`` would take seconds to say the same."""
    owners: dict[str, set[Path]] = {}
    for listing in (*folder.glob("*.dist-info/RECORD"), *folder.glob("*.dist-info/top_level.txt")):
        for top in set(re.findall(r"^\w+", listing.read_text("utf-8", "replace"), re.MULTILINE)):
            owners.setdefault(top, set()).add(listing.parent)
    return owners
