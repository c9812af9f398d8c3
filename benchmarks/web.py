"""Time the web app against the Python calls, and load it while its index is being written.

The server is a process of its own, on loopback, with a copy of the index.
"""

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
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count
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
from benchmarks.harness import coco_photos, database_photos, duration, prepared, ratio, row
from sketchseek.store.shipped import find_model

TEXT = "red car to the left of a yellow car"
CLIENTS, PAGE, LOAD_SECONDS = 16, 24, 60
# Each model's photos, and how many times each request is timed.
MODELS = {"scene-outdoor": (database_photos, 41), "scene-open": (coco_photos, 5)}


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


def requests(index: sketchseek.PhotoIndex) -> Callable[[int], dict[str, Case]]:
    """The requests of each turn. Their places differ, or the server would know the query."""
    doodles = sketchseek.create("dataset", "generated-sketches", per_class=1).load()
    car = doodles.sketches[list(doodles.labels).index("car")]
    photo, search = Path(index.search(TEXT).results[0].path), partial(index.search, top=PAGE)
    recognize, content = partial(index.recognizer().recognize, top=20), photo.read_bytes()

    def case(path: str, body: object, bare: Callable[[], object]) -> Case:
        return Case(path, json.dumps(body).encode(), bare)

    def of_turn(turn: int) -> dict[str, Case]:
        strokes = [(stroke + turn).round(4).tolist() for stroke in car.strokes]
        sky = {"object": "sky", "box": [0, 0, 1, 0.3 + turn % 1000 / 10_000]}
        layout = {"regions": [sky, {"object": "car", "box": [0.1, 0.6, 0.5, 0.9]}]}
        return {
            "Recognise a sketch": case(
                "recognize", {"strokes": strokes}, partial(recognize, strokes)
            ),
            "Text": case("search", {"text": TEXT}, partial(search, TEXT)),
            "Layout": case("search", layout, partial(search, layout=layout)),
            "Sketch": case("search", {"strokes": strokes}, partial(search, sketch=strokes)),
            "Photo": Case("search/file", content, partial(search, image=photo)),
        }

    return of_turn


@contextmanager
def serving(model: str) -> Iterator[tuple[sketchseek.PhotoIndex, psutil.Process, str]]:
    """An index of the model's photos, and the process and the address of its server."""

    def make(folder: Path) -> None:
        MODELS[model][0](folder / "photos")
        sketchseek.index(folder / "photos", index=folder / "index", model=model)

    made = prepared(f"web-{model}", make, find_model("retrieval", model))
    environment = os.environ | {"SKETCHSEEK_TOKEN": ""}
    with tempfile.TemporaryDirectory() as scratch:
        path = shutil.copytree(made / "index", Path(scratch, "index"))
        command = [sys.executable, "-m", "sketchseek", "serve", "--port=0", f"--index={path}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as app:
            try:
                assert app.stdout is not None
                address = urlsplit(app.stdout.readline()).netloc or sys.exit("no server started")
                yield sketchseek.PhotoIndex(path), psutil.Process(app.pid), address
            finally:
                app.terminate()


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def latency() -> None:
    for model, (_, repeats) in MODELS.items():
        with serving(model) as (index, _, address):
            turns = list(map(requests(index), range(repeats + 1)))
            for name in turns[0]:
                with closing(HTTPConnection(address)) as link:
                    # In turns, so that both meet the same noise. The first warms both.
                    _, *pairs = [
                        (seconds_of(c.bare), seconds_of(partial(fetch, link, c.path, c.body)))
                        for c in (turn[name] for turn in turns)
                    ]
                bare, http = map(median, zip(*pairs, strict=True))
                times = {"Python call": duration(bare), "Over HTTP": duration(http)}
                where = {"Index": f"`{model}`, {len(index):,} photos", "Request": name}
                row(where | times | {"Ratio": ratio(http / bare)})


def keep_updating(index: Path, originals: list[str], updates: Synchronized[int]) -> None:
    """Replace a folder's photos with others that the index has not seen, again and again."""
    folder = index.with_name("changing")
    folder.mkdir()
    for turn in count():
        for number, path in enumerate(originals):
            with Image.open(path) as photo:
                changed = photo.convert("RGB").rotate(0.01 * (turn + 1))
            changed.save(folder / f"{turn}-{number}.jpg", comment=str(turn))
            (folder / f"{turn - 1}-{number}.jpg").unlink(missing_ok=True)
        sketchseek.index(folder, index=index, jobs=1)
        updates.value += 1


@contextmanager
def updating(index: sketchseek.PhotoIndex) -> Iterator[Callable[[], int]]:
    """A writer at work. Gives a function that counts its updates from now."""
    context = multiprocessing.get_context("spawn")
    updates, originals = context.Value("i", 0), [h.path for h in index.search(TEXT, top=8).results]
    writer = context.Process(target=keep_updating, args=(index.path, originals, updates))
    writer.start()
    try:
        while not updates.value and writer.is_alive():
            time.sleep(0.1)
        before = updates.value
        yield lambda: updates.value - before if writer.is_alive() else 0
    finally:
        writer.terminate()
        writer.join()


def browse(
    address: str, of_turn: Callable[[int], dict[str, Case]], until: float, client: int
) -> tuple[list[float], list[str]]:
    """Ask as the page does, with the status and a thumbnail. Gives the times and the errors."""
    times, errors = [], []
    with closing(HTTPConnection(address, timeout=60)) as link:
        for turn in count(client, CLIENTS):
            cases = list(of_turn(turn).values())
            case = cases[turn % len(cases)]
            if (started := time.perf_counter()) > until:
                break
            try:
                hits = fetch(link, case.path, case.body).get("results", [])
                times.append(time.perf_counter() - started)
                fetch(link, "status")
                # The writer's own photos may rightly be gone by now.
                if lasting := [hit for hit in hits if Path(hit["path"]).parent.name != "changing"]:
                    fetch(link, f"photos/{lasting[turn % len(lasting)]['id']}/thumbnail")
            except (OSError, HTTPException) as error:
                errors.append(str(error))
                link.close()
    return times, errors


def load() -> None:
    with serving("scene-outdoor") as (index, server, address), ExitStack() as stack:
        of_turn, memory = requests(index), []  # before the writer's photos can be among them
        updates = stack.enter_context(updating(index))
        until = time.perf_counter() + LOAD_SECONDS
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = pool.map(partial(browse, address, of_turn, until), range(CLIENTS))
            while time.perf_counter() < until:
                memory.append(server.memory_info().rss / 2**20)
                time.sleep(0.1)
        times, errors = ([*one for one in lists] for lists in zip(*clients, strict=True))
        quarters = [np.median(part) for part in np.array_split(memory, 4)]
        row(
            {
                "Load": f"{CLIENTS} clients for {LOAD_SECONDS} s",
                "Answers": f"{len(times):,}",
                "Errors": len(errors),
                "Updates of the index": updates(),
                "Median": duration(median(times)),
                "99th percentile": duration(np.quantile(times, 0.99)),
                "Memory by quarter": f"{', '.join(f'{one:.0f}' for one in quarters)} MiB",
            }
        )
    for error, seen in Counter(errors).most_common(5):
        print(f"  {seen} x {error}")
