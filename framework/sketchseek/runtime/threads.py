"""A thread pool for work that releases the GIL.

Work is cut up the same way for any number of threads, so results do not depend on it.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from sketchseek.errors import ConfigError
from sketchseek.runtime.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


@cache
def _cores() -> int:
    from joblib import cpu_count  # knows about affinity masks and container quotas

    return int(cpu_count())


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (it brings its own BLAS, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """Holds BLAS to one thread while any pool runs. Its setting is global, hence the count."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit.enter_context(_blas().limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()


_serial_blas = _SerialBlas()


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
        with _blas().limit(limits=count):
            yield
    finally:
        _jobs.reset(token)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, label: str | None = None
) -> list[Result]:
    """Apply ``function`` to each item on the pool, in order. A label shows a progress bar.

    A call from inside another runs serially, so components can nest freely.
    """
    work = list(items)
    workers = min(_jobs.get() or _cores(), len(work))
    with _serial_blas, progress(label, len(work)) as advance:

        def call(item: Item) -> Result:
            result = function(item)
            advance()
            return result

        if workers <= 1:
            return [call(item) for item in work]
        with ThreadPoolExecutor(workers, initializer=_jobs.set, initargs=(1,)) as pool:
            return list(pool.map(call, work))


def batches(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
