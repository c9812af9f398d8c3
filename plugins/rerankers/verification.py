"""Verification of a shortlist against each photo's regions."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from sketchseek import (
    Array,
    Examples,
    Explanation,
    Layout,
    Match,
    Relation,
    Reranker,
    Share,
    TextQuery,
    Thing,
    Vocabulary,
    component,
)

from ..layouts.regions import PRESENT_AREA, find_regions
from ..layouts.relations import gap_for, relation_margin
from .assignment import ABSENT, assign
from .evidence import Evidence
from .record import MAP_SIDE, REGIONS, coarse, compare_maps, confidences_of, pack, shares_of, unpack

# A region has an attribute fully from this share on: a red car also has windows and wheels.
_FULL_SHARE = 0.45
_WRONG_ATTRIBUTE = 0.02
_MAX_READINGS = 16
_LEAST_PAINTED = 0.001
# From these on, an explanation calls a region found and an attribute shown.
_LIKELY, _SHOWS = 0.35, 0.4


@component
class Verification(Reranker):
    """Checks objects, counts, attributes and relations on segmented regions (Siddiquie 2014, 4.4).

    For text, a score is the geometric mean over the query's things of the best product of region
    confidences, attribute shares and relation margins. For an image or a label map, it falls with
    the squared distance between coarse maps. Painted regions are each looked for in their place.

    Parameters
    ----------
    caution : float
        0 takes a photo's predicted maps as its true ones. 1 uses the expected distance, which puts
        uncertain photos further from everything.
    """

    caution: Share = 0.5

    def fit(self, examples: Examples, predicted: Sequence[Layout]) -> Self:
        self.check_params()
        self.vocabulary_, self.mapped_ = predicted[0].vocabulary, len(examples.vocabulary)
        self.evidence_ = Evidence.fit(examples.layouts, predicted)
        return self

    def describe(self, layout: Layout) -> tuple[Array, Array]:
        regions, confidences, presences = self.evidence_.weigh(layout)
        return pack(regions, confidences, layout.masks[: self.mapped_]), presences

    def score(self, query: TextQuery | Layout, records: Array) -> Array:
        photos = unpack(records)
        if isinstance(query, TextQuery):
            return np.asarray(self._assign(query, photos["regions"])[0] ** (1 / len(query.things)))
        wanted = coarse(query.masks[: self.mapped_])
        if query.is_partial:
            return self._score_painted(query, wanted, photos)
        product, energy, mass = compare_maps(photos["maps"], wanted)
        own = np.sum(wanted**2) / MAP_SIDE**2
        distances = np.maximum(own - 2 * product + energy + self.caution * (mass - energy), 0)
        scores = np.exp(-distances)
        # Attributes that came with no training are in the regions only, and not in the maps.
        if query.masks[self.mapped_ :].any():
            for thing, fits in self._placed(query, photos["regions"]):
                if thing.attributes:
                    scores *= np.maximum(fits.max(axis=1), ABSENT) ** 0.5
        return np.asarray(scores)

    def _score_painted(self, query: Layout, wanted: Array, photos: Array) -> Array:
        """Each region counts the same whatever its size, and the rest of the photo not at all."""
        areas = wanted.mean(axis=1, keepdims=True)
        weights = wanted / (np.maximum(areas, 1e-9) * max(np.count_nonzero(areas), 1))
        covered = np.minimum(compare_maps(photos["maps"], weights.astype(np.float32))[0], 1)
        fits = [own.max(axis=1) for _, own in self._placed(query, photos["regions"])]
        found = np.exp(np.log(np.maximum(fits, ABSENT)).mean(axis=0)) if fits else 1
        return np.asarray(found * (1 + 2 * covered) / 3)

    def explain(self, query: TextQuery | Layout, records: Array) -> list[Explanation]:
        regions = unpack(records)["regions"]
        if isinstance(query, TextQuery):
            things, chosen = query.things, self._assign(query, regions)[1]
        else:
            placed = self._placed(query, regions)
            things = tuple(thing for thing, _ in placed)
            best = [np.where(fits.max(axis=1) > 0.1, fits.argmax(axis=1), -1) for _, fits in placed]
            chosen = np.array(best, int).reshape(len(things), len(regions)).T
        picked = np.take_along_axis(regions, chosen, axis=1)
        shown = {a: (self._has(picked, a) >= _SHOWS).tolist() for t in things for a in t.attributes}
        places, confidences = picked["place"] / 255, confidences_of(picked).round(3).tolist()
        boxes = places[..., :4].round(3).tolist()
        broken = (
            _broken_relations(query, places, chosen >= 0) if isinstance(query, TextQuery) else None
        )
        explanations = []
        for photo, slots in enumerate(chosen.tolist()):
            matches, missing = [], []
            for number, (thing, slot) in enumerate(zip(things, slots, strict=True)):
                having = tuple(a for a in thing.attributes if shown[a][photo][number])
                confidence = confidences[photo][number]
                if slot >= 0 and confidence >= _LIKELY:
                    matches.append(
                        Match(thing.object, having, tuple(boxes[photo][number]), confidence)
                    )
                if slot < 0 or confidence < _LIKELY or having != thing.attributes:
                    missing.append(str(thing))
            explanations.append(
                Explanation(tuple(matches), (*missing, *(broken[photo] if broken else ())))
            )
        return explanations

    def _has(self, regions: Array, attribute: str) -> Array:
        shares = shares_of(regions, self.vocabulary_.attributes.index(attribute))
        return np.asarray(np.maximum(np.minimum(shares / _FULL_SHARE, 1) ** 1.5, _WRONG_ATTRIBUTE))

    def _fits(self, thing: Thing, regions: Array) -> Array:
        """How well each region of each photo would do as the thing."""
        is_one = regions["object"] == self.vocabulary_.objects.index(thing.object)
        candidates, fits = regions[is_one], np.zeros(regions.shape)
        having = [self._has(candidates, attribute) for attribute in thing.attributes]
        fits[is_one] = np.prod([confidences_of(candidates), *having], axis=0)
        # Any region of the right object is better than none.
        return np.asarray(np.where(fits > 0, np.maximum(fits, 1.01 * ABSENT), 0))

    def _assign(self, query: TextQuery, regions: Array) -> tuple[Array, Array]:
        by_thing = {thing: self._fits(thing, regions) for thing in set(query.things)}
        fits, places = (
            np.stack([by_thing[thing] for thing in query.things], 1),
            regions["place"] / 255,
        )
        tables = (
            np.array([(r.kind, r.first, r.second) for r in reading], np.int64).reshape(-1, 3)
            for reading in query.readings()[:_MAX_READINGS]
        )
        scores, chosen = map(
            np.array, zip(*(assign(fits, places, t, gap_for(query)) for t in tables), strict=True)
        )
        return scores.max(axis=0), chosen[scores.argmax(axis=0), np.arange(len(regions))]

    def _placed(self, query: Layout, regions: Array) -> list[tuple[Thing, Array]]:
        """Each region of a layout as a thing, with how well the photos' regions fit it there."""
        least = _LEAST_PAINTED if query.is_partial else PRESENT_AREA
        wanted, names, placed = find_regions(query, 0.5, least), query.vocabulary, []
        wanted = wanted.subset(np.sort(np.argsort(-wanted.areas, kind="stable")[:REGIONS]))
        for index, place, shares in zip(
            wanted.objects, wanted.places, wanted.attributes, strict=True
        ):
            attributes = tuple(
                a for a, share in zip(names.attributes, shares, strict=True) if share > 0.5
            )
            thing = Thing(names.objects[index], attributes)
            apart = np.sum((regions["place"][..., 4:] / 255 - place[4:]) ** 2, axis=-1)
            placed.append((thing, self._fits(thing, regions) * np.exp(-apart / 0.08)))
        return placed

    def get_state(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary_.plain(),
            "mapped": self.mapped_,
            "evidence": self.evidence_.state(),
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.vocabulary_, self.mapped_ = Vocabulary(**state["vocabulary"]), state["mapped"]
        self.evidence_ = Evidence(**state["evidence"])


def _broken_relations(query: TextQuery, places: Array, found: Array) -> list[list[str]]:
    """For each photo, the relations that fail between its found things, read most kindly."""
    readings, gap = query.readings(), gap_for(query)

    def broken(reading: Sequence[Relation], photo: int) -> list[str]:
        return [
            query.wording(r)
            for r in reading
            if found[photo, r.first]
            and found[photo, r.second]
            and relation_margin(int(r.kind), places[photo, r.first], places[photo, r.second], gap)
            < 0
        ]

    return [min((broken(r, photo) for r in readings), key=len) for photo in range(len(places))]
