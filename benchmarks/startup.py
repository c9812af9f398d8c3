"""Whole processes: with their kernels compiled, and the first time."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import indexes
from benchmarks.harness import beside_first, duration, interleaved, row, timed

SKETCH = Path(__file__).parents[1] / "examples" / "umbrella.svg"


def python(*arguments: str, **environment: str) -> None:
    command = [sys.executable, *arguments]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def commands() -> dict[str, list[str]]:
    search = ["-m", "sketchseek", "search", f"--index={indexes.small('scene-outdoor')}"]
    return {
        "`recognize`": ["-m", "sketchseek", "recognize", str(SKETCH)],
        "`search` by text": [*search, "sky above a tree"],
        "`search` by photo": [*search, f"--image={indexes.example('scene-outdoor')}"],
    }


def processes() -> None:
    everything = {"`import sklearn.svm`": ["-c", "import sklearn.svm"]} | commands()
    calls = {name: partial(python, *own) for name, own in everything.items()}
    beside_first("Process", interleaved(calls))


def first_time() -> None:
    for name, arguments in commands().items():
        with TemporaryDirectory() as empty:
            call = partial(python, *arguments, NUMBA_CACHE_DIR=empty)
            first, second = duration(timed(call).seconds), duration(timed(call).seconds)
        row({"Process": name, "With nothing compiled": first, "The next time": second})
