"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function) -> Function: ...
@overload
def kernel(*, inline: bool) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, *, inline: bool = False) -> Any:
    """Compile a serial numba function that releases the GIL, for use with ``parallel_map``.

    Sums may be reordered so that loops vectorise, and values must be finite. The machine code is
    cached where a cache folder is writable. ``inline=True`` is for a helper of an innermost loop.
    """
    if function is None:
        return partial(kernel, inline=inline)
    options = {"nogil": True, "fastmath": True, "error_model": "numpy", "forceinline": inline}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba's word for "nowhere to cache"
        return numba.njit(**options)(function)
