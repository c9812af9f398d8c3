"""How far to believe the objects and regions of a predicted layout."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
lazy from scipy.special import expit

from sketchseek import Array, Layout, parallel_map

from ..layouts.regions import PRESENT_AREA, Regions, find_regions
from ..regression import fit_logistic
from ..stored import Stored

# Below this probability an object gets no region at all.
_FAINTEST = 0.004
_CUT = 0.4
# A region is real if a true one has its centroid this near, since relations go by centroids.
_NEAR = 0.1


@attrs.frozen(eq=False)
class Evidence(Stored):
    """Logistic models for each object, on the log odds of a probability and the log of an area.

    A rare object seldom wins a pixel, so its regions are cut at a share of its own peak, and the
    models say what such a peak is worth. Presence goes by the probability that the object reaches
    over the least area that counts, since one sure cell may be a sliver that no one would label.

    Attributes
    ----------
    presence, realness : float arrays, (objects, 3)
        For whether the photo holds the object, and whether one region is an instance of it.
    """

    stored = ("presence", "realness")

    presence: Array
    realness: Array

    @classmethod
    def fit(cls, truths: Sequence[Layout], predicted: Sequence[Layout]) -> Self:
        count = len(truths[0].vocabulary.objects)

        def observe(number: int) -> tuple[Array, ...]:
            true, (regions, overall) = find_regions(truths[number]), _proposals(predicted[number])
            is_near = np.abs(regions.places[:, None, 4:] - true.places[:, 4:]).max(axis=2) < _NEAR
            real = (is_near & (regions.objects[:, None] == true.objects)).any(axis=1)
            features = _features(regions.peaks, regions.areas)
            return overall, np.isin(np.arange(count), true.objects), regions.objects, features, real

        overall, held, *per_region = zip(*parallel_map(observe, range(len(truths))), strict=True)
        objects, features, real = map(np.concatenate, per_region)
        overall_by_object, held_by_object = np.stack(overall, axis=1), np.stack(held, axis=1)
        start = [0.7, 0.5, 0.0]
        presence = [
            fit_logistic(x, y, start)
            for x, y in zip(overall_by_object, held_by_object, strict=True)
        ]
        realness = [
            fit_logistic(features[objects == o], real[objects == o], start) for o in range(count)
        ]
        return cls(np.array(presence), np.array(realness))

    def weigh(self, layout: Layout) -> tuple[Regions, Array, Array]:
        """Regions, most telling first; their confidences; and the probability of each object."""
        regions, overall = _proposals(layout)
        presences = _logistic(self.presence, overall)
        real = _logistic(self.realness[regions.objects], _features(regions.peaks, regions.areas))
        best = np.full(len(presences), 1e-12)
        np.maximum.at(best, regions.objects, real)
        # An object's best region carries the whole belief that the photo holds it.
        standing = real / best[regions.objects]
        confidences = presences[regions.objects] * standing
        priorities = confidences * np.where(standing == 1, 8, 1)
        if layout.instances is not None:  # a detector's own things replace the blobs that they make
            detected = _detected(layout.instances)
            rest = ~np.isin(regions.objects, detected.objects)
            regions = Regions.joined(regions.subset(rest), detected)
            confidences = np.concatenate([confidences[rest], detected.peaks])
            priorities = np.concatenate([priorities[rest], 8 * detected.peaks])
            presences[detected.objects] = 0
            np.maximum.at(presences, detected.objects, detected.peaks)
        order = np.argsort(-priorities, kind="stable")
        return regions.subset(order), confidences[order], presences


def _detected(instances: Array) -> Regions:
    low, high = instances[:, 2:4], instances[:, 4:6]
    places, areas = np.hstack([low, high, (low + high) / 2]), np.prod(high - low, axis=1)
    return Regions(instances[:, 0].astype(int), places, areas, instances[:, 1], instances[:, 6:])


def _proposals(layout: Layout) -> tuple[Regions, Array]:
    layout = attrs.evolve(layout, masks=layout.masks.astype(np.float32))
    cells = layout.object_masks.reshape(len(layout.object_masks), -1)
    regions = find_regions(layout, np.maximum(_CUT * cells.max(axis=1), _FAINTEST), min_area=0)
    least = max(int(PRESENT_AREA * cells.shape[1]), 1)
    return regions, _features(np.partition(cells, -least)[:, -least], cells.mean(axis=1))


def _features(chances: Array, areas: Array) -> Array:
    odds = (chances + 1e-3) / (1.01 - np.minimum(chances, 1))
    return np.log(np.column_stack([odds, areas / 0.01 + 1e-3]))


def _logistic(weights: Array, features: Array) -> Array:
    return np.asarray(expit((weights[:, :2] * features).sum(axis=1) + weights[:, 2]))
