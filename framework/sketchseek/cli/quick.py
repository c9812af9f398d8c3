"""Start and end a process quickly, for commands whose work takes less time than their imports."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Modules that import much that a quick command never uses.
_EAGER = ("joblib.externals.loky.backend.context", "joblib.parallel", "sklearn.base",
          "sklearn.utils.multiclass", "sklearn.utils.validation")  # fmt: skip
_PACKAGES = ("joblib", "sklearn")


@contextmanager
def quick_process() -> Iterator[None]:
    """Skips looking for garbage among the modules as they load, and taking them apart at exit."""
    gc.set_threshold(500_000)
    status: list[object] = []
    atexit.register(_leave, status)  # as the first of its kind, it is called last
    _import_lightly()
    try:
        yield
    except SystemExit as end:
        status.append(end.code)
        raise


def _import_lightly() -> None:
    """Load those modules as if each of their own imports were marked ``lazy``."""
    importlib.import_module("numpy")
    before = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, *_: str(importer).startswith(_PACKAGES))
    sys.set_lazy_imports("all")
    try:
        for module in _EAGER:
            importlib.import_module(module)
    finally:
        sys.set_lazy_imports(before[0])
        sys.set_lazy_imports_filter(before[1])


def _leave(status: list[object]) -> None:
    if status and isinstance(status[0], int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])
