"""Time an index: updating it, large photos, and filters on a million entries."""

import io
import os
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PIL import Image

import sketchseek
from benchmarks import indexes
from benchmarks.harness import beside_first, equal_threads, interleaved, prepared, ratio, row
from benchmarks.large_inputs import enlarged
from sketchseek.photo_index.database import PhotoFile
from sketchseek.photo_index.encoding import Encoded, _encode
from sketchseek.photo_index.updating import _digest

TEXT = "red car to the left of a yellow car"
FILTERS: dict[str, dict[str, str]] = {
    "1 year of 20": {"after": "2010", "before": "2011"},
    "19 years of 20": {"after": "2001"},
    "1 folder of 10,000": {"within": "/generated/0/70"},
    "1,000 folders": {"within": "/generated/0"},
}


def library(files: int) -> Path:
    """With 100 to a folder, and an index beside it. The files are copies of 100 pictures."""

    def make(folder: Path) -> None:
        Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "png")
        for number in range(files):
            path = folder / "library" / str(number // 100) / f"IMG_{number}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(picture.getvalue() + bytes([100 * number // files]))
        sketchseek.index(folder / "library", index=folder / "index", model="scene-outdoor")

    return prepared(f"library-{files}", make) / "library"


def unchanged() -> None:
    folder = library(files := 100_000)

    def bare_walk() -> None:
        for top, _, names in os.walk(folder):
            for name in names:
                os.stat(f"{top}/{name}")  # noqa: PTH116

    update = partial(sketchseek.index, folder, index=folder.with_name("index"))
    timings = interleaved({"`os.walk` and `os.stat`": bare_walk, "`index`": update}, 5)
    assert timings["`index`"].result.unchanged == files
    beside_first(f"{files:,} unchanged files", timings)


def large_photo() -> None:
    """All that indexing does for one file, with the model already open."""
    model, calls = sketchseek.Retriever.load("scene-open"), {}

    def index(path: Path) -> None:
        _digest(PhotoFile(bytes(path), 0, 0))
        assert isinstance(_encode(model, sketchseek.File.at(path)), Encoded)

    with tempfile.TemporaryDirectory() as scratch, equal_threads(1):
        for size in ((640, 480), (4000, 3000)):
            path = Path(scratch, f"{size[0]}.jpg")
            enlarged(Image.open(indexes.example("scene-open")), size).save(path, quality=92)
            name = f"{size[0]:,} x {size[1]:,}, {path.stat().st_size / 1e6:.1f} MB"
            calls[name] = partial(index, path)
        beside_first("Hashing, decoding and encoding a JPEG", interleaved(calls))


def filters() -> None:
    """Each filter is new: the set of photos that it passes is not kept from the turn before."""
    cells = {name: {"Filter": name} for name in FILTERS}
    for model in ("scene-open", "scene-outdoor"):
        index = sketchseek.PhotoIndex(indexes.large(model))

        def afresh(wanted: Mapping[str, str], index: sketchseek.PhotoIndex = index) -> None:
            index.read(lambda snapshot, _: snapshot.sets.clear())
            index.search(TEXT, names=False, **wanted)

        calls = {name: partial(afresh, wanted) for name, wanted in ({"": {}} | FILTERS).items()}
        timings = interleaved(calls, 7)
        for name in FILTERS:
            cells[name][f"`{model}`"] = ratio(timings[name].seconds / timings[""].seconds)
    for one in cells.values():
        row(one)


def updating() -> None:
    unchanged()
    large_photo()
