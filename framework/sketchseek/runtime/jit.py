"""numba, set up for kernels."""

from contextlib import suppress
from types import FunctionType
from typing import Any

import numba
from numba.core import caching, event
from numba.core.environment import Environment
from numba.core.runtime import rtsys

from sketchseek.runtime.progress import say_once

# Nothing calls a kernel through a C pointer, and that wrapper is a second copy to compile.
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        say_once("Compiling for this machine. That happens only the first time.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


class _Payload(caching.CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, compiled: Any) -> Any:
        """Leave out the modules of numba's helpers. Only object mode reads their globals."""
        *rest, environments = super().reduce(compiled)
        bare = tuple(Environment(vars(numba)) for _ in environments)
        for copy, original in zip(bare, environments, strict=True):
            copy.env_name, copy.consts[:] = original.env_name, original.consts
        return (*rest, bare)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Loads machine code without importing numba's compiler, and through that much of SciPy."""

    _impl_class = _Payload

    def load_overload(self, signature: Any, context: Any) -> Any:
        import numba.cpython.hashing  # noqa: F401  (it defines symbols, as the next line does)

        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)


def dispatcher(function: FunctionType, version: int, inline: bool) -> Any:
    """Compiles on demand, and keeps the machine code of each ``version`` apart."""
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__qualname__ += f"_{version:08x}"  # numba names its cache files after this
    compiled = numba.njit(**_OPTIONS, forceinline=inline)(copy)
    with suppress(RuntimeError):  # numba's word for "nowhere to cache"
        compiled._cache = _Cache(copy)
    return compiled
