"""Time calls and print them as ratios."""

import argparse
import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import Any

import attrs
from threadpoolctl import threadpool_info, threadpool_limits

import sketchseek

THREADS = 2


@attrs.frozen
class Timing:
    seconds: float
    result: Any


def timed(call: Callable[[], Any], repeats: int = 3, warm_up: bool = True) -> Timing:
    """The median of several runs, after one that may compile and fill caches."""
    time.sleep(0.2)  # the last contestant's threads may still be spinning
    if warm_up:
        call()
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return Timing(median(seconds), result)


def compare(
    title: str,
    ours: Timing,
    peers: Mapping[str, Timing],
    quality: Callable[[Any], str] = lambda _: "",
    items: int = 1,
) -> None:
    """Print each time for one item, how many times ours it is, and the quality of the answer."""
    print(f"\n{title}")
    for name, timing in {"sketchseek": ours, **peers}.items():
        milliseconds, ratio = 1000 * timing.seconds / items, timing.seconds / ours.seconds
        print(
            f"  {name:44}{milliseconds:12,.2f} ms{ratio:9.1f}x  {quality(timing.result)}",
            flush=True,
        )


def main(benchmarks: Mapping[str, Callable[[], None]]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(benchmarks)}; all by default")
    names = parser.parse_args().names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"unknown benchmarks: {', '.join(unknown)}")
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"{THREADS} threads unless stated. BLAS kernels: {', '.join(sorted(kernels))}")
    with sketchseek.threads(THREADS), threadpool_limits(THREADS):
        for name in names:
            benchmarks[name]()
