"""Where objects tend to be, alone and in pairs (Siddiquie 2014, equations 1 and 2)."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
lazy from scipy.ndimage import gaussian_filter1d
lazy from scipy.spatial.distance import cdist

from sketchseek import Array, Layout, kernel, parallel_map

from ..layouts.regions import PRESENT_AREA, find_regions
from ..stored import Stored

_BINS = 15
_BANDWIDTH = 0.08
_SMALLEST = 0.03
# A query can ask for what training never showed, such as sea above sky, so this share of the
# candidates is shrunk and moved anywhere. Their low likelihood keeps them a last resort.
_FREE_SHARE = 0.3
_MAX_REGIONS = 20


@attrs.frozen(eq=False)
class BoxPriors(Stored):
    """Candidate boxes for each object, and the likelihoods that rank their combinations.

    Attributes
    ----------
    places : float array, (objects, candidates, 6)
        Boxes with their centres, as in ``Regions.places``.
    unary : float array, (objects, candidates)
        ``log P(X | c)``, from a Gaussian kernel density over the training boxes.
    pairwise : float array, (objects, objects, 4, bins)
        The log likelihood of each binned difference in x, y, width and height.
    """

    stored = ("places", "unary", "pairwise")

    places: Array
    unary: Array
    pairwise: Array

    @classmethod
    def fit(cls, layouts: Sequence[Layout], candidates: int, seed: int) -> Self:
        count = len(layouts[0].vocabulary.objects)
        seen: list[list[Array]] = [[] for _ in range(count)]
        histograms = np.zeros((count, count, 4, _BINS))
        for regions in parallel_map(lambda one: find_regions(one, 0.5, PRESENT_AREA), layouts):
            regions = regions.subset(np.argsort(-regions.areas, kind="stable")[:_MAX_REGIONS])
            # Mirroring a photo leaves it as likely, and doubles the examples.
            boxes = _position_and_size(regions.places)
            for shapes in (boxes, boxes * [-1, 1, 1, 1] + [1, 0, 0, 0]):
                for index, shape in zip(regions.objects, shapes, strict=True):
                    seen[index].append(shape)
                a, b = np.nonzero(~np.eye(len(shapes), dtype=bool))
                bins = np.minimum(((shapes[a] - shapes[b] + 1) * _BINS / 2).astype(int), _BINS - 1)
                where = regions.objects[a, None], regions.objects[b, None], np.arange(4), bins
                np.add.at(histograms, where, 1)
        smooth = gaussian_filter1d(histograms, 0.7, axis=3) + 0.5
        rng = np.random.default_rng(seed)
        fallback = [np.array([0.5, 0.5, 0.1, 0.1])]
        sampled = [_sample(np.array(boxes or fallback), candidates, rng) for boxes in seen]
        places, unary = map(np.array, zip(*sampled, strict=True))
        pairwise = np.log(smooth / smooth.sum(axis=3, keepdims=True))
        return cls(places, unary.astype(np.float32), pairwise.astype(np.float32))

    def pair_table(self, first: int, second: int) -> Array:
        """``log P(X_j − X_k | c_j, c_k)`` for every pair of two objects' candidates."""
        shapes = _position_and_size(self.places[[first, second]])
        return _look_up(shapes[0], shapes[1], self.pairwise[first, second])


def _position_and_size(places: Array) -> Array:
    low, high = places[..., 0:2], places[..., 2:4]
    return np.concatenate([(low + high) / 2, high - low], axis=-1)


def _sample(boxes: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    shapes = boxes[rng.integers(len(boxes), size=count)] + rng.normal(0, _BANDWIDTH / 4, (count, 4))
    free = int(_FREE_SHARE * count)
    shapes[:free, 2:] *= rng.uniform(0.1, 1, (free, 2))
    half = np.clip(shapes[:, 2:], _SMALLEST, 1) / 2
    shapes[:free, :2] = rng.random((free, 2))
    centres = np.clip(shapes[:, :2], half, 1 - half)
    distances = cdist(np.hstack([centres, 2 * half]), boxes, "sqeuclidean")
    density = np.exp(-distances / (2 * _BANDWIDTH**2)).mean(axis=1)
    return np.hstack([centres - half, centres + half, centres]), np.log(density + 1e-5)


@kernel
def _look_up(first: Array, second: Array, likelihoods: Array) -> Array:
    table = np.zeros((len(first), len(second)), np.float32)
    for a in range(len(first)):
        for b in range(len(second)):
            for axis in range(4):
                where = min(int((first[a, axis] - second[b, axis] + 1) * _BINS / 2), _BINS - 1)
                table[a, b] += likelihoods[axis, where]
    return table
