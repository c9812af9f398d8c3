"""Stream pictures through a featurizer and a quantizer, so that descriptors never pile up."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from sketchseek.components.recognition import Quantizer, StrokeFeaturizer, Transform
from sketchseek.data.arrays import Array
from sketchseek.errors import ConfigError, PluginError
from sketchseek.runtime.scratch import room_for
from sketchseek.runtime.threads import batches, blas_limits, parallel_map

_BATCH = 8
# For a quantizer that is a foreign estimator, and so does not say how many it wants.
_SAMPLES = 1_000_000
# Sampling fewer from each picture would mean describing more pictures than it is worth.
_MIN_SAMPLES_PER_PICTURE = 200


@attrs.frozen
class Encoder:
    """Turns each picture into one vector."""

    featurizer: Any
    quantizer: Any | None

    @property
    def learns(self) -> bool:
        is_fixed = isinstance(self.featurizer, Transform) and not self.featurizer.learns
        return self.quantizer is not None or not is_fixed

    @property
    def reads_strokes(self) -> bool:
        return isinstance(self.featurizer, StrokeFeaturizer)

    def fit(self, pictures: Sequence[Array], labels: Array | None = None) -> None:
        self.featurizer.fit(pictures, labels)
        if self.quantizer is not None:
            descriptors = self._sample_descriptors(pictures)
            with blas_limits.at_most(1):
                self.quantizer.fit(descriptors)

    def encode(
        self,
        pictures: Sequence[Array],
        label: str | None = None,
        mirror: bool = False,
        views: Sequence[Sequence[Array]] = (),
    ) -> Array:
        """Each vector is the mean over a picture, its other ``views`` and their mirror images."""

        def encode(batch: slice) -> Array:
            parts = []
            for view in (pictures, *views):
                some = self._with_mirror_images(view[batch]) if mirror else view[batch]
                parts += np.split(self._encode_batch(some), 1 + mirror)
            return parts[0] if len(parts) == 1 else np.mean(parts, axis=0)

        first = encode(slice(1))
        if len(pictures) == 1:
            return first
        vectors = room_for(len(pictures), first)

        def fill(batch: slice) -> None:
            vectors[batch] = encode(batch)

        parallel_map(fill, batches(len(pictures), _BATCH // (1 + mirror)), label=label)
        return vectors

    def _with_mirror_images(self, some: Sequence[Any]) -> Any:
        if self.reads_strokes:
            return [*some, *([stroke * (-1, 1) for stroke in strokes] for strokes in some)]
        return np.concatenate([some, np.flip(some, axis=2)])

    def _encode_batch(self, pictures: Sequence[Array]) -> Array:
        last = self.featurizer if self.quantizer is None else self.quantizer
        vectors = self._describe(pictures)
        if self.quantizer is not None:
            vectors = np.asarray(self.quantizer.transform(vectors))
        if vectors.ndim != 2 or len(vectors) != len(pictures) or not np.isfinite(vectors).all():
            raise PluginError(f"{last!r} must give one vector of finite numbers for each picture")
        return vectors

    def _describe(self, pictures: Sequence[Array]) -> Array:
        if self.reads_strokes and isinstance(pictures[0], np.ndarray):
            raise ConfigError(f"{self.featurizer!r} reads strokes, and photos have none")
        features = np.asarray(self.featurizer.transform(pictures))
        if features.ndim > 2 and self.quantizer is None:
            raise ConfigError(f"{self.featurizer!r} gives local descriptors, so add a `quantizer`")
        if features.ndim <= 2 and self.quantizer is not None:
            raise ConfigError(
                f"{self.featurizer!r} gives one vector a picture, so set `quantizer: null`"
            )
        return features

    @property
    def _wanted(self) -> int:
        return self.quantizer.samples if isinstance(self.quantizer, Quantizer) else _SAMPLES

    def sampled(self, count: int) -> Array:
        """The positions, among so many training pictures, of those that the quantizer sees."""
        enough = -(-self._wanted // _MIN_SAMPLES_PER_PICTURE)
        return np.random.default_rng(0).permutation(count)[:enough]

    def _sample_descriptors(self, pictures: Sequence[Array]) -> Array:
        chosen, wanted = self.sampled(len(pictures)), self._wanted
        share = -(-wanted // len(chosen))

        def sample(index: int) -> Array:
            descriptors = self._describe(pictures[index : index + 1])
            flat = descriptors.reshape(-1, descriptors.shape[-1])
            return flat[np.random.default_rng(index).permutation(len(flat))[:share]]

        return np.concatenate(parallel_map(sample, chosen, label="Sampling descriptors"))[:wanted]
