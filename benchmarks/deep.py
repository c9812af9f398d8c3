"""Indexing with the everyday model, against a plain transformers loop over the same networks.

Ours is the whole of ``index``, from files to a committed index. The loop only decodes and runs the
two networks, at the same input sizes. Quality is the share of the float32 loop's confident
detections that each finds.
"""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

import sketchseek
from benchmarks.harness import THREADS, coco_photos, compare, copied, database_photos, main, timed
from sketchseek_plugins.deep.detector import build_detr

MEAN, SPREAD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
Detections = list[list[tuple[str, float, np.ndarray]]]


transformers.logging.set_verbosity_error()


def indexing(photos: list[Path], scratch: Path) -> None:
    model = sketchseek.Retriever.load("scene-everyday")
    converter, runs = model.steps["image"], count()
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

        torch.set_num_threads(THREADS)
        return timed(lambda: list(map(detect, photos, sizes, strict=True)), 1)

    def ours() -> None:
        sketchseek.index(photos[0].parent, index=scratch / f"{next(runs)}", model="scene-everyday")

    def our_detections(path: Path) -> list[tuple[str, float, np.ndarray]]:
        [layout] = converter.convert(sketchseek.read_photo(sketchseek.File.at(path)))
        names = layout.vocabulary.objects
        return [(names[int(row[0])], 1, (row[2:4] + row[4:6]) / 2) for row in layout.instances]

    mine = timed(ours, 1)
    mine = type(mine)(mine.seconds, sketchseek.parallel_map(our_detections, photos))
    peers = {"transformers, float32": loop(torch.float32)}
    if converter.place.dtype == torch.bfloat16:
        peers["transformers, bfloat16"] = loop(torch.bfloat16)

    def agreement(found: Detections) -> str:
        matched = [
            any(n == name and c >= 0.5 and np.abs(at - centre).max() < 0.05 for n, c, at in own)
            for wanted, own in zip(peers["transformers, float32"].result, found, strict=True)
            for name, chance, centre in wanted
            if chance > 0.9
        ]
        return f"finds {np.mean(matched):.3f} of {len(matched)}"

    compare(f"One photo, in {converter.place.dtype}", mine, peers, agreement, len(photos))


def of(source, every: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = list(map(sketchseek.File.at, source(Path(folder, "all"))[::every]))
        indexing(copied(files, Path(folder, "photos")), Path(folder))


if __name__ == "__main__":
    main({"coco": partial(of, coco_photos, 1), "siftflow": partial(of, database_photos, 12)})
