"""Whole processes, as shares of the time that Python takes to import scikit-learn's SVM."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sketchseek
from benchmarks.harness import coco_photos, main

ROUNDS = 9
SKETCH = Path(__file__).parents[1] / "examples" / "umbrella.svg"


def seconds(arguments: list[str]) -> tuple[float, float]:
    """On the clock, and of the processor."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    clock, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return clock, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def processes() -> None:
    with TemporaryDirectory() as folder:
        photo, *_ = coco_photos(Path(folder, "photos"))
        sketchseek.index(photo.parent, index=Path(folder, "index"), model="scene-outdoor")
        search = ["-m", "sketchseek", "search", "--index", f"{folder}/index"]
        commands = {
            "import sklearn.svm": ["-c", "import sklearn.svm"],
            "sketchseek.Sketch": ["-c", "import sketchseek; sketchseek.Sketch"],
            "recognize": ["-m", "sketchseek", "recognize", str(SKETCH)],
            "search by text": [*search, "sky above a tree"],
            "search by photo": [*search, "--image", str(photo)],
        }
        # The first round compiles the kernels and the bytecode.
        _, *rounds = [list(map(seconds, commands.values())) for _ in range(1 + ROUNDS)]
    print(f"{'':20}{'seconds':>9}{'share':>8}{'share of processor time':>25}")
    for place, name in enumerate(commands):
        clock, processor = (median(r[place][n] / r[0][n] for r in rounds) for n in (0, 1))
        print(f"{name:20}{median(r[place][0] for r in rounds):9.2f}{clock:8.2f}{processor:25.2f}")


if __name__ == "__main__":
    main({"processes": processes})
