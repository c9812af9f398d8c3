"""What the records of some photos say about a phrase, as the inputs of the calibrator."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from sketchseek import Array, Records, kernel

from ...networks.base import unit
from .boxes import WHOLE_PHOTO
from .nouns import ENCODER_SHARE, SHARPNESS, Phrase
from .region_records import RegionRecords, Regions

_OF_BOX, _OF_PHOTO = 14, 9
_RIM = 0.015
#: The position, among the signs, of a phrase's lead over all the nouns.
LEAD = 1


class Evidence:
    """Unpacked records. With no detector, each photo is its own single box."""

    def __init__(self, steps: Mapping[str, Any], records: Records) -> None:
        self.steps, self.records = steps, records
        self.vectors, self._rivals = steps["photo"].unpack(records["photo"])
        self._coder: RegionRecords = steps["regions"]
        self.regions: Regions | None = None
        self.boxes = np.tile(WHOLE_PHOTO, (len(self.vectors), 1, 1))
        if "detector" in steps:
            self.regions = self._coder.unpack(records["regions"])
            self.boxes = self.regions.boxes

    def centred(self, vectors: Array) -> Array:
        """Directions from the mean photo."""
        return unit(vectors - self.steps["photo"].mean_)

    @cached_property
    def directions(self) -> Array:
        return self.centred(self.vectors)

    def in_photos(self, encoded: Array) -> Array:
        """A text's logit in each whole photo, and its margin over the nouns: ``(photos, 2)``."""
        logits = self.vectors @ (SHARPNESS * encoded)
        return np.column_stack([logits, logits - self._rivals])

    def likeliest_nouns(self) -> Array:
        """The position of each box's, among the nouns."""
        if self.regions is None:
            return np.asarray(
                (self.vectors @ self.steps["nouns"].encoded.T).argmax(axis=1)[:, None]
            )
        return self.regions.nouns

    def habits(self, phrase: Phrase) -> Array:
        """How high and how varied a phrase's logits are in any photos at all."""
        if self.regions is None:
            return np.zeros(0, np.float32)
        usual = SHARPNESS * phrase.encoded @ self.steps["photo"].mean_
        return np.append(self._coder.habits(phrase), usual).astype(np.float32)

    def in_boxes(self, phrase: Phrase, limits: Array) -> Array:
        """The signs of a phrase in each box: ``(photos, boxes, signs)``. None names a word.

        ``limits`` are the least and the most of each habit that the calibrator has seen.
        """
        whole = self.in_photos(phrase.encoded)
        if (regions := self.regions) is None:
            return whole[:, None]
        encoded, detected = self._coder.logits(regions, phrase, whole[:, 0])
        likeness, habits = phrase.likeness[regions.nouns], np.clip(self.habits(phrase), *limits)
        return _signs(regions.boxes, regions.numbers, encoded, detected, likeness, whole, habits)


@kernel
def _signs(
    boxes: Array,
    numbers: Array,
    encoded: Array,
    detected: Array,
    likeness: Array,
    whole: Array,
    habits: Array,
) -> Array:
    count = boxes.shape[1]
    signs = np.empty((len(boxes), count, _OF_BOX + _OF_PHOTO + len(habits)), np.float32)
    columns, zero = np.empty((5, count), np.float32), np.float32(0)
    x0, y0, x1, y1, areas = columns[0], columns[1], columns[2], columns[3], columns[4]
    common = np.empty(_OF_PHOTO + len(habits), np.float32)
    for at in range(len(habits)):
        common[_OF_PHOTO + at] = habits[at]
    for photo in range(len(boxes)):
        logits, rivals = detected[photo], numbers[photo]
        for box in range(count):
            x0[box], y0[box] = boxes[photo, box, 0], boxes[photo, box, 1]
            x1[box], y1[box] = boxes[photo, box, 2], boxes[photo, box, 3]
            areas[box] = (x1[box] - x0[box]) * (y1[box] - y0[box]) + np.float32(1e-4)
        # The photo's best of a box's first five signs, its means, and the signs of the whole.
        common[:5] = -1e9
        common[5], common[6], common[7], common[8] = 0, 0, whole[photo, 0], whole[photo, 1]
        for box in range(count):
            own, logit, seen = signs[photo, box], logits[box], encoded[photo, box]
            own[0], own[LEAD] = logit, logit + ENCODER_SHARE * seen - rivals[box, 3]
            own[2], own[3] = logit - rivals[box, 2], seen - rivals[box, 1]
            own[4], own[5], own[6] = likeness[photo, box], seen, rivals[box, 0]
            for at in range(5):
                common[at] = max(common[at], own[at])
            common[5] += logit / count
            common[6] += seen / count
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
            own, width, height = signs[photo, box], x1[box] - x0[box], y1[box] - y0[box]
            own[7], own[8], own[9], own[10] = overlap, holding, np.log1p(rank), np.log(areas[box])
            own[11] = (width - height) / (width + height + _RIM)
            own[12] = abs(own[11])
            own[13] = int(x0[box] < _RIM) + int(y0[box] < _RIM)
            own[13] += int(x1[box] > 1 - _RIM) + int(y1[box] > 1 - _RIM)
            for at in range(len(common)):
                own[_OF_BOX + at] = common[at]
    return signs
