"""Features from a pretrained vision network."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sketchseek import Array, Count, Featurizer, InputError, Positive, Range, Seed, component

from ..deep.base import Pretrained
from .pictures import square_channels

if TYPE_CHECKING:
    from ..deep.network import Network


@component
class Backbone(Pretrained, Featurizer):
    """The class token and mean patch of DINOv2, or of any such network. Needs the extra deep.

    Parameters
    ----------
    size : int
        The side of the network's input.
    tuned_blocks : int
        0 keeps the network frozen. Otherwise so many of its last blocks are trained on the labels
        for some ``epochs``, which holds about 200 KB for each training picture.
    """

    size: Annotated[int, Range(28, 1024)] = 224
    tuned_blocks: Annotated[int, Range(0)] = 0
    epochs: Count = 4
    learning_rate: Positive = 1e-4
    random_state: Seed = 0

    @property
    def learns(self) -> bool:
        return self.tuned_blocks > 0

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        self.check_params()
        from ..deep.backbone import load_backbone
        from ..deep.tuning import tune

        self.__dict__.pop("_network", None)
        network = load_backbone(self.checkpoint, self.place)
        self.weights_ = network.fingerprint
        if self.tuned_blocks:
            if y is None:
                raise InputError("tuned_blocks needs pictures with categories; set it to 0")
            schedule = self.tuned_blocks, self.epochs, self.learning_rate, self.random_state
            self.blocks_ = tune(
                network, lambda rows: self._inputs(X[rows]), np.asarray(y), *schedule
            )
        return self

    def transform(self, X: Sequence[Array] | Array) -> Array:
        network = self._network
        from ..deep.backbone import pooled, run
        from ..deep.network import as_array, inference

        with inference():
            return as_array(pooled(run(network, self._inputs(X)).last_hidden_state))

    @cached_property
    def _network(self) -> Network:
        self.check_params()
        from ..deep.backbone import load_backbone
        from ..deep.tuning import with_blocks

        network = load_backbone(self.checkpoint, self.place)
        self.check_weights(network)
        return (
            with_blocks(network, self.tuned_blocks, self.blocks_) if self.tuned_blocks else network
        )

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_network"}

    def _inputs(self, pictures: Sequence[Array] | Array) -> Array:
        """Sketches go in as black on white."""
        squares = np.stack([square_channels(picture, self.size) for picture in pictures])
        return squares if pictures[0].dtype == np.uint8 else 1 - squares
