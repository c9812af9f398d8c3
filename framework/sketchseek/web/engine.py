"""The models behind the page, and what is worked out from them once."""

import io
from contextlib import suppress

import numpy as np
from PIL import Image

from sketchseek.data.sketch import Sketch
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import InputError
from sketchseek.photo_index.queries import prepare
from sketchseek.photo_index.searching import PhotoIndex, SearchOptions
from sketchseek.readers.photos import decode_photo
from sketchseek.recognition.recognizer import Recognition, Recognizer

_RELATIONS = ("left of", "right of", "above", "below", "on", "under", "next to")
_EXAMPLES = (
    "a red car on a road",
    "mountains above the sea",
    "a tree left of a building",
    "a dog next to a person",
    "sky, a tree and grass",
    "two dogs on a beach, without people",
    "a child on the left, holding an umbrella",
    "breakfast on a wooden table",
)
# What the page offers where a model takes any words.
_SUGGESTIONS = Vocabulary(
    (
        "person", "child", "dog", "cat", "bird", "horse", "car", "bicycle", "boat", "building",
        "tree", "flower", "table", "chair", "food", "sky", "mountain", "sea", "grass", "road",
    ),
    ("black", "blue", "brown", "green", "orange", "pink", "purple", "red", "white", "yellow"),
)  # fmt: skip


class Engine:
    """A recogniser and an index, with their kernels compiled so that no request waits for that.

    Attributes
    ----------
    objects : dict
        The object of the photo model that each category of sketches is, where there is one.
    probabilities : bool
        Whether the recogniser's scores are probabilities.
    """

    def __init__(self, recognizer: Recognizer, index: PhotoIndex | None) -> None:
        self.recognizer, self.index = recognizer, index
        self.forms = list(index.model.representation.forms) if index is not None else []
        offered = _SUGGESTIONS if {"text", "layout"} & set(self.forms) else Vocabulary(())
        self.vocabulary = (index is not None and index.model.vocabulary) or offered
        self.objects = self._objects()
        drawn = Sketch.from_strokes([[(0, 0), (9, 9), (0, 9)]])
        scores = np.array([guess.score for guess in self.recognize(drawn).predictions])
        self.probabilities = bool(scores.min() >= 0 and abs(scores.sum() - 1) < 1e-3)
        # Grain makes it pass for a photo of paper, which takes the most kernels to trace.
        grain = np.random.default_rng(0).uniform(0, 0.05, (256, 256))
        self.recognize(Sketch.from_image(1 - drawn.render(256, 0.8, 3) - grain))
        if index is not None:
            self._warm_up(index, drawn)

    def recognize(self, sketch: Sketch) -> Recognition:
        """With every category, the likeliest first."""
        [answer] = self.recognizer.recognize(sketch, top=len(self.recognizer.categories))
        return answer

    def relations(self) -> list[str]:
        """The usual relations that the model takes."""
        name = self.vocabulary.objects[0] if self.vocabulary.objects else "a dog"
        return [words for words in _RELATIONS if self._understands(f"{name} {words} {name}")]

    def examples(self) -> list[str]:
        return list(filter(self._understands, _EXAMPLES))

    def _understands(self, text: str) -> bool:
        if self.index is not None and "text" in self.forms:
            with suppress(InputError):
                prepare(self.index.model, "text", text)
                return True
        return False

    def _objects(self) -> dict[str, str]:
        if self.index is None:
            return {}
        object_for = self.index.model.representation.object_for
        return {name: found for name in self.recognizer.categories if (found := object_for(name))}

    def _warm_up(self, index: PhotoIndex, drawn: Sketch) -> None:
        names, jpeg = self.vocabulary, io.BytesIO()
        Image.linear_gradient("L").save(jpeg, "jpeg")
        first = names.objects[0] if names.objects else "a dog"
        region = {"object": first, "attributes": list(names.attributes[-1:]), "box": [0, 0, 1, 1]}
        samples = {
            "image": decode_photo(jpeg.getvalue()),
            "layout": {"regions": [region]},
            "sketch": drawn,
            "text": f"{first} left of {first}",
        }
        for form in samples.keys() & self.forms:
            with suppress(InputError):  # a plugin's grammar may not take the sample
                prepared = prepare(index.model, form, samples[form], index.recognizer)
                index.answer(prepared, SearchOptions(top=24))
                index.model.representation.regions(prepared.query, 1)
