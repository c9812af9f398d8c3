"""Search SIFT Flow through the command line, and set the mAP beside the experiments'."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import sketchseek
from benchmarks.harness import copied
from tests.searching import near_layouts


def command(*arguments: object) -> str:
    started = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-m", "sketchseek", *map(str, arguments)], text=True
    )
    print(f"  sketchseek {arguments[0]}: {time.perf_counter() - started:.1f} s", flush=True)
    return printed


def main(work: Path) -> None:
    data = sketchseek.create("dataset", "siftflow").load()
    source = sketchseek.Source(sketchseek.find_data("siftflow"))
    files = {(file.name.parent.name, file.name.stem): file for file in source.files}
    copies = {
        "photos": ("images", data.database),
        "image": ("images", data.queries),
        "layout": ("labels", data.queries),
    }
    requests = {"text": [case.text for case in data.texts]}
    for target, (folder, scenes) in copies.items():
        paths = copied([files[folder, scene.name] for scene in scenes], work / target)
        requests[target] = [f"{target}/{path.name}" for path in paths]

    command("train", "scene-paper", "--dataset=siftflow", "--out", work / "scenes.model")
    for _ in range(2):
        command(
            "index", work / "photos", "--index", work / "index", "--model", work / "scenes.model"
        )
    near = near_layouts(data, objects=21)
    named = np.array(
        [[scene.name in case.relevant for scene in data.database] for case in data.texts]
    )
    sweep = {"protocol.search": ["codes", "default"], "protocol.query": ["image", "layout", "text"]}
    results = sketchseek.run(
        "siddiquie2014-table1", settings={"pipelines": "scene-paper", "sweep": sweep}
    )
    for form, relevant in {"image": near, "layout": near, "text": named}.items():
        batch = work / f"{form}.jsonl"
        batch.write_text("".join(json.dumps({form: value}) + "\n" for value in requests[form]))
        for search, flags in (("codes", ["--codes-only"]), ("default", [])):
            printed = command(
                "search",
                "--no-names",
                "--queries",
                batch,
                "--index",
                work / "index",
                "--top=1200",
                "--json",
                *flags,
            )
            found = [
                {Path(hit["path"]).stem: hit["score"] for hit in json.loads(line)["results"]}
                for line in printed.splitlines()
            ]
            scores = np.array(
                [[by_name.get(scene.name, 0) for scene in data.database] for by_name in found]
            )
            ours = np.nanmean(
                sketchseek.create("metric", "map").per_query(sketchseek.Rankings(scores, relevant))
            )
            expected = results.value(
                "scene-paper", "mAP", {"protocol.query": form, "protocol.search": search}
            )
            print(f"{form}, {search}: mAP {ours:.4f} by command line, {expected:.4f} by experiment")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to leave the photos, model and index"
    )
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().keep or Path(scratch))
