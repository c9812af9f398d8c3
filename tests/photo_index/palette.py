"""A representation that costs nothing: a tram is red, a tree is green and the sea is blue."""

import numpy as np

import sketchseek
from sketchseek import Column, Explanation, InputError, Query

THINGS = ("tram", "tree", "sea")


@sketchseek.component
class Palette(sketchseek.Representation):
    """``is_open`` makes it take any word, and ``judges`` makes it tell matches from the rest."""

    is_open: bool = False
    judges: bool = True

    forms = ("text", "image")
    columns = frozendict(colour=Column(3), spare=Column(2, "bytes"))

    def encode(self, items, view="image"):
        return np.array([photo.mean(axis=(0, 1)) for photo in items], np.float32)

    def records(self, features):
        return {"colour": features.astype(np.uint8), "spare": features[:, :2].astype(np.uint8)}

    def encode_query(self, request):
        if request.form != "text":
            return super().encode_query(request)
        words = [word.removesuffix("s") for word in request.text.lower().split() if word != "a"]
        if not self.is_open and (unknown := sorted(set(words) - set(THINGS))):
            raise InputError(f"unknown word {unknown[0]!r}")
        wanted = np.isin(THINGS, words)
        return Query("image", wanted[None].astype(np.float32), wanted)

    def score(self, query, records):
        if query.meaning.__class__ is dict:
            return 1 - np.abs(records["colour"] - query.meaning["colour"].astype(int)).mean(1) / 255
        return (records["colour"][:, query.meaning] / 255).prod(axis=1) * query.meaning.any()

    def explain(self, query, records):
        is_judged = self.judges and query.meaning.__class__ is not dict
        scores = self.score(query, records)
        return [Explanation(missing=("it",) * bool(is_judged and score < 0.5)) for score in scores]


@sketchseek.hookimpl
def sketchseek_components(register):
    register("representation", "palette", Palette)
