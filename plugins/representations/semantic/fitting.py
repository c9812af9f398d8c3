"""The steps of the semantic pipeline, and the phases in which they learn."""

from abc import ABC
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from sketchseek import (
    Array,
    Examples,
    ImageConverter,
    ItemSet,
    Layout,
    Phase,
    PluginError,
    Representation,
    Vocabulary,
    batches,
    parallel_map,
)

from ...layouts.labels import label_maps
from ...layouts.regions import PRESENT_AREA
from .decoding import CodeDecoder, can_decode
from .pairing import TextPairing
from .search import SemanticSearch
from .space import SemanticSpace

#: Layouts, as ``Layout.pack`` stores them.
type Packed = Mapping[str, Any]

_VIEWS = ("image", "layout", "text")


class SemanticSteps(Representation, ABC):
    """Each form of query has a converter, which turns it into layouts.

    Attributes
    ----------
    coded_ : Vocabulary
        What the training labels taught, and so what the codes hold.
    vocabulary_ : Vocabulary
        What a query can name: that, and the attributes that the image converter adds.
    classes_ : list of str
        The name of each value in the training set's label maps.
    """

    slots: ClassVar[Mapping[str, str | type]] = {
        "semantic": SemanticSpace,
        "image": "converter",
        "layout": "converter",
        "text": "converter",
        "pairing": TextPairing,
        "reranker": "reranker",
        "search": SemanticSearch,
    }

    coded_: Vocabulary
    vocabulary_: Vocabulary
    classes_: list[str]

    @property
    def views(self) -> list[str]:
        """Those that have a converter. Photos are seen in the first."""
        return [view for view in _VIEWS if view in self.steps]

    def hashed_views(self, offered: Sequence[str]) -> Sequence[str]:
        return self.views

    def conflict(self) -> tuple[str, str] | None:
        for view in self.views:
            if (reads := self.steps[view].reads) != view:
                return view, f"converts {reads} queries, not {view}"
        if not {"image", "layout"} & set(self.views):
            return "text", "needs an `image` converter, a `featurizer` or a `layout` converter"
        return None

    def phases(self) -> Sequence[Phase]:
        own, views, steps = self.views[0], self.views, self.steps
        # Only a converter with objects of its own has a say in the examples.
        says = own == "image" and type(steps[own]).own_objects is not ImageConverter.own_objects
        uses = {"image": ["image"], "layout": ["layout"], "text": ["semantic", "text", "pairing"]}
        phases = [
            Phase("examples", "read_examples", ["semantic.objects", *[own] * says], cached=False),
            *(Phase(view, f"fit_{view}", uses[view], ["examples"]) for view in views),
            Phase("views", "training_vectors", ["semantic"], ["examples", *views], cached=False),
        ]
        if "reranker" in steps:
            phases.append(Phase("reranker", "fit_reranker", ["reranker"], ["examples", own]))
        if (
            "text" in steps
            and steps["search"].layouts == "decoded"
            and can_decode(steps.get("hasher"))
        ):
            after = ["examples", own, "hasher"]
            phases.append(Phase("decoder", "fit_decoder", ["semantic", "search"], after))
        return phases

    def encoding_needs(self) -> Sequence[str]:
        return self.views[:1]

    def read_examples(self, training: ItemSet) -> Examples:
        pretrained = self.steps["image"].own_objects() if "image" in self.steps else ()
        examples: Examples = self.steps["semantic"].examples(training, pretrained)
        return examples

    def fit_image(self, training: ItemSet, examples: Examples) -> Packed:
        layouts = self.steps["image"].fit_convert(examples)
        self._learn_names(training, examples)
        self.vocabulary_ = layouts[0].vocabulary
        return Layout.pack(layouts)

    def fit_layout(self, training: ItemSet, examples: Examples) -> Packed:
        self.steps["layout"].fit(examples)
        self._learn_names(training, examples)
        return Layout.pack(list(map(self.converted, examples.sample().layouts)))

    def fit_text(self, training: ItemSet, examples: Examples) -> Array:
        converter, pairing = self.steps["text"].fit(examples), self.steps["pairing"]
        self._learn_names(training, examples)

        def text_vector(number: int) -> Array:
            truth = examples.layouts[number]
            texts = pairing.describe(truth, number)
            layouts = [one for text in texts for one in converter.convert(text, pairing.layouts)]
            return np.asarray(self.layout_vectors(layouts or [truth]).mean(axis=0))

        numbers = examples.sampled.tolist()
        return np.stack(parallel_map(text_vector, numbers, label="Pairing photos with text"))

    def training_vectors(self, _: ItemSet, examples: Examples, *fitted: Any) -> dict[str, Array]:
        views = {
            view: own if view == "text" else self.vectors(own)
            for view, own in zip(self.views, fitted, strict=True)
        }
        if not examples.synthetic:
            return views
        synthetic = self.layout_vectors(examples.synthetic)
        return {view: np.vstack([vectors, synthetic]) for view, vectors in views.items()}

    def fit_reranker(self, _: ItemSet, examples: Examples, photos: Packed) -> None:
        self.steps["reranker"].fit(examples.sample(), Layout.unpack(photos))

    def fit_decoder(self, _: ItemSet, examples: Examples, photos: Packed, hashed: None) -> None:
        vectors, hasher = self.vectors(photos), self.steps["hasher"]
        codes = parallel_map(
            lambda n: hasher.encode(vectors[n], self.views[0]), batches(len(vectors), 256)
        )
        areas = parallel_map(lambda t: t.masks.mean((1, 2), np.float32), examples.sample().layouts)
        masks = self.steps["semantic"].masks(vectors, self.coded_)
        is_held = np.array(areas) >= PRESENT_AREA
        self.steps["search"].decoder = CodeDecoder.fit(
            hasher, np.concatenate(codes), masks, is_held
        )

    def _learn_names(self, training: ItemSet, examples: Examples) -> None:
        self._set_names(examples.vocabulary, list(label_maps(training)[0].classes))

    def _set_names(self, coded: Vocabulary, classes: list[str]) -> None:
        self.coded_, self.classes_ = coded, classes
        self.__dict__.pop("columns", None)  # they were worked out for an earlier fit
        if "image" not in self.steps:
            self.vocabulary_ = coded

    def converted(self, layout: Layout) -> Layout:
        found: Layout = self.steps["layout"].convert(layout)[0]
        return found.compact()

    def vectors(self, features: Packed) -> Array:
        return self.layout_vectors(Layout.unpack(features))

    def layout_vectors(self, layouts: Sequence[Layout]) -> Array:
        """Semantic vectors, one row for each layout."""
        space, parts = self.steps["semantic"], batches(len(layouts), 64)
        vectors = np.concatenate(
            parallel_map(lambda n: space.vectors(layouts[n], self.coded_), parts)
        )
        if not np.isfinite(vectors).all():
            raise PluginError("a converter gave masks that are not finite")
        return vectors

    def get_state(self) -> dict[str, Any]:
        """Only the image phase stores ``vocabulary_``, as pipelines without one share the rest."""
        known = vars(self).keys() - ({"vocabulary_"} if "image" not in self.steps else set())
        state: dict[str, Any] = {"all": self.vocabulary_.plain()} if "vocabulary_" in known else {}
        if "coded_" in known:
            state |= {"coded": self.coded_.plain(), "classes": self.classes_}
        return state

    def set_state(self, state: Mapping[str, Any]) -> None:
        if "coded" in state:
            self._set_names(Vocabulary(**state["coded"]), state["classes"])
        if "all" in state:
            self.vocabulary_ = Vocabulary(**state["all"])
