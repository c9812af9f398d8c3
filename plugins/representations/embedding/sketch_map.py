"""Turn an image encoder's vector of a sketch into a direction among its vectors of photos.

Drawings lie apart from photos, and differ from one another mostly in style. So their mean is taken
away, the directions in which drawings of one thing vary are damped, and a ridge regression adds the
way to the thing's name. None of that is tied to the categories that it was learned from.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import attrs
import numpy as np

from sketchseek import (
    Array,
    Component,
    Count,
    InputError,
    Positive,
    Range,
    Sketch,
    SketchSet,
    component,
    create,
    parallel_map,
)

from ...features.pictures import as_photo
from ...networks.base import ImageTextEncoder, unit
from ...parsers.wanted import with_article
from .pose import Pose

_SIDE, _EXTENT, _LINE_WIDTH = 224, 0.9, 3.5
# A direction of style is damped once its variance passes this multiple of the mean.
_STYLE = 2.0
_POSE_EXAMPLES = 500


@attrs.frozen(eq=False)
class Seen:
    """A sketch as a unit direction from the mean photo, and as ``Pose.of_sketch`` gives it."""

    direction: Array
    pose: Array


@component
class SketchMap(Component):
    """The settings under the key ``sketch``.

    Parameters
    ----------
    dataset : str or None
        The name of a data set of sketches to learn from. With None, the model takes no sketches.
    path : path or None
        For a ``dataset`` that reads one, such as "sketch-folder".
    per_class : int
        How many sketches of each category are encoded.
    names : float
        How much the regression on the categories' names counts beside the sketch's own vector.
    alpha : float
        Its penalty, as a multiple of the mean variance.
    """

    dataset: str | None = None
    path: str | os.PathLike[str] | None = None
    per_class: Count = 8
    names: Annotated[float, Range(0)] = 0.75
    alpha: Positive = 0.7

    def _reader(self) -> Any:
        return create("dataset", str(self.dataset), **{"path": self.path} if self.path else {})

    def sources(self) -> Sequence[Path] | None:
        return self._reader().sources() if self.dataset else []

    def fit(self, encoder: ImageTextEncoder, pose: Pose) -> Self:
        """It fits ``pose`` too, from the same pass over the sketches."""
        data = self._reader().load()
        if not isinstance(data, SketchSet):
            raise InputError(f"sketch.dataset: {data.description} holds no labelled sketches")
        names, labels = np.unique(data.labels, return_inverse=True)
        by_class = (np.flatnonzero(labels == label) for label in range(len(names)))
        chosen = np.concatenate([own[: self.per_class] for own in by_class])
        every = -(-len(chosen) // _POSE_EXAMPLES)

        def encode(number: int) -> tuple[Array, Array]:
            seen = encoder.encode_image(picture(data.sketches[chosen[number]]), layers=[pose.layer])
            return seen.vector, seen.patches[: number % every == 0].astype(np.float16)

        encoded = parallel_map(encode, range(len(chosen)), label="Encoding sketches")
        vectors, patches = zip(*encoded, strict=True)
        pose.fit_sketches(np.concatenate(patches))
        texts = parallel_map(lambda name: encoder.encode_texts([with_article(spoken(name))]), names)
        self.trained_on_ = data.description
        return self.learn(np.array(vectors), labels[chosen], np.concatenate(texts))

    def learn(self, vectors: Array, labels: Array, texts: Array) -> Self:
        """``labels`` are the rows of ``texts`` that name the sketches."""
        self.__dict__.pop("_matrix", None)
        self.mean_ = vectors.mean(axis=0)
        points, identity = unit(vectors - self.mean_), np.eye(vectors.shape[1])
        means = np.array([points[labels == label].mean(axis=0) for label in range(len(texts))])
        variances, axes = np.linalg.eigh(np.cov(points - means[labels], rowvar=False))
        plain = axes / np.sqrt(variances / (variances.mean() + 1e-12) + _STYLE) @ axes.T
        scatter, targets = points.T @ points, unit(texts - texts.mean(axis=0))[labels]
        ridge = self.alpha * len(points) / len(identity) * identity
        named = np.linalg.solve(scatter + ridge, points.T @ targets)
        plain, named = (m / np.linalg.norm(points @ m, axis=1).mean() for m in (plain, named))
        self.matrix_ = (plain + self.names * named).astype(np.float16)
        return self

    @cached_property
    def _matrix(self) -> Array:
        return np.asarray(self.matrix_, np.float32)

    def directions(self, vectors: Array) -> Array:
        return unit((vectors - self.mean_) @ self._matrix)

    def see(self, sketch: Sketch, encoder: ImageTextEncoder, pose: Pose) -> Seen:
        seen = encoder.encode_image(picture(sketch), layers=[pose.layer])
        reach = np.abs(sketch.points.astype(np.float32)).max(axis=0)
        half = _EXTENT / 2 * reach / max(reach.max(), 1) + _LINE_WIDTH / _SIDE
        box = np.concatenate([0.5 - half, 0.5 + half])
        return Seen(self.directions(seen.vector), pose.of_sketch(seen.patches[0], box))


def picture(sketch: Sketch) -> Array:
    return as_photo(sketch.render(_SIDE, _EXTENT, _LINE_WIDTH))


def spoken(category: str) -> str:
    return category.replace("_", " ").lower()
