"""The one way in which hot loops are compiled. numba is imported when one is first called."""

import inspect
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial, update_wrapper
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType
from typing import Any, overload

from sketchseek.runtime.loaded import loaded_source
lazy from sketchseek.runtime.jit import dispatcher


@overload
def kernel[Function: Callable[..., Any]](function: Function) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](*, inline: bool) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, *, inline: bool = False) -> Any:
    """Compile a serial numba function that releases the GIL, for use with ``parallel_map``.

    Sums may be reordered so that loops vectorise, and values must be finite. The machine code is
    cached where a cache folder is writable. ``inline=True`` is for a helper of an innermost loop.
    Sorting, ``np.where`` and assigning one array to another each take seconds to compile.
    """
    return partial(kernel, inline=inline) if function is None else _Kernel(function, inline)


class _Kernel:
    """Stands for numba's dispatcher, in Python and in other kernels."""

    def __init__(self, function: FunctionType, inline: bool) -> None:
        update_wrapper(self, function)
        self.py_func, self._inline = function, inline

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._compiled(*args, **kwargs)

    @property
    def _numba_type_(self) -> Any:
        return self._compiled._numba_type_

    @cached_property
    def _compiled(self) -> Any:
        version = zlib.crc32(b" ".join(_ingredients(self.py_func, set())))
        return dispatcher(self.py_func, version, self._inline)

    def __reduce__(self) -> Any:
        name = self.py_func.__qualname__
        if self.__module__ != "__main__" and self.py_func.__globals__.get(name) is self:
            return name
        return _Kernel, (self.py_func, self._inline)


def _ingredients(function: Any, seen: set[object]) -> Iterator[bytes]:
    """All that is compiled into a function. numba itself notices edits only in its own file."""
    seen.add(function)
    if (file := Path(function.__code__.co_filename)).is_file():
        yield loaded_source(function.__module__, file)
    scope = function.__globals__
    for name in _names(function.__code__):
        if type(scope.get(name)) is LazyImportType:  # numba would take it for the thing itself
            scope[name] = scope[name].resolve()
        value = scope.get(name)
        if isinstance(value, Number | tuple):
            yield repr(value).encode()
        elif isinstance(value, _Kernel) or type(value).__module__.startswith("numba."):
            original = inspect.unwrap(value)
            if isinstance(original, FunctionType) and original not in seen:
                yield from _ingredients(original, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        yield from _names(constant) if isinstance(constant, CodeType) else ()
