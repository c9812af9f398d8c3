"""Recognise hand-drawn sketches and search photos by sketch, layout, text or example.

The public names are listed in :mod:`sketchseek.api`. They load on first use, so that plugin
discovery and ``sketchseek --help`` do not wait for numpy, numba and scikit-learn.
"""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

from sketchseek.hooks import hookimpl as hookimpl

if TYPE_CHECKING:
    from sketchseek.api import *  # noqa: F403
else:

    def _api() -> object:
        # Importing makes many objects and no garbage, so looking for some is wasted time.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return import_module("sketchseek.api")
        finally:
            if was_enabled:
                gc.enable()

    def __getattr__(name: str) -> object:
        api = _api()
        if name == "__all__":
            return ["hookimpl", *api.__all__]
        if name not in api.__all__:
            raise AttributeError(f"module 'sketchseek' has no attribute {name!r}")
        globals()[name] = value = getattr(api, name)
        return value

    def __dir__() -> list[str]:
        return __getattr__("__all__")
