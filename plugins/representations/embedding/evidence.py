"""What the records of some photos say about a phrase, as the inputs of the calibrator."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sketchseek import Array, Records, kernel

from .nouns import ENCODER_SHARE, SHARPNESS, Phrase
from .region_records import RegionRecords, Regions

_WHOLE_PHOTO = np.array([0, 0, 1, 1], np.float32)
_SIGNS = 15


class Evidence:
    """Unpacked records. With no detector, each photo is its own single box."""

    def __init__(self, steps: Mapping[str, Any], records: Records) -> None:
        self.steps, self.records = steps, records
        self.vectors, self._rivals = steps["photo"].unpack(records["photo"])
        self._coder: RegionRecords = steps["regions"]
        self.regions: Regions | None = None
        self.boxes = np.tile(_WHOLE_PHOTO, (len(self.vectors), 1, 1))
        if "detector" in steps:
            self.regions = self._coder.unpack(records["regions"])
            self.boxes = self.regions.boxes

    def in_photos(self, encoded: Array) -> Array:
        """A text's logit in each whole photo, and its margin over the nouns: ``(photos, 2)``."""
        logits = self.vectors @ (SHARPNESS * encoded)
        return np.column_stack([logits, logits - self._rivals])

    def in_boxes(self, phrase: Phrase) -> Array:
        """The signs of a phrase in each box: ``(photos, boxes, signs)``. None is about a word."""
        whole = self.in_photos(phrase.encoded)
        if (regions := self.regions) is None:
            return whole[:, None]
        encoded, detected = self._coder.logits(regions, phrase, whole[:, 0])
        likeness = phrase.likeness[regions.nouns]
        return _signs(regions.boxes, regions.numbers, encoded, detected, likeness, whole)


@kernel
def _signs(
    boxes: Array, numbers: Array, encoded: Array, detected: Array, likeness: Array, whole: Array
) -> Array:
    count = boxes.shape[1]
    signs = np.empty((len(boxes), count, _SIGNS), np.float32)
    columns, zero = np.empty((5, count), np.float32), np.float32(0)
    x0, y0, x1, y1, areas = columns[0], columns[1], columns[2], columns[3], columns[4]
    for photo in range(len(boxes)):
        logits, rivals = detected[photo], numbers[photo]
        best = best_margin = best_encoded = np.float32(-1e9)
        for box in range(count):
            x0[box], y0[box] = boxes[photo, box, 0], boxes[photo, box, 1]
            x1[box], y1[box] = boxes[photo, box, 2], boxes[photo, box, 3]
            areas[box] = (x1[box] - x0[box]) * (y1[box] - y0[box]) + np.float32(1e-4)
            best = max(best, logits[box])
            best_margin = max(best_margin, logits[box] - rivals[box, 2])
            best_encoded = max(best_encoded, encoded[photo, box] - rivals[box, 1])
        for box in range(count):
            # A box that overlaps a better one, or holds it, is probably the same thing again.
            overlap = holding = rank = zero
            for other in range(count):
                is_better = np.float32(logits[other] > logits[box])
                across = max(min(x1[box], x1[other]) - max(x0[box], x0[other]), zero)
                down = max(min(y1[box], y1[other]) - max(y0[box], y0[other]), zero)
                shared = across * down * is_better
                overlap = max(overlap, shared / (areas[box] + areas[other] - shared))
                holding = max(holding, shared / areas[other])
                rank += is_better
            own, logit, seen = signs[photo, box], logits[box], encoded[photo, box]
            own[0], own[1], own[2], own[3] = logit, logit - rivals[box, 2], best, best_margin
            own[4], own[5], own[6] = seen, seen - rivals[box, 1], best_encoded
            own[7], own[8] = logit + ENCODER_SHARE * seen - rivals[box, 3], likeness[photo, box]
            own[9], own[10], own[11] = overlap, holding, np.log1p(rank)
            own[12], own[13], own[14] = np.log(areas[box]), whole[photo, 0], whole[photo, 1]
    return signs
