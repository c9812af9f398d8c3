"""image2semantic with a head on a frozen vision transformer."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np

from sketchseek import (
    Array,
    Count,
    Examples,
    ImageConverter,
    Layout,
    ParameterError,
    Range,
    Seed,
    Vocabulary,
    component,
    coverage,
    parallel_map,
    progress,
)

from ..deep.base import Pretrained
from ..deep.familiarity import Familiarity
from ..features.pictures import square_channels
from .colours import coloured_layout

if TYPE_CHECKING:
    from torch import Tensor

    from ..deep.head import Head


@component
class PatchHead(Pretrained, ImageConverter):
    """Segments photos with small networks on DINOv2's patch features. Needs the extra deep.

    Several heads are averaged. Each is trained without one share of the photos, so that later steps
    see honest errors. Attributes are learned too; colours with no masks come from the pixels.

    Parameters
    ----------
    size : int
        Photos are scaled to this square.
    layers : list of int
        The layers that the heads read, counted from the last, which is 1.
    photos : int
        Heads train on at most this many photos, whose features take about 1.3 MB each.
    open_world : bool
        Leave unlabelled whatever looks unlike the training photos.
    """

    size: Annotated[int, Range(56, 1024)] = 336
    layers: Sequence[Count] = (1, 2, 4)
    heads: Annotated[int, Range(2, 16)] = 4
    width: Count = 160
    epochs: Count = 5
    photos: Annotated[int, Range(2)] = 2500
    open_world: bool = False
    random_state: Seed = 0

    def check_params(self) -> None:
        super().check_params()
        if not self.layers:
            raise ParameterError("layers", "must list at least one layer")

    def fit(self, examples: Examples) -> Self:
        self.fit_convert(examples)
        return self

    def fit_convert(self, examples: Examples) -> list[Layout]:
        self.check_params()
        from ..deep.backbone import kept_grids, load_backbone
        from ..deep.head import CELLS

        self.__dict__.pop("_heads", None)
        self.weights_ = load_backbone(self.checkpoint, self.place).fingerprint
        self.vocabulary_, scenes = examples.vocabulary, examples.scenes
        # The sampled photos come first, since their patches are needed in any case.
        order = np.random.default_rng(self.random_state).permutation(len(scenes))
        shown = order[np.argsort(~np.isin(order, examples.sampled), kind="stable")][: self.photos]
        grids = kept_grids(lambda place: self._grid(scenes[shown[place]].photo()), len(shown))
        objects = len(self.vocabulary_.objects)
        self.learned_ = np.flatnonzero(
            np.any([one.masks.any((1, 2)) for one in examples.layouts], 0)
        )
        truths = parallel_map(
            lambda n: coverage(
                examples.layouts[n].masks[self.learned_], CELLS * grids[0].shape[1]
            ).astype(np.float16),
            shown,
        )
        self.heads_ = self._train(grids, truths, int(np.sum(self.learned_ < objects)))
        self.familiarity_ = None
        if self.open_world:
            lasts = [self._last_layer(grid).astype(np.float16) for grid in grids]
            self.familiarity_ = Familiarity.fit(lasts, self.random_state)
        place_of = {number: place for place, number in enumerate(shown.tolist())}

        def held_out(number: int) -> Layout:
            photo, place = scenes[number].photo(), place_of.get(number)
            if place is None:
                return self.convert(photo)[0]
            return self._layout(photo, grids[place], [self._heads[place % len(self._heads)]])

        return parallel_map(held_out, examples.sampled, label="Segmenting the training photos")

    def _train(self, grids: Sequence[Tensor], truths: Sequence[Array], objects: int) -> list[Any]:
        from ..deep.head import train_head

        count = min(self.heads, len(grids))
        with progress("Training heads", count * self.epochs) as advance:

            def train(fold: int) -> dict[str, Array]:
                own = [n for n in range(len(grids)) if n % count != fold]
                inputs, wanted = [grids[n] for n in own], [truths[n] for n in own]
                schedule = self.width, self.epochs, self.random_state + fold
                return train_head(inputs, wanted, objects, self.place, *schedule, advance)

            return parallel_map(train, range(count))

    def convert(self, query: Array) -> list[Layout]:
        return [self._layout(query, self._grid(query), self._heads)]

    def _grid(self, photo: Array) -> Tensor:
        from ..deep.backbone import load_backbone, patch_grid

        network = load_backbone(self.checkpoint, self.place)
        self.check_weights(network)
        return patch_grid(network, square_channels(photo, self.size), self.layers)

    def _last_layer(self, grid: Tensor) -> Array:
        return grid[..., : grid.shape[-1] // len(self.layers)].float().cpu().numpy()

    @cached_property
    def _heads(self) -> list[Head]:
        from ..deep.head import Head

        objects = int(np.sum(self.learned_ < len(self.vocabulary_.objects)))
        return [Head.of(arrays, objects, self.place) for arrays in self.heads_]

    def _layout(self, photo: Array, grid: Tensor, heads: Sequence[Head]) -> Layout:
        from ..deep.head import chances

        found = chances(heads, grid)
        if self.familiarity_:
            found *= coverage(self.familiarity_.trust(self._last_layer(grid)), found.shape[1])
        masks = np.zeros((len(self.vocabulary_), *found.shape[1:]), np.float16)
        masks[self.learned_] = found
        return coloured_layout(Layout(self.vocabulary_, masks), photo)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_heads"}

    def get_state(self) -> dict[str, Any]:
        familiarity = self.familiarity_.state() if self.familiarity_ else None
        own = {"vocabulary_": self.vocabulary_.plain(), "familiarity_": familiarity}
        return super().get_state() | own

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state(state)
        self.vocabulary_ = Vocabulary(**state["vocabulary_"])
        self.familiarity_ = state["familiarity_"] and Familiarity(**state["familiarity_"])
