"""Index coco-search, SIFT Flow and Sketchy with a shipped model, and judge what a search gives."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

import sketchseek
from benchmarks.harness import copied, database_photos
from benchmarks.shipped_photos import indexed, labelled_queries, write_sheet
from sketchseek import Answer, PhotoIndex, Source, find_data

STRUCTURED = ("object", "two", "place", "relation", "count", "without")
TEXTS = (
    "a red bus", "a yellow train", "a black cat", "a woman in a red coat", "a plate with cake",
    "a blue umbrella", "sky", "road", "snow without people", "a beach with a kite at the top",
    "a lamp on the left", "a mirror above a sink", "a helmet", "two zebras", "three giraffes",
    "a dog or a cat on a sofa", "a man riding a horse", "a child eating", "a birthday party",
    "a kitchen with no people", "a clock tower at night", "a bridge", "graffiti", "a walrus",
    "ein Hund", "ein roter Bus auf der Straße", "un chat sur un lit", "una playa", "лошадь",
    "雪の中でスキーをする人",
)  # fmt: skip


def average_precision(answer: Answer, relevant: set[str], ignored: set[str]) -> float:
    stems = (Path(hit.path).stem for hit in answer.results)
    hits = np.array([stem in relevant for stem in stems if stem not in ignored])
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].sum() / len(relevant))


def coco_search(out: Path, model: str) -> None:
    files = {file.name.name: file for file in Source(find_data("coco-search")).files}

    def lines(name: str) -> list[str]:
        return files[name].read_bytes().decode().splitlines()

    photos = copied([files[f"{stem}.jpg"] for stem in lines("database.txt")], out / "coco-search")
    index, found = indexed(out / "coco-search", model), defaultdict(list)
    for case in map(json.loads, lines("queries_database.jsonl")):
        request = {"text": case["text"]} if "text" in case else {"layout": case}
        answer = index.search(**request, top=len(index), names=False)
        relevant = set(case["relevant"])
        matched = {Path(hit.path).stem for hit in answer.results if not hit.partial}
        if case["type"] == "absent":
            found["absent, with no match"].append(not matched)
            continue
        found[case["type"]].append(average_precision(answer, relevant, set(case["ignore"])))
        if case["type"] == "object":
            found["object, photos matched"] += [stem in matched for stem in relevant]
    captions = list(map(json.loads, lines("captions_database.jsonl")))
    texts = [{"text": one["captions"][0]} for one in captions]
    answers = index.search_many(texts, top=1, names=False)
    found["caption R@1"] = [
        Path(answer.results[0].path).stem == one["photo"]
        for one, answer in zip(captions, answers, strict=True)
    ]
    found["structured"] = [np.mean(found[name]) for name in STRUCTURED]
    for name, values in found.items():
        print(f"{name:24}{np.mean(values):.3f}", flush=True)
    write_sheet(index, TEXTS)
    examples = index.search_many(({"image": path} for path in photos[::50]), top=5)
    sketchseek.write_contact_sheet(examples, out / f"examples-{model}.html")
    first = sum(one.results[0].path == one.query for one in examples)
    print(f"{first} of {len(examples)} photos find themselves first")
    size = sum(file.stat().st_size for file in index.path.glob("data-*/*"))
    print(f"The index takes {size / len(index):,.0f} bytes a photo, with its empty room")


def siftflow(out: Path, model: str) -> None:
    database_photos(out / "siftflow")
    labelled_queries(indexed(out / "siftflow", model))


def sketchy(out: Path, model: str) -> None:
    files = [f for f in Source(find_data("sketchy")).files if f.name.parent.parent.name == "photo"]
    categories = defaultdict(set)
    for file in files:
        categories[file.name.parent.name].add(file.name.stem)
    copied(files, out / "sketchy")
    index: PhotoIndex = indexed(out / "sketchy", model)
    texts = [{"text": name.replace("_", " ")} for name in categories]
    answers = index.search_many(texts, top=len(index), names=False)
    pairs = zip(answers, categories.values(), strict=True)
    precisions = [average_precision(answer, stems, set()) for answer, stems in pairs]
    print(f"mAP of Sketchy's {len(precisions)} category names: {np.mean(precisions):.3f}")


if __name__ == "__main__":
    parts = {"coco-search": coco_search, "siftflow": siftflow, "sketchy": sketchy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the photos, indexes and sheets")
    parser.add_argument("--model", default="scene-open")
    parser.add_argument("--sets", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    with sketchseek.show_progress():
        for part in options.sets:
            parts[part](options.out.absolute(), options.model)
