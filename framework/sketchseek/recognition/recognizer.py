"""The model that names sketches."""

import os
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import attrs
import numpy as np

from sketchseek.config.specs import Slot
from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import ConfigError, InputError, ModelError, PluginError
from sketchseek.readers.sketches import SketchLike, read_sketches
from sketchseek.recognition.canvas import Canvas, Drawn
from sketchseek.recognition.encoder import Encoder
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import batches
from sketchseek.store.model import Model


@attrs.frozen
class Prediction:
    label: str
    score: float


@attrs.frozen
class Recognition:
    """The most likely categories of one sketch, best first."""

    path: str
    predictions: list[Prediction]

    @property
    def label(self) -> str:
        return self.predictions[0].label


class Recognizer(Model):
    """A recognition pipeline. Get one from ``sketchseek.train`` or ``Recognizer.load``."""

    task = "recognition"
    slots: ClassVar[Mapping[str, Slot]] = {
        "canvas": Slot(Canvas),
        "featurizer": Slot("featurizer", required=True),
        "quantizer": Slot("quantizer"),
        "transform": Slot("transform"),
        "classifier": Slot("classifier", required=True),
    }
    ENCODING_STEPS = ("canvas", "featurizer", "quantizer")

    @property
    def encoder(self) -> Encoder:
        return Encoder(self.steps["featurizer"], self.steps.get("quantizer"))

    @property
    def categories(self) -> list[str]:
        return [str(label) for label in self.steps["classifier"].classes_]

    def fit(self, data: SketchSet) -> Self:
        if len(set(data.labels)) < 2:
            raise InputError(f"{data.description}: training needs at least two categories")
        self.fit_encoder(data)
        self.fit_classifier(self.encode(data.sketches, "Encoding sketches"), data.labels)
        self.trained_on = data.description
        return self

    def fit_encoder(self, data: SketchSet) -> None:
        self.encoder.fit(Drawn(self.steps["canvas"], data.sketches), data.labels)

    def encode(self, sketches: Sequence[Sketch], label: str | None = None) -> Array:
        """One vector for each sketch, as the quantizer gives it."""
        canvas = self.steps["canvas"]
        return self.encoder.encode(Drawn(canvas, sketches), label, canvas.mirror)

    def teach(self, data: SketchSet) -> Self:
        """Add categories, or more examples of known ones, from a few sketches each."""
        classifier = self.steps["classifier"]
        if not hasattr(classifier, "teach"):
            raise ModelError(
                f"the classifier of {self.spec.name!r} keeps too little of its training data to be "
                "taught more. Train it on all the categories, or use a classifier that can `teach`."
            )
        vectors = self.transformed(self.encode(data.sketches, "Encoding sketches"))
        with progress(f"Teaching {self.spec.name}"):
            classifier.teach(vectors, data.labels)
        self.trained_on = f"{self.trained_on}, and {data.description}"
        return self

    def fit_classifier(self, vectors: Array, labels: Array) -> None:
        with progress(f"Fitting {self.spec.name}"):
            if "transform" in self.steps:
                self.steps["transform"].fit(vectors, labels)
            self.steps["classifier"].fit(self.transformed(vectors), labels)

    def score_vectors(self, vectors: Array) -> Array:
        """``(n, categories)`` scores: probabilities, or else decision values, or else votes."""
        classifier, vectors = self.steps["classifier"], self.transformed(vectors)
        if hasattr(classifier, "predict_proba"):
            scores = np.asarray(classifier.predict_proba(vectors))
        elif hasattr(classifier, "decision_function"):
            scores = np.asarray(classifier.decision_function(vectors))
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        else:
            scores = 1.0 * (classifier.predict(vectors)[:, None] == classifier.classes_)
        if scores.shape != (len(vectors), len(classifier.classes_)) or np.isnan(scores).any():
            raise PluginError(
                f"{classifier!r} must give a score, not NaN, for each sketch and category"
            )
        return scores

    def recognize(self, *inputs: SketchLike, top: int = 5) -> list[Recognition]:
        """Name every sketch in the inputs, which are anything that ``read_sketches`` takes."""
        if top < 1:
            raise ConfigError(f"top must be at least 1, not {top}")
        sketches, categories = read_sketches(*inputs), self.categories
        answers = []
        for batch in batches(len(sketches), 2048):
            scores = self.score_vectors(self.encode(sketches[batch]))
            order = np.argsort(-scores, axis=1, kind="stable")[:, :top]
            for sketch, row, best in zip(sketches[batch], scores, order, strict=True):
                predictions = [Prediction(categories[index], float(row[index])) for index in best]
                answers.append(Recognition(sketch.name, predictions))
        return answers

    def transformed(self, vectors: Array) -> Array:
        """Encoded sketches as the classifier gets them."""
        transform = self.steps.get("transform")
        return vectors if transform is None else transform.transform(vectors)


def open_recognizer(model: Recognizer | str | os.PathLike[str] | None) -> Recognizer:
    return model if isinstance(model, Recognizer) else Recognizer.load(model)
