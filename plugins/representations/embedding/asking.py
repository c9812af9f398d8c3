"""Turn a text, a layout or a sketch into a query, and join a text to a query of another form."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from sketchseek import Array, InputError, Query, Region, Request, Sketch, naming

from ...networks.base import unit
from ...parsers.open_grammar import read
from ...parsers.wanted import Reading, Wanted, with_article
from .drawn import NAME, Drawn
from .judging import Described
from .meanings import Both, Example
from .nouns import Phrase
from .sketch_map import Seen, picture, spoken
lazy from ...parsers.colours import COLOURS

MAX_CHARACTERS, MAX_REGIONS = 1000, 16
_GUESSES = 3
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
                name = spoken(region.object)[:MAX_CHARACTERS]
                text = with_article(f"{colours}sketch {number}") + f" ({name})" * bool(name)
                drawn[text] = (
                    self.phrase(with_article(name))
                    if name
                    else self._phrase_towards(self._seen(region.sketch).direction)
                )
            box = (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
            return Wanted((text,), box=box)

        things = tuple(wanted(region, number) for number, region in enumerate(regions, 1))
        return self._query("layout", Reading("", things), drawn)

    def sketch_query(self, request: Request) -> Query:
        """A chosen category says which photos match. The drawing still orders them by pose."""
        sketch, category = request.sketch, request.category
        understood = f"a sketch of {category}" if category else f"a sketch{self._guesses(sketch)}"
        if category:
            text = _checked(with_article(spoken(category)))
            named = self._query("text", Reading(text, (Wanted((text,)),)))
            if sketch is None or not self.is_calibrated:
                return attrs.evolve(named, understood=understood)
            phrase, pose = named.meaning.phrases[text], self._seen(sketch).pose
            posed = Drawn(self.steps["nouns"].centred(phrase.encoded), phrase, pose, selects=False)
            return Query("text", named.vectors, Both(posed, named.meaning), understood)
        assert sketch is not None
        if not self.is_calibrated:
            vector = self.steps["encoder"].encode_image(picture(sketch)).vector
            return Query("image", vector[None], understood=understood)
        seen = self._seen(sketch)
        drawn = Drawn(seen.direction, self._phrase_towards(seen.direction), seen.pose)
        alone = Described(Reading("", (Wanted((NAME,)),)), {NAME: drawn.phrase}, None)
        vectors = self.steps["summary"].of_query(alone, self.steps["nouns"])
        return Query("text", unit(vectors + seen.direction), drawn, understood)

    def _seen(self, sketch: Sketch) -> Seen:
        seen: Seen = self.steps["sketch"].see(sketch, self.steps["encoder"], self.steps["pose"])
        return seen

    def _phrase_towards(self, direction: Array) -> Phrase:
        """A text that lies this way from the mean noun. A detector gets the nouns nearest it."""
        nouns = self.steps["nouns"]
        mean = nouns.mean_[: nouns.width_]
        encoded = unit(mean + direction * np.sqrt(max(1 - mean @ mean, 0), dtype=np.float32))
        phrase = Phrase(encoded, encoded[:0], nouns.likeness(encoded))
        return attrs.evolve(phrase, detected=unit(phrase.of_nearest(nouns.detected)))

    def _guesses(self, sketch: Sketch | None) -> str:
        """They play no part in the search. They are what the user might choose from."""
        if self.recognizer is None:
            return ""
        [answer] = self.recognizer().recognize(sketch, top=_GUESSES)
        guesses = ", ".join(guess.label for guess in answer.predictions)
        return f" ({guesses}?)" if answer.sure else f" (the recogniser says: {answer.doubt})"

    def with_text(self, main: Query, request: Request) -> Query:
        """Beside a sketch, "on the left" and "next to a tree" are about the drawing."""
        text, is_drawn = _checked(str(request.text)), request.form == "sketch"
        reading, drawn = read(text, NAME if is_drawn else None), {}
        if is_drawn and NAME in reading.phrases:
            drawn[NAME] = _subject_of(main.meaning)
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


def _subject_of(meaning: Any) -> Phrase:
    """Of a sketch's query, which is ``Described`` where a category came with no drawing."""
    if isinstance(meaning, Described):
        return next(iter(meaning.phrases.values()))
    drawn = meaning.main if isinstance(meaning, Both) else meaning
    assert isinstance(drawn, Drawn)
    return drawn.phrase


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
