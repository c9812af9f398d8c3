"""Time a call and watch its memory."""

import threading
import time
from collections.abc import Callable
from typing import Any

_SAMPLING_SECONDS = 0.02


def metered(call: Callable[[], Any]) -> tuple[Any, float, int]:
    """The result, the seconds taken, and the most resident memory that the process had."""
    import psutil

    process, done = psutil.Process(), threading.Event()
    peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SAMPLING_SECONDS):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    try:
        result = call()
    finally:
        done.set()
    return result, time.perf_counter() - started, max(peak, process.memory_info().rss)
