"""Search by sketch: its quality on Sketchy through an index, and its time beside the encoder's."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import sketchseek
from benchmarks.harness import copied, duration, interleaved, ratio, row
from benchmarks.indexes import large
from benchmarks.open_quality import average_precision
from benchmarks.shipped_photos import indexed
from sketchseek import File, Source, find_data
from sketchseek_plugins.representations.embedding.sketch_map import picture

#: Sketchy's categories that TU-Berlin has under no name, and so the sketch map never saw.
UNSEEN = (
    "ape", "armor", "bat", "beetle", "cabin", "deer", "geyser", "hermit_crab", "jellyfish",
    "lizard", "raccoon", "rhinoceros", "rocket", "seal", "starfish", "tank", "volcano",
    "wheelchair",
)  # fmt: skip
TUNED_ON = 20


def sketchy_files(view: str) -> list[File]:
    files = Source(find_data("sketchy")).files
    return sorted((f for f in files if f.name.parent.parent.name == view), key=lambda f: f.name)


def quality(out: Path, model: str, every: int) -> None:
    """The method gets neither folders nor the names of categories."""
    photos, sketches = sketchy_files("photo"), sketchy_files("sketch")[::every]
    copied(photos, out / "sketchy")
    index, paths = indexed(out / "sketchy", model), copied(sketches, out / "sketches")
    categories = np.array([file.name.parent.name for file in sketches])

    def judge(number: int) -> tuple[float, bool]:
        answer = index.search(sketch=paths[number], top=len(index))
        own = {file.name.stem for file in photos if file.name.parent.name == categories[number]}
        first = next(stem for hit in answer.results if (stem := Path(hit.path).stem) in own)
        drawn_from = paths[number].stem.rpartition("-")[0]
        return average_precision(answer, own, set()), first == drawn_from

    found = np.array(sketchseek.parallel_map(judge, range(len(paths)), label="Searching"))
    is_tuned = np.isin(categories, np.unique(categories)[:TUNED_ON])
    groups = {
        "all": categories != "",
        f"the first {TUNED_ON}": is_tuned,
        "the others": ~is_tuned,
        "not in TU-Berlin": np.isin(categories, UNSEEN),
    }
    for name, chosen in groups.items():
        precision, accuracy = found[chosen].mean(axis=0)
        print(f"{name:20}{chosen.sum():6} sketches, mAP {precision:.3f}, same photo {accuracy:.3f}")
    answers = index.search_many(({"sketch": p} for p in paths[:: len(paths) // 20 or 1]), top=6)
    sketchseek.write_contact_sheet(answers, out / f"sketches-{model}.html")


def speed() -> None:
    """A warm query, with the recogniser's guesses, in an index of a million entries."""
    index = sketchseek.PhotoIndex(large("scene-open"))
    for file in sketchy_files("sketch")[::900]:
        [(sketch, _)] = sketchseek.read_sketch_file(file)
        encode = partial(index.model.steps["encoder"].encode_image, picture(sketch))
        whole, own = interleaved({"": partial(index.search, sketch=sketch), "own": encode}).values()
        times = {"Query": duration(whole.seconds), "Encoder": duration(own.seconds)}
        row({"Sketch": file.name.parent.name, **times, "Ratio": ratio(whole.seconds / own.seconds)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the photos, the index and a sheet")
    parser.add_argument("--model", default="scene-open")
    parser.add_argument("--every", type=int, default=1, help="search with only every Nth sketch")
    options = parser.parse_args()
    with sketchseek.show_progress():
        quality(options.out.absolute(), options.model, options.every)
