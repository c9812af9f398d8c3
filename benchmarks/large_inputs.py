"""Inputs of any size, made by distorting real ones. They are for timing, and not for accuracy."""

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


def enlarged(photo: Image.Image, size: tuple[int, int]) -> Image.Image:
    """With grain, so that its file is as large as a camera's."""
    grain = Image.effect_noise(size, 60).convert("RGB")
    return Image.blend(photo.convert("RGB").resize(size), grain, 0.08)


def write_photos(folder: Path, count: int) -> None:
    """The 50 COCO photos, cropped anew for each copy, in ten folders that stand for classes."""
    files = sketchseek.Source(sketchseek.find_data("coco-sample")).files
    photos = [sketchseek.read_photo(file) for file in files if file.suffix == ".jpg"]

    def write(number: int) -> None:
        (top, left), own = divmod(number // len(photos), 40), folder / f"class-{number % 10}"
        own.mkdir(exist_ok=True)
        Image.fromarray(photos[number % len(photos)][top:, left:]).save(own / f"{number}.jpg")

    sketchseek.parallel_map(write, range(count))


def write_features(folder: Path, count: int) -> None:
    """Two noisy views of ten classes."""
    rng, labels = np.random.default_rng(0), np.arange(count) % 10
    views = {
        name: rng.normal(rng.normal(size=(10, width))[labels], 8).astype(np.float32)
        for name, width in {"image": 512, "text": 128}.items()
    }
    np.savez(folder / "features.npz", labels=labels, **views)
