"""Turn an image encoder's vector of a sketch into a direction among its vectors of photos.

Drawings lie apart from photos, and differ from one another mostly in style. So their mean is taken
away, and the directions in which drawings of one thing vary are damped. That holds for any subject.
A ridge regression from the encoder's inner layers adds the way to the names of likely categories.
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

from ...classifiers.calibrated import indicators
from ...features.pictures import as_photo
from ...networks.base import ImageTextEncoder, unit
from ...parsers.wanted import with_article
from .nouns import Nouns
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
    layers : sequence of int
        The regression reads the encoder's vector and its mean patch at each of these.
    names : float
        How much the regression counts beside the sketch's own vector.
    alpha : float
        Its penalty, for features of unit length.

    Attributes
    ----------
    names_ : (categories, d)
        Their names' directions from the mean name.
    """

    dataset: str | None = None
    path: str | os.PathLike[str] | None = None
    per_class: Count = 25
    layers: Sequence[Count] = (8, 9, 10, 11)
    names: Annotated[float, Range(0)] = 0.9
    alpha: Positive = 0.3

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
            features, patches = self._encode(data.sketches[chosen[number]], encoder, pose)
            return features, patches[None][: number % every == 0].astype(np.float16)

        encoded = parallel_map(encode, range(len(chosen)), label="Encoding sketches")
        features, patches = zip(*encoded, strict=True)
        pose.fit_sketches(np.concatenate(patches))
        texts = parallel_map(lambda name: encoder.encode_texts([with_article(spoken(name))]), names)
        self.trained_on_ = data.description
        return self.learn(np.array(features), labels[chosen], np.concatenate(texts))

    def _encode(self, sketch: Sketch, encoder: ImageTextEncoder, pose: Pose) -> tuple[Array, Array]:
        """Its features, which begin with the encoder's vector, and the patches for its pose."""
        seen = encoder.encode_image(picture(sketch), layers=[pose.layer, *self.layers])
        means = seen.patches[1:].mean(axis=(1, 2))
        return np.concatenate([seen.vector, means.ravel()]), seen.patches[0]

    def learn(self, features: Array, labels: Array, texts: Array) -> Self:
        """``labels`` are the rows of ``texts`` that name the sketches."""
        self.__dict__.pop("_matrices", None)
        spreads, names = features.std(axis=0), unit(texts - texts.mean(axis=0))
        self.mean_, self.spreads_ = features.mean(axis=0), spreads + spreads.mean() / 10 + 1e-9
        vectors, points = self._centred(features, names.shape[1])

        means = np.array([vectors[labels == label].mean(axis=0) for label in range(len(names))])
        variances, axes = np.linalg.eigh(np.cov(vectors - means[labels], rowvar=False))
        plain = axes / np.sqrt(variances / (variances.mean() + 1e-12) + _STYLE) @ axes.T
        plain /= np.linalg.norm(vectors @ plain, axis=1).mean()

        scatter = points.T @ points + self.alpha * np.eye(points.shape[1], dtype=np.float32)
        naming = np.linalg.solve(scatter, points.T @ indicators(labels, len(names)))
        naming *= self.names / np.linalg.norm(points @ naming @ names, axis=1).mean()
        self.plain_, self.naming_, self.names_ = (
            matrix.astype(np.float16) for matrix in (plain, naming, names)
        )
        return self

    def _centred(self, features: Array, width: int) -> tuple[Array, Array]:
        centred = features - self.mean_
        return unit(centred[..., :width]), unit(centred / self.spreads_)

    @cached_property
    def _matrices(self) -> list[Array]:
        return [matrix.astype(np.float32) for matrix in (self.plain_, self.naming_, self.names_)]

    def directions(self, features: Array) -> Array:
        plain, naming, names = self._matrices
        vectors, points = self._centred(features, len(plain))
        return unit(vectors @ plain + points @ naming @ names)

    def subjects(self, nouns: Nouns) -> Array:
        """The directions of all that a drawing or a photo is commonly of."""
        return np.vstack([nouns.each_centred, self._matrices[-1]])

    def see(self, sketch: Sketch, encoder: ImageTextEncoder, pose: Pose) -> Seen:
        features, patches = self._encode(sketch, encoder, pose)
        reach = np.abs(sketch.points.astype(np.float32)).max(axis=0)
        half = _EXTENT / 2 * reach / max(reach.max(), 1) + _LINE_WIDTH / _SIDE
        box = np.concatenate([0.5 - half, 0.5 + half])
        return Seen(self.directions(features), pose.of_sketch(patches, box))


def picture(sketch: Sketch) -> Array:
    return as_photo(sketch.render(_SIDE, _EXTENT, _LINE_WIDTH))


def spoken(category: str) -> str:
    return category.replace("_", " ").lower()
