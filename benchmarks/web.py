"""Ask a server, which is a process of its own on loopback, and load it while its index changes."""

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

import numpy as np
import psutil
from PIL import Image

import sketchseek
from benchmarks.harness import duration, row
from benchmarks.indexes import example, small

CLIENTS, PAGE, LOAD_SECONDS = 16, 24, 60
_COLOURS = "red", "yellow", "blue", "green", "white", "black", "brown", "grey", "orange", "pink"
_DOODLES = sketchseek.create("dataset", "generated-sketches", per_class=1).load()

#: The keywords of ``PhotoIndex.search``.
type Query = dict[str, Any]


def queries(index: sketchseek.PhotoIndex, photo: Path, turn: int) -> dict[str, Query]:
    """Each turn has other words and places, or the server and the networks would know them."""
    first, second = (_COLOURS[(2 * turn + n) % len(_COLOURS)] for n in (0, 1 + turn // 5 % 9))
    car = _DOODLES.sketches[list(_DOODLES.labels).index("car")]
    strokes = [(stroke + turn).round(4).tolist() for stroke in car.strokes]
    sky = {"object": "sky", "attributes": [first], "box": [0, 0, 1, 0.3 + turn % 1000 / 10_000]}
    tree = {"object": "tree", "attributes": [second], "box": [0.1, 0.6, 0.5, 0.9]}
    dated = {"after": "2010", "sort": "date"}
    asked = {
        "Text": {"text": f"{first} car to the left of a {second} car"},
        "Text, filtered and sorted by date": {"text": f"a {first} door"} | dated,
        "Layout": {"layout": {"regions": [sky, tree]}},
        "Sketch": {"sketch": strokes},
        "Photo": {"image": photo},
    }
    if "sketch" in index.model.representation.forms_with_text:
        asked["Sketch and text"] = {"sketch": strokes, "text": f"next to a {first} wall"}
    return asked


def request(link: HTTPConnection, path: str, body: bytes | None = None) -> Any:
    kind = "application/octet-stream" if path.endswith("file") else "application/json"
    link.request("POST" if body else "GET", f"/api/{path}", body, {"content-type": kind})
    response = link.getresponse()
    content = response.read()
    if response.status != 200:
        raise HTTPException(f"{path}: {response.status} {content[:200]!r}")
    return json.loads(content) if body else content


def fetch(link: HTTPConnection, query: Query) -> Any:
    if "image" in query:
        return request(link, "search/file", query["image"].read_bytes())
    body = {"strokes" if key == "sketch" else key: value for key, value in query.items()}
    body |= body.pop("layout", {})
    return request(link, "search", json.dumps(body).encode())


@contextmanager
def serving(index: Path) -> Iterator[tuple[psutil.Process, str]]:
    """The process and the address of a server."""
    command = [sys.executable, "-m", "sketchseek", "serve", "--port=0", f"--index={index}"]
    environment = os.environ | {"SKETCHSEEK_TOKEN": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as app:
        try:
            assert app.stdout is not None
            address = urlsplit(app.stdout.readline()).netloc or sys.exit("no server started")
            yield psutil.Process(app.pid), address
        finally:
            app.terminate()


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
    updates, originals = context.Value("i", 0), [h.path for h in index.search("car", top=8).results]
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
    address: str, of_turn: Callable[[int], dict[str, Query]], until: float, client: int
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
                hits = fetch(link, case)["results"]
                times.append(time.perf_counter() - started)
                request(link, "status")
                # The writer's own photos may rightly be gone by now.
                if lasting := [hit for hit in hits if Path(hit["path"]).parent.name != "changing"]:
                    request(link, f"photos/{lasting[turn % len(lasting)]['id']}/thumbnail")
            except (OSError, HTTPException) as error:
                errors.append(str(error))
                link.close()
    return times, errors


def load() -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        index = sketchseek.PhotoIndex(
            shutil.copytree(small("scene-outdoor"), Path(scratch, "index"))
        )
        server, address = stack.enter_context(serving(index.path))
        of_turn, memory = partial(queries, index, example("scene-outdoor")), []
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
