"""The one way in which hot loops are compiled."""

import inspect
import zlib
from collections.abc import Callable
from functools import cache, partial
from numbers import Number
from pathlib import Path
from typing import Any, overload

import numba
from numba.core import event

from sketchseek.runtime.progress import say_once


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        say_once("Compiling for this machine. That happens only the first time.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


@overload
def kernel[Function: Callable[..., Any]](function: Function) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](*, inline: bool) -> Callable[[Function], Function]: ...
def kernel(function: Callable[..., Any] | None = None, *, inline: bool = False) -> Any:
    """Compile a serial numba function that releases the GIL, for use with ``parallel_map``.

    Sums may be reordered so that loops vectorise, and values must be finite. The machine code is
    cached where a cache folder is writable. ``inline=True`` is for a helper of an innermost loop.
    """
    if function is None:
        return partial(kernel, inline=inline)
    # numba names its cache files after this, and itself notices edits only in the function's file.
    function.__qualname__ += f"_{_imports_digest(function):08x}"
    options = {"nogil": True, "fastmath": True, "error_model": "numpy", "forceinline": inline}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba's word for "nowhere to cache"
        return numba.njit(**options)(function)


def _imports_digest(function: Callable[..., Any]) -> int:
    """Changes with the numbers and the kernels of other files that get compiled into a function."""
    parts = []
    for name, value in function.__globals__.items():
        if isinstance(value, Number):
            parts.append(f"{name}={value}")
        elif type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
            original = inspect.unwrap(value)
            if original.__module__ != function.__module__:
                parts += [original.__qualname__, _file_digest(original.__code__.co_filename)]
    return zlib.crc32(" ".join(parts).encode())


@cache
def _file_digest(filename: str) -> str:
    path = Path(filename)
    return str(zlib.crc32(path.read_bytes())) if path.is_file() else ""
