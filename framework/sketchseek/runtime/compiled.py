"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial numba function that releases the GIL, for use with ``parallel_map``.

    Sums may be reordered so that loops vectorise, and values must be finite. The machine code is
    cached where a cache folder is writable.
    """
    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba's word for "nowhere to cache"
        return cast(Function, numba.njit(**options)(function))
