"""Text queries judged anew from label maps, at chosen thresholds."""

import numpy as np
import pytest

from sketchseek import InputError, ItemSet, Judgement, LabelMap, RetrievalTest, Scene, create

CLASSES = ["void", "car", "tree", "boat"]
# Each photo's squares on 50 x 50 cells: class, left edge and side.
PHOTOS = {
    "far": [(1, 0, 10), (2, 30, 10)],
    "near": [(1, 0, 8), (2, 8, 8)],
    "tiny": [(1, 0, 2), (2, 30, 10)],
    "swapped": [(2, 0, 10), (1, 30, 10)],
    "pair": [(1, 0, 10), (1, 30, 10)],
}


def label_map(name):
    labels = np.zeros((50, 50), np.uint8)
    for value, left, side in PHOTOS[name]:
        labels[:side, left : left + side] = value
    return LabelMap(Scene(name, None, lambda: labels), CLASSES)


def answers(text, **settings):
    photos = ItemSet({"layout": [label_map(name) for name in PHOTOS]}, names=list(PHOTOS))
    queries = ItemSet({"text": [text]}, judgements=[Judgement(["pair"])])
    rule = create("relevance", "layout", objects=2, **settings)
    chosen = rule.choose_queries(RetrievalTest(queries, photos, photos, "text", "image"))
    truth = rule.fit(RetrievalTest(chosen, photos, photos, "text", "image")).judge(slice(None))
    return " ".join(photos.identifiers()[truth.relevant[0]])


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("a car left of a tree", {}, "pair"),
        ("a car left of a tree", {"gap": 0.1}, "far near"),
        ("a car left of a tree", {"gap": 0.2}, "far"),
        ("a car left of a tree", {"area": 0.001}, "far near tiny"),
        ("a car left of a tree", {"area": 0.03}, "far"),
        ("a car right of a tree", {"gap": 0.0}, "swapped"),
        ("a car left of a tree", {"gap": 0.2, "texts": "relation-ignored"}, "far"),
        ("a car and a tree", {"gap": 0.2}, "far near swapped"),
        ("two cars", {"area": 0.005}, "pair"),
    ],
)
def test_thresholds_replace_the_given_judgements(text, settings, expected):
    assert answers(text, **settings) == expected


@pytest.mark.parametrize(("text", "word"), [("a boat", "boat"), ("a red car", "red")])
def test_a_text_that_the_label_maps_cannot_judge_is_refused(text, word):
    with pytest.raises(InputError, match=f"label maps have no '{word}'"):
        answers(text, gap=0.1)
