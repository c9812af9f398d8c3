"""Photos and queries in the space of a pretrained image-text encoder, with or without regions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import attrs
import numpy as np

from sketchseek import (
    Array,
    Column,
    Explanation,
    Hit,
    InputError,
    ItemSet,
    Phase,
    Query,
    Records,
    Region,
    Representation,
    Request,
    component,
    parallel_map,
)

from ...networks.base import unit
from ...parsers.open_grammar import read
from ...parsers.wanted import Reading, Wanted, with_article
from .boxes import best_boxes, colour_levels
from .calibrator import Calibrator
from .evidence import Evidence
from .judging import Meaning, Verdicts
from .nouns import Nouns, Phrase
from .photo_records import PhotoRecords
from .region_records import Features, RegionRecords
from .summaries import Summaries
lazy from ...layouts.shape import shape_similarity

MAX_CHARACTERS, MAX_REGIONS = 1000, 16


@component
class Embedding(Representation):
    """Any text, photo or layout, through an ``encoder`` and optionally a ``detector``.

    With neither a detector nor a hasher it is the encoder alone: it needs no fitting, and ranks by
    the cosine. Otherwise it is fitted on photos with boxes and captions, and scores a shortlist
    with the probability of a match, from the columns "photo" and "regions".
    """

    slots: ClassVar[Mapping[str, str | type]] = {
        "encoder": "encoder",
        "detector": "detector",
        "nouns": Nouns,
        "summary": Summaries,
        "photo": PhotoRecords,
        "regions": RegionRecords,
        "calibrator": Calibrator,
    }

    @property
    def forms(self) -> Sequence[str]:
        return ("text", "image", "layout", "sketch")

    @property
    def _has_regions(self) -> bool:
        return "detector" in self.steps

    @property
    def _is_calibrated(self) -> bool:
        return self._has_regions or "hasher" in self.steps

    @property
    def columns(self) -> Mapping[str, Column]:
        names = ["photo"] * self._is_calibrated + ["regions"] * self._has_regions
        return {name: Column(self.steps[name].width) for name in names}

    def conflict(self) -> tuple[str, str] | None:
        return None if "encoder" in self.steps else ("representation", "needs an `encoder`")

    # Fitting.

    def phases(self) -> Sequence[Phase]:
        encoded = ["noun-vectors", "training-photos"]
        phases = [
            Phase("noun-vectors", "fit_nouns", ["encoder", "detector", "nouns"]),
            Phase("training-photos", "encode_training", ["regions.count"], encoded[:1]),
            Phase("records", "fit_records", ["photo", "regions"], encoded),
            Phase("views", "fit_summaries", ["summary"], encoded),
            Phase("calibration", "fit_calibrator", ["calibrator"], [*encoded, "records", "views"]),
        ]
        return phases * self._is_calibrated

    def encoding_needs(self) -> Sequence[str]:
        return ["encoder", *["detector", "regions.count", "noun-vectors"] * self._has_regions]

    def fit_nouns(self, training: ItemSet) -> None:
        _labels(training)  # before any slow work
        self.steps["nouns"].fit(self.steps["encoder"], self.steps.get("detector"))

    def encode_training(self, training: ItemSet, _: None) -> Features:
        return self.encode(training.subset(training.having("image")).read("image"))

    def fit_records(self, training: ItemSet, _: None, features: Features) -> None:
        self.steps["photo"].fit(features["vector"])
        if self._has_regions:
            self.steps["regions"].fit(features, self.steps["nouns"])

    def fit_calibrator(self, training: ItemSet, _: None, features: Features, *__: Any) -> None:
        (objects, captions), own = _labels(training), self.steps["calibrator"]
        evidence = Evidence(self.steps, self.records(features))
        phrases = parallel_map(self._phrase, map(with_article, objects))
        own.fit_boxes(evidence, list(zip(phrases, objects.values(), strict=True)))
        own.fit_priors(self.steps["summary"].usual_, phrases)
        own.fit_scenery(evidence, self.steps["nouns"], captions, self._phrase)
        photos = [n for n, texts in enumerate(captions) if texts][: own.captions]
        meanings = parallel_map(
            lambda n: self._meaning(read(captions[n][0])), photos, label="Encoding captions"
        )
        own.fit_sentences(evidence, dict(zip(photos, meanings, strict=True)))

    def fit_summaries(self, _: ItemSet, __: None, features: Features) -> Features:
        self.steps["summary"].fit(features, self.steps["nouns"])
        return {"image": self.vectors(features)}

    # Photos.

    def encode(self, items: Sequence[Any], view: str = "image") -> Features:
        for key in self.steps.keys() & {"encoder", "detector"}:
            self.steps[key].fetch()
        rows = parallel_map(lambda number: self._features_of(items[number]), range(len(items)))
        return {name: np.stack([row[name] for row in rows]) for name in rows[0]}

    def _features_of(self, photo: Array) -> Features:
        if not self._has_regions:
            return {"vector": self.steps["encoder"].encode_image(photo).vector}
        found = self.steps["detector"].detect(photo)
        kept = best_boxes(found, self.steps["nouns"], self.steps["regions"].count)
        seen = self.steps["encoder"].encode_image(photo, found.boxes[kept])
        return {
            "vector": seen.vector,
            "boxes": found.boxes[kept],
            "encoded": seen.regions.astype(np.float16),
            "detected": found.vectors[kept].astype(np.float16),
            "offsets": found.offsets[kept],
            "colours": colour_levels(photo, found.boxes[kept]),
        }

    def vectors(self, features: Features) -> Array:
        if not self._is_calibrated:
            return features["vector"]
        return np.asarray(self.steps["summary"].of_photos(features, self.steps["nouns"]))

    def records(self, features: Features) -> Records:
        if not self._is_calibrated:
            return {}
        photo, nouns = self.steps["photo"], self.steps["nouns"]
        records = {"photo": photo.pack(features["vector"], nouns)}
        if self._has_regions:
            wholes, _ = photo.unpack(records["photo"])
            records["regions"] = self.steps["regions"].pack(features, wholes, nouns)
        return records

    # A query's meaning is a Meaning, or the encoder's vector of an example photo.

    def example_queries(self, features: Features, view: str = "image") -> list[Query]:
        pairs = zip(self.vectors(features), features["vector"], strict=True)
        return [Query("image", vector[None], whole) for vector, whole in pairs]

    def encode_query(self, request: Request) -> Query:
        if request.form == "image":
            return super().encode_query(request)
        if request.form == "layout":
            return self._query(
                "layout", _layout_reading(request.layout, self.steps["regions"].count)
            )
        if request.form == "sketch":
            name = request.category or _category(request)
            phrase = with_article(str(self.object_for(name)))
            query = self._query("text", Reading(phrase, (Wanted((phrase,)),)))
            return attrs.evolve(query, understood=f"a sketch of {name}")
        text = str(request.text)
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
        if not text.strip():
            raise InputError("the query is empty")
        return self._query("text", read(text) if self._is_calibrated else Reading(text))

    def object_for(self, category: str) -> str | None:
        return category.replace("_", " ").lower()

    def _phrase(self, text: str) -> Phrase:
        nouns: Nouns = self.steps["nouns"]
        return nouns.phrase(text, self.steps["encoder"], self.steps.get("detector"))

    def _meaning(self, reading: Reading) -> Meaning:
        phrases = {text: self._phrase(text) for text in reading.phrases}
        whole = self.steps["encoder"].encode_texts([reading.text])[0] if reading.text else None
        return Meaning(reading, phrases, whole)

    def _query(self, view: str, reading: Reading) -> Query:
        if not self._is_calibrated:
            text = reading.text or " and ".join(reading.phrases)
            return Query(view, self.steps["encoder"].encode_texts([text]), understood=text)
        is_laid_out = reading.relations() or any(
            thing.place or thing.box or thing.is_exact or thing.count > 1
            for thing in reading.things
        )
        notes = ["This model has no regions, so the order ignores counts, places and relations."]
        notes *= bool(is_laid_out) and not self._has_regions
        meaning = self._meaning(reading)
        understood = str(reading)
        if reading.is_sentence and reading.text:
            is_whole = reading.text.endswith(understood)
            understood = reading.text if is_whole else f"{reading.text} ({understood})"
        vectors = self.steps["summary"].of_query(meaning, self.steps["nouns"])
        return Query(view, vectors, meaning, understood, notes)

    # Ranking.

    def scorer(self, query: Query, codes_only: bool) -> Callable[[Records], Array] | None:
        return partial(self.score, query) if self._is_calibrated and not codes_only else None

    def score(self, query: Query, records: Records) -> Array:
        if isinstance(query.meaning, Meaning):
            return self._verdicts(query, records).scores
        photo = self.steps["photo"]
        others = unit(photo.unpack(records["photo"])[0] - photo.mean_)
        return np.asarray(np.clip((1 + others @ unit(query.meaning - photo.mean_)) / 2, 0, 1))

    def explain(self, query: Query, records: Records) -> list[Explanation]:
        if isinstance(query.meaning, Meaning):
            return self._verdicts(query, records).explanations()
        return super().explain(query, records)

    def _verdicts(self, query: Query, records: Records) -> Verdicts:
        return Verdicts(query.meaning, Evidence(self.steps, records), self.steps["calibrator"])

    def shape_scores(self, request: Request, hits: Sequence[Hit]) -> Sequence[float]:
        assert request.sketch is not None and request.recognizer is not None
        sketch, recognizer = request.sketch, request.recognizer()

        def score(hit: Hit) -> float:
            box = hit.matches[0].box if hit.matches else (0, 0, 1, 1)
            return (shape_similarity(recognizer, sketch, hit.path, box) + (not hit.partial)) / 2

        return parallel_map(score, hits)


def _category(request: Request) -> str:
    assert request.recognizer is not None
    [answer] = request.recognizer().recognize(request.sketch, top=1)
    return str(answer.predictions[0].label)


def _layout_reading(regions: Any, boxes: int) -> Reading:
    if not isinstance(regions, Sequence):
        raise InputError("this model has no numbered classes, so a layout must be JSON regions")
    if len(regions) > (limit := min(MAX_REGIONS, boxes)):
        raise InputError(f"the layout has {len(regions)} regions; the limit is {limit}")

    def wanted(region: Region) -> Wanted:
        corners = np.array(region.box or region.polygon, float).reshape(-1, 2)
        words = " ".join([*region.attributes, region.object]).lower().split()
        phrase = with_article(" ".join(words)[:MAX_CHARACTERS])
        return Wanted((phrase,), box=(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()))

    return Reading("", tuple(map(wanted, regions)))


def _labels(training: ItemSet) -> tuple[dict[str, dict[int, Array]], list[list[str]]]:
    """Each object's boxes by the position of their photo, and each photo's captions."""
    photos = training.subset(training.having("image"))
    boxes: dict[str, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for number, layout in enumerate(photos.read("layout") if "layout" in photos.views else ()):
        for region in layout["regions"] if isinstance(layout, Mapping) else ():
            if "box" in region:
                boxes[region["object"]][number].append(region["box"])
    texts: dict[str, list[str]] = defaultdict(list)
    if training.pairs is not None and "text" in training.views:
        for pair, text in zip(training.pairs, training.read("text"), strict=True):
            texts[pair] += [text] if text else []
    captions = [texts[pair] for pair in (() if photos.pairs is None else photos.pairs)]
    if not boxes or sum(map(bool, captions)) < 2:
        raise InputError(
            f"{training.description}: a calibrator is fitted on photos with boxes and captions, as "
            "coco-search has. With `detector: null` and `hasher: null`, nothing needs fitting."
        )
    objects = {name: {n: np.array(b) for n, b in boxes[name].items()} for name in sorted(boxes)}
    return objects, captions
