"""Layouts for the objects that a pretrained converter knows and the training photos hardly show."""

from collections.abc import Sequence

import attrs
import numpy as np

from sketchseek import Layout, box_coverage, paint

_FOR_EACH_OBJECT = 24
_PROMINENT_AREA = 0.02


def synthetic_layouts(layouts: Sequence[Layout]) -> list[Layout]:
    """Boxes of such objects, of any size and mostly near the middle, over real scenes or nothing.

    With these, a hasher gives every object room in its codes, and text gets layouts for it.
    """
    vocabulary, rng = layouts[0].vocabulary, np.random.default_rng(0)
    areas = np.array([one.object_masks.mean((1, 2), np.float32) for one in layouts])
    is_rare = np.sum(areas >= _PROMINENT_AREA, axis=0) < _FOR_EACH_OBJECT
    unseen, made = np.flatnonzero(is_rare), []
    for main in np.repeat(unseen, _FOR_EACH_OBJECT):
        scene = layouts[int(rng.integers(len(layouts)))]
        masks = scene.masks.astype(np.float32) * (rng.random() < 0.3)
        for index in [*rng.choice(unseen, rng.integers(2)), main]:
            half = np.minimum(rng.uniform(0.08, 0.42) * np.exp(rng.normal(0, 0.25, 2)), 0.5)
            centre = np.clip(rng.normal([0.5, 0.55], [0.22, 0.16]), half, 1 - half)
            cover = box_coverage(np.concatenate([centre - half, centre + half]), masks.shape[1])
            paint(masks, cover, [int(index)])
        made.append(attrs.evolve(scene, vocabulary=vocabulary, masks=masks).compact())
    return made
