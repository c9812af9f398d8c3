"""The speed of scene-open: indexing beside transformers, and text queries in a large index.

To limit the CPU to AVX2, set ONEDNN_MAX_CPU_ISA=AVX2, ATEN_CPU_CAPABILITY=avx2 and
MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
lazy import torch
lazy import transformers

import sketchseek
from benchmarks.harness import coco_photos, copied, interleaved, main, race
from benchmarks.index import grow
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger
from sketchseek_plugins.networks import owlvit, siglip
from sketchseek_plugins.networks.base import unit

PHOTOS, BATCH, ENTRIES = 16, 8, 1_000_000
TEXTS = ("a dog", "a red car to the left of a tree", "a man in a wet suit riding a large wave")
SKETCHSEEK = [sys.executable, "-m", "sketchseek"]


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
        torch.set_num_threads(2)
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


def indexing() -> None:
    """Ours is the whole of ``index``, from files to a committed index."""
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as folder:
        paths, runs = some_photos(scratch := Path(folder)), count()

        def index(model: str) -> None:
            sketchseek.index(scratch / "photos", index=scratch / f"{next(runs)}", model=model)

        types = {"float32": torch.float32}
        if torch.backends.cpu.get_cpu_capability() != "AVX2":  # where bfloat16 is emulated
            types["bfloat16"] = torch.bfloat16
        peers = {
            "transformers": {name: transformers_loop(paths, one) for name, one in types.items()},
            "scene-everyday": partial(index, "scene-everyday"),
            "scene-quick": partial(index, "scene-quick"),
        }
        timings = race("One photo", partial(index, "scene-open"), peers, items=PHOTOS, rounds=2)
        wholes, boxes = timings["transformers, float32"].result
        photos = list(map(sketchseek.read_photo, paths))
        ours = np.array([siglip.SigLIP().encode_image(photo).vector for photo in photos])
        cosines = np.sum(ours * wholes, axis=1)
        print(f"Cosine to float32, SigLIP 2: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
        cosines = np.sum(
            unit(np.array([owlvit.OwlViT().detect(p).vectors for p in photos])) * boxes, 2
        )
        print(
            f"OWL-ViT's boxes: mean {cosines.mean():.4f}, 1% under {np.quantile(cosines, 0.01):.4f}"
        )


def memory() -> None:
    code = """
import resource, sys, sketchseek
sketchseek.index(sys.argv[1], index=sys.argv[2], jobs=2)
sketchseek.search("a red car", index=sys.argv[2])
print(f"Peak memory to index and search: {resource.getrusage(0).ru_maxrss / 1e6:.2f} GB")
"""
    with tempfile.TemporaryDirectory() as folder:
        photos = some_photos(Path(folder))[0].parent
        subprocess.run([sys.executable, "-c", code, photos, Path(folder, "index")], check=True)


def large_index(scratch: Path, model: str) -> Path:
    """Generated entries, as in ``benchmarks.index``."""
    sketchseek.index(scratch / "photos", index=(path := scratch / model), model=model)
    folder = IndexFolder.open(path)
    with closing(Ledger(folder.data)) as ledger:
        stored = MappedColumns(folder.columns, ledger.state()[0], ledger.checksums())
    grow(folder, stored.block(0, np.arange(PHOTOS)), ENTRIES)
    return path


def searching() -> None:
    with tempfile.TemporaryDirectory() as folder:
        some_photos(scratch := Path(folder))
        paths = {model: large_index(scratch, model) for model in ("scene-open", "scene-outdoor")}
        index = sketchseek.PhotoIndex(paths["scene-open"])

        def afresh(call, *arguments, **options) -> None:
            siglip.encode_text.cache_clear()
            owlvit.encode_text.cache_clear()
            call(*arguments, **options)

        def encoders(reading) -> None:
            index.model.steps["encoder"].encode_texts([reading.text, *reading.phrases])
            index.model.steps["detector"].encode_texts(reading.phrases)

        print(f"\nWarm queries in {len(index):,} entries")
        for text in TEXTS:
            reading = index.model.query(sketchseek.Request(form="text", text=text)).meaning.reading
            whole, own = interleaved(
                {"": partial(afresh, index.search, text), "own": partial(afresh, encoders, reading)}
            ).values()
            ratio = whole.seconds / own.seconds
            print(f"  {text:44}{1000 * whole.seconds:7.0f} ms, {ratio:.2f}x its encoders' time")
        ours, older = (
            partial(subprocess.check_output, [*SKETCHSEEK, "search", TEXTS[1], "--index", path])
            for path in paths.values()
        )
        race("A whole search process", ours, {"scene-outdoor": older})


if __name__ == "__main__":
    main({"indexing": indexing, "memory": memory, "searching": searching})
