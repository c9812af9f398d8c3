"""Small data sets on disk, and loading them as a user does: by path alone."""

import json

import numpy as np
from PIL import Image

from sketchseek import create
from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node


def load(path, reader, wanted=None, **params):
    found = named_dataset(Node(str(path), "test"), *filter(None, [wanted])).plain()
    assert found["name"] == reader
    dataset = create("dataset", reader, path=found["path"], **params)
    data = dataset.load()
    assert all(source.exists() for source in dataset.sources())
    return data


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def photo(path, height=2, width=3, shade=0):
    save(path, np.full((height, width, 3), shade, np.uint8))


def named(data, scene):
    """The name of each pixel's class."""
    return np.array([*data.classes, "void"])[np.minimum(scene.labels(), len(data.classes))]


def parts(data):
    """The names of the scenes that train, and of those that are held out."""
    return [s.name for s in data.train], sorted(s.name for s in (*data.database, *data.queries))


def coco(path, names, photos=None, label="cat", box=(0, 0, 4, 4), size=8, **more):
    """Annotations of one box in each photo, with the photos if their folder is given."""
    for name in names if photos else ():
        photo(photos / f"{name}.jpg", 8, 8)
    images = [{"id": n, "file_name": f"{n}.jpg", "width": size, "height": size} for n in names]
    boxes = [{"image_id": n, "category_id": 7, "bbox": box, **more} for n in names]
    categories = [{"id": 7, "name": label, "supercategory": label}]
    write(path, {"images": images, "annotations": boxes, "categories": categories})
