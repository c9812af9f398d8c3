"""How people draw, and how recognition copes with unfinished or messy drawings."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.recognition.recognizer import Recognizer

SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
SCRIBBLES = (0, 1, 2, 4, 8)
_MOMENTS = 10
_MAX_TESTED = 1000


@attrs.frozen(eq=False)
class StrokeStudy:
    """Eitz 2012, Fig. 3 and section 8.1.

    Attributes
    ----------
    counts : int array
        The strokes of each sketch.
    lengths : float array, (10,)
        The mean length of a stroke in each tenth of a drawing's strokes, in widths of the drawing.
    by_share, by_scribbles : dict
        Accuracy on held-out sketches, by the share of their strokes drawn and by stray ones added.
    """

    counts: Array
    lengths: Array
    by_share: dict[float, float]
    by_scribbles: dict[int, float]
    tested: int


def study_strokes(
    sketches: Sequence[Sketch], model: Recognizer, held_out: SketchSet
) -> StrokeStudy:
    lengths = [
        np.array(
            [np.linalg.norm(np.diff(stroke, axis=0), axis=1).sum() for stroke in s.strokes or ()]
        )
        for s in sketches
    ]
    moments = (np.arange(_MOMENTS) + 0.5) / _MOMENTS
    over_time = np.mean([own[(moments * len(own)).astype(int)] for own in lengths], axis=0)
    tested = held_out.subset(np.random.default_rng(0).permutation(len(held_out))[:_MAX_TESTED])

    def accuracy(change: Callable[[list[Array], int], list[Array]]) -> float:
        changed = [
            Sketch.from_strokes(change(s.strokes or [], n)) for n, s in enumerate(tested.sketches)
        ]
        return float(np.mean(tested.labels == [a.label for a in model.recognize(*changed, top=1)]))

    def drawn(share: float) -> float:
        return accuracy(lambda strokes, _: strokes[: int(np.ceil(share * len(strokes) - 1e-9))])

    def scribbled(count: int) -> float:
        return accuracy(lambda strokes, seed: strokes + scribbles(count, seed))

    return StrokeStudy(
        np.array(list(map(len, lengths))),
        over_time,
        {share: drawn(share) for share in SHARES},
        {count: scribbled(count) for count in SCRIBBLES},
        len(tested),
    )


def scribbles(count: int, seed: int) -> list[Array]:
    """Wandering lines, each 0.4 of the drawing's width long, that start anywhere on its square."""
    rng, lines = np.random.default_rng(seed), []
    for _ in range(count):
        headings = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.7, 11))
        steps = 0.04 * np.column_stack([np.cos(headings), np.sin(headings)])
        lines.append(rng.uniform(-0.5, 0.5, 2) + np.cumsum(steps, axis=0))
    return lines
