"""Fit a retrieval pipeline in stages, which the pipelines of an experiment can share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from sketchseek.config.specs import PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.regions import PRESENT_AREA
from sketchseek.data.scenes import SceneSet
from sketchseek.errors import InputError
from sketchseek.retrieval.seen import Photos, Seen
from sketchseek.runtime.memo import Memo
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import blas_limits, parallel_map

if TYPE_CHECKING:
    from sketchseek.retrieval.retriever import Retriever

_SEEING = ("featurizer", "quantizer", "image")
_HASHING = ("semantic", *_SEEING, "layout", "text", "pairing", "hasher")
# The steps on which the result of each stage depends, besides the number of objects.
_STAGES = {
    "examples": (),
    "image": (*_SEEING, "layout"),
    "layout": ("semantic", "layout"),
    "text": ("semantic", "text", "pairing"),
    "reranker": ("image", "layout", "reranker"),
    "hasher": _HASHING,
    "search": (*_HASHING, "search"),
}


def stage_key(spec: PipelineSpec, stage: str) -> Any:
    """Equal for pipelines that can share a stage."""
    return spec.steps["semantic"].params["objects"], spec.key(*_STAGES[stage])


class Training:
    """Making one fits the model's converters, after which it can see photos."""

    def __init__(self, model: "Retriever", data: SceneSet, shared: Memo) -> None:
        if len(data.train) < 2:
            raise InputError(f"{data.description}: training needs at least two photos")
        self.model, self.steps, self.shared = model, model.steps, shared
        key, space = stage_key(model.spec, "examples"), model.steps["semantic"]
        self.examples = shared.get("examples", key, lambda: space.examples(data))
        model.classes, model.coded = list(data.classes), self.examples.vocabulary
        fits = {"image": self._fit_image, "layout": self._fit_layout, "text": self._fit_text}
        self.seen: dict[str, Seen] = {view: self._fitted(view, fits[view]) for view in model.views}
        if "image" in self.seen:
            self.seen["image"] = self.in_own_space("training", self.seen["image"])
        self.photos = self.seen[model.views[0]]
        model.vocabulary = self.photos.layouts[0].vocabulary if self.photos.layouts else model.coded

    def finish(self) -> None:
        """Fit the steps that search."""
        views = {view: seen.vectors for view, seen in self.seen.items()}
        with progress(f"Fitting the hasher of {self.model.spec.name}"):
            self._fitted("hasher", lambda: self.steps["hasher"].fit(views))
        if "text" in self.steps and self.steps["search"].layouts == "decoded":
            self._fitted("search", self._fit_ranker)
        if reranker := self.steps.get("reranker"):
            self._fitted("reranker", lambda: reranker.fit(self.examples, self.photos.layouts))

    def in_own_space(self, name: str, seen: Seen) -> Seen:
        """Shared layouts, with the vectors of this pipeline's own semantic space."""
        model = self.model
        key = stage_key(model.spec, "image"), model.spec.key("semantic")
        return self.shared.get(
            f"{name} vectors", key, lambda: model.as_seen(seen.layouts) if seen.layouts else seen
        )

    def _fitted(self, stage: str, fit: Callable[[], Any]) -> Any:
        """Run a stage, or adopt the components and the result of a pipeline that already has."""
        own = _SEEING if stage == "image" else (stage,)
        steps = {step: self.steps[step] for step in own if step in self.steps}
        with blas_limits.at_most(1):  # ITQ would grow a difference in rounding into other codes
            key = stage_key(self.model.spec, stage)
            result, steps = self.shared.get(stage, key, lambda: (fit(), steps))
        self.steps.update(steps)
        return result

    def _fit_image(self) -> Seen:
        if "image" in self.steps:
            return self.model.as_seen(self.steps["image"].fit_convert(self.examples))
        self.model.encoder.fit(Photos(self.examples.scenes))
        return self.model.see_scenes(self.examples.scenes)

    def _fit_layout(self) -> Seen:
        self.steps["layout"].fit(self.examples)
        return self.model.see_layouts(self.examples.layouts)

    def _fit_text(self) -> Seen:
        converter, pairing = self.steps["text"].fit(self.examples), self.steps["pairing"]

        def imagine(number: int) -> Array:
            truth = self.examples.layouts[number]
            texts = pairing.describe(truth, number)
            layouts = [one for text in texts for one in converter.convert(text, pairing.layouts)]
            return np.asarray(self.model.vectors(layouts or [truth]).mean(axis=0))

        numbers = range(len(self.examples.layouts))
        vectors = parallel_map(imagine, numbers, label="Pairing photos with text")
        return Seen(np.stack(vectors), None)

    def _fit_ranker(self) -> None:
        areas = parallel_map(lambda one: one.masks.mean((1, 2), np.float32), self.examples.layouts)
        masks = self.steps["semantic"].masks(self.photos.vectors, self.model.coded)
        held = np.array(areas) >= PRESENT_AREA
        self.steps["search"].fit(self.model.codes(self.photos), masks, held)
