"""Time and peak memory of whole commands, at the usual size and at ten times that. Linux only."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import psutil

from benchmarks.harness import cap_memory, duration, prepared, row
from benchmarks.index import library
from benchmarks.large_inputs import write_features, write_photos, write_scenes, write_sketches


def made_by(write: Callable[[Path, int], None]) -> Callable[[int], Path]:
    name = write.__name__.removeprefix("write_")
    return lambda count: prepared(f"{name}-{count}", lambda folder: write(folder, count))


#: How to get so many of each kind of input.
INPUTS = {
    "sketches": made_by(write_sketches),
    "scenes": made_by(write_scenes),
    "photos": made_by(write_photos),
    "pairs": made_by(write_features),
    "files": library,
}
_RUN = "--set dataset={data} --out {out} --no-cache"

#: By title: the usual count, the kind of input, and the command.
type Cases = Mapping[str, tuple[int, str, str]]


def measure(arguments: list[str]) -> str:
    """Memory leaves out mapped files, which the system takes back when it needs the room."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "sketchseek", *arguments]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"failed: {arguments}")
    return f"{duration(time.perf_counter() - started)}, {peak / 1e9:.1f} GB"


def report(cases: Cases) -> None:
    cap_memory()
    for title, (usual, kind, command) in cases.items():
        cells = {"Command": title, "Size at 1x": f"{usual:,} {kind}"}
        for factor in (1, 10):
            data = INPUTS[kind](usual * factor)
            with tempfile.TemporaryDirectory() as scratch:
                words = (word.format(data=data, out=f"{scratch}/out") for word in command.split())
                cells[f"{factor}x"] = measure(list(words))
        row(cells)


def commands() -> None:
    report(
        {
            "`recognize`": (250, "sketches", "recognize {data} --json"),
            "`run hashing`": (500, "photos", f"run hashing {_RUN}"),
            "`run image-to-text`, untuned": (
                3000,
                "pairs",
                f"run image-to-text --set tune={{{{}}}} --set seeds=1 {_RUN}",
            ),
            "`index`, `scene-open`": (5, "photos", "index {data} --index {out}"),
            "`index`, `scene-outdoor`": (
                100,
                "photos",
                "index {data} --index {out} --model scene-outdoor",
            ),
            "`index`, with nothing changed": (
                10_000,
                "files",
                "index {data} --index {data}/../index",
            ),
            "`info --check`": (10_000, "files", "info --check --index {data}/../index"),
        }
    )


def training() -> None:
    """It takes about two hours, so it is run only by name."""
    usual = {"sketches": 20_000, "scenes": 1200}
    pipelines = {"sketch-paper": "sketches", "sketch-compact": "sketches", "scene-paper": "scenes"}
    report(
        {
            f"`train {name}`": (usual[kind], kind, f"train {name} --dataset {{data}} --out {{out}}")
            for name, kind in pipelines.items()
        }
    )
