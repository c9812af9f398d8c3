"""Index SIFT Flow's database and the COCO sample with a shipped model, and write contact sheets."""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import sketchseek
from benchmarks.harness import coco_photos, database_photos

OUTDOOR = (
    "a red car", "a white car on a road", "a yellow car", "a blue car", "three cars",
    "a bus", "a truck on a road", "two people", "a boat on the sea", "a bicycle",
    "a traffic light", "a white building", "green trees", "an orange sky above the sea",
    "white mountains under a blue sky", "a tree left of a building", "a tree right of a building",
    "a car left of a person", "mountains above a field", "a red car to the left of a white car",
)  # fmt: skip
EVERYDAY = (
    "a person on a bicycle", "two people", "a cat", "a white toilet", "a toilet left of a sink",
    "a toilet right of a sink", "a person next to an oven", "three bottles", "a red motorcycle",
    "a person on a skateboard",
)  # fmt: skip
PAIRS = (("tree", "building"), ("car", "building"), ("person", "car"), ("mountain", "sea"))
SCENERY = ("sea", "mountain", "sky", "field", "river", "sand")


def indexed(folder: Path, model: str) -> sketchseek.PhotoIndex:
    path = folder.with_name(f"{folder.name}-{model}")
    sketchseek.index(folder, index=path, model=model)
    return sketchseek.PhotoIndex(path)


def write_sheet(index: sketchseek.PhotoIndex, texts: tuple[str, ...]) -> None:
    answers = index.search_many(({"text": text} for text in texts), top=5, names=False)
    sketchseek.write_contact_sheet(answers, index.path.with_suffix(".html"))


def labelled_queries(index: sketchseek.PhotoIndex) -> None:
    cases = sketchseek.create("dataset", "siftflow").load().texts
    answers = index.search_many(({"text": case.text} for case in cases), names=False)
    right = [
        Path(hit.path).stem in case.relevant
        for case, answer in zip(cases, answers, strict=True)
        for hit in answer.results
    ]
    print(f"Precision@10 on SIFT Flow's {len(cases)} text queries: {np.mean(right):.3f}")


def mirroring(plain: sketchseek.PhotoIndex, folder: Path, model: str) -> None:
    """Mirrors the best 25 photos of each query, for left and for right."""

    def best(index: sketchseek.PhotoIndex, pair: tuple[str, str], side: str, top: int = 10):
        hits = index.search(f" {side} of ".join(pair), top=top, names=False).results
        return {Path(hit.path).stem: hit.path for hit in hits}

    folder.mkdir(exist_ok=True)
    for pair, side in product(PAIRS, ("left", "right")):
        for name, path in best(plain, pair, side, 25).items():
            ImageOps.mirror(Image.open(path)).save(folder / f"{name}.png", compress_level=1)
    mirrored = indexed(folder, model)
    print("Of the best ten for 'A left of B', so many are among the mirrored photos' best ten for:")
    for pair in PAIRS:
        wanted = best(plain, pair, "left").keys()
        right, left = (len(wanted & best(mirrored, pair, side)) for side in ("right", "left"))
        print(f"  {pair}: 'right of' {right}, 'left of' {left}")


def scenery_in(index: sketchseek.PhotoIndex) -> None:
    for name in SCENERY:
        hits = [
            hit
            for hit in index.search(name, top=len(index), names=False).results
            if not hit.partial
        ]
        print(f"COCO photos said to hold {name}: {[Path(hit.path).stem for hit in hits]}")


def main(out: Path, model: str) -> None:
    coco_photos(out / "coco")
    everyday = indexed(out / "coco", model)
    write_sheet(everyday, EVERYDAY)
    scenery_in(everyday)
    database_photos(out / "siftflow")
    outdoor = indexed(out / "siftflow", model)
    write_sheet(outdoor, OUTDOOR)
    labelled_queries(outdoor)
    mirroring(outdoor, out / "mirrored", model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the photos, indexes and sheets")
    parser.add_argument("--model", default="scene-everyday")
    with sketchseek.show_progress():
        main(**vars(parser.parse_args()))
