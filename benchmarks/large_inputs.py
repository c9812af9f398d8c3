"""Inputs of any size, made by distorting real ones. They are for timing, and not for accuracy."""

import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

import sketchseek

CATEGORIES = 250


def write_sketches(folder: Path, count: int) -> None:
    """Quick Draw's 15 categories, each turned to many angles, which stand for 250."""
    data, rng = sketchseek.create("dataset", "quickdraw").load(), np.random.default_rng(0)
    names = np.unique(data.labels)
    for category in range(CATEGORIES):
        turn, own = divmod(category, len(names))
        cos, sin = np.cos(turn * 0.37), np.sin(turn * 0.37)
        members, lines = rng.permutation(np.flatnonzero(data.labels == names[own])), []
        for member in np.resize(members, count // CATEGORIES):
            warp = 250 * (np.array([[cos, -sin], [sin, cos]]) + rng.normal(0, 0.08, (2, 2)))
            strokes = [(warp @ s.T).astype(int).tolist() for s in data.sketches[member].strokes]
            lines.append(json.dumps({"drawing": strokes}))
        (folder / f"{names[own]}-{turn}.ndjson").write_text("\n".join(lines))


def write_scenes(folder: Path, count: int) -> None:
    """Crops of SIFT Flow's training photos, half of them mirrored."""
    data = sketchseek.create("dataset", "siftflow").load()
    (folder / "classes.txt").write_text("\n".join(data.classes))
    for name in ("images", "labels"):
        (folder / name).mkdir()

    def write(number: int) -> None:
        rng, scene = np.random.default_rng(number), data.train[number % len(data.train)]
        (top, left), step = rng.integers(40, size=2), rng.choice([-1, 1])
        crop = np.s_[top : top + 216, left : left + 216]
        photo, labels = (one[crop][:, ::step] for one in (scene.photo(), scene.labels()))
        Image.fromarray(photo).save(folder / "images" / f"{number}.jpg")
        Image.fromarray(labels.astype(np.uint8)).save(folder / "labels" / f"{number}.png")

    sketchseek.parallel_map(write, range(count))


def write_photos(folder: Path, pixels: int) -> None:
    """The 50 COCO photos, enlarged, with grain so that the files are as large as a camera's."""
    files = sketchseek.Source(sketchseek.find_data("coco-sample")).files
    size = round((pixels * 4 / 3) ** 0.5), round((pixels * 3 / 4) ** 0.5)
    grain = Image.effect_noise(size, 60).convert("RGB")

    def write(file: sketchseek.File) -> None:
        photo = Image.open(io.BytesIO(file.read_bytes())).convert("RGB").resize(size)
        Image.blend(photo, grain, 0.08).save(folder / file.name.name, quality=92)

    sketchseek.parallel_map(write, [file for file in files if file.suffix == ".jpg"])
