"""Set a retrieval pipeline's scores and segmentations beside the truth."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.rankings import Rankings
from sketchseek.data.scenes import SceneSet
from sketchseek.experiments.cells import Judged
from sketchseek.experiments.retrieval_protocol import GroundTruth, RetrievalProtocol
from sketchseek.experiments.retrieval_steps import layouts_of
from sketchseek.runtime.threads import parallel_map
from sketchseek.stages.fingerprints import item_digest


def judge_photos(
    protocol: RetrievalProtocol, items: Array, truth: GroundTruth, searched: Mapping[str, Any]
) -> Judged:
    relevant = truth.relevant(protocol.distance, protocol.neighbours)
    return Judged(Rankings(searched["scores"], relevant, object_share=truth.object_share()), items)


def judge_texts(
    protocol: RetrievalProtocol, truth: GroundTruth, searched: Mapping[str, Any]
) -> Judged | None:
    kinds = enumerate(zip(searched["objects"], searched["related"], strict=True))
    rows = [row for row, (objects, related) in kinds if protocol.selects(len(objects), related)]
    if not rows:
        return None
    cases = [truth.texts[row] for row in rows]
    names = [scene.name for scene in truth.data.database]
    relevant = np.array([[name in case.relevant for name in names] for case in cases])
    shares = truth.object_share([searched["objects"][row] for row in rows])
    rankings = Rankings(searched["scores"][rows], relevant, object_share=shares)
    return Judged(rankings, np.array([item_digest(case.text) for case in cases]))


def count_pixels(data: SceneSet, *seen: Mapping[str, Any]) -> Array:
    """The labelled pixels of the queries and the database, by true and by predicted object."""
    layouts: Sequence[Layout] = [layout for packed in seen for layout in layouts_of(packed)]
    scenes, objects = [*data.queries, *data.database], layouts[0].vocabulary.objects
    count = len(objects)
    position = np.array(
        [objects.index(c) if c in objects else count for c in data.classes] + [count]
    )

    def confusions(number: int) -> Array:
        truth = position[np.minimum(scenes[number].labels(), len(data.classes))]
        enlarged = [
            np.asarray(Image.fromarray(mask).resize(truth.shape[::-1], Image.Resampling.BILINEAR))
            for mask in layouts[number].object_masks.astype(np.float32)
        ]
        pairs = truth * count + np.argmax(enlarged, axis=0)
        return np.bincount(pairs.ravel(), minlength=count * (count + 1))[: count * count]

    pixels = parallel_map(confusions, range(len(scenes)), label="Scoring pixels")
    return np.asarray(np.sum(pixels, axis=0).reshape(count, count))


def judge_pixels(pixels: Array) -> Judged:
    """A row for each pair of true and predicted object, weighted by its pixels."""
    (true, predicted), rows = np.nonzero(pixels), np.eye(len(pixels))
    return Judged(Rankings(rows[predicted], rows[true] > 0, weights=pixels[true, predicted]), None)
