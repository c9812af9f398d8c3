"""Time calls side by side, and report them as rows of a table."""

import os
import resource
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import attrs
from platformdirs import user_cache_path
from threadpoolctl import threadpool_limits

import sketchseek

# A pool that spins while it waits would count against its side in CPU time.
THREADS = 1 if os.environ.get("BENCHMARK_CPU_TIME") else 2
#: A side whose first call takes longer is not called again: warming cannot matter to it.
LONG_SECONDS = 10
CACHE = Path(os.environ.get("BENCHMARK_CACHE") or user_cache_path("sketchseek") / "benchmarks")
#: What ``row`` has been given in this process.
ROWS: list[dict[str, str]] = []
# Libraries with a pool of their own, and the names of the functions that get and set its size.
_POOLS = {
    "cv2": ("getNumThreads", "setNumThreads"),
    "faiss": ("omp_get_max_threads", "omp_set_num_threads"),
    "torch": ("get_num_threads", "set_num_threads"),
}

type Call = Callable[[], Any]


@attrs.frozen
class Timing:
    seconds: float
    result: Any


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
    """Time the same work on each side, and report a row for each peer, with both answers' quality.

    A peer may be a mapping of its documented set-ups by name. Only the fastest is then shown.
    Times are for one of ``items``.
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
    mine = timings["sketchseek"]
    first = {"Work": title, "Threads": threads, "Ours": duration(mine.seconds / items)}
    our_answer = quality(mine.result)
    for name in [min(own, key=lambda name: timings[name].seconds) for own in setups] or [""]:
        cells = {"Peer": name, "Its time": "", "Ratio": "", "Answers": our_answer}
        if theirs := timings.get(name):
            cells["Its time"] = duration(theirs.seconds / items)
            cells["Ratio"] = ratio(theirs.seconds / mine.seconds)
            cells["Answers"] = _both(our_answer, quality(theirs.result))
        row(first | cells)
        first = dict.fromkeys(first, "")
    return timings


def row(cells: Mapping[str, object]) -> None:
    """Report one row, by the headings of its columns. Other headings start another table."""
    ROWS.append({heading: str(value) for heading, value in cells.items()})
    print("  " + " | ".join(ROWS[-1].values()), flush=True)


def duration(seconds: float) -> str:
    unit, value = ("s", seconds) if seconds >= 1 else ("ms", 1000 * seconds)
    return f"{value:,.0f} {unit}" if value >= 10 else f"{value:#.2g} {unit}".replace(". ", " ")


def ratio(times: float) -> str:
    return f"{times:.{0 if times >= 10 else 1 if times >= 1.5 else 2}f}x"


def _both(ours: str, theirs: str) -> str:
    """As "accuracy 0.58 and 0.57", where the two differ only in their last word."""
    (name, _, mine), (other, _, its) = ours.rpartition(" "), theirs.rpartition(" ")
    if ours == theirs:
        return ours and f"{ours} for both"
    return f"{name} {mine} and {its}" if name == other else "; ".join(filter(None, (ours, theirs)))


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
    first = {name: timed(call) for name, call in calls.items()}
    later: dict[str, list[float]] = {n: [] for n in calls if first[n].seconds < LONG_SECONDS}
    for turn in range(rounds):
        for name in list(later)[:: -1 if turn % 2 else 1]:
            # After another side's turn the caches are cold, which would be most of a short call.
            is_short = min([first[name].seconds, *later[name]]) < 0.05
            later[name].append(timed(calls[name], 5 if is_short else 1).seconds)
    return {
        n: Timing(median(later.get(n) or [one.seconds]), one.result) for n, one in first.items()
    }


def timed(call: Call, repeats: int = 1) -> Timing:
    """The median of some runs of one side."""
    _let_threads_settle()
    seconds = []
    for _ in range(repeats):
        started = clock()
        result = call()
        seconds.append(clock() - started)
    return Timing(median(seconds), result)


def clock() -> float:
    """The wall clock, or with ``--cpu-time`` that of this process and its finished children."""
    if not os.environ.get("BENCHMARK_CPU_TIME"):
        return time.perf_counter()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _let_threads_settle() -> None:
    """The pool of the side before may still be spinning, and would take a core from the next."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.002:
            return


def prepared(name: str, make: Callable[[Path], object], *made_from: str | bytes | Path) -> Path:
    """A folder that ``make`` fills once, and again if a text or a file in ``made_from`` changes."""
    parts = (one.read_bytes() if isinstance(one, Path) else repr(one).encode() for one in made_from)
    folder = CACHE / f"{name}-{zlib.crc32(b' '.join(parts)):08x}"
    if not (done := folder.with_name(f"{folder.name}.done")).exists() or not folder.exists():
        done.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        done.touch()
    return folder


def beside_first(title: str, timings: Mapping[str, Timing]) -> None:
    """Report different work as rows: each time, and how many times the first it is."""
    first = next(iter(timings.values()))
    for name, one in timings.items():
        share = ratio(one.seconds / first.seconds)
        row({title: name, "Time": duration(one.seconds), "Beside the first": share})


def cap_memory() -> None:
    """This process and each that it starts then fails past 8 GB. Mapped files do not count."""
    resource.setrlimit(resource.RLIMIT_DATA, (8 * 10**9, 8 * 10**9))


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
