"""The shipped recogniser on drawings that are unlike its training set (Eitz 2012, 8.3)."""

import numpy as np

import sketchseek
from benchmarks.harness import main

RENAMED = {"television": "tv", "headphones": "head-phones", "computer": "computer monitor"}


def quickdraw() -> None:
    model, data = sketchseek.Recognizer.load(), sketchseek.create("dataset", "quickdraw").load()
    labels = np.array([RENAMED.get(label, label) for label in data.labels])
    known = np.isin(labels, model.categories)
    answers, labels = model.recognize(*data.subset(known).sketches), labels[known]
    right = np.array([[p.label for p in one.predictions] for one in answers]) == labels[:, None]
    print(f"\nQuick Draw, {len(labels):,} drawings{'top-1':>9}{'top-5':>8}")
    for name in [*np.unique(labels), "all"]:
        own = right if name == "all" else right[labels == name]
        print(f"  {name:24}{own[:, 0].mean():9.3f}{own.any(axis=1).mean():8.3f}")
    scores = np.array([one.predictions[0].score for one in answers])
    error = np.abs(np.bincount((scores * 9.999).astype(int), scores - right[:, 0])).sum() / len(
        scores
    )
    print(f"Mean top score {scores.mean():.3f}; calibration error over ten bins {error:.3f}")


def styles() -> None:
    formats = sketchseek.find_data("formats")
    for answer in sketchseek.recognize(formats / "svg-lucide", formats / "paper-photos", top=3):
        ranked = ", ".join(f"{p.label} {p.score:.2f}" for p in answer.predictions)
        print(f"{answer.path.removeprefix(f'{formats}/'):28}{ranked}")


if __name__ == "__main__":
    main({f.__name__: f for f in (quickdraw, styles)})
