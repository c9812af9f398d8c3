"""photo, layout or text → layouts → semantic vectors (Siddiquie 2014, section 3)."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from sketchseek import (
    LAYOUT_SIZE,
    MAX_RECORD_BYTES,
    Array,
    Collection,
    Column,
    Explanation,
    Hit,
    InputError,
    LabelMap,
    Layout,
    PluginError,
    Query,
    Records,
    Region,
    Request,
    TextQuery,
    Vocabulary,
    component,
    nearest,
    parallel_map,
)

from ... import citations
from .decoding import CodeDecoder
from .fitting import Packed, SemanticSteps
lazy from ...layouts.outlines import outlined, text_regions
lazy from ...layouts.shape import shape_similarity

# Steps of the column "surprisals" for each factor of e in probability.
_SURPRISAL_STEPS = 30


@component
class SemanticVectors(SemanticSteps):
    """Masks of objects and attributes, from a photo, a layout or a text (Siddiquie 2014).

    With a reranker it keeps two columns: "records" are the reranker's, and "surprisals" the scaled
    negative log of the probability that the photo holds each object. With no ``image`` converter,
    experiments search the true label maps.
    """

    citation = citations.SIDDIQUIE

    @property
    def forms(self) -> Sequence[str]:
        return [*self.views, *["sketch"] * ("text" in self.steps)]

    @property
    def item_forms(self) -> Sequence[str]:
        return self.views[:1]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.vocabulary_

    @property
    def classes(self) -> Sequence[str]:
        return self.classes_

    @cached_property
    def columns(self) -> Mapping[str, Column]:
        if "reranker" not in self.steps:
            return {}
        masks = np.zeros((len(self.vocabulary_), LAYOUT_SIZE, LAYOUT_SIZE), np.float16)
        record, presences = self.steps["reranker"].describe(Layout(self.vocabulary_, masks))
        return {"surprisals": Column(len(presences), "bytes"), "records": Column(len(record))}

    def encode(self, items: Sequence[Any], view: str = "image") -> Packed:
        def layout_of(number: int) -> Layout:
            if view == "layout":
                return self.converted(items[number].layout(self.coded_).compact())
            found: Layout = self.steps["image"].convert(items[number])[0]
            return found.compact()

        return Layout.pack(parallel_map(layout_of, range(len(items))))

    def segmentations(self, features: Packed) -> Sequence[Layout] | None:
        return Layout.unpack(features) if "image" in self.steps else None

    def records(self, features: Packed) -> Records:
        if (reranker := self.steps.get("reranker")) is None:
            return {}
        described = parallel_map(reranker.describe, Layout.unpack(features))
        records, presences = map(np.stack, zip(*described, strict=True))
        if records.dtype != np.uint8 or records.shape[1] > MAX_RECORD_BYTES:
            raise PluginError(f"{reranker!r} must describe a photo in at most 1,024 uint8")
        steps = -_SURPRISAL_STEPS * np.log(np.clip(presences, 1e-9, 1, dtype=np.float64))
        return {"surprisals": np.minimum(np.rint(steps), 255).astype(np.uint8), "records": records}

    # A query's meaning is a TextQuery or a Layout, which is what rerankers take.

    def example_queries(self, features: Packed, view: str = "image") -> list[Query]:
        """A photo asks for its objects in their places, and not for the colours that it shows."""
        pairs = zip(self.vectors(features), Layout.unpack(features), strict=True)
        return [
            Query(view, vector[None], Layout(self.coded_, layout.masks[: len(self.coded_)]))
            for vector, layout in pairs
        ]

    def encode_query(self, request: Request) -> Query:
        if request.text is not None:
            return self._text_query(self.parse(request.text))
        if request.layout is not None:
            return self._layout_query(request.layout)
        if request.form == "sketch":
            return self._sketch_query(request)
        return super().encode_query(request)

    def parse(self, text: str) -> TextQuery:
        query: TextQuery = self.steps["text"].parse(text, self.vocabulary_)
        return query

    def _text_query(self, text: TextQuery, source: str = "") -> Query:
        notes = [
            f"The model does not know {one.word!r}, so it searched for {one.object!r}."
            for one in text.substitutions
        ]
        vectors = self.layout_vectors(self.steps["text"].convert(text))
        return Query("text", vectors, text, f"{source}{text}", notes)

    def _layout_query(self, given: Sequence[Region] | LabelMap | Layout) -> Query:
        names, notes = self.vocabulary_, []
        if isinstance(given, LabelMap):
            layout = given.layout(names).compact()
            if strangers := sorted(given.objects() - set(names.objects)):
                notes.append(f"The model does not know {', '.join(strangers)}; left unlabelled.")
        elif not isinstance(given, Layout):
            layout = Layout.from_regions(given, names)
        elif (layout := given).vocabulary not in (names, self.coded_):
            raise InputError("the layout must use the vocabulary of the index's model")
        return Query("layout", self.layout_vectors([self.converted(layout)]), layout, notes=notes)

    def _sketch_query(self, request: Request) -> Query:
        """Search for the sketch's category (Eitz 2012, 8.2)."""
        labels, doubt = [request.category or ""], None
        if request.category is None:
            assert request.recognizer is not None
            recognizer = request.recognizer()
            [answer] = recognizer.recognize(request.sketch, top=len(recognizer.categories))
            labels, doubt = [prediction.label for prediction in answer.predictions], answer.doubt
        if text := self._as_object(labels[0]):
            query = self._text_query(text, f"a sketch of {labels[0]}: ")
            doubts = [f"The recogniser says: {doubt}."] * bool(doubt)
            return attrs.evolve(query, notes=[*doubts, *query.notes])
        if request.category is not None:
            raise InputError(f"the photo model has no object for {request.category!r}")
        closest = next(filter(None, map(self._as_object, labels)), None)
        name = closest or nearest(labels[0], self.vocabulary_.objects)[0]
        raise InputError(
            f"the sketch looks like {labels[0]!r}, and the photo model has no such object. "
            f"The closest that it has is {str(name)!r}."
        )

    def _as_object(self, category: str) -> TextQuery | None:
        with suppress(InputError):
            text = self.parse(category)
            if len(set(text.things)) == 1:
                return TextQuery(text.things[:1], substitutions=text.substitutions)
        return None

    def object_for(self, category: str) -> str | None:
        text = self._as_object(category) if "text" in self.steps else None
        return text.things[0].object if text else None

    def _decoder(self, query: Query) -> CodeDecoder | None:
        search = self.steps["search"]
        return search.decoder if query.view == "text" and search.layouts == "decoded" else None

    def _mean_masks(self, query: Query) -> Array:
        return np.asarray(self.steps["semantic"].masks(query.vectors, self.coded_).mean(axis=0))

    def probes(self, query: Query, hashed: Callable[[Array], Array]) -> Array:
        if decoder := self._decoder(query):
            return decoder.probe(self.steps["hasher"], self._mean_masks(query))[None]
        is_each = self.steps["search"].layouts == "nearest"
        return hashed(query.vectors if is_each else query.vectors.mean(axis=0)[None])

    def candidates(self, query: Query, photos: Collection, count: int) -> Array:
        """The photos that are likeliest to hold what a text or painted regions name."""
        asked = query.meaning
        if isinstance(asked, TextQuery):
            objects = sorted({self.vocabulary_.objects.index(one.object) for one in asked.things})
        else:
            objects = np.flatnonzero(
                asked.object_masks.any(axis=(1, 2)) & asked.is_partial
            ).tolist()
        if objects and "reranker" in self.steps:
            return photos.least("surprisals", objects, count)
        return super().candidates(query, photos, count)

    def scorer(self, query: Query, codes_only: bool) -> Callable[[Records], Array] | None:
        if "reranker" in self.steps and not codes_only:
            return lambda records: self.steps["reranker"].score(query.meaning, records["records"])
        if decoder := self._decoder(query):
            asked = self.steps["hasher"], query.meaning, self.coded_, self._mean_masks(query)
            return lambda records: decoder.chances(*asked, records["codes"])
        return None

    def explain(self, query: Query, records: Records) -> list[Explanation]:
        if "reranker" in self.steps:
            found = self.steps["reranker"].explain(query.meaning, records["records"])
        else:
            found = super().explain(query, records)
        # Finding a bird does not show that it is a penguin.
        stand_ins = query.meaning.substitutions if isinstance(query.meaning, TextQuery) else ()
        unchecked = [one.word for one in stand_ins if not one.is_instance]
        return [attrs.evolve(one, missing=(*one.missing, *unchecked)) for one in found]

    def notes(self, query: Query, codes_only: bool) -> Sequence[str]:
        if isinstance(asked := query.meaning, TextQuery):
            named = {attribute for thing in asked.things for attribute in thing.attributes}
        else:
            masks = zip(asked.vocabulary.attributes, asked.attribute_masks, strict=True)
            named = {attribute for attribute, mask in masks if mask.any()}
        unused = ", ".join(sorted(named - set(self.coded_.attributes)))
        if not unused or (not codes_only and "reranker" in self.steps):
            return query.notes
        return [
            *query.notes,
            f"This model's codes do not hold {unused}, so the order ignores that.",
        ]

    def shape_scores(self, request: Request, hits: Sequence[Hit]) -> Sequence[float]:
        assert request.sketch is not None and request.recognizer is not None
        sketch, recognizer = request.sketch, request.recognizer()

        def score(hit: Hit) -> float:
            box = hit.matches[0].box if hit.matches else (0, 0, 1, 1)
            # Photos that hold the object stay ahead of those that may not.
            is_held = bool(hit.matches) or not hit.partial
            return (shape_similarity(recognizer, sketch, hit.path, box) + is_held) / 2

        return parallel_map(score, hits)

    def regions(self, query: Query, count: int) -> list[list[Region]]:
        if isinstance(query.meaning, TextQuery):
            return text_regions(self.steps["text"], query.meaning, count)
        return [outlined(query.meaning)]
