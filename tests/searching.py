"""Search and judge in memory."""

import sketchseek
from sketchseek.photo_index.queries import prepare


def pixels(scenes):
    return [scene.photo() for scene in scenes]


def ranked(model, entries, top=10, codes_only=False, **request):
    """The ids and scores for one request, such as ``text="a car"``."""
    [(form, value)] = request.items()
    ranker = model.ranker(model.collection(entries), codes_only)
    return ranker.top(prepare(model, form, value).query, top)


def near_layouts(data, **settings):
    """Which database scenes are relevant to each query scene."""
    items = sketchseek.ItemSet.of_scenes(data)
    roles = ("queries", "database", "train")
    parts = [items.subset((items.splits == role) & items.having("image")) for role in roles]
    rule = sketchseek.create("relevance", "layout", **settings)
    return rule.fit(sketchseek.RetrievalTest(*parts, "image", "image")).judge(slice(None)).relevant
