"""Generated marks that are not sketches: scribbles, writing, and the blots that a photo leaves."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sketchseek import Array, Sketch

# About as often as English has them.
_LETTERS = list("eeeeetttaaaoooiiinnnssshhrrddllcumwfgypbvk")


def decoys(count: int, with_strokes: bool = False) -> list[Sketch]:
    """Always the same ones. ``with_strokes`` leaves out the kinds that are bitmaps."""
    kinds: list[Callable[[np.random.Generator], Sketch]] = [_tangle, _scrawl, _hatching, _cursive]
    kinds += [] if with_strokes else [_print, _blots, _print, _tangle]
    return [kinds[n % len(kinds)](np.random.default_rng(n)) for n in range(count)]


def _smooth(rng: np.random.Generator, length: int, knots: int) -> Array:
    """Noise of about unit size, with so many turns."""
    noise = np.fft.rfft(rng.normal(size=2 * length))[: knots + 1]
    return np.fft.irfft(noise * np.sqrt(length / knots), 2 * length)[:length]


def _tangle(rng: np.random.Generator) -> Sketch:
    """A pen that goes to and fro at random, in curves or in straight lines."""
    count, is_curved = rng.choice([1, 1, 2, 4, 8]), rng.random() < 0.6
    turns = max(round(np.exp(rng.uniform(2.5, 4.2)) / count), 2)
    if is_curved:
        return Sketch.from_strokes(
            np.column_stack([_smooth(rng, 10 * turns, turns) for _ in "xy"]) for _ in range(count)
        )
    return Sketch.from_strokes(rng.random((count, turns, 2)))


def _scrawl(rng: np.random.Generator) -> Sketch:
    """A pen that wanders."""
    length = int(rng.integers(60, 400))
    if rng.random() < 0.4:
        return Sketch.from_strokes([np.cumsum(rng.normal(size=(length, 2)), axis=0)])
    headings = np.cumsum(rng.uniform(0.3, 0.7) * _smooth(rng, length, length // 4))
    return Sketch.from_strokes([np.cumsum([np.cos(headings), np.sin(headings)], axis=1).T])


def _hatching(rng: np.random.Generator) -> Sketch:
    """A pen that crosses something out, in zigzags or in loops."""
    swings = int(rng.integers(6, 24))
    phases = np.linspace(0, 2 * np.pi * swings, 16 * swings)
    x, y, size = (_smooth(rng, len(phases), swings) for _ in range(3))
    drift = np.linspace(0, rng.uniform(0, 4), len(phases))
    x = 0.2 * x + drift + rng.choice([0.05, 0.3, 1]) * np.cos(phases)
    y = 0.15 * y + (1 + 0.25 * size) * np.sin(phases)
    return Sketch.from_strokes([np.column_stack([x, y])]).turned(rng.uniform(0, 180))


def _cursive(rng: np.random.Generator) -> Sketch:
    """Lines of joined-up loops and arches, some tall and some hanging."""
    strokes, words, slant = [], rng.integers(1, 4), rng.uniform(0, 0.4)
    for line in range(rng.choice([1, 1, 2, 3, 5])):
        left = 0.0
        for letters in rng.integers(3 + 2 * (words == 1), 10, words):
            along = np.arange(12 * letters) / 12
            heights = rng.choice([1, 1, 1, 1, 2.3, -1.4], letters).repeat(12)
            y = heights * (np.cos(2 * np.pi * along) - 1) / 2 + 0.08 * _smooth(rng, len(along), 8)
            loops = rng.uniform(-0.15, 0.4, letters).repeat(12) * np.sin(2 * np.pi * along)
            strokes.append(np.column_stack([left + 0.8 * along + loops - slant * y, y + 4 * line]))
            left += 0.8 * letters + 1
    return Sketch.from_strokes(strokes)


def _print(rng: np.random.Generator) -> Sketch:
    """From one word to a paragraph, as type or as wobbly as if by hand."""
    lines, words = [(1, 1), (1, 1), (1, 2), (1, 4), (2, 1), (2, 2), (4, 3), (9, 5)][rng.integers(8)]
    case = (str.lower, str.title, str.upper)[rng.integers(3)]

    def word() -> str:
        letters = list("0123456789") if rng.random() < 0.1 else _LETTERS
        return case("".join(rng.choice(letters, rng.integers(3, 9))))

    text = "\n".join(" ".join(word() for _ in range(words)) for _ in range(lines))
    font = ImageFont.load_default(90 // words)
    box = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font)
    page = Image.new("L", (3 * int(box[2]) // 2, 2 * int(box[3])), "white")
    ImageDraw.Draw(page).text((9, 9), text, "black", font)
    points = Sketch.from_image(page).points / 2**15
    waves = np.sin(points @ rng.normal(0, 25 * words, (2, 4))) @ rng.normal(size=(4, 2))
    points = points * (1, rng.uniform(0.9, 1.5)) + rng.choice([0, 0.008]) / words * waves
    return Sketch(Sketch.from_strokes([points]).points, None).turned(rng.normal(0, 3))


def _blots(rng: np.random.Generator) -> Sketch:
    """Noise with the spectrum of a natural scene, cut off at one level."""
    noise, slope = np.zeros(rng.integers(120, 320, 2)), rng.uniform(0.1, 0.7)
    for knots in (3, 8, 20, 50):
        grain = Image.fromarray(rng.normal(size=(knots, knots)).astype(np.float32))
        noise += (
            np.asarray(grain.resize(noise.shape[::-1], Image.Resampling.BICUBIC)) / knots**slope
        )
    return Sketch.from_image(np.pad(noise > np.quantile(noise, rng.uniform(0.8, 0.97)), 30))
