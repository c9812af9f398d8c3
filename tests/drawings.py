"""One drawing in many forms."""

import json

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageOps
from scipy.ndimage import distance_transform_edt

import sketchseek

HOUSE = [
    [(10, 40), (10, 100), (90, 100), (90, 40), (10, 40)],
    [(0, 40), (50, 0), (100, 40)],
    [(20, 100), (20, 70), (40, 70), (40, 100)],
]


def drawn(item):
    return sketchseek.Canvas().transform(sketchseek.read_sketches(item))[0]


def assert_is_drawing(item, strokes, pixels=3, spare_ink=0.1):
    """No ink is further than `pixels` from the other's, and there is about as much of it."""
    ink, expected = drawn(item), drawn(strokes)
    assert distance_transform_edt(expected < 0.5)[ink >= 0.5].max() <= pixels
    assert distance_transform_edt(ink < 0.5)[expected >= 0.5].max() <= pixels
    assert abs(ink.sum() / expected.sum() - 1) <= spare_ink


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


def photographed(strokes=HOUSE, pen=50, table=None, rules=None, shadow=False, specks=False, tilt=3):
    """A phone's view of a drawing: tilted, unevenly lit, noisy, and with the clutter asked for.

    `rules` is "lines" or "squares", and `table` a colour.
    """
    rng = np.random.default_rng(0)
    print_, drawing = (Image.new("RGB", (1000, 760), "white") for _ in range(2))
    draw = ImageDraw.Draw(print_)
    if rules:
        for y in range(20, 760, 30):
            draw.line((0, y, 1000, y), (170, 195, 235), 2)
        for x in range(10, 1000, 30) if rules == "squares" else [90]:
            draw.line((x, 0, x, 760), (170, 195, 235) if rules == "squares" else (240, 160, 160), 2)
    for x, y in [(60, 70), (930, 660), (880, 90)] if specks else []:
        draw.ellipse((x, y, x + 5, y + 5), "black")
    for stroke in strokes:
        points = [(280 + 4.5 * x, 150 + 4.5 * y) for x, y in stroke]
        ImageDraw.Draw(drawing).line(points, (pen,) * 3, 3, joint="curve")
    sheet = ImageChops.multiply(print_, drawing).convert("RGBA")
    if table:
        sheet = ImageOps.expand(ImageOps.expand(sheet, 2, (130, 130, 130)), 150, (0, 0, 0, 0))
    sheet = sheet.rotate(tilt, Image.Resampling.BILINEAR)
    pixels = np.asarray(sheet if table else ImageOps.crop(sheet, 28), np.float32)
    y, x = np.indices(pixels.shape[:2], np.float32)
    grain = 1 - 0.3 * rng.random(len(y), np.float32).repeat(2)[(y + x / 20).astype(int)] ** 4
    cover = pixels[..., 3:] / 255
    scene = cover * pixels[..., :3] + (1 - cover) * grain[..., None] * np.float32(table or 255)
    light = 0.92 - 0.2 * x / x.max()
    if shadow:
        light *= 1 - 0.4 * np.clip((x + 0.6 * y - 0.85 * x.max()) / 6, 0, 1)
    lit = scene * light[..., None] + 2 * rng.standard_normal(x.shape, np.float32)[..., None]
    return Image.fromarray(np.clip(lit, 0, 255).astype(np.uint8))
