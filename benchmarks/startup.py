"""Whole processes: with their kernels compiled, and the first time."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sketchseek
from benchmarks.harness import coco_photos, duration, interleaved, prepared, ratio, row, timed

SKETCH = Path(__file__).parents[1] / "examples" / "umbrella.svg"


def python(*arguments: str, **environment: str) -> None:
    command = [sys.executable, *arguments]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def commands() -> dict[str, list[str]]:
    def make(folder: Path) -> None:
        photo, *_ = coco_photos(folder / "photos")
        sketchseek.index(photo.parent, index=folder / "index", model="scene-outdoor")

    folder = prepared("small-index", make)
    search = ["-m", "sketchseek", "search", f"--index={folder / 'index'}"]
    return {
        "`recognize`": ["-m", "sketchseek", "recognize", str(SKETCH)],
        "`search` by text": [*search, "sky above a tree"],
        "`search` by photo": [*search, f"--image={min((folder / 'photos').iterdir())}"],
    }


def processes() -> None:
    everything = {"`import sklearn.svm`": ["-c", "import sklearn.svm"]} | commands()
    timings = interleaved({name: partial(python, *own) for name, own in everything.items()})
    first = next(iter(timings.values()))
    for name, one in timings.items():
        share = ratio(one.seconds / first.seconds)
        row({"Process": name, "Time": duration(one.seconds), "Beside the first": share})


def first_time() -> None:
    for name, arguments in commands().items():
        with TemporaryDirectory() as empty:
            call = partial(python, *arguments, NUMBA_CACHE_DIR=empty)
            first, second = duration(timed(call).seconds), duration(timed(call).seconds)
        row({"Process": name, "With nothing compiled": first, "The next time": second})
