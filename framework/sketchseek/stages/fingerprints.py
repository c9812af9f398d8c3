"""Digests of settings, files and objects."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from sketchseek.components.base import Component
from sketchseek.components.parameters import canonical
from sketchseek.config.specs import ComponentSpec, as_json
from sketchseek.readers.source import Source
from sketchseek.runtime.loaded import loaded_source
from sketchseek.runtime.threads import parallel_map
from sketchseek.stages.code import code_digest, object_digest, run_mark

_CORE = Path(__file__).parent.parent
# No stage calls into these, so they alone can change with no effect on what is cached.
_SHELLS = ("cli", "scaffold", "testing", "web")
LIBRARIES = ("sketchseek", "numpy", "scipy", "scikit-learn", "numba", "Pillow")
_DRAWING = ("contourpy", "matplotlib", "resvg-py")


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
        sources = instance.sources() if isinstance(instance, Component) else ()
        # Also any file that a parameter names, such as weights that `sources` does not list.
        everything = instance.get_params(deep=as_json(value.params) is None).values()
        named = [os.path.expanduser(v) for v in everything if isinstance(v, str | os.PathLike)]  # noqa: PTH111
        files = dict.fromkeys([*(sources or ()), *map(Path, filter(os.path.isfile, named))])
        params = canonical(value.cls, value.params)
        # Data with no known sources is keyed by its items, once each run has read them.
        identify = object_digest if sources is not None else lambda own: [run_mark(), id(own)]
        return [
            {key: as_json(own) or identify(own) for key, own in params.items()},
            code_digest(value.cls),
            files_digest(files),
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
    code = hashlib.sha256()
    for file in sorted(_CORE.rglob("*.py")):
        parts = file.relative_to(_CORE.parent).with_suffix("").parts
        if parts[1] not in _SHELLS:
            code.update(loaded_source(".".join(parts).removesuffix(".__init__"), file))
    return digest(code.hexdigest(), list(map(version, (*LIBRARIES, *_DRAWING))))
