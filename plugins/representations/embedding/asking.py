"""Turn a text, a layout or a sketch into a query, and join a text to a query of another form."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from sketchseek import InputError, Query, Region, Request, Sketch, naming

from ...networks.base import unit
from ...parsers.open_grammar import read
from ...parsers.wanted import Reading, Wanted, with_article
from .judging import Described
from .meanings import Both, Example
from .nouns import Phrase
lazy from ...parsers.colours import COLOURS

MAX_CHARACTERS, MAX_REGIONS = 1000, 16
_DRAWN = "the sketch"
# How much a text that only denies things steers the shortlist of another form.
_DENIAL = 0.25


@attrs.frozen(eq=False)
class Asker:
    """For one request. With ``is_calibrated`` false, a query is the encoder's vector alone."""

    steps: Mapping[str, Any]
    is_calibrated: bool
    recognizer: Callable[[], Any] | None = None

    def phrase(self, text: str) -> Phrase:
        encoder, detector = self.steps["encoder"], self.steps.get("detector")
        phrase: Phrase = self.steps["nouns"].phrase(text, encoder, detector)
        return phrase

    def described(self, reading: Reading, drawn: Mapping[str, Phrase] = frozendict()) -> Described:
        """``drawn`` has those of its phrases that are sketches."""
        phrases = {text: drawn.get(text) or self.phrase(text) for text in reading.phrases}
        whole = self.steps["encoder"].encode_texts([reading.text])[0] if reading.text else None
        return Described(reading, phrases, whole)

    def text_query(self, text: str) -> Query:
        text = _checked(text)
        return self._query("text", read(text) if self.is_calibrated else Reading(text))

    def layout_query(self, regions: Any) -> Query:
        if not isinstance(regions, Sequence):
            raise InputError("this model has no numbered classes, so a layout must be JSON regions")
        if len(regions) > (limit := min(MAX_REGIONS, self.steps["regions"].count)):
            raise InputError(f"the layout has {len(regions)} regions; the limit is {limit}")
        drawn: dict[str, Phrase] = {}

        def wanted(region: Region, number: int) -> Wanted:
            corners = np.array(region.box or region.polygon, float).reshape(-1, 2)
            words = " ".join([*region.attributes, region.object]).lower().split()
            text = with_article(" ".join(words)[:MAX_CHARACTERS])
            if region.sketch is not None:
                with naming(f"region {number}"):
                    colours = _colours(region.attributes)
                    name, phrase = self.sketch_phrase(region.sketch, region.object or None)
                drawn[text := with_article(f"{colours}sketch {number} ({name})")] = phrase
            box = (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
            return Wanted((text,), box=box)

        things = tuple(wanted(region, number) for number, region in enumerate(regions, 1))
        return self._query("layout", Reading("", things), drawn)

    def sketch_query(self, request: Request) -> Query:
        name = request.category or self._recognised(request.sketch)
        text = with_article(spoken(name))
        query = self._query("text", Reading(text, (Wanted((text,)),)))
        return attrs.evolve(query, understood=f"a sketch of {name}")

    def sketch_phrase(self, sketch: Sketch | None, category: str | None) -> tuple[str, Phrase]:
        """A few words for a sketch, and the sketch as something to look for in boxes."""
        name = spoken(category or self._recognised(sketch))
        return name, self.phrase(with_article(name))

    def _recognised(self, sketch: Sketch | None) -> str:
        assert self.recognizer is not None
        [answer] = self.recognizer().recognize(sketch, top=1)
        return str(answer.predictions[0].label)

    def with_text(self, main: Query, request: Request) -> Query:
        """Beside a sketch, "on the left" and "next to a tree" are about the drawing."""
        text, is_drawn = _checked(str(request.text)), request.form == "sketch"
        reading, drawn = read(text, _DRAWN if is_drawn else None), {}
        if is_drawn and _DRAWN in reading.phrases:
            drawn[_DRAWN] = self.sketch_phrase(request.sketch, request.category)[1]
        own, meaning = self._query("text", reading, drawn), main.meaning
        if isinstance(meaning, Example):
            meaning = attrs.evolve(meaning, selects=True)
        weight = 1 if reading.text or reading.things else _DENIAL
        sums = unit(main.vectors)[:, None] + weight * own.vectors
        return Query(
            main.view,
            unit(sums.reshape(-1, sums.shape[-1])),
            Both(meaning, own.meaning),
            f"{main.understood or 'like the photo'} + {own.understood}",
            list(dict.fromkeys([*main.notes, *own.notes])),
        )

    def _query(
        self, view: str, reading: Reading, drawn: Mapping[str, Phrase] = frozendict()
    ) -> Query:
        if not self.is_calibrated:
            text = reading.text or " and ".join(reading.phrases)
            return Query(view, self.steps["encoder"].encode_texts([text]), understood=text)
        is_laid_out = reading.relations() or any(
            thing.place or thing.box or thing.is_exact or thing.count > 1
            for thing in reading.things
        )
        notes = ["This model has no regions, so the order ignores counts, places and relations."]
        notes *= bool(is_laid_out) and "detector" not in self.steps
        meaning, understood = self.described(reading, drawn), str(reading)
        if reading.is_sentence and reading.text:
            is_whole = reading.text.endswith(understood)
            understood = reading.text if is_whole else f"{reading.text} ({understood})"
        vectors = self.steps["summary"].of_query(meaning, self.steps["nouns"])
        return Query(view, vectors, meaning, understood, notes)


def spoken(category: str) -> str:
    return category.replace("_", " ").lower()[:MAX_CHARACTERS]


def _checked(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if not text.strip():
        raise InputError("the query is empty")
    return text


def _colours(attributes: Sequence[str]) -> str:
    words = [word.strip().lower().replace("gray", "grey") for word in attributes]
    if not set(words) <= set(COLOURS):
        raise InputError(f"the attributes of a sketch must be colours: {', '.join(COLOURS)}")
    return "".join(f"{word} " for word in words)
