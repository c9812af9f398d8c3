"""Generated photo libraries."""

import itertools
import os
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import sketchseek
from tests.readers.test_photo_kinds import XMP, dated, icc_profile, write_dng

PALETTE = Path(__file__).with_name("palette.py")
COLOURS = {"tram": (220, 30, 30), "tree": (30, 220, 30), "sea": (30, 30, 220), "fog": (60, 60, 60)}
_seeds = itertools.count()


def palette_model(path, **parameters):
    sketchseek.load_plugin(PALETTE)
    registry = path.with_suffix(".yaml")
    representation = {"name": "palette", **parameters}
    registry.write_text(f"pipelines: {{palette: {{representation: {representation}}}}}")
    sketchseek.train("palette", out=path, registry=registry)
    return path


def photo(path, thing="fog", taken=None, shade=0, **options):
    """No two are the same file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(next(_seeds)).integers(-20, 20, (16, 16, 3))
    pixels = (np.array(COLOURS[thing]) + noise + shade).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(path, **options, **({"exif": dated(taken)} if taken else {}))
    return path


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))
    return path


def untidy_library(root, count=6):
    """Write a library as people keep one. Gives each photo's path with those of its copies."""
    trip = [photo(root / "2019 Lisbon" / f"IMG_{n}.jpg", "tram") for n in range(count)]
    originals = [
        photo(root / "Photos Library.photoslibrary" / "originals" / "0" / "A.jpeg"),
        photo(root / "Old.photolibrary" / "Masters" / "B.jpg"),
        photo(root / "wide.jpg", icc_profile=icc_profile("display-p3-linear", 2), xmp=XMP),
        unended := photo(root / "no end.jpg"),
        early := photo(root / "1601.png"),
        late := photo(root / "2300.png"),
        write_dng(root / "lone.dng"),
    ]
    unended.write_bytes(unended.read_bytes()[:-2])
    os.utime(early, (0, -11_644_473_600))
    os.utime(late, (0, 10_413_792_000))
    found = {path: set() for path in trip + originals}

    album = link(root / "Albums" / "Lisbon", trip[0].parent)
    for path in trip:
        found[path].add(album / path.name)
    found[trip[0]].add(link(root / "Albums" / "Best" / "tram.jpg", trip[0]))
    found[trip[1]].add(Path(shutil.copy(trip[1], root / "Albums" / "IMG_1 copy.jpg")))
    found[trip[2]] |= {write_dng(trip[2].with_suffix(".DNG"), orientation=3), album / "IMG_2.DNG"}
    link(root / "Albums" / "everything", root)

    for preview in (
        "Catalog Previews.lrdata/A/1.jpg",
        "Photos Library.photoslibrary/resources/derivatives/0/A_1_105_c.jpeg",
        "Old.photolibrary/Thumbnails/B.jpg",
        "2019 Lisbon/@__thumb/IMG_0.jpg",
        "2019 Lisbon/@eaDir/IMG_0.jpg/SYNOPHOTO_THUMB_M.jpg",
        "RECYCLER/Dc1.jpg",
        ".Trash-1000/files/a.jpg",
    ):
        photo(root / preview)
    (root / "clip.MOV").write_text("video")
    (root / "broken.jpg").write_text("no picture")
    return {str(path): set(map(str, copies)) for path, copies in found.items()}


def photos_of(index):
    """As ``untidy_library`` gives them."""
    hits = sketchseek.search(image=np.ones((4, 4, 3), np.uint8), index=index, top=10**5).results
    assert len({hit.path for hit in hits}) == len(hits)
    return {hit.path: set(hit.copies) for hit in hits}


def contents_of(folder):
    """Every name, byte and time."""
    paths = [Path(top, name) for top, inner, files in os.walk(folder) for name in inner + files]
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths
    }
