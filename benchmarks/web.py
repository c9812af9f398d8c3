"""Time the web app against the bare Python calls, and load it while its index is being updated.

The server is a process of its own, on loopback, with a copy of the index and an empty cache of
compiled kernels. The exit status is 1 if a target is missed.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle, islice
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import attrs
import numpy as np
import psutil
from PIL import Image

import sketchseek
from benchmarks.index import LAYOUT
from sketchseek.recognition.recognizer import open_recognizer

TEXT = "red car to the left of a yellow car"
CLIENTS, PAGE, REPEATS = 16, 24, 41
# A first request pays for cold caches and a new thread. Compiling takes seconds.
FIRST_REQUEST_SLACK = 0.25
# Memory may differ this much between the second and the last quarter of the load.
FLAT = 1.05


@attrs.frozen
class Case:
    path: str
    body: bytes
    bare: Callable[[], object]


def fetch(link: HTTPConnection, path: str, body: bytes | None = None) -> Any:
    kind = "application/octet-stream" if path.endswith("file") else "application/json"
    link.request("POST" if body else "GET", f"/api/{path}", body, {"content-type": kind})
    response = link.getresponse()
    content = response.read()
    if response.status != 200:
        raise HTTPException(f"{path}: {response.status} {content[:200]!r}")
    return json.loads(content) if body else content


def cases(index: sketchseek.PhotoIndex, recognizer: sketchseek.Recognizer) -> dict[str, Case]:
    doodle = sketchseek.create("dataset", "generated-sketches", per_class=1).load().sketches[9]
    strokes = [stroke.round(4).tolist() for stroke in doodle.strokes]
    photo, search = Path(index.search(TEXT).results[0].path), partial(index.search, top=PAGE)

    def case(path: str, body: object, bare: Callable[[], object]) -> Case:
        return Case(path, json.dumps(body).encode(), bare)

    return {
        f"{len(strokes)} strokes": case(
            "recognize", {"strokes": strokes}, partial(recognizer.recognize, strokes, top=20)
        ),
        "text": case("search/text", {"text": TEXT}, partial(search, TEXT)),
        "layout": case("search/layout", LAYOUT, partial(search, layout=LAYOUT)),
        "photo": Case("search/file", photo.read_bytes(), partial(search, image=photo)),
    }


@contextmanager
def serving(scratch: Path, recognizer: Path | None) -> Iterator[tuple[psutil.Process, str]]:
    command = [sys.executable, "-m", "sketchseek", "serve", "--port=0", f"--index={scratch}/index"]
    command += [f"--recognizer={recognizer}"] if recognizer else []
    environment = os.environ | {"NUMBA_CACHE_DIR": f"{scratch}/kernels", "SKETCHSEEK_TOKEN": ""}
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stdout is not None
            address = urlsplit(server.stdout.readline()).netloc or sys.exit("no server started")
            print(f"Start-up, with nothing compiled: {time.perf_counter() - started:.1f} s")
            yield psutil.Process(server.pid), address
        finally:
            server.terminate()


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def latency(address: str, all_cases: dict[str, Case]) -> bool:
    print(f"\n{'':12}{'Python':>11}{'HTTP':>11}{'ratio':>8}{'first HTTP':>13}")
    met = True
    for name, case in all_cases.items():
        case.bare()
        with closing(HTTPConnection(address)) as link:
            call = partial(fetch, link, case.path, case.body)
            first = seconds_of(call)
            # In turns, so that both meet the same noise.
            pairs = [(seconds_of(case.bare), seconds_of(call)) for _ in range(REPEATS)]
        bare, http = map(median, zip(*pairs, strict=True))
        is_met = http <= max(2 * bare, bare + 0.010) and first <= http + FIRST_REQUEST_SLACK
        met &= is_met
        print(
            f"{name:12}{1000 * bare:8.1f} ms{1000 * http:8.1f} ms{http / bare:7.2f}x"
            f"{1000 * first:10.1f} ms{'' if is_met else '  MISSED'}",
            flush=True,
        )
    return met


def keep_updating(scratch: Path, originals: list[str], updates: Synchronized[int]) -> None:
    """Replace a folder's photos with others that the index has not seen, again and again."""
    folder = scratch / "changing"
    folder.mkdir()
    for turn in count():
        for number, path in enumerate(originals):
            with Image.open(path) as photo:
                changed = photo.convert("RGB").rotate(0.01 * (turn + 1))
            changed.save(folder / f"{turn}-{number}.jpg", comment=str(turn))
            (folder / f"{turn - 1}-{number}.jpg").unlink(missing_ok=True)
        sketchseek.index(folder, index=scratch / "index", jobs=1)
        updates.value += 1


def browse(address: str, steps: list[Case], until: float) -> tuple[list[float], list[str]]:
    """Ask in turn, and fetch a thumbnail of each answer. Gives the times and the errors."""
    times, errors = [], []
    with closing(HTTPConnection(address, timeout=60)) as link:
        for turn, case in enumerate(cycle(steps)):
            if (started := time.perf_counter()) > until:
                break
            try:
                hits = fetch(link, case.path, case.body).get("results", [])
                times.append(time.perf_counter() - started)
                # The writer's own photos may rightly be gone by now.
                if lasting := [hit for hit in hits if Path(hit["path"]).parent.name != "changing"]:
                    fetch(link, f"photos/{lasting[turn % len(lasting)]['id']}/thumbnail")
            except (OSError, HTTPException) as error:
                errors.append(str(error))
                link.close()
    return times, errors


@contextmanager
def updating(scratch: Path, originals: list[str]) -> Iterator[Callable[[], int]]:
    """A writer at work. Gives a function that counts its updates from now."""
    context = multiprocessing.get_context("spawn")
    updates = context.Value("i", 0)
    writer = context.Process(target=keep_updating, args=(scratch, originals, updates))
    writer.start()
    try:
        while not updates.value and writer.is_alive():
            time.sleep(0.1)
        before = updates.value
        yield lambda: updates.value - before if writer.is_alive() else 0
    finally:
        writer.terminate()
        writer.join()


def load(server: psutil.Process, address: str, steps: list[Case], seconds: float) -> bool:
    until, memory = time.perf_counter() + seconds, []
    with ThreadPoolExecutor(CLIENTS) as pool:
        orders = (list(islice(cycle(steps), n, n + len(steps))) for n in range(CLIENTS))
        clients = [pool.submit(browse, address, order, until) for order in orders]
        while time.perf_counter() < until:
            memory.append(server.memory_info().rss / 2**20)
            time.sleep(0.1)
    times = np.concatenate([client.result()[0] for client in clients])
    errors = Counter(error for client in clients for error in client.result()[1])
    quarters = [float(np.median(part)) for part in np.array_split(memory, 4)]
    middle, slow = 1000 * np.quantile(times, [0.5, 0.99])
    print(f"\n{CLIENTS} clients for {seconds:g} s: {len(times):,} answers, {errors.total()} errors")
    print(f"Median {middle:.0f} ms, 99th percentile {slow:.0f} ms")
    print(f"Resident memory by quarter: {', '.join(f'{one:.0f}' for one in quarters)} MiB")
    for error, times_seen in errors.most_common(5):
        print(f"  {times_seen} x {error}")
    return not errors and quarters[3] <= FLAT * quarters[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="an index of outdoor photos")
    parser.add_argument(
        "--recognizer", type=Path, help="a sketch model; the shipped one by default"
    )
    parser.add_argument("--seconds", type=float, default=60, help="how long the load lasts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        index = sketchseek.PhotoIndex(shutil.copytree(options.index, scratch / "index"))
        recognizer = open_recognizer(options.recognizer)
        all_cases = cases(index, recognizer)
        originals = [hit.path for hit in index.search(TEXT, top=8).results]
        print(f"{len(index):,} photos, {len(recognizer.categories)} categories")
        with serving(scratch, options.recognizer) as (server, address):
            met = latency(address, all_cases)
            with updating(scratch, originals) as updates:
                met &= load(server, address, list(all_cases.values()), options.seconds)
                print(f"Meanwhile {updates()} updates, each replacing {len(originals)} photos")
                met &= updates() > 0
    print("\nAll targets are met." if met else "\nA target is MISSED.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
