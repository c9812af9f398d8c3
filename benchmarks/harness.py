"""Time calls and print them as ratios."""

import argparse
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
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
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"{THREADS} threads unless stated. BLAS kernels: {', '.join(sorted(kernels))}")
    with sketchseek.threads(THREADS), threadpool_limits(THREADS):
        for name in names:
            benchmarks[name]()
