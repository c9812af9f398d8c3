"""Time searches of a large index, warm and as a whole process.

The entries are generated: each is that of one of a real index's photos, with an eighth of its
code's bits flipped. Only the searching is real. 10 million entries take 12 GB of disk.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

import sketchseek
from benchmarks.harness import THREADS, timed
from sketchseek import Records
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger, Photo

LAYOUT = {
    "regions": [
        {"object": "sky", "box": [0, 0, 1, 0.4]},
        {"object": "road", "box": [0, 0.6, 1, 1]},
        {"object": "car", "attributes": ["red"], "box": [0.1, 0.6, 0.4, 0.8]},
    ]
}


def grow(folder: IndexFolder, real: Records, count: int) -> None:
    rng = np.random.default_rng(count)
    with closing(Ledger(folder.data)) as ledger:
        while (slots := ledger.state()[0]) < count:
            rows = rng.integers(len(real["codes"]), size=min(count - slots, 100_000))
            flips = np.bitwise_and.reduce(
                rng.integers(256, size=(3, *real["codes"][rows].shape), dtype="u1")
            )
            copies = {name: column[rows] for name, column in real.items()}
            folder.files.append(slots, copies | {"codes": copies["codes"] ^ flips})
            numbers = range(slots, slots + len(rows))
            with ledger.transaction():
                ledger.add(
                    [Photo(b"/generated/%09d.jpg" % n, 0, 0, n.to_bytes(16)) for n in numbers]
                )


def measure(index: Path, recognizer: Path, queries: dict[str, str]) -> None:
    """Runs in a process of its own, so that its memory is only that of searching."""
    photos = sketchseek.PhotoIndex(index, recognizer)
    codes = (IndexFolder.open(index).data / "codes").stat().st_size
    print(f"\n{len(photos):,} entries; codes take {codes / 2**20:.1f} MiB")
    print(f"{'query':8}{'warm':>12}{'codes only':>12}{'process':>12}")
    for form, value in queries.items():
        command = [sys.executable, "-m", "sketchseek", "search", f"--index={index}", "--json"]
        command += [f"--recognizer={recognizer}", value if form == "text" else f"--{form}={value}"]
        calls = [partial(photos.search, **{form: value}, codes_only=only) for only in (False, True)]
        timings = [
            *(timed(call, 9) for call in calls),
            timed(partial(subprocess.check_output, command)),
        ]
        print(f"{form:8}" + "".join(f"{1000 * one.seconds:9.0f} ms" for one in timings), flush=True)
    status = Path("/proc/self/status")
    for line in status.read_text().splitlines() if status.exists() else ():
        if line.startswith("RssAnon"):
            print(f"Anonymous resident memory: {int(line.split()[1]) / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="an index of outdoor photos")
    parser.add_argument("recognizer", type=Path, help="a sketch model")
    parser.add_argument("sketch", help="a sketch of something that the index's model knows")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        with sketchseek.threads(THREADS):
            measure(options.index, options.recognizer, json.loads(options.measure))
        return
    source = IndexFolder.open(options.index)
    with closing(Ledger(source.data)) as ledger, tempfile.TemporaryDirectory() as scratch:
        slots, large = ledger.state()[0], Path(scratch, "index")
        real = source.files.read(slots, np.arange(slots))
        Path(scratch, "layout.json").write_text(json.dumps(LAYOUT))
        queries = {
            "text": "red car to the left of a yellow car",
            "image": ledger.photos_in(0)[0][1].path.decode(),
            "layout": f"{scratch}/layout.json",
            "sketch": options.sketch,
        }
        IndexFolder.create(large, options.index / "model")
        for size in options.sizes:
            grow(IndexFolder.open(large), real, size)
            arguments = [
                large,
                options.recognizer,
                options.sketch,
                "--measure",
                json.dumps(queries),
            ]
            subprocess.run([sys.executable, "-m", "benchmarks.index", *arguments], check=True)


if __name__ == "__main__":
    main()
