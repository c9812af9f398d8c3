"""Labelled photos."""

from collections.abc import Callable, Mapping, Sequence

import attrs
import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.layout import LAYOUT_SIZE, Layout, coverage
from sketchseek.data.vocabulary import Vocabulary

VOID = "void"
# Hashers hold a matrix of every pair of photos, and gain little from more than this.
_SAMPLE_SIZE = 5000


@attrs.frozen(eq=False)
class Scene:
    """A photo and its labels, each read when it is called for.

    Attributes
    ----------
    photo : () -> uint8 array, (height, width, 3)
    labels : () -> int array, (height, width)
        Positions in ``SceneSet.classes``; any past its end are unlabelled. Its resolution may
        differ from the photo's.
    attributes : () -> {name: bool array}
    """

    name: str
    photo: Callable[[], Array]
    labels: Callable[[], Array]
    attributes: Callable[[], Mapping[str, Array]] = dict


@attrs.frozen(eq=False)
class LabelMap:
    """A scene's labels with the names that they stand for: a layout in no model's vocabulary."""

    scene: Scene
    classes: Sequence[str]
    attributes: Sequence[str] = ()

    def layout(self, vocabulary: Vocabulary, size: int = LAYOUT_SIZE) -> Layout:
        layout = Layout.from_labels(self.scene.labels(), self.classes, vocabulary, size)
        for name, mask in self.scene.attributes().items() if vocabulary.attributes else ():
            if name in vocabulary.attributes:
                layout.attribute_masks[vocabulary.attributes.index(name)] = coverage(mask, size)
        return layout

    def objects(self) -> set[str]:
        counts = np.bincount(self.scene.labels().ravel())[: len(self.classes)]
        return {self.classes[value] for value in np.flatnonzero(counts).tolist()} - {VOID}


@attrs.frozen
class TextCase:
    """A text query with the names of the database photos that answer it."""

    text: str
    relevant: frozenset[str]


@attrs.frozen(eq=False, repr=False)
class SceneSet:
    """Scenes, split for retrieval. A set with no split of its own has them all in ``train``.

    Attributes
    ----------
    classes : sequence of str
        The name of each label value. ``"void"`` is unlabelled.
    """

    classes: Sequence[str]
    train: Sequence[Scene]
    database: Sequence[Scene] = ()
    queries: Sequence[Scene] = ()
    texts: Sequence[TextCase] = ()
    attributes: Sequence[str] = ()
    description: str = "scenes in memory"

    def layout(self, scene: Scene, vocabulary: Vocabulary, size: int = LAYOUT_SIZE) -> Layout:
        """A scene's true layout."""
        return LabelMap(scene, self.classes).layout(vocabulary, size)

    def objects_in(self, scene: Scene) -> set[str]:
        return LabelMap(scene, self.classes).objects()

    def __repr__(self) -> str:
        sizes = f"{len(self.train)} to train, {len(self.database)} to search"
        return f"SceneSet({self.description!r}, {sizes})"


@attrs.frozen(eq=False, repr=False)
class Examples:
    """What converters and rerankers learn from: training scenes and their true layouts.

    Attributes
    ----------
    synthetic : layouts
        With no photo, for objects that a pretrained converter knows and few scenes show.
    """

    vocabulary: Vocabulary
    scenes: Sequence[Scene]
    layouts: Sequence[Layout]
    synthetic: Sequence[Layout] = ()

    @property
    def sampled(self) -> Array:
        """The positions of the photos that the steps after the converters learn from."""
        count = len(self.scenes)
        return np.linspace(0, count - 1, min(count, _SAMPLE_SIZE)).round().astype(int)

    def sample(self) -> Examples:
        """Those photos: all of them, or 5,000 evenly spaced."""
        scenes = [self.scenes[n] for n in self.sampled]
        return attrs.evolve(self, scenes=scenes, layouts=[self.layouts[n] for n in self.sampled])
