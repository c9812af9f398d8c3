"""Time and peak memory of whole commands, at the usual size and at ten times that. Linux only."""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks import large_inputs

SKETCHES = large_inputs.write_sketches, 20_000
SCENES = large_inputs.write_scenes, 1_200
PHOTOS = large_inputs.write_photos, 1_200_000
CASES = {
    "train-pixels": (SKETCHES, "train sketch-pixels --set classifier=ridge --dataset {data} "
                               "--out {out}"),
    "train-compact": (SKETCHES, "train sketch-compact --dataset {data} --out {out}"),
    "train-svm": (SKETCHES, "train sketch-paper --dataset {data} --out {out}"),
    "recognize": (SKETCHES, "recognize {data} --json"),
    "run": (SKETCHES, "run eitz2012 --set pipelines=sketch-pixels --set classifier=ridge "
                      "--set dataset={data} --out {out} --no-cache"),
    "run-long": (SKETCHES, "run eitz2012 --set pipelines=sketch-pixels --set featurizer.size=88 "
                           "--set transform=null --set classifier=ridge --set classifier.rounds=1 "
                           "--set protocol.folds=2 --set dataset={data} --out {out} --no-cache"),
    "analyze": (SKETCHES, "analyze {data} --pipeline sketch-pixels --set classifier=ridge "
                          "--out {out} --cache {out}-cache"),
    "train-scenes": (SCENES, "train scene-paper --dataset {data} --out {out}"),
    "train-best": (SCENES, "train scene-best --dataset {data} --out {out}"),
    "index-outdoor": (PHOTOS, "index {data} --index {out} --model scene-outdoor"),
    "index-everyday": (PHOTOS, "index {data} --index {out} --model scene-everyday"),
}  # fmt: skip


def measure(arguments: list[str]) -> str:
    """Memory leaves out mapped files, which the system takes back when it needs the room."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "sketchseek", *arguments]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory, spent = process.memory_info(), process.cpu_times()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"failed: {arguments}")
    seconds = time.perf_counter() - started
    return f"{seconds:8.1f} s{spent.user + spent.system:8.1f} s of CPU{peak / 1e9:7.2f} GB"


def main(work: Path, names: list[str], factors: list[int]) -> None:
    for name in names or CASES:
        (write, usual), command = CASES[name]
        for factor in factors:
            data, scratch = (
                work / f"{write.__name__[6:]}-{usual * factor}",
                work / f"{name}-{factor}",
            )
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(parents=True)
            if not data.exists():
                (scratch / "data").mkdir()
                write(scratch / "data", usual * factor)
                (scratch / "data").rename(data)
            arguments = [word.format(data=data, out=scratch / "out") for word in command.split()]
            print(f"{name:16}{factor:3}x{measure(arguments)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder in which the inputs are made and kept")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--factors", type=int, nargs="+", default=[1, 10])
    main(**vars(parser.parse_args()))
