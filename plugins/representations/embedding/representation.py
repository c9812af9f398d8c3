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
    InputError,
    ItemSet,
    Phase,
    Query,
    Records,
    Representation,
    Request,
    component,
    parallel_map,
)

from .asking import Asker
from .boxes import best_boxes, colour_levels
from .calibrator import Calibrator
from .drawn import Drawn, SketchScore
from .evidence import Evidence
from .meanings import Both, Example, Judgement, Meaning
from .nouns import Nouns
from .photo_records import PhotoRecords
from .pose import Pose
from .region_records import Features, RegionRecords
from .sketch_map import SketchMap, spoken
from .summaries import Summaries

# So many of the nearest codes are looked through for photos that plainly show a sketch's subject.
_EXAMPLES = 200


@component
class Embedding(Representation):
    """Any text, photo, layout or sketch, through an ``encoder`` and optionally a ``detector``.

    With neither a detector nor a hasher it is the encoder alone: it needs no fitting, and ranks by
    the cosine. Otherwise it is fitted on photos with boxes and captions, and scores a shortlist
    with the probability of a match, from the columns "photo", "regions" and "pose".
    """

    slots: ClassVar[Mapping[str, str | type]] = {
        "encoder": "encoder",
        "detector": "detector",
        "nouns": Nouns,
        "summary": Summaries,
        "photo": PhotoRecords,
        "regions": RegionRecords,
        "calibrator": Calibrator,
        "sketch": SketchMap,
        "pose": Pose,
        "sketch_score": SketchScore,
    }

    @property
    def forms(self) -> Sequence[str]:
        return (
            "text",
            "image",
            "layout",
            *["sketch"] * (self._has_pose or not self._is_calibrated),
        )

    @property
    def forms_with_text(self) -> Sequence[str]:
        return [form for form in self.forms if form != "text"] * self._is_calibrated

    @property
    def takes_sketch_regions(self) -> bool:
        return self._has_pose

    @property
    def _has_pose(self) -> bool:
        return self._is_calibrated and self.steps["sketch"].dataset is not None

    @property
    def _has_regions(self) -> bool:
        return "detector" in self.steps

    @property
    def _is_calibrated(self) -> bool:
        return self._has_regions or "hasher" in self.steps

    @property
    def columns(self) -> Mapping[str, Column]:
        names = ["photo"] * self._is_calibrated + ["regions"] * self._has_regions
        names += ["pose"] * self._has_pose
        return {name: Column(self.steps[name].width) for name in names}

    def conflict(self) -> tuple[str, str] | None:
        return None if "encoder" in self.steps else ("representation", "needs an `encoder`")

    # Fitting.

    def phases(self) -> Sequence[Phase]:
        encoded, mapped = ["noun-vectors", "training-photos"], ["sketch-map"] * self._has_pose
        phases = [
            Phase("noun-vectors", "fit_nouns", ["encoder", "detector", "nouns"]),
            *[Phase(name, "fit_sketch_map", ["encoder", "sketch", "pose"]) for name in mapped],
            Phase("training-photos", "encode_training", ["regions.count"], [encoded[0], *mapped]),
            Phase(
                "records", "fit_records", ["photo", "regions", *["pose"] * self._has_pose], encoded
            ),
            Phase("views", "fit_summaries", ["summary"], encoded),
            Phase("calibration", "fit_calibrator", ["calibrator"], [*encoded, "records", "views"]),
        ]
        return phases * self._is_calibrated

    def encoding_needs(self) -> Sequence[str]:
        boxes = ["detector", "regions.count", "noun-vectors"] * self._has_regions
        return ["encoder", *boxes, *["sketch-map"] * self._has_pose]

    def fit_nouns(self, training: ItemSet) -> None:
        _labels(training)  # before any slow work
        self.steps["nouns"].fit(self.steps["encoder"], self.steps.get("detector"))

    def fit_sketch_map(self, _: ItemSet) -> None:
        self.steps["sketch"].fit(self.steps["encoder"], self.steps["pose"])

    def encode_training(self, training: ItemSet, *_: None) -> Features:
        return self.encode(training.subset(training.having("image")).read("image"))

    def fit_records(self, training: ItemSet, _: None, features: Features) -> None:
        self.steps["photo"].fit(features["vector"])
        if self._has_regions:
            self.steps["regions"].fit(features, self.steps["nouns"])
        if self._has_pose:
            self.steps["pose"].fit_photos(features["pose"])

    def fit_calibrator(self, training: ItemSet, _: None, features: Features, *__: Any) -> None:
        evidence, asker = Evidence(self.steps, self.records(features)), Asker(self.steps, True)
        self.steps["calibrator"].fit(evidence, asker, *_labels(training))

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
        encoder, pose = self.steps["encoder"], self.steps["pose"]

        def see(boxes: Array | None) -> tuple[Array, Features]:
            seen = encoder.encode_image(photo, boxes, [pose.layer] * self._has_pose)
            posed = {"pose": pose.of_photo(seen.patches[0])} if self._has_pose else {}
            return seen.regions, {"vector": seen.vector, **posed}

        if not self._has_regions:
            return see(None)[1]
        found = self.steps["detector"].detect(photo)
        kept = best_boxes(found, self.steps["nouns"], self.steps["regions"].count)
        regions, whole = see(found.boxes[kept])
        return {
            **whole,
            "boxes": found.boxes[kept],
            "encoded": regions.astype(np.float16),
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
        if self._has_pose:
            records["pose"] = self.steps["pose"].pack(features["pose"])
        return records

    # Queries. Each has a Meaning, which judges the records of a shortlist.

    def example_queries(self, features: Features, view: str = "image") -> list[Query]:
        pairs = zip(self.vectors(features), features["vector"], strict=True)
        return [Query("image", vector[None], Example(whole)) for vector, whole in pairs]

    def encode_query(self, request: Request) -> Query:
        asker = Asker(self.steps, self._is_calibrated, request.recognizer)
        match request.form:
            case "text":
                return asker.text_query(str(request.text))
            case "layout":
                query = asker.layout_query(request.layout)
            case "sketch":
                query = asker.sketch_query(request)
            case _:
                query = super().encode_query(request)
        return query if request.text is None else asker.with_text(query, request)

    def object_for(self, category: str) -> str | None:
        return spoken(category)

    # Ranking.

    def refine(self, query: Query, nearest: Callable[[int], Records]) -> Query:
        meaning = query.meaning
        drawn = meaning.main if isinstance(meaning, Both) else meaning
        if not isinstance(drawn, Drawn) or not drawn.selects:
            return query
        drawn = drawn.fed_back(Evidence(self.steps, nearest(_EXAMPLES)))
        meaning = attrs.evolve(meaning, main=drawn) if isinstance(meaning, Both) else drawn
        return attrs.evolve(query, meaning=meaning)

    def scorer(self, query: Query, codes_only: bool) -> Callable[[Records], Array] | None:
        return partial(self.score, query) if self._is_calibrated and not codes_only else None

    def score(self, query: Query, records: Records) -> Array:
        return self._judged(query.meaning, records).scores

    def explain(self, query: Query, records: Records) -> list[Explanation]:
        if not self._is_calibrated:
            return super().explain(query, records)
        return list(self._judged(query.meaning, records).explanations())

    def _judged(self, meaning: Meaning, records: Records) -> Judgement:
        return meaning.judge(Evidence(self.steps, records))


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
