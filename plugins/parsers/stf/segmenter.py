"""Both forests and the image-level prior, joined into calibrated class probabilities."""

from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sketchseek import Array, parallel_map

from .image_prior import ImagePrior
from .segmentation import SegmentationForest
from .textons import TextonForest
from .trees import Growth

if TYPE_CHECKING:
    from .converter import SemanticTextonForest

_CALIBRATION_CELLS = 100_000
_TEXTON_PICTURES = 1500


@attrs.frozen(eq=False)
class Segmenter:
    """``P(c) ∝ forest(c)^a · prior(c)^b · exp(bias_c)``, fitted on held-out predictions.

    Attributes
    ----------
    blend : float array
        ``a``, ``b``, then each class's bias.
    """

    textons: TextonForest
    forest: SegmentationForest
    prior: ImagePrior
    blend: Array

    @classmethod
    def fit(
        cls, pictures: Array, labels: Array, classes: int, settings: "SemanticTextonForest"
    ) -> tuple[Self, list[Array]]:
        """The segmenter, and what it says of each picture through the trees that never saw it."""
        seed, every = settings.random_state, -(-len(pictures) // _TEXTON_PICTURES)
        textons = TextonForest.fit(
            pictures[::every],
            labels[::every],
            classes,
            trees=settings.texton_trees,
            growth=Growth(settings.texton_depth, settings.tests, settings.thresholds, 5),
            radius=settings.patch // 2,
            texton_depth=settings.counted_depth,
            seed=seed,
        )
        growth = Growth(settings.depth, settings.rectangle_tests, settings.thresholds, 5)
        forest, unseen = SegmentationForest.fit(
            textons,
            pictures,
            labels,
            trees=settings.trees,
            growth=growth,
            points=settings.points,
            seed=seed,
        )

        def held_out(index: int) -> tuple[Array, Array]:
            leaves = textons.leaves(pictures[index])
            votes = forest.predict(textons.integral(leaves), unseen[index])
            return textons.bag(leaves), votes.astype(np.float16)

        results = parallel_map(held_out, range(len(pictures)), label="Segmenting training photos")
        bags, votes = zip(*results, strict=True)
        sizes = np.array([np.bincount(cells.ravel(), minlength=classes) for cells in labels])
        prior, priors = ImagePrior.fit(np.array(bags), sizes > 0)
        blend = _fit_blend(votes, priors, labels, np.random.default_rng(seed))
        blend[2:] -= settings.balance * np.log(sizes.sum(axis=0) + 1)
        segmenter = cls(textons, forest, prior, blend.astype(np.float32))
        pairs = zip(votes, priors, strict=True)
        return segmenter, parallel_map(lambda pair: segmenter._blended(*pair), pairs)

    def predict(self, picture: Array) -> Array:
        """Float16 probabilities, ``(classes, rows, columns)``."""
        leaves = self.textons.leaves(picture)
        votes = self.forest.predict(self.textons.integral(leaves))
        return self._blended(votes, self.prior.predict(self.textons.bag(leaves)))

    def _blended(self, votes: Array, prior: Array) -> Array:
        offsets = (self.blend[1] * _log(prior) + self.blend[2:])[:, None, None]
        scores = self.blend[0] * _log(np.moveaxis(votes, 2, 0)) + offsets
        chances = np.exp(np.maximum(scores - scores.max(axis=0), np.float32(-30)))
        return np.asarray(chances / chances.sum(axis=0), np.float16)

    def get_state(self) -> dict[str, Any]:
        return attrs.asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        forests = TextonForest(**state["textons"]), SegmentationForest(**state["forest"])
        return cls(*forests, ImagePrior(**state["prior"]), state["blend"])


def _log(probabilities: Array) -> Array:
    return np.asarray(np.log(probabilities.astype(np.float32, order="C") + np.float32(1e-3)))


def _fit_blend(
    votes: tuple[Array, ...], priors: Array, labels: Array, rng: np.random.Generator
) -> Array:
    """Maximise the likelihood of the true labels of random cells."""
    count, classes = priors.shape
    cells = rng.integers(labels[0].size, size=(count, -(-_CALIBRATION_CELLS // count)))
    local = _log(
        np.concatenate([v.reshape(-1, classes)[c] for v, c in zip(votes, cells, strict=True)])
    )
    overall = np.repeat(_log(priors), cells.shape[1], axis=0)
    truth = np.arange(cells.size), np.take_along_axis(labels.reshape(count, -1), cells, 1).ravel()
    start = np.array([1, 0.5, *np.zeros(classes)])

    def loss(blend: Array) -> tuple[float, Array]:
        a, b, *bias = blend.astype(np.float32)
        logs = log_softmax(a * local + b * overall + np.array(bias), axis=1)
        errors = np.exp(logs)
        errors[truth] -= 1
        slope = np.array([np.vdot(errors, local), np.vdot(errors, overall), *errors.sum(axis=0)])
        # The pull keeps the blend sane where a few training photos are told apart perfectly.
        pull = (blend - start) * np.array([0.5, 5, *np.full(classes, 0.01)]) / count
        value = -logs[truth].mean(dtype=np.float64) + pull @ (blend - start) / 2
        return value, slope / cells.size + pull

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x)
