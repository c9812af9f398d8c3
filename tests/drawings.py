"""One drawing in many forms."""

import json

import numpy as np
from PIL import Image, ImageDraw

HOUSE = [
    [(10, 40), (10, 100), (90, 100), (90, 40), (10, 40)],
    [(0, 40), (50, 0), (100, 40)],
    [(20, 100), (20, 70), (40, 70), (40, 100)],
]


def bitmap(strokes=HOUSE, scale=4, width=3, pen="black", paper="white", mode="RGB"):
    image = Image.new(mode, (160 * scale, 130 * scale), paper)
    for stroke in strokes:
        points = [((x + 35) * scale, (y + 10) * scale) for x, y in stroke]
        ImageDraw.Draw(image).line(points, pen, width, joint="curve")
    return image


def svg(strokes=HOUSE, page='viewBox="-50 -50 200 200"', extra="", width=1):
    lines = "".join(
        f'<polyline points="{" ".join(f"{x},{y}" for x, y in stroke)}"/>' for stroke in strokes
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{extra}'
        f'<g fill="none" stroke="black" stroke-width="{width}">{lines}</g></svg>'
    )


def ndjson(strokes=HOUSE, **fields):
    return json.dumps({**fields, "drawing": [np.transpose(s).tolist() for s in strokes]})


def write_folder(folder, data):
    """A sketch set as one folder of PNGs for each category."""
    for number, (sketch, label) in enumerate(zip(data.sketches, data.labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        pixels = 255 - (255 * sketch.render(320, 0.9, 3)).astype(np.uint8)
        Image.fromarray(pixels).save(folder / label / f"{number}.png")
    return folder


def write_photos(folder, scenes):
    """Scenes as lossless photos, so that they index exactly as they were generated."""
    folder.mkdir(parents=True, exist_ok=True)
    for scene in scenes:
        Image.fromarray(scene.photo()).save(folder / f"{scene.name}.png", compress_level=1)
    return folder
