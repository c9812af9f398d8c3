"""Digests of settings, files and code."""

import ast
import hashlib
import json
import sys
import sysconfig
import time
import uuid
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import numpy as np

from sketchseek.components.parameters import canonical
from sketchseek.config.specs import ComponentSpec
from sketchseek.readers.source import Source
from sketchseek.runtime.threads import parallel_map

_CORE = Path(__file__).parent.parent
_COMPUTING = ("codes", "components", "data", "experiments", "readers", "recognition", "retrieval",
              "runtime", "stages", "store")  # fmt: skip
LIBRARIES = ("sketchseek", "numpy", "scipy", "scikit-learn", "numba", "Pillow")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def digest(*parts: Any) -> str:
    """Equal for equal JSON values, arrays and components."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()[
        :32
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, ComponentSpec):
        instance = value.create()
        sources = instance.sources() if hasattr(instance, "sources") else ()
        return [
            canonical(value.cls, value.params),
            code_digest(value.cls),
            files_digest(sources or ()),
        ]
    raise TypeError(f"{value!r} has no digest")


def item_digest(*arrays: Any) -> np.uint64:
    """A sketch's or a scene's identity, the same in any run and under any name."""
    content = hashlib.sha256()
    for array in map(np.asarray, arrays):
        content.update(f"{array.dtype.str}{array.shape}".encode() + array.tobytes())
    return np.frombuffer(content.digest(), "<u8")[0]  # type: ignore[no-any-return]


def files_digest(paths: Iterable[Path]) -> list[Any]:
    """The names and content of files and folders."""

    def files(path: Path) -> list[Path]:
        if path.is_dir():
            return [Path(file.path) for file in Source(path).files]
        return [path]

    found = [file for path in paths for file in files(path)]
    return list(zip(map(str, found), parallel_map(_file_digest, found), strict=True))


def _file_digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    status = path.stat()
    # A file written this instant could be written again within one tick of its clock.
    is_settled = time.time() - status.st_ctime > 2
    return (_remembered if is_settled else _content_digest)(
        path, status.st_ctime_ns, status.st_mtime_ns
    )


def _content_digest(path: Path, *_: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_remembered = lru_cache(256)(_content_digest)


@cache
def core_digest() -> str:
    """The code of the core that results depend on, and the libraries under it."""
    files = [file for name in _COMPUTING for file in sorted((_CORE / name).glob("*.py"))]
    return digest(list(map(_file_digest, files)), list(map(version, LIBRARIES)))


@cache
def code_digest(cls: type) -> str:
    """The source of a class and its bases, with all of the author's modules that those import."""
    found: dict[str, str | None] = {}
    for base in cls.__mro__:
        top = base.__module__.partition(".")[0]
        if top not in ("sketchseek", "sklearn", *sys.stdlib_module_names):
            file = getattr(sys.modules.get(base.__module__), "__file__", None)
            if file is None:  # defined in a notebook, so nothing says when it has changed
                return uuid.uuid4().hex
            _follow(base.__module__, Path(file), found)
    return digest(cls.__module__, cls.__qualname__, found)


def _follow(module: str, file: Path, found: dict[str, str | None]) -> None:
    if module in found:
        return
    found[module] = _file_digest(file)
    own = module.partition(".")[0]
    for name in _imports(module, file) if file.suffix == ".py" else ():
        top = name.partition(".")[0]
        if top in ("sketchseek", *sys.stdlib_module_names):
            continue
        source = _source_of(name)
        if source and (top == own or not str(source).startswith(_INSTALLED)):
            _follow(name, source, found)
        elif top != own:
            found.setdefault(f"{top} version", _version(top))


def _imports(module: str, file: Path) -> Iterator[str]:
    """Also those inside functions, and every imported name, since it may be a module."""
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            yield from [parent] if node.module else []
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def _source_of(module: str) -> Path | None:
    """Found without importing anything, so that the answer does not depend on what has run."""
    top, *rest = module.split(".")
    try:
        spec = find_spec(top)
    except ValueError:  # a module that was made in memory
        return None
    for part in rest:
        folders = spec.submodule_search_locations if spec else None
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin else None


@cache
def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
