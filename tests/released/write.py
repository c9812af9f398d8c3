"""Write the fixtures of format 1. Run with the package of commit 4bb0ad4 and the extra deep."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from answers import FORMAT_1, recognitions, searches
from PIL import Image

import sketchseek

WORDS = {"quantizer.words": 16, "quantizer.samples": 4000}
NETWORK = {"checkpoint": "dinov2", "precision": "float32", "device": "cpu"}
SKETCH_MODELS = {
    "sketch-paper": ("sketch-paper", WORDS),
    "sketch-knn-hard": ("sketch-knn-hard", WORDS),
    "sketch-pyramid": ("sketch-pyramid", WORDS),
    "sketch-gist": ("sketch-gist", {"featurizer.blocks": 2}),
    "sketch-foreign": ("sketch-pixels", {"classifier": "sklearn.ensemble.RandomForestClassifier",
                                         "classifier.n_estimators": 3}),
    "sketch-compact": ("sketch-compact", {"quantizer.gaussians": 8, "quantizer.samples": 4000}),
    "deep-sketch-best": ("sketch-best", {"featurizer": NETWORK | {"size": 56}}),
}  # fmt: skip
CODES = {"semantic.grid": 6, "hasher.bits": 32}
TEXT = CODES | {"text.candidates": 32}
FOREST = {"size": 64, "texton_trees": 2, "texton_depth": 6, "tests": 50, "trees": 4, "depth": 8}
HEADS = NETWORK | {"size": 56, "heads": 2, "width": 8}
SCENE_MODELS = {
    "scene-paper": ("scene-paper", TEXT | {"image": FOREST}),
    "scene-outdoor": ("scene-outdoor", TEXT | {"image": FOREST, "hasher.components": 12}),
    "scene-printed-cca": ("scene-printed-cca", TEXT | {"image": FOREST}),
    "scene-gist": ("scene-gist", {"hasher.bits": 32, "featurizer.blocks": 2}),
    "deep-scene-best": ("scene-best", TEXT | {"image": HEADS, "hasher.components": 12}),
    "deep-scene-everyday": (
        "scene-everyday",
        TEXT | {"image": HEADS | {"detector": "detr", "detector_size": 64, "threshold": 0.1},
                "hasher.components": 12},
    ),
}  # fmt: skip
INDEXES = {"bits": "scene-paper", "product-codes": "scene-outdoor"}


def write_checkpoints():
    torch.manual_seed(0)
    config = transformers.Dinov2Config(
        hidden_size=16, num_hidden_layers=4, num_attention_heads=2, image_size=56, mlp_ratio=2
    )
    transformers.Dinov2Model(config).save_pretrained("dinov2")
    body = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 8, 16, 16], depths=[1] * 4, out_features=["stage4"]
    )
    sizes = {"layers": 1, "ffn_dim": 32, "attention_heads": 2}
    layers = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()}
    config = transformers.DetrConfig(
        backbone_config=body, d_model=32, num_queries=4, id2label={0: "N/A", 1: "bear"}, **layers
    )
    transformers.DetrForObjectDetection(config).save_pretrained("detr")


def keep_index(index, name):
    """With its photos under /photos, so that it names no folder of this machine."""
    shutil.copytree(index, name)
    with closing(sqlite3.connect(Path(name, "data-1", "photos.sqlite"))) as ledger:
        with ledger:
            for slot, path in ledger.execute("SELECT slot, path FROM photos").fetchall():
                moved = b"/photos/" + path.rpartition(b"/")[2]
                ledger.execute("UPDATE photos SET path = ? WHERE slot = ?", (moved, slot))
            ledger.execute("DELETE FROM mounts")
        ledger.execute("VACUUM")


def main():
    (FORMAT_1 / "photos").mkdir(parents=True)
    os.chdir(FORMAT_1)
    write_checkpoints()
    doodles = sketchseek.create("dataset", "generated-sketches", per_class=8, sloppiness=0.3).load()
    scenes = sketchseek.create("dataset", "generated-scenes", train=40, database=16).load()
    for number, scene in enumerate(scenes.database):
        Image.fromarray(scene.photo()).save(f"photos/{number}.jpg")
    Image.fromarray(scenes.queries[0].labels().astype("uint8")).save("labels.png")
    expected = {}
    for name, (pipeline, settings) in SKETCH_MODELS.items():
        sketchseek.train(pipeline, doodles, settings=settings, out=f"models/{name}.model")
        expected[name] = recognitions(f"models/{name}.model")
    for name, (pipeline, settings) in SCENE_MODELS.items():
        sketchseek.train(pipeline, scenes, settings=settings, out=f"models/{name}.model")
        with TemporaryDirectory() as scratch:
            sketchseek.index("photos", index=Path(scratch, name), model=f"models/{name}.model")
            expected[name] = searches(Path(scratch, name))
            for kept in (kept for kept, model in INDEXES.items() if model == name):
                keep_index(Path(scratch, name), f"indexes/{kept}")
    Path("expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main()
