"""What each stored model and index is asked. Only calls that the first release documents."""

from pathlib import Path

import sketchseek

FORMAT_1 = Path(__file__).with_name("format-1")
STROKES = [
    [[(0, -10), (6, 8), (-9.5, -3), (9.5, -3), (-6, 8), (0, -10)]],
    [[(0, 0), (16, 0), (16, 10), (0, 10), (0, 0)], [(0, 0), (8, 6), (16, 0)]],
]
HOUSE = [[(0, 4), (5, 0), (10, 4), (0, 4)], [(1, 4), (1, 10), (9, 10), (9, 4)]]
REGIONS = {
    "regions": [
        {"object": "sky", "polygon": [[0, 0], [1, 0], [1, 0.3], [0, 0.4]]},
        {"object": "car", "attributes": ["red"], "box": [0.1, 0.6, 0.4, 0.8]},
    ]
}


def recognitions(model):
    answers = sketchseek.recognize(*STROKES, model=model, top=3)
    return [[[p.label, p.score] for p in answer.predictions] for answer in answers]


def searches(index):
    """Every photo's score and missing parts, for each query that the index's model takes."""
    queries = {"image": {"image": FORMAT_1 / "photos" / "3.jpg"}}
    if "gist" not in Path(index).name:
        queries |= {
            "text": {"text": "a red car left of a tree"},
            "regions": {"layout": REGIONS},
            "labels": {"layout": FORMAT_1 / "labels.png"},
            "sketch": {"sketch": HOUSE},
        }
    opened = sketchseek.PhotoIndex(index, FORMAT_1 / "models" / "sketch-paper.model")
    return {
        f"{name}{', codes' * codes_only}": {
            Path(hit.path).name: [hit.score, list(hit.missing)]
            for hit in opened.search(**query, top=100, codes_only=codes_only).results
        }
        for name, query in queries.items()
        for codes_only in (False, True)
    }
