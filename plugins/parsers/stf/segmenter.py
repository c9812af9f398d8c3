"""Both forests and the image-level prior, joined into calibrated class probabilities."""

from typing import Any, Self

import attrs
import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import log_softmax

from sketchseek import Array, parallel_map

from .gradients import gradient_histograms
from .image_prior import ImagePrior, log_priors
from .segmentation import SegmentationForest
from .settings import ForestSettings
from .textons import TextonForest
from .trees import Growth

_CALIBRATION_CELLS = 100_000
_TEXTON_PICTURES = 1500


@attrs.frozen(eq=False)
class Segmenter:
    """``P(c) ∝ forest(c)^u · held(c)^v · placed(c)^w · exp(bias_c)``, fitted on held-out answers.

    Attributes
    ----------
    blend : float array
        ``u``, ``v``, ``w``, then each class's bias.
    """

    textons: TextonForest
    forest: SegmentationForest
    prior: ImagePrior
    blend: Array
    gradients: bool

    @classmethod
    def fit(
        cls,
        pictures: Array,
        labels: Array,
        classes: int,
        settings: ForestSettings,
        sampled: Array,
    ) -> tuple[Self, list[Array]]:
        """The segmenter, and what the trees that never saw a sampled picture say of it."""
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

        def held_out(index: int) -> tuple[list[Array], Array]:
            leaves = textons.leaves(pictures[index])
            votes = forest.predict(textons.integral(leaves), unseen[index])
            return _histograms(textons, leaves, pictures[index], settings.gradients), votes.astype(
                np.float16
            )

        results = parallel_map(held_out, sampled, label="Segmenting training photos")
        (histograms, votes), labels = zip(*results, strict=True), labels[sampled]
        prior, priors = ImagePrior.fit(histograms, labels, classes)
        blend = _fit_blend(votes, priors, labels, np.random.default_rng(seed))
        blend[3:] -= settings.balance * np.log(np.bincount(labels.ravel(), minlength=classes) + 1)
        segmenter = cls(textons, forest, prior, blend.astype(np.float32), settings.gradients)
        segmenter = cls.from_state(segmenter.get_state())  # rounded as it will be once saved
        pairs = zip(votes, priors, strict=True)
        return segmenter, parallel_map(lambda pair: segmenter._blended(*pair), pairs)

    def predict(self, picture: Array) -> Array:
        """Float16 probabilities, ``(classes, rows, columns)``."""
        leaves = self.textons.leaves(picture)
        votes = self.forest.predict(self.textons.integral(leaves))
        histograms = _histograms(self.textons, leaves, picture, self.gradients)
        return self._blended(votes, self.prior.predict(histograms))

    def _blended(self, votes: Array, prior: Array) -> Array:
        local, held, placed = _evidence(votes, prior)
        (u, v, w), bias = self.blend[:3], self.blend[3:, None, None]
        scores = u * local + w * placed + (v * held + bias)
        chances = np.exp(np.maximum(scores - scores.max(axis=0), np.float32(-30)))
        return np.asarray(chances / chances.sum(axis=0), np.float16)

    def get_state(self) -> dict[str, Any]:
        parts = {"textons": self.textons, "forest": self.forest, "prior": self.prior}
        state: dict[str, Any] = {name: part.state() for name, part in parts.items()}
        return _with_precision(
            state | {"blend": self.blend, "gradients": self.gradients}, np.float16
        )

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        state = _with_precision(state, np.float32)
        forests = TextonForest(**state["textons"]), SegmentationForest(**state["forest"])
        return cls(*forests, ImagePrior(**state["prior"]), state["blend"], state["gradients"])


def _with_precision(state: dict[str, Any], precision: type) -> dict[str, Any]:
    """The largest arrays are stored in half precision."""
    forest, prior = dict(state["forest"]), dict(state["prior"])
    for part, name in ((forest, "distributions"), (prior, "examples"), (prior, "duals")):
        part[name] = part[name].astype(precision)
    return {**state, "forest": forest, "prior": prior}


def _histograms(
    textons: TextonForest, leaves: Array, picture: Array, gradients: bool
) -> list[Array]:
    return [textons.bag(leaves), *([gradient_histograms(picture)] if gradients else [])]


def _evidence(votes: Array, prior: Array) -> tuple[Array, Array, Array]:
    """The three logs that are blended, with classes first."""
    local = np.moveaxis(votes, 2, 0).astype(np.float32, order="C")
    return np.log(local + np.float32(1e-3)), *log_priors(prior, len(votes))


def _fit_blend(
    votes: tuple[Array, ...], priors: Array, labels: Array, rng: np.random.Generator
) -> Array:
    """Maximise the likelihood of the true labels of random cells."""
    count, classes = priors.shape[:2]
    rows, columns = rng.integers(labels.shape[1], size=(2, count, -(-_CALIBRATION_CELLS // count)))

    def sample(index: int) -> Array:
        logs = np.broadcast_arrays(*_evidence(votes[index], priors[index]))
        return np.array([log[:, rows[index], columns[index]].T for log in logs])

    evidence = np.concatenate(parallel_map(sample, range(count)), axis=1)
    truth = np.arange(rows.size), labels[np.arange(count)[:, None], rows, columns].ravel()
    start = np.array([1, 0.5, 0.5, *np.zeros(classes)])
    # The pull keeps the blend sane where a few training photos are told apart perfectly.
    stiffness = np.array([0.5, 5, 5, *np.full(classes, 0.01)]) / count

    def loss(blend: Array) -> tuple[float, Array]:
        single = blend.astype(np.float32)
        logs = log_softmax(np.tensordot(single[:3], evidence, 1) + single[3:], axis=1)
        errors = np.exp(logs)
        errors[truth] -= 1
        slope = np.concatenate([np.tensordot(evidence, errors, 2), errors.sum(axis=0)])
        pull = (blend - start) * stiffness
        value = -logs[truth].mean(dtype=np.float64) + pull @ (blend - start) / 2
        return value, slope / rows.size + pull

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x)
