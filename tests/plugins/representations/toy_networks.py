"""Networks that see flat rectangles, and know each colour of them as an animal."""

import zlib

import numpy as np
from scipy import ndimage

import sketchseek
from sketchseek_plugins.networks.base import (
    Detections,
    ImageFeatures,
    ImageTextEncoder,
    RegionDetector,
    unit,
)

WIDTH, SIDE, BOXES = 48, 40, 12
ANIMALS = [
    ("dog", (250, 0, 0)), ("dog", (0, 0, 250)), ("cat", (0, 200, 0)), ("horse", (250, 250, 0)),
    ("sheep", (250, 250, 250)), ("cow", (10, 10, 10)), ("fox", (250, 130, 0)),
]  # fmt: skip
RED_DOG, BLUE_DOG, CAT, HORSE, SHEEP, COW, FOX = range(7)
DRAWN = ["dog", "cat", "horse", "sheep", "cow", "fox", "walrus"]
SETTINGS = {
    "encoder": "toy",
    "detector": "toy",
    "regions": {"count": 8, "code_bytes": 16},
    "nouns.directions": 32,
    "sketch": {"dataset": "generated-sketches", "per_class": 3, "names": 0.0},
}


def vector(seed):
    """The first dimension is kept for what all photos share."""
    values = np.random.default_rng(zlib.crc32(seed)).standard_normal(WIDTH, np.float32)
    return unit(values * (np.arange(WIDTH) > 0))


def said(text):
    words = [word for word in text.split() if word not in ("a", "an", "and", "red", "blue")]
    return unit(sum((vector(word.encode()) for word in words), 0.01 * vector(b"")))


def picture(*things):
    """Each thing is a kind of animal, and a column and a row of a 4 × 4 grid."""
    photo = np.full((SIDE, SIDE, 3), 128, np.uint8)
    for kind, column, row in things:
        photo[10 * row + 1 : 10 * row + 9, 10 * column + 1 : 10 * column + 9] = ANIMALS[kind][1]
    return photo


def animals(photo):
    return [
        (name, np.array([across.start, down.start, across.stop, down.stop]) / SIDE)
        for name, colour in ANIMALS
        for down, across in ndimage.find_objects(ndimage.label((photo == colour).all(axis=2))[0])
    ]


def drawing(name):
    """An animal is drawn as a number of separate lines."""
    return [[[0, row], [9, row + 0.1]] for row in range(DRAWN.index(name) + 1)]


def in_drawing(picture):
    count = ndimage.label(picture[..., 0] < 128)[1]
    return ["drawing", *DRAWN[count - 1 : count]]


class ToyEncoder(ImageTextEncoder):
    """Sums the words of what it sees."""

    def encode_texts(self, texts):
        return np.array(list(map(said, texts)))

    def encode_image(self, picture, boxes=None, layers=()):
        def seen(names):
            noise = 0.02 * vector(picture.tobytes())
            return unit(np.eye(WIDTH, dtype=np.float32)[0] + 0.1 * said(" ".join(names)) + noise)

        found = animals(picture)
        regions = [
            seen(name for name, own in found if np.allclose(own, box))
            for box in (() if boxes is None else boxes)
        ]
        names = [name for name, _ in found] if len(picture) != 224 else in_drawing(picture)
        rng = np.random.default_rng(zlib.crc32(picture.tobytes()))
        patches = rng.standard_normal((len(layers), 4, 4, 8), np.float32)
        return ImageFeatures(seen(names), patches, np.array(regions))


class ToyDetector(RegionDetector):
    """Finds each rectangle, and some boxes of nothing."""

    def encode_texts(self, texts):
        return np.array(list(map(said, texts)))

    def detect(self, picture):
        rng, found = np.random.default_rng(zlib.crc32(picture.tobytes())), animals(picture)
        corners = rng.uniform(0, 0.7, (BOXES, 2))
        boxes, vectors = np.hstack([corners, corners + 0.3]), rng.normal(0, 0.3, (BOXES, WIDTH))
        for at, (name, box) in enumerate(found):
            boxes[at], vectors[at] = box, vectors[at] + 8 * said(name)
        offsets = rng.normal(-7, 0.1, BOXES)
        return Detections(*(part.astype(np.float32) for part in (boxes, vectors, offsets)))


def training(count=80):
    """No fox is among them."""
    rng, photos = np.random.default_rng(0), []
    for _ in range(count):
        cells = rng.permutation(16)[: rng.integers(1, 4)]
        photos.append(picture(*((rng.integers(FOX), cell % 4, cell // 4) for cell in cells)))
    found, none = list(map(animals, photos)), [None] * count
    layouts = [{"regions": [{"object": n, "box": list(b)} for n, b in own]} for own in found]
    captions = [" and ".join(f"a {name}" for name, _ in own) for own in found]
    views = {"image": photos + none, "layout": layouts + none, "text": none + captions}
    return sketchseek.ItemSet(views, pairs=[*range(count)] * 2)
