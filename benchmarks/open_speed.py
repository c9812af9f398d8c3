"""The speed of scene-open: indexing beside transformers, and text queries in a large index.

Times are CPU times on one thread, with the sides taking turns.

To limit the CPU to AVX2, set ONEDNN_MAX_CPU_ISA=AVX2, ATEN_CPU_CAPABILITY=avx2 and
MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
lazy import torch
lazy import transformers

import sketchseek
from benchmarks.harness import (
    Call,
    Timing,
    coco_photos,
    compare,
    copied,
    duration,
    equal_threads,
    main,
    ratio,
    row,
)
from benchmarks.index import grow
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger
from sketchseek_plugins.networks import owlvit, siglip
from sketchseek_plugins.networks.base import unit

PHOTOS, BATCH, ENTRIES = 8, 8, 1_000_000
TEXTS = ("a dog", "a red car to the left of a tree", "a man in a wet suit riding a large wave")
SKETCHSEEK = [sys.executable, "-m", "sketchseek"]


def in_turns(calls: Mapping[str, Call], rounds: int) -> dict[str, Timing]:
    """The least CPU time of each, with that of its child processes, after a round to warm up."""
    timings: dict[str, list[Timing]] = {name: [] for name in calls}
    with equal_threads(1):
        for _ in range(rounds + 1):
            for name, call in calls.items():
                started = time.process_time() + sum(os.times()[2:4])
                result = call()
                seconds = time.process_time() + sum(os.times()[2:4]) - started
                timings[name].append(Timing(seconds, result))
    return {name: min(own[1:], key=lambda one: one.seconds) for name, own in timings.items()}


def some_photos(scratch: Path) -> list[Path]:
    files = map(sketchseek.File.at, coco_photos(scratch / "all")[:PHOTOS])
    return copied(list(files), scratch / "photos")


def transformers_loop(paths: list[Path], dtype: torch.dtype):
    """It only decodes and runs the two image networks, at the sizes that scene-open uses."""
    encoder = transformers.SiglipVisionModel.from_pretrained(siglip.RELEASE.folder(), dtype=dtype)
    detector = transformers.OwlViTForObjectDetection.from_pretrained(
        owlvit.RELEASE.folder(), dtype=dtype
    )

    def pixels(photos: list[Image.Image], side: int, how: int, mean, spread) -> torch.Tensor:
        squares = np.stack([photo.resize((side, side), how) for photo in photos]) / np.float32(255)
        values = (squares - np.float32(mean)) / np.float32(spread)
        return torch.from_numpy(values).permute(0, 3, 1, 2).to(dtype)

    @torch.inference_mode()
    def run() -> tuple[np.ndarray, np.ndarray]:
        torch.set_num_threads(1)
        wholes, boxes = [], []
        for rows in sketchseek.batches(len(paths), BATCH):
            photos = [Image.fromarray(sketchseek.read_photo(path)) for path in paths[rows]]
            wholes.append(encoder(pixels(photos, 224, Image.BILINEAR, 0.5, 0.5)).pooler_output)
            given = pixels(photos, owlvit.OwlViT().side, Image.BICUBIC, owlvit.MEAN, owlvit.SPREAD)
            grid, _ = detector.image_embedder(given, interpolate_pos_encoding=True)
            detector.box_predictor(grid.flatten(1, 2), grid, interpolate_pos_encoding=True)
            boxes.append(detector.class_predictor(grid.flatten(1, 2))[1])
        return unit(torch.cat(wholes).float().numpy()), unit(torch.cat(boxes).float().numpy())

    return run


def indexer(photos: Path, model: str) -> Call:
    """The whole of ``index``, from files to a committed index."""
    runs = (photos.with_name(f"{model}-{run}") for run in count())
    return lambda: sketchseek.index(photos, index=next(runs), model=model)


def beside_scene_everyday() -> None:
    with tempfile.TemporaryDirectory() as folder:
        photos = some_photos(Path(folder))[0].parent
        timings = in_turns({m: indexer(photos, m) for m in ("scene-open", "scene-everyday")}, 1)
        compare("Indexing a photo", timings.pop("scene-open"), timings, items=PHOTOS)


def indexing() -> None:
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as folder:
        paths = some_photos(Path(folder))
        types = {"float32": torch.float32}
        if torch.backends.cpu.get_cpu_capability() != "AVX2":  # where bfloat16 is emulated
            types["bfloat16"] = torch.bfloat16
        peers = {f"transformers, {n}": transformers_loop(paths, one) for n, one in types.items()}
        ours = {model: indexer(paths[0].parent, model) for model in ("scene-open", "scene-quick")}
        timings = in_turns(ours | peers, 1)
        compare("Indexing a photo", timings.pop("scene-open"), timings, items=PHOTOS)
        wholes, boxes = timings["transformers, float32"].result
        photos = list(map(sketchseek.read_photo, paths))
        pairs = {
            "SigLIP 2's photos": ([siglip.SigLIP().encode_image(p).vector for p in photos], wholes),
            "OWL-ViT's boxes": ([owlvit.OwlViT().detect(p).vectors for p in photos], boxes),
        }
        for name, (own, theirs) in pairs.items():
            cosines = np.sum(unit(np.array(own)) * theirs, axis=-1)
            mean, low = (f"{one:.4f}" for one in (cosines.mean(), np.quantile(cosines, 0.01)))
            row({"Cosine to float32": name, "Mean": mean, "Lowest 1%": low})


def memory() -> None:
    code = """
import resource, sys, sketchseek
sketchseek.index(sys.argv[1], index=sys.argv[2], jobs=2)
sketchseek.search("a red car", index=sys.argv[2])
print(resource.getrusage(0).ru_maxrss)
"""
    with tempfile.TemporaryDirectory() as folder:
        photos = some_photos(Path(folder))[0].parent
        peak = subprocess.check_output([sys.executable, "-c", code, photos, Path(folder, "index")])
    row({"Work": "Index on two threads, then search", "Peak memory": f"{int(peak) / 1e6:.2f} GB"})


def enlarged(path: Path) -> Path:
    """With generated entries, as in ``benchmarks.index``."""
    folder = IndexFolder.open(path)
    with closing(Ledger(folder.data)) as ledger:
        stored = MappedColumns(folder.columns, ledger.state()[0], ledger.checksums())
    grow(folder, stored.block(0, np.arange(PHOTOS)), ENTRIES)
    return path


def searching() -> None:
    with tempfile.TemporaryDirectory() as folder:
        some_photos(scratch := Path(folder))
        paths = {model: scratch / model for model in ("scene-open", "scene-outdoor")}
        for model, path in paths.items():
            sketchseek.index(scratch / "photos", index=path, model=model)
        index = sketchseek.PhotoIndex(enlarged(paths["scene-open"]))

        def afresh(call, *arguments, **options) -> None:
            siglip.encode_text.cache_clear()
            owlvit.encode_text.cache_clear()
            call(*arguments, **options)

        def encoders(reading) -> None:
            index.model.steps["encoder"].encode_texts([reading.text, *reading.phrases])
            index.model.steps["detector"].encode_texts(reading.phrases)

        for text in TEXTS:
            reading = index.model.query(sketchseek.Request(form="text", text=text)).meaning.reading
            calls = {"search": partial(afresh, index.search, text)}
            whole, own = in_turns(calls | {"": partial(afresh, encoders, reading)}, 5).values()
            cells = {f"Warm, in {len(index):,} entries": text, "Time": duration(whole.seconds)}
            row(cells | {"Beside its text encoders": ratio(whole.seconds / own.seconds)})
        command = [*SKETCHSEEK, "search", TEXTS[1], "--index"]
        calls = {n: partial(subprocess.check_output, [*command, path]) for n, path in paths.items()}
        timings = in_turns(calls, 2)
        compare(
            "A whole process; scene-outdoor has a small index",
            timings.pop("scene-open"),
            timings,
        )


if __name__ == "__main__":
    main({one.__name__: one for one in (indexing, beside_scene_everyday, memory, searching)})
