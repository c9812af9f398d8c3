"""The speed of scene-open: indexing beside transformers, and text queries in a large index.

To limit the CPU to AVX2, set ONEDNN_MAX_CPU_ISA=AVX2, ATEN_CPU_CAPABILITY=avx2 and
MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
lazy import torch
lazy import transformers

import sketchseek
from benchmarks import indexes
from benchmarks.harness import (
    Call,
    coco_photos,
    copied,
    duration,
    equal_threads,
    interleaved,
    race,
    ratio,
    row,
)
from sketchseek_plugins.networks import owlvit, siglip
from sketchseek_plugins.networks.base import unit

PHOTOS, BATCH = 16, 8
TEXTS = ("a dog", "a red car to the left of a tree", "a man in a wet suit riding a large wave")


def some_photos(scratch: Path) -> list[Path]:
    files = map(sketchseek.File.at, coco_photos(scratch / "all")[:PHOTOS])
    return copied(list(files), scratch / "photos")


def precisions() -> dict[str, torch.dtype]:
    """With AVX2 alone bfloat16 is emulated, and far slower."""
    is_native = torch.backends.cpu.get_cpu_capability() != "AVX2"
    return {name: getattr(torch, name) for name in ["float32", *["bfloat16"] * is_native]}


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


def indexing() -> None:
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as folder:
        paths = some_photos(Path(folder))
        peers = {
            "transformers": {n: transformers_loop(paths, one) for n, one in precisions().items()}
        }
        ours = indexer(paths[0].parent, "scene-open")
        timings = race("`scene-open`, for each photo", ours, peers, items=PHOTOS, rounds=1)
        quick = indexer(paths[0].parent, "scene-quick")
        race("`scene-quick`, for each photo", quick, {}, items=PHOTOS, rounds=1)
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


def forget_texts() -> None:
    siglip.encode_text.cache_clear()
    owlvit.encode_text.cache_clear()


def searching() -> None:
    index = sketchseek.PhotoIndex(indexes.large("scene-open"))

    def afresh(call, *arguments) -> None:
        forget_texts()
        call(*arguments)

    def encoders(reading) -> None:
        index.model.steps["encoder"].encode_texts([reading.text, *reading.phrases])
        index.model.steps["detector"].encode_texts(reading.phrases)

    for text in TEXTS:
        reading = index.model.query(sketchseek.Request(form="text", text=text)).meaning.reading
        calls = {"search": partial(afresh, index.search, text)}
        with equal_threads(1):
            whole, own = interleaved(calls | {"": partial(afresh, encoders, reading)}).values()
        cells = {f"Warm, in {len(index):,} entries": text, "Time": duration(whole.seconds)}
        row(cells | {"Beside its text encoders": ratio(whole.seconds / own.seconds)})
