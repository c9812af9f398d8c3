"""The steps that fit a retrieval pipeline. ``train`` runs them in turn; experiments cache each."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.regions import PRESENT_AREA
from sketchseek.data.scenes import Examples, SceneSet
from sketchseek.errors import InputError
from sketchseek.retrieval.seen import Photos, Seen
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import blas_limits, parallel_map

if TYPE_CHECKING:
    from sketchseek.retrieval.retriever import Retriever


def read_examples(model: Retriever, data: SceneSet) -> Examples:
    if len(data.train) < 2:
        raise InputError(f"{data.description}: training needs at least two photos")
    pretrained: Sequence[str] = getattr(model.steps.get("image"), "own_objects", tuple)()
    examples: Examples = model.steps["semantic"].examples(data, pretrained)
    return examples


def fit_image(model: Retriever, examples: Examples) -> Seen:
    if "image" in model.steps:
        return model.as_seen(model.steps["image"].fit_convert(examples))
    model.encoder.fit(Photos(examples.scenes))
    return model.see_scenes(examples.sample().scenes)


def fit_layout(model: Retriever, examples: Examples) -> Seen:
    model.steps["layout"].fit(examples)
    return model.see_layouts(examples.sample().layouts)


def fit_text(model: Retriever, examples: Examples) -> Seen:
    converter, pairing = model.steps["text"].fit(examples), model.steps["pairing"]

    def imagine(number: int) -> Array:
        truth = examples.layouts[number]
        texts = pairing.describe(truth, number)
        layouts = [one for text in texts for one in converter.convert(text, pairing.layouts)]
        return np.asarray(model.vectors(layouts or [truth]).mean(axis=0))

    vectors = parallel_map(imagine, examples.sampled.tolist(), label="Pairing photos with text")
    return Seen(np.stack(vectors), None)


FIT_VIEW = {"image": fit_image, "layout": fit_layout, "text": fit_text}


def fit_hasher(model: Retriever, examples: Examples, seen: Mapping[str, Seen]) -> None:
    views = {view: own.vectors for view, own in seen.items()}
    if examples.imagined:
        imagined = model.as_seen(examples.imagined).vectors
        views = {view: np.vstack([vectors, imagined]) for view, vectors in views.items()}
    with progress(f"Fitting the hasher of {model.spec.name}"):
        model.steps["hasher"].fit(views)


def fit_ranker(model: Retriever, examples: Examples, photos: Seen) -> None:
    areas = parallel_map(lambda one: one.masks.mean((1, 2), np.float32), examples.sample().layouts)
    masks = model.steps["semantic"].masks(photos.vectors, model.coded)
    model.steps["search"].fit(model.codes(photos), masks, np.array(areas) >= PRESENT_AREA)


def fit_all(model: Retriever, data: SceneSet) -> None:
    with blas_limits.at_most(1):  # ITQ would grow a difference in rounding into other codes
        examples = read_examples(model, data)
        model.classes, model.coded = list(data.classes), examples.vocabulary
        seen = {view: FIT_VIEW[view](model, examples) for view in model.views}
        photos = seen[model.views[0]]
        model.vocabulary = photos.layouts[0].vocabulary if photos.layouts else model.coded
        fit_hasher(model, examples, seen)
        if model.decodes_text:
            fit_ranker(model, examples, photos)
        if reranker := model.steps.get("reranker"):
            reranker.fit(examples.sample(), photos.layouts)
