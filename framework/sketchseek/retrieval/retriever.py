"""The model that turns photos into entries, and queries into something to search them with."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from sketchseek.components.retrieval import MAX_RECORD_BYTES
from sketchseek.config.specs import ComponentSpec, Slot
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.scenes import Scene, SceneSet
from sketchseek.data.text_query import TextQuery
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import ConfigError, PluginError, unknown
from sketchseek.recognition.encoder import Encoder
from sketchseek.retrieval.collection import DISTANCES, Collection, Entries, as_doubts
from sketchseek.retrieval.pairing import TextPairing
from sketchseek.retrieval.ranking import Query, Ranker
from sketchseek.retrieval.seen import Photos, Seen
from sketchseek.retrieval.semantic import SemanticSpace
from sketchseek.retrieval.training import fit_all
from sketchseek.runtime.threads import batches, parallel_map
from sketchseek.store.model import Model


class Retriever(Model):
    """A retrieval pipeline. Get one from ``sketchseek.train`` or ``Retriever.load``.

    Photos are seen through the ``image`` converter, or else through a ``featurizer``. With neither,
    experiments use their true label maps.

    Attributes
    ----------
    coded : Vocabulary
        What the training labels taught, and so what the codes hold.
    vocabulary : Vocabulary
        What a query can name: that, and the attributes that the image converter adds.
    classes : list of str
        The name of each value in the training set's label maps.
    """

    task = "retrieval"
    slots: ClassVar[Mapping[str, Slot]] = {
        "semantic": Slot(SemanticSpace),
        "featurizer": Slot("featurizer"),
        "quantizer": Slot("quantizer"),
        "image": Slot("converter"),
        "layout": Slot("converter"),
        "text": Slot("converter"),
        "pairing": Slot(TextPairing),
        "hasher": Slot("hasher", required=True),
        "reranker": Slot("reranker"),
        "search": Slot(Ranker),
    }

    coded: Vocabulary
    vocabulary: Vocabulary
    classes: list[str]

    @classmethod
    def misfit(cls, steps: Mapping[str, ComponentSpec]) -> tuple[str, str] | None:
        for step in ("image", "layout", "text"):
            reads = getattr(steps[step].cls, "reads", step) if step in steps else step
            if reads != step:
                return step, f"{steps[step].name!r} converts {reads} queries, not {step}"
        for step in ("image", "layout", "text", "reranker"):
            if step in steps and "featurizer" in steps:
                return step, "needs layouts, and a `featurizer` gives none; set one to null"
        if "quantizer" in steps and "featurizer" not in steps:
            return "quantizer", "needs a `featurizer`"
        if not {"image", "featurizer", "layout"} & steps.keys():
            return "hasher", "needs an `image` converter, a `featurizer` or a `layout` converter"
        if (distance := getattr(steps["hasher"].cls, "distance", "hamming")) not in DISTANCES:
            return "hasher", unknown("distance", distance, DISTANCES)
        return None

    @property
    def views(self) -> list[str]:
        """The forms of query that it answers, starting with the form of the photos themselves."""
        forms = {"image": ("image", "featurizer"), "layout": ("layout",), "text": ("text",)}
        return [view for view, steps in forms.items() if any(step in self.steps for step in steps)]

    @property
    def distance(self) -> str:
        return getattr(self.steps["hasher"], "distance", "hamming")

    @property
    def decodes_text(self) -> bool:
        return "text" in self.steps and self.steps["search"].decodes(self.distance)

    def fit(self, data: SceneSet) -> Self:
        fit_all(self, data)
        self.trained_on = data.description
        return self

    @property
    def encoder(self) -> Encoder:
        return Encoder(self.steps["featurizer"], self.steps.get("quantizer"))

    def vectors(self, layouts: Sequence[Layout]) -> Array:
        """Semantic vectors, one row for each layout."""
        vectors: Array = self.steps["semantic"].vectors(layouts, self.coded)
        if not np.isfinite(vectors).all():
            raise PluginError(f"a converter of {self.spec.name!r} gave masks that are not finite")
        return vectors

    def as_seen(self, layouts: Sequence[Layout]) -> Seen:
        parts = parallel_map(lambda rows: self.vectors(layouts[rows]), batches(len(layouts), 64))
        return Seen(np.concatenate(parts), layouts)

    def _require(self, view: str) -> None:
        if view not in self.views:
            raise ConfigError(
                f"the pipeline {self.spec.name!r} has no `{view}` step; it takes "
                f"{' and '.join(self.views)} queries"
            )

    def see(self, photos: Sequence[Array], label: str | None = None) -> Seen:
        """Segment or describe uint8 RGB photos."""
        self._require("image")
        if "featurizer" in self.steps:
            return Seen(self.encoder.encode(photos, label), None)
        convert = self.steps["image"].convert
        numbers = range(len(photos))
        return self.as_seen(
            parallel_map(lambda n: convert(photos[n])[0].compact(), numbers, label=label)
        )

    def see_scenes(self, scenes: Sequence[Scene]) -> Seen:
        return self.see(Photos(scenes), f"Reading photos for {self.spec.name}")

    def see_layouts(self, layouts: Sequence[Layout]) -> Seen:
        self._require("layout")
        return self.as_seen([self.steps["layout"].convert(one)[0].compact() for one in layouts])

    def records(self, seen: Seen) -> tuple[Array, Array]:
        """The records and doubts of photos."""
        if "reranker" not in self.steps or seen.layouts is None:
            nothing = np.empty((len(seen.vectors), 0), np.uint8)
            return nothing, nothing
        reranker = self.steps["reranker"]
        described = parallel_map(reranker.describe, seen.layouts)
        records, holdings = map(np.stack, zip(*described, strict=True))
        if records.dtype != np.uint8 or records.shape[1] > MAX_RECORD_BYTES:
            raise PluginError(f"{reranker!r} must describe a photo in at most 1,024 uint8")
        return records, as_doubts(holdings)

    def codes(self, seen: Seen) -> Array:
        encode, parts = self.steps["hasher"].encode, batches(len(seen.vectors), 256)
        codes = np.concatenate(
            parallel_map(lambda rows: encode(seen.vectors[rows], self.views[0]), parts)
        )
        if codes.dtype != np.uint8 or codes.ndim != 2 or len(codes) != len(seen.vectors):
            raise PluginError(f"{self.steps['hasher']!r} must give each vector a row of uint8")
        return codes

    def entries(self, seen: Seen) -> Entries:
        return Entries(self.codes(seen), *self.records(seen))

    def image_queries(self, seen: Seen) -> list[Query]:
        """A photo asks for its objects in their places, and not for the colours that it shows."""
        layouts: list[Layout | None] = [None] * len(seen.vectors)
        if seen.layouts is not None:
            layouts = [Layout(self.coded, one.masks[: len(self.coded)]) for one in seen.layouts]
        return [Query("image", v[None], one) for v, one in zip(seen.vectors, layouts, strict=True)]

    def layout_query(self, layout: Layout) -> Query:
        asked = np.flatnonzero(layout.object_masks.any(axis=(1, 2)) & layout.is_partial)
        return Query("layout", self.see_layouts([layout]).vectors, layout, asked.tolist())

    def parse(self, text: str) -> TextQuery:
        self._require("text")
        query: TextQuery = self.steps["text"].parse(text, self.vocabulary)
        return query

    def text_query(self, text: TextQuery) -> Query:
        objects = sorted({self.vocabulary.objects.index(thing.object) for thing in text.things})
        vectors = self.vectors(self.steps["text"].convert(text))
        masks = self.steps["semantic"].masks(vectors, self.coded).mean(axis=0)
        return Query("text", vectors, text, objects, masks)

    def rank(
        self, queries: Sequence[Query], photos: Collection, top: int, codes_only: bool = False
    ) -> list[tuple[Array, Array]]:
        """The ids and scores of the best photos for each query."""
        ranker: Ranker = self.steps["search"]
        reranker = None if codes_only else self.steps.get("reranker")
        return ranker.rank(queries, photos, self.steps["hasher"], reranker, top)

    def get_state(self) -> dict[str, Any]:
        names = {"coded": attrs.asdict(self.coded), "all": attrs.asdict(self.vocabulary)}
        return super().get_state() | {"names": names | {"classes": self.classes}}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state(state)
        names = state["names"]
        self.coded, self.vocabulary = Vocabulary(**names["coded"]), Vocabulary(**names["all"])
        self.classes = names["classes"]
