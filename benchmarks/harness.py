"""Time calls side by side, and print them as ratios."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import attrs
from threadpoolctl import threadpool_info, threadpool_limits

import sketchseek

THREADS = 2
#: A side whose first call takes longer is not called again: warming cannot matter to it.
LONG_SECONDS = 20
# Libraries with a pool of their own, and the names of the functions that get and set its size.
_POOLS = {
    "cv2": ("getNumThreads", "setNumThreads"),
    "faiss": ("omp_get_max_threads", "omp_set_num_threads"),
}

type Call = Callable[[], Any]


@attrs.frozen
class Timing:
    seconds: float
    result: Any


@contextmanager
def equal_threads(count: int) -> Iterator[None]:
    """For sketchseek, BLAS, OpenMP and the peers' own pools alike."""
    with sketchseek.threads(count), threadpool_limits(count), ExitStack() as undo:
        for name in _POOLS.keys() & sys.modules.keys():
            get, change = (getattr(sys.modules[name], function) for function in _POOLS[name])
            undo.callback(change, get())
            change(count)
        yield


def interleaved(calls: Mapping[str, Call], rounds: int = 3) -> dict[str, Timing]:
    """Each call's median time when warm. They take turns, so that a busy spell slows them all."""
    first = {name: timed(call, 1, warm_up=False) for name, call in calls.items()}
    later: dict[str, list[float]] = {n: [] for n in calls if first[n].seconds < LONG_SECONDS}
    for turn in range(rounds):
        for name in list(later)[:: -1 if turn % 2 else 1]:
            # After the pause a core is cold, which would be most of a very short call.
            is_short = first[name].seconds < 0.5
            later[name].append(timed(calls[name], 3 if is_short else 1, is_short).seconds)
    return {
        n: Timing(median(later.get(n) or [one.seconds]), one.result) for n, one in first.items()
    }


def race(
    title: str,
    ours: Call,
    peers: Mapping[str, Call | Mapping[str, Call]],
    quality: Callable[[Any], str] = lambda _: "",
    *,
    items: int = 1,
    threads: int = THREADS,
    rounds: int = 3,
) -> dict[str, Timing]:
    """Time the same work on each side, and print the ratios with the quality of each answer.

    A peer may be a mapping of its documented set-ups by name. Only the fastest is then shown.
    """
    setups = [
        {f"{peer}, {how}": call for how, call in calls.items()}
        if isinstance(calls, Mapping)
        else {peer: calls}
        for peer, calls in peers.items()
    ]
    with equal_threads(threads):
        everyone = {"sketchseek": ours} | {name: c for own in setups for name, c in own.items()}
        timings = interleaved(everyone, rounds)
    best = [min(own, key=lambda name: timings[name].seconds) for own in setups]
    compare(title, timings["sketchseek"], {name: timings[name] for name in best}, quality, items)
    return timings


def timed(call: Call, repeats: int = 3, warm_up: bool = True) -> Timing:
    """The median of several runs of one side, after one that may compile and fill caches."""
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


def database_photos(folder: Path) -> list[Path]:
    """Copy out SIFT Flow's database photos, which no shipped model was trained on."""
    names = {scene.name for scene in sketchseek.create("dataset", "siftflow").load().database}
    files = sketchseek.Source(sketchseek.find_data("siftflow")).files
    return copied([f for f in files if f.suffix == ".jpg" and f.name.stem in names], folder)


def coco_photos(folder: Path) -> list[Path]:
    files = sketchseek.Source(sketchseek.find_data("coco-sample")).files
    return copied([file for file in files if file.suffix == ".jpg"], folder)


def copied(files: Sequence[sketchseek.File], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        if not (folder / file.name.name).exists():
            (folder / file.name.name).write_bytes(file.read_bytes())
    return [folder / file.name.name for file in files]


def main(benchmarks: Mapping[str, Callable[[], None]]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(benchmarks)}; all by default")
    names = parser.parse_args().names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"unknown benchmarks: {', '.join(unknown)}")
    with equal_threads(THREADS):
        kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
        print(f"{THREADS} threads unless stated. BLAS kernels: {', '.join(sorted(kernels))}")
        for name in names:
            benchmarks[name]()
