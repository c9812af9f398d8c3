"""A thread pool for work that releases the GIL.

Work is cut up the same way for any number of threads, and BLAS, whose rounding changes with its own
thread count, runs serially on each. So results do not depend on the number of threads.
"""

import ctypes
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from sketchseek.errors import ConfigError
from sketchseek.runtime.progress import progress

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


@cache
def _cores() -> int:
    from joblib import cpu_count  # knows about affinity masks and container quotas

    return int(cpu_count())


@cache
def _blas() -> Any:
    import scipy
    from threadpoolctl import ThreadpoolController

    # SciPy's own BLAS must be loaded to be found, and importing scipy.linalg takes far longer.
    spec = PathFinder.find_spec("cython_blas", [str(Path(scipy.__file__).with_name("linalg"))])
    ctypes.CDLL(spec.origin if spec else None)
    return ThreadpoolController().select(user_api="blas")


class _BlasLimits:
    """BLAS's thread count is global, so overlapping requests from any threads get the lowest."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._requests: list[int] = []
        self._applied = ExitStack()

    @contextmanager
    def at_most(self, count: int) -> Iterator[None]:
        self._change(self._requests.append, count)
        try:
            yield
        finally:
            self._change(self._requests.remove, count)

    def _change(self, change: Callable[[int], None], count: int) -> None:
        with self._lock:
            before = min(self._requests, default=None)
            change(count)
            if (lowest := min(self._requests, default=None)) != before:
                self._applied.close()
                if lowest:
                    self._applied.enter_context(_blas().limit(limits=lowest))


blas_limits = _BlasLimits()


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Use at most ``count`` threads inside the block. ``None`` changes nothing."""
    if count is None:
        yield
        return
    if count < 1:
        raise ConfigError(f"jobs must be at least 1, not {count}")
    token = _jobs.set(count)
    try:
        with blas_limits.at_most(count):
            yield
    finally:
        _jobs.reset(token)


def thread_count() -> int:
    """How many threads a ``parallel_map`` from here would use."""
    return _jobs.get() or _cores()


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], *, label: str | None = None
) -> list[Result]:
    """Apply ``function`` to each item on the pool, in order. A label shows a progress bar.

    A call from inside another runs serially, so components can nest freely.
    """
    work = list(items)
    workers = min(thread_count(), len(work)) if len(work) > 1 else 1
    with blas_limits.at_most(1), progress(label, len(work)) as advance:

        def call(item: Item) -> Result:
            result = function(item)
            advance()
            return result

        if workers <= 1:
            return [call(item) for item in work]
        return _share_out(call, work, workers)


def _share_out[Item, Result](
    call: Callable[[Item], Result], work: list[Item], workers: int
) -> list[Result]:
    """The calling thread works too, and takes over whatever the helpers are too busy to start."""
    results: list[Any] = [None] * len(work)
    waiting = deque(range(len(work)))

    def drain() -> None:
        token = _jobs.set(1)
        try:
            while waiting:
                try:
                    index = waiting.popleft()
                except IndexError:
                    break
                results[index] = call(work[index])
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop too
            _jobs.reset(token)

    helpers = [_helpers(os.getpid()).submit(drain) for _ in range(workers - 1)]
    try:
        drain()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return results


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Kept, since starting a thread takes as long as a search. A forked child gets its own."""
    return ThreadPoolExecutor(1024, "sketchseek")


def batches(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
