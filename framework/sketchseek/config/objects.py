"""Data and pipelines that are given as Python objects, put in the form that YAML would give."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy from sklearn.pipeline import Pipeline

from sketchseek.components.base import component
from sketchseek.components.discovery import catalog
from sketchseek.components.evaluation import Dataset
from sketchseek.components.recognition import Featurizer, Quantizer
from sketchseek.config.nodes import Node, is_estimator, spelled_out
from sketchseek.data.items import ItemSet
from sketchseek.data.scenes import SceneSet
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import InputError

_COLUMNS = ("labels", "names", "splits", "pairs")


@component
class InMemory(Dataset):
    """Data that is already loaded. The cache knows it by the content of its items."""

    data: Any

    def load(self) -> Any:
        return self.data


def _as_items(value: Any) -> Any:
    """``X``, ``(X, y)`` or arrays by name as an ``ItemSet``. Anything else stays as it is."""
    if hasattr(value, "__array__"):
        value = (value, None)
    if isinstance(value, tuple | list) and len(value) == 2 and not isinstance(value[0], str):
        value = {"image" if np.ndim(value[0]) == 4 else "features": value[0], "labels": value[1]}
    elif (
        not isinstance(value, Mapping)
        or "name" in value
        or not any(hasattr(own, "__array__") for own in value.values())
    ):
        return value
    views = {name: np.asarray(own) for name, own in value.items() if name not in _COLUMNS}
    for name, own in views.items():
        is_photos = (name, own.dtype, own.shape[3:]) == ("image", np.uint8, (3,))
        if not (
            is_photos or (own.ndim == 2 and own.dtype.kind in "biuf" and np.isfinite(own).all())
        ):
            raise InputError(
                f"dataset: {name!r} must be rows of finite numbers, or uint8 photos (n, height, "
                f"width, 3), and is {own.dtype} {own.shape}. Sketches go in a SketchSet."
            )
    columns = {name: value[name] for name in _COLUMNS if name in value}
    return ItemSet(views, **columns, description="arrays in memory")


def setting_node(key: str, value: Any, place: str) -> Node:
    """As ``Node.of``, where "dataset" may also be data in memory or a ``Dataset``."""
    if key != "dataset":
        return Node.of(value, place, key)
    data = _as_items(value)
    data = InMemory(data=data) if isinstance(data, ItemSet | SceneSet | SketchSet) else data
    return spelled_out(Node(data, place, key)) if is_estimator(data) else Node.of(data, place, key)


def steps_of(estimator: Any) -> dict[str, Any]:
    """The steps of the pipeline that one estimator, or a scikit-learn ``Pipeline``, stands for."""
    chain = list(estimator.steps) if isinstance(estimator, Pipeline) else [("", estimator)]
    steps = {}
    for step, base in (("featurizer", Featurizer), ("quantizer", Quantizer)):
        if chain and isinstance(chain[0][1], base):
            steps[step] = chain.pop(0)[1]
    for kind in ("representation", "hasher"):
        if chain and all(hasattr(chain[-1][1], method) for method in catalog().methods(kind)):
            steps[kind] = chain.pop()[1]
    if chain:
        rest = chain[0][1] if len(chain) == 1 else Pipeline(chain)
        steps["classifier" if hasattr(rest, "predict") else "transform"] = rest
    return steps
