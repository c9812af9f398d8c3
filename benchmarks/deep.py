"""Indexing with the everyday model, against a plain transformers loop over the same networks.

Ours is the whole of ``index``, from files to a committed index. The loop only decodes and runs the
two networks, at the same input sizes. Quality is the share of the float32 loop's confident
detections that each finds.
"""

import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

import sketchseek
from benchmarks.harness import THREADS, race
from benchmarks.open_speed import indexer, precisions, some_photos
from sketchseek_plugins.deep.detector import build_detr

MEAN, SPREAD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
Detections = list[list[tuple[str, float, np.ndarray]]]


transformers.logging.set_verbosity_error()


def compare(photos: list[Path]) -> None:
    model = sketchseek.Retriever.load("scene-everyday")
    converter = model.steps["image"]
    sizes = [
        converter._scaled(np.asarray(Image.open(p).convert("RGB"))).shape[:0:-1] for p in photos
    ]

    def loop(dtype: torch.dtype):
        backbone = transformers.AutoModel.from_pretrained(converter.checkpoint, dtype=dtype)
        detector = build_detr(converter.detector, dtype=dtype)

        def pixels(photo: Image.Image, size: tuple[int, int]) -> torch.Tensor:
            values = (np.asarray(photo.resize(size, Image.BILINEAR), "f") / 255 - MEAN) / SPREAD
            return torch.from_numpy(values).permute(2, 0, 1)[None].contiguous().to(dtype)

        @torch.inference_mode()
        def detect(path: Path, size: tuple[int, int]) -> list[tuple[str, float, np.ndarray]]:
            photo = Image.open(path).convert("RGB")
            backbone(pixels(photo, (converter.size,) * 2), output_hidden_states=True)
            out = detector(pixels(photo, size))
            chances, labels = out.logits[0].float().softmax(-1)[:, :-1].max(-1)
            names = [detector.config.id2label[label] for label in labels.tolist()]
            return list(zip(names, chances.tolist(), out.pred_boxes[0, :, :2].float().numpy()))  # noqa: B905

        def run() -> Detections:
            torch.set_num_threads(THREADS)  # ours sets it to 1, and brings its own threads
            return list(map(detect, photos, sizes, strict=True))

        return run

    def our_detections(path: Path) -> list[tuple[str, float, np.ndarray]]:
        [layout] = converter.convert(sketchseek.read_photo(sketchseek.File.at(path)))
        names = layout.vocabulary.objects
        return [(names[int(row[0])], 1, (row[2:4] + row[4:6]) / 2) for row in layout.instances]

    loops = {name: loop(dtype) for name, dtype in precisions().items()}
    exact, mine = loops["float32"](), sketchseek.parallel_map(our_detections, photos)

    def agreement(found: Detections | sketchseek.IndexSummary) -> str:
        found = found if isinstance(found, list) else mine
        matched = [
            any(n == name and c >= 0.5 and np.abs(at - centre).max() < 0.05 for n, c, at in own)
            for wanted, own in zip(exact, found, strict=True)
            for name, chance, centre in wanted
            if chance > 0.9
        ]
        return f"share found {np.mean(matched):.3f}"

    ours, peers = indexer(photos[0].parent, "scene-everyday"), {"transformers": loops}
    race("`scene-everyday`, for each photo", ours, peers, agreement, items=len(photos), rounds=1)


def indexing() -> None:
    with tempfile.TemporaryDirectory() as folder:
        compare(some_photos(Path(folder)))
