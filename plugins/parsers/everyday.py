"""Everyday objects from a detector, over scenery from a trained head."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import attrs
import numpy as np
from PIL import Image

from sketchseek import Array, Layout, Range, Share, box_coverage, component, paint

from ..deep.checkpoints import changing_folders
from .colours import COLOURS, colour_masks
from .patch_head import PatchHead

if TYPE_CHECKING:
    from torch import Tensor

    from ..deep.head import Head

# In COCO's numbering, and so in its checkpoints' lists, but never annotated.
_NEVER_ANNOTATED = frozenset({
    "street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door",
    "blender",
})  # fmt: skip
# A detection is dropped if this much of it, or of a surer one of its class, is shared.
_SAME_THING = 0.7
_LONGEST = 2
_SAMPLES = 12


@component
class EverydayObjects(PatchHead):
    """DETR's 80 everyday objects as instances with colours, over scenery. Needs the extra deep.

    The training labels teach only the scenery. Where they name an object that the detector knows,
    the detector decides.

    Parameters
    ----------
    detector : str
        A DETR checkpoint.
    detector_size : int
        The photo is scaled to about this side squared, keeping its proportions.
    threshold : float
        The least probability of a detection that is kept.
    """

    open_world: bool = True
    detector: str = "facebook/detr-resnet-50"
    detector_size: Annotated[int, Range(64, 1333)] = 448
    threshold: Share = 0.5

    def sources(self) -> Sequence[Path]:
        return changing_folders(self.checkpoint, self.detector)

    def own_objects(self) -> Sequence[str]:
        self.check_params()
        return sorted(set(_classes(self.detector).values()))

    def _layout(self, photo: Array, grid: Tensor, heads: Sequence[Head]) -> Layout:
        layout = super()._layout(photo, grid, heads)
        names, masks = layout.vocabulary, layout.masks.astype(np.float32)
        objects = masks[: len(names.objects)]
        objects[[names.objects.index(name) for name in _classes(self.detector).values()]] = 0
        found, rows = self._detections(photo), []
        for name, confidence, box in sorted(
            found, key=lambda one: -np.prod(one[2][2:] - one[2][:2])
        ):
            index, shares = names.objects.index(name), np.zeros(len(names.attributes))
            paint(objects, confidence * box_coverage(box, masks.shape[1]), [index])
            shares[[names.attributes.index(colour) for colour in COLOURS]] = _colours(photo, box)
            rows.append([index, confidence, *box, *shares])
        instances = np.array(rows, np.float32).reshape(-1, 6 + len(names.attributes))
        return attrs.evolve(layout, masks=masks.astype(np.float16), instances=instances)

    def _detections(self, photo: Array) -> list[tuple[str, float, Array]]:
        from ..deep.detector import detect, load_detector

        classes = _classes(self.detector)
        chances, boxes = detect(load_detector(self.detector, self.place), self._scaled(photo))
        chances = chances[:, list(classes)]
        kept: list[tuple[str, float, Array]] = []
        for query in np.argsort(-chances.max(axis=1), kind="stable"):
            name, chance = list(classes.values())[chances[query].argmax()], chances[query].max()
            if chance < self.threshold:
                break
            if not any(
                name == other and _overlap(boxes[query], box) > _SAME_THING
                for other, _, box in kept
            ):
                kept.append((name, _confidence(float(chance)), boxes[query]))
        return kept

    def _scaled(self, photo: Array) -> Array:
        """Sides in steps of 32, since each new shape costs torch a compilation."""
        stretch = np.sqrt(np.clip(photo.shape[1] / photo.shape[0], 1 / _LONGEST, _LONGEST))
        width, height = (32 * round(self.detector_size * s / 32) for s in (stretch, 1 / stretch))
        scaled = Image.fromarray(photo).resize((width, height), Image.Resampling.BILINEAR)
        return np.moveaxis(np.asarray(scaled, np.float32), 2, 0) / np.float32(255)


@cache
def _classes(detector: str) -> dict[int, str]:
    from ..deep.network import label_names

    names = label_names(detector)
    is_coco = set(names.values()) >= _NEVER_ANNOTATED
    return {key: name for key, name in names.items() if not (is_coco and name in _NEVER_ANNOTATED)}


def _confidence(chance: float) -> float:
    """DETR is trained with its "no object" class weighted by a tenth, which this undoes."""
    return chance / (chance + 10 * (1 - chance))


def _overlap(first: Array, second: Array) -> float:
    """Intersection over union."""
    shared = np.prod(np.maximum(np.minimum(first, second)[2:] - np.maximum(first, second)[:2], 0))
    areas = np.prod(first[2:] - first[:2]) + np.prod(second[2:] - second[:2])
    return float(shared / (areas - shared + 1e-9))


def _colours(photo: Array, box: Array) -> Array:
    """Each colour's share of a box, counting its middle most, as its corners are background."""
    steps = (np.arange(2 * _SAMPLES) + 0.5) / (2 * _SAMPLES)
    columns, rows = (
        np.minimum((box[axis] + steps * (box[axis + 2] - box[axis])) * side, side - 1).astype(int)
        for axis, side in enumerate(photo.shape[1::-1])
    )
    weights = np.sin(np.pi * (np.arange(_SAMPLES) + 0.5) / _SAMPLES) ** 2
    masks = colour_masks(np.ascontiguousarray(photo[rows[:, None], columns]), 2)
    return np.asarray(masks @ weights @ weights / weights.sum() ** 2)
