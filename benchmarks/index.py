"""Time an index: updating it, large photos, and searching a million entries.

The large index is generated: each entry is that of one of a real index's photos, with an eighth of
its code's bits flipped, in one of 10,000 folders and dated within 20 years. Only the searching is
real. No search here uses names.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import sketchseek
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.database import Photo, PhotoFile
from sketchseek.photo_index.encoding import Encoded, _encode
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.updating import _digest

TEXT = "red car to the left of a yellow car"
LAYOUT = {
    "regions": [
        {"object": "sky", "box": [0, 0, 1, 0.4]},
        {"object": "road", "box": [0, 0.6, 1, 1]},
        {"object": "car", "attributes": ["red"], "box": [0.1, 0.6, 0.4, 0.8]},
    ]
}
FILTERS: dict[str, dict[str, str]] = {
    "no filter": {},
    "1 year of 20": {"after": "2010", "before": "2011"},
    "19 years of 20": {"after": "2001"},
    "1 folder of 10,000": {"within": "/generated/0/7"},
    "1,000 folders": {"within": "/generated/0"},
}
_YEAR = 31_557_600 * 10**6


def compare(calls: Mapping[str, Callable[[], object]], rounds: int) -> None:
    """Print median CPU times, taken in turns on one thread, and their ratios to the first."""
    seconds = np.zeros((rounds + 1, len(calls)))
    for row in seconds:
        for column, call in enumerate(calls.values()):
            started = time.process_time() + sum(os.times()[2:4])
            call()
            row[column] = time.process_time() + sum(os.times()[2:4]) - started
    medians = np.median(seconds[1:], axis=0)
    for name, median in zip(calls, medians, strict=True):
        print(f"  {name:44}{1000 * median:9.1f} ms{median / medians[0]:7.2f}x", flush=True)


def bare_walk(folder: Path) -> None:
    for top, _, names in os.walk(folder):
        for name in names:
            os.stat(f"{top}/{name}")  # noqa: PTH116


def unchanged(options: argparse.Namespace, scratch: Path) -> None:
    """The files are copies of 100 pictures, which an unchanged run cannot tell."""
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "png")
    for number in range(options.files):
        folder = scratch / "library" / str(number // options.per_folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"IMG_{number}.png").write_bytes(
            picture.getvalue() + bytes([100 * number // options.files])
        )
    update = partial(sketchseek.index, scratch / "library", index=scratch / "index")
    update(model=options.model)
    assert update().unchanged == options.files
    print(f"{options.files:,} unchanged files, {options.per_folder:,} to a folder")
    compare({"os.walk and os.stat": partial(bare_walk, scratch / "library"), "index": update}, 7)


def large(options: argparse.Namespace, scratch: Path) -> None:
    """All that indexing does for one file, with the model already open."""
    model, calls = sketchseek.Retriever.load(options.model), {}
    photo = sketchseek.read_thumbnail(options.photo, 10_000)

    def index(path: Path) -> None:
        _digest(PhotoFile(bytes(path), 0, 0))
        assert isinstance(_encode(model, sketchseek.File.at(path)), Encoded)

    for width, height in ((640, 480), (4000, 3000)):
        photo.resize((width, height)).save(path := scratch / f"{width}.jpg", quality=98)
        calls[f"{width} x {height}, {path.stat().st_size / 1e6:.1f} MB"] = partial(index, path)
    compare(calls, 15)


def grow(folder: IndexFolder, real: Mapping[str, np.ndarray], count: int) -> None:
    rng = np.random.default_rng(count)
    with closing(Ledger(folder.data)) as ledger:
        while (slots := ledger.state()[0]) < count:
            rows = rng.integers(len(real["codes"]), size=min(count - slots, 100_000))
            entries = {name: column[rows] for name, column in real.items()}
            noise = rng.integers(256, size=(3, *entries["codes"].shape), dtype="u1")
            entries["codes"] ^= np.bitwise_and.reduce(noise)
            photos = []
            for n in range(slots, slots + len(rows)):
                path = b"/generated/%d/%d/IMG_%d.jpg" % (n // 100_000, n // 100 % 1000, n % 10_000)
                file = PhotoFile(path, 0, 30 * _YEAR + n * 7919 % 20_000 * _YEAR // 1000)
                photos.append(Photo(n.to_bytes(16), [file], keywords=""))
            with ledger.transaction():
                ledger.add(photos, folder.columns.append(slots, ledger.checksums(), entries))


def search(options: argparse.Namespace, scratch: Path) -> None:
    source, path = IndexFolder.open(options.index), options.keep or scratch / "index"
    with closing(source.ledger()) as ledger:
        photos = ledger.photos_in(0)
        stored = MappedColumns(source.columns, ledger.state()[0], ledger.checksums())
    if not IndexFolder.exists(path):
        IndexFolder.create(path, options.index / "model")
    grow(IndexFolder.open(path), stored.block(0, np.array([*photos])), options.entries)
    index = sketchseek.PhotoIndex(path)
    find = partial(index.search, names=False)
    example = os.fsdecode(next(iter(photos.values())).files[0].path)
    queries = {"text": TEXT, "image": example, "layout": LAYOUT}
    print(f"{len(index):,} entries, warm")
    compare({form: partial(find, **{form: value}) for form, value in queries.items()}, 9)

    print("A text, with each filter used before")
    compare({name: partial(find, TEXT, **wanted) for name, wanted in FILTERS.items()}, 41)

    def afresh(wanted: Mapping[str, str]) -> None:
        index._read(lambda snapshot, _: snapshot.sets.clear())
        find(TEXT, **wanted)

    print("With each filter new")
    compare({name: partial(afresh, wanted) for name, wanted in FILTERS.items()}, 41)
    print("A whole process")
    command = [sys.executable, "-m", "sketchseek", "search", TEXT, f"--index={path}", "--no-names"]
    flags = {"no filter": [], "filtered": ["--in=/generated/0", "--after=2001"]}
    compare({n: partial(subprocess.check_output, command + own) for n, own in flags.items()}, 3)
    for name, wanted in FILTERS.items():
        if (passed := find(TEXT, **wanted).searched) < 1000:
            assert len(find(TEXT, top=1000, **wanted).results) == passed
        print(f"  {name}: {passed:,} pass")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    (part := parts.add_parser("unchanged")).set_defaults(run=unchanged)
    part.add_argument("--files", type=int, default=100_000)
    part.add_argument("--per-folder", type=int, default=100)
    part.add_argument("--model", default="scene-outdoor")
    (part := parts.add_parser("large")).set_defaults(run=large)
    part.add_argument("photo", type=Path, help="a camera's photo of 12 megapixels")
    part.add_argument("--model")
    (part := parts.add_parser("search")).set_defaults(run=search)
    part.add_argument("index", type=Path, help="an index of real photos")
    part.add_argument("--entries", type=int, default=1_000_000)
    part.add_argument("--keep", type=Path, help="a folder in which to keep the large index")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sketchseek.threads(1):
        options.run(options, Path(scratch))


if __name__ == "__main__":
    main()
