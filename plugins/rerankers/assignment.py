"""Give each thing of a query its own region of a photo, so that the relations hold best."""

import numpy as np

from sketchseek import Array, kernel

from ..layouts.relations import relation_margin

#: What a thing scores where no region is left for it.
ABSENT = 1e-3
# What a relation scores where it clearly fails. Not 0, since the regions themselves may be wrong.
_BROKEN = 0.1
_SOFTNESS = 0.04
# Only a crowd of one object needs more, and its first answers are the likeliest ones anyway.
_MAX_STEPS = 3000


@kernel
def assign(fits: Array, places: Array, relations: Array, gap: float) -> tuple[Array, Array]:
    """The best product of fits and relation scores for each photo, and each thing's region or -1.

    ``fits`` is ``(photos, things, regions)``, and ``relations`` has rows of kind, first, second.
    """
    photos, things, regions = fits.shape
    scores, chosen = np.zeros(photos), np.full((photos, things), -1)
    trying, so_far = np.empty(things, np.int64), np.ones(things + 1)
    for photo in range(photos):
        thing, steps = 0, 0
        trying[0] = -1
        while thing >= 0 and steps < _MAX_STEPS:
            trying[thing] += 1
            region = trying[thing]
            if region > regions:  # `regions` itself stands for "absent"
                thing -= 1
                continue
            score = so_far[thing] * (fits[photo, thing, region] if region < regions else ABSENT)
            for earlier in range(thing):
                score *= region == regions or trying[earlier] != region
            if score <= scores[photo]:
                continue
            steps += 1
            for row in range(len(relations)):
                first, second = relations[row, 1], relations[row, 2]
                if max(first, second) == thing:
                    a, b, holds = trying[first], trying[second], 0.0
                    if max(a, b) < regions:
                        margin = relation_margin(
                            relations[row, 0], places[photo, a], places[photo, b], gap
                        )
                        holds = 1 / (1 + np.exp(-margin / _SOFTNESS))
                    score *= _BROKEN + (1 - _BROKEN) * holds
            if score > scores[photo] and thing + 1 < things:
                thing += 1
                so_far[thing], trying[thing] = score, -1
            elif score > scores[photo]:
                scores[photo] = score
                for index in range(things):
                    chosen[photo, index] = trying[index] if trying[index] < regions else -1
    return scores, chosen
