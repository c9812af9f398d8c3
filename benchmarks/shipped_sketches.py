"""The shipped recogniser on drawings that are unlike its training set (Eitz 2012, 8.3)."""

import argparse
from collections.abc import Sequence
from itertools import chain

import attrs
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import sketchseek
from sketchseek import Array, InputError, Recognition, Recognizer, Sketch, SketchSet
from sketchseek_plugins.augmenters.hasty import RENAMED

SIX = ["airplane", "bicycle", "calculator", "camera", "cat", "computer"]
FIVE = ["dragon", "eye", "guitar", "headphones", "television"]


def _doodles(words: Sequence[str], skipped: int = 0) -> SketchSet:
    """Less the first of each category, which a model may have been trained on."""
    data = sketchseek.create("dataset", "quickdraw", categories=words).load()
    rest = np.concatenate([np.flatnonzero(data.labels == word)[skipped:] for word in words])
    return attrs.evolve(data, labels=[RENAMED.get(word, word) for word in data.labels]).subset(rest)


def _right(answers: Sequence[Recognition], labels: Array) -> Array:
    return np.array([[p.label for p in one.predictions] for one in answers]) == labels[:, None]


def _report(title: str, answers: Sequence[Recognition], labels: Array) -> None:
    right, sure = _right(answers, labels), np.array([one.sure for one in answers])
    print(f"\n{f'{title}, {len(labels):,} drawings':40}{'top-1':>7}{'top-5':>8}{'sure':>8}")
    for name in [*np.unique(labels), "all"]:
        own = (labels == name) | (name == "all")
        shares = right[own, 0], right[own].any(axis=1), sure[own]
        print(f"  {name:37}" + "".join(f"{share.mean():8.3f}" for share in shares))
    scores = np.array([one.predictions[0].score for one in answers])
    error = np.abs(np.bincount((scores * 9.999).astype(int), scores - right[:, 0])).sum() / len(
        sure
    )
    print(f"Mean top score {scores.mean():.3f}; calibration error over ten bins {error:.3f}")


def quickdraw() -> None:
    model = Recognizer.load()
    data = _doodles(SIX + FIVE, model.steps["augmenter"].per_category)
    _report("Quick Draw", model.recognize(*data.sketches), data.labels)


def transfer() -> None:
    """Train with the doodles of six categories, and test on those of the other five."""
    model = sketchseek.train("sketch-compact", "tu-berlin", settings={"augmenter.doodles": SIX})
    data = _doodles(FIVE)
    _report("With no doodles of their own", model.recognize(*data.sketches), data.labels)


def _sentences() -> list[Image.Image]:
    """Real words in a font that the decoys do not have."""
    import matplotlib.font_manager

    font = ImageFont.truetype(matplotlib.font_manager.findfont("DejaVu Serif"), 48)
    words, pages = str(sketchseek.Canvas.__doc__).split(), []
    words = [word for word in words if word.isalpha() and len(word) > 2]
    for start in range(30):
        pages.append(Image.new("L", (900, 400), "white"))
        lines = [" ".join(words[start + n :][: 1 + start % 3]) for n in range(1 + start % 4)]
        ImageDraw.Draw(pages[-1]).text((20, 20), "\n".join(lines), "black", font)
    return pages


def _scribbles() -> list[Sketch]:
    """Strokes of five unrelated doodles at a time, on top of one another."""
    doodles, rng = _doodles(["crayon", "map", "paint can"]).sketches, np.random.default_rng(0)
    piles = [
        [doodles[n].turned(rng.uniform(0, 360)) for n in some]
        for some in rng.integers(len(doodles), size=(50, 5))
    ]
    return [Sketch.from_strokes(chain(*(one.strokes or () for one in pile))) for pile in piles]


def doubts() -> None:
    model = Recognizer.load()
    photos = sketchseek.find_data("coco-sample")
    files = [file for file in sketchseek.Source(photos).files if file.suffix == ".jpg"]
    pictures = [Image.fromarray(sketchseek.read_photo(file)) for file in files]
    kinds = {"coco-sample": pictures, "text": _sentences(), "piles of strokes": _scribbles()}
    print("\nNo confident guess")
    for name, items in kinds.items():
        doubted = refused = 0
        for item in items:
            try:
                doubted += not model.recognize(item)[0].sure
            except InputError:
                refused += 1
        print(f"  {name:18}{doubted + refused} of {len(items)}, with {refused} refused on reading")


def styles() -> None:
    formats = sketchseek.find_data("formats")
    for answer in sketchseek.recognize(formats / "svg-lucide", formats / "paper-photos", top=3):
        ranked = ", ".join(f"{p.label} {p.score:.2f}" for p in answer.predictions)
        print(f"{answer.path.removeprefix(f'{formats}/'):28}{ranked}  {answer.doubt or ''}")


if __name__ == "__main__":
    tests = {test.__name__: test for test in (quickdraw, doubts, styles, transfer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=tests)
    for name in parser.parse_args().names:
        tests[name]()
