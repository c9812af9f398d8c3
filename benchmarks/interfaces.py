"""Each kind of search through Python, HTTP and the command line, in a small and a large index."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any

import sketchseek
from benchmarks import indexes
from benchmarks.harness import Call, cap_memory, duration, ratio, row
from benchmarks.open_speed import forget_texts
from benchmarks.web import PAGE, fetch, queries, serving


def seconds_of(call: Call) -> float:
    """Always by the wall clock, since the server's CPU time is not this process's."""
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def command(index: Path, query: dict[str, Any], scratch: Path) -> list[str]:
    files = {
        "sketch": (
            "sketch.ndjson",
            lambda strokes: {"drawing": [[*zip(*s, strict=True)] for s in strokes]},
        ),
        "layout": ("layout.json", lambda layout: layout),
    }
    words = [sys.executable, "-m", "sketchseek", "search", f"--index={index}", f"--top={PAGE}"]
    for key, value in query.items():
        if key in files:
            name, content = files[key]
            (scratch / name).write_text(json.dumps(content(value)))
            value = scratch / name
        words.append(value if key == "text" else f"--{key}={value}")
    return words


def compare(model: str, path: Path, turns: int) -> None:
    forget_texts()
    index = sketchseek.PhotoIndex(path)
    asked = [queries(index, indexes.example(model), turn) for turn in range(turns + 1)]
    with serving(path) as (_, address), tempfile.TemporaryDirectory() as scratch:
        for name in asked[0]:
            with closing(HTTPConnection(address)) as link:
                # In turns, so that both meet the same noise. The first warms both.
                _, *pairs = [
                    (
                        seconds_of(partial(index.search, top=PAGE, **turn[name])),
                        seconds_of(partial(fetch, link, turn[name])),
                    )
                    for turn in asked
                ]
            bare, http = map(median, zip(*pairs, strict=True))
            run = partial(subprocess.check_output, command(path, asked[0][name], Path(scratch)))
            row(
                {
                    f"`{model}`, {len(index):,} photos": name,
                    "Python": duration(bare),
                    "HTTP": duration(http),
                    "Beside Python": ratio(http / bare),
                    "Command": duration(min(seconds_of(run) for _ in range(2))),
                }
            )


def searching() -> None:
    cap_memory()
    for model, turns in {"scene-open": 3, "scene-outdoor": 9}.items():
        for index in (indexes.small, indexes.large):
            compare(model, index(model), turns)
