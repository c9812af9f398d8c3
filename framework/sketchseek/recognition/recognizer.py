"""The model that names sketches, photos or feature vectors."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import attrs
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
lazy from sklearn.utils.validation import has_fit_parameter

from sketchseek.components.doubt import Learned
from sketchseek.config.nodes import Node
from sketchseek.config.specs import PipelineSpec, Slot
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import ConfigError, InputError, ModelError
from sketchseek.readers.sketches import SketchLike
from sketchseek.readers.source import Source
from sketchseek.recognition.canvas import Canvas, Drawn
from sketchseek.recognition.encoder import Encoder
from sketchseek.recognition.examples import PLURALS, Form, Labelled, entries, form_of, training_part
from sketchseek.recognition.inputs import Read, read_inputs
from sketchseek.recognition.scores import SAMPLE, scores_of, spared, trial_scores
from sketchseek.runtime.progress import progress
from sketchseek.store.model import Model

# Drawings and vectors are small, and photos are not.
_AT_ONCE = {"sketch": 512, "features": 2048, "image": 64}


@runtime_checkable
class Teachable(Protocol):
    """A fitted classifier that can take more examples, of new categories too."""

    def teach(self, X: ArrayLike, y: ArrayLike) -> Self: ...


@attrs.frozen
class Prediction:
    label: str
    score: float


@attrs.frozen
class Recognition:
    """The most likely categories of one item, best first.

    Attributes
    ----------
    doubt : str or None
        Why they are not to be trusted: "this does not look like a sketch", or "not sure".
    """

    path: str
    predictions: list[Prediction]
    doubt: str | None = None

    @property
    def sure(self) -> bool:
        return self.doubt is None

    @property
    def label(self) -> str:
        return self.predictions[0].label


class Recognizer(Model):
    """A recognition pipeline. Get one from ``sketchseek.train`` or ``Recognizer.load``.

    Attributes
    ----------
    form : "sketch", "image" or "features"
        What it was trained on, and so takes. Only sketches go through the augmenter and the canvas.
    """

    task = "recognition"
    slots: ClassVar[Mapping[str, Slot]] = {
        "augmenter": Slot("augmenter"),
        "canvas": Slot(Canvas),
        "featurizer": Slot("featurizer"),
        "quantizer": Slot("quantizer"),
        "transform": Slot("transform"),
        "classifier": Slot("classifier", required=True),
        "doubt": Slot("doubt", default="thresholds"),
    }
    ENCODING_STEPS = ("canvas", "featurizer", "quantizer")
    form: Form = "sketch"

    @classmethod
    def checked_spec(cls, name: str, node: Node) -> PipelineSpec:
        spec = super().checked_spec(name, node)
        if "quantizer" in spec.steps and "featurizer" not in spec.steps:
            raise node.mapping()["quantizer"].error("needs a `featurizer` before it")
        return spec

    @classmethod
    def check_form(cls, spec: PipelineSpec, form: Form) -> None:
        """Pictures need a featurizer, and features must have none."""
        if (form == "features") == ("featurizer" in spec.steps):
            needs = "no" if form == "features" else "a"
            raise ConfigError(
                f"the data are {PLURALS[form]}, so {spec.name!r} needs {needs} `featurizer`"
            )

    @property
    def encoder(self) -> Encoder:
        return Encoder(self.steps["featurizer"], self.steps.get("quantizer"))

    @property
    def categories(self) -> list[str]:
        return [str(label) for label in self.steps["classifier"].classes_]

    def fit(self, data: SketchSet | ItemSet) -> Self:
        """Where the data has a fixed split, only its training part is used."""
        train = training_part(data)
        if len(set(np.asarray(train.labels))) < 2:
            raise InputError(f"{data.description}: training needs at least two categories")
        self.fit_encoder(train)
        return self.fit_after_encoder(train)

    def fit_after_encoder(self, train: Labelled) -> Self:
        items, labels, described = entries(train), np.asarray(train.labels), train.description
        if extra := self.augment(train):
            items, labels = [*items, *extra.sketches], np.concatenate([labels, extra.labels])
            described = f"{described}, and {extra.description}"
        vectors = self.encode(items, f"Encoding {PLURALS[self.form]}")
        self.fit_classifier(vectors, labels, own=len(train))
        self._fit_doubt(items, vectors, labels, len(train))
        self.trained_on = described
        return self

    def augment(self, data: Labelled) -> SketchSet | None:
        """Further sketches for the steps after the encoder. None is made from a spared one."""
        if "augmenter" not in self.steps or not isinstance(data, SketchSet):
            return None
        rest = data.subset(np.setdiff1d(range(len(data)), spared(len(data))))
        extra: SketchSet = self.steps["augmenter"].augment(rest)
        return extra

    def _fit_doubt(self, items: Sequence[Any], vectors: Array, labels: Array, own: int) -> None:
        sample = np.sort(np.random.default_rng(0).permutation(len(items))[:SAMPLE])

        def of_a_twin() -> Array | None:
            twin, test = self.spec.steps["classifier"].create(), spared(own)
            train = np.setdiff1d(sample, test)
            seen, unseen = (self.transformed(vectors[rows]) for rows in (train, test))
            return trial_scores(twin, seen, labels[train], unseen)

        some = self.transformed(vectors[sample]), labels[sample]
        self.steps["doubt"].fit(self._learned(*some, items[:own], of_a_twin))

    def _learned(
        self, vectors: Array, labels: Array, items: Sequence[Any], trial: Callable[[], Array | None]
    ) -> Learned:
        """``trial`` gives left-out scores if the classifier has none."""
        scores = getattr(self.steps["classifier"], "left_out_scores", None)
        is_drawn = self.form == "sketch"
        return Learned(
            vectors,
            labels,
            items if is_drawn else (),
            trial if scores is None else lambda: scores,
            lambda others: self.transformed(self.encode(others, "Encoding further sketches")),
            is_drawn and self.encoder.reads_strokes,
        )

    def fit_encoder(self, data: Labelled) -> None:
        self.form = form_of(data)
        self.check_form(self.spec, self.form)
        if self.form != "features":
            self.encoder.fit(self._pictures(entries(data)), data.labels)

    def encode(self, sketches: Sequence[Any], label: str | None = None) -> Array:
        """One vector for each sketch or photo, as the quantizer gives it. Features stay as is."""
        if self.form == "features":
            return np.asarray(sketches)
        if self.form == "image":
            return self.encoder.encode(sketches, label)
        canvas = self.steps["canvas"]
        views = [self._pictures(sketches, turn) for turn in canvas.turns]
        return self.encoder.encode(self._pictures(sketches), label, canvas.mirror, views)

    def _pictures(self, items: Sequence[Any], turn: float = 0) -> Sequence[Array]:
        if self.form != "sketch":
            return items
        canvas = self.steps["canvas"]
        draw = canvas.strokes if self.encoder.reads_strokes else canvas.transform
        return Drawn(draw, items, turn)

    def picture(self, sketch: Sketch) -> Image.Image:
        """What the recogniser sees of a sketch: its canvas, in black on white."""
        [ink] = self.steps["canvas"].transform([sketch])
        return Image.fromarray(np.rint(255 * (1 - ink)).astype(np.uint8))

    def teach(self, data: SketchSet | ItemSet) -> Self:
        """Add categories, or more examples of known ones, from a few of each."""
        classifier, train = self.steps["classifier"], training_part(data)
        if not isinstance(classifier, Teachable):
            raise ModelError(
                f"the classifier of {self.spec.name!r} keeps too little of its training data to be "
                "taught more. Train it on all the categories, or use a classifier that can `teach`."
            )
        if (given := form_of(train)) != self.form:
            problem = f"holds {PLURALS[given]}, and the model takes {PLURALS[self.form]}"
            raise InputError(f"{data.description}: {problem}")
        items, labels = entries(train), np.asarray(train.labels)
        vectors = self.transformed(self.encode(items, f"Encoding {PLURALS[given]}"))
        with progress(f"Teaching {self.spec.name}"):
            classifier.teach(vectors, labels)
        self.steps["doubt"].teach(self._learned(vectors, labels, items, lambda: None))
        self.trained_on = f"{self.trained_on}, and {data.description}"
        return self

    def fit_transform_step(self, vectors: Array, labels: Array) -> None:
        if "transform" in self.steps:
            self.steps["transform"].fit(vectors, labels)

    def fit_classifier(
        self, vectors: Array, labels: Array, with_transform: bool = True, own: int | None = None
    ) -> None:
        """The first ``own`` vectors are of the data itself, and the rest are the augmenter's."""
        classifier = self.steps["classifier"]
        # An example whose copy is trained on would flatter a calibration.
        told = {}
        if own and own < len(labels) and has_fit_parameter(classifier, "left_out"):
            told["left_out"] = spared(own)
        with progress(f"Fitting {self.spec.name}"):
            if with_transform:
                self.fit_transform_step(vectors, labels)
            classifier.fit(self.transformed(vectors), labels, **told)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | ({} if self.form == "sketch" else {"form": self.form})

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({"doubt": {}, **state})
        self.form = state.get("form", "sketch")

    def score_vectors(self, vectors: Array) -> Array:
        """``(n, categories)`` scores: probabilities, or else decision values, or else votes."""
        return scores_of(self.steps["classifier"], self.transformed(vectors))

    def recognize(self, *inputs: SketchLike, top: int = 5) -> list[Recognition]:
        """Name every sketch in the inputs, which are anything that ``read_sketches`` takes.

        A model of photos takes paths, Pillow images and uint8 arrays, and one of features takes
        arrays and .npy files with a row for each item.
        """
        answers = []
        for found in self.stream(*inputs, top=top):
            if isinstance(found, InputError):
                raise found
            answers.append(found)
        return answers

    def stream(
        self, *inputs: SketchLike | Source, top: int = 5
    ) -> Iterator[Recognition | InputError]:
        """As ``recognize``, but answering as it reads. An error ends only its own file."""
        if top < 1:
            raise ConfigError(f"top must be at least 1, not {top}")
        reads = map(self._usable, read_inputs(inputs, self.form))
        for some in batched(reads, _AT_ONCE[self.form], strict=False):
            read = [one for one in some if not isinstance(one, InputError)]
            names, items = [name for name, _ in read], [item for _, item in read]
            answers = iter(self._answers(names, items, top) if read else ())
            yield from (one if isinstance(one, InputError) else next(answers) for one in some)

    def _usable(self, read: Read) -> Read:
        """A picture among strokes must not end its whole batch."""
        if self.form == "sketch" and self.encoder.reads_strokes and isinstance(read, tuple):
            try:
                self.steps["canvas"].strokes([read[1]])
            except InputError as error:
                return error
        return read

    def _answers(self, names: Sequence[str], items: Sequence[Any], top: int) -> list[Recognition]:
        try:
            vectors = self.transformed(self.encode(items))
            scores = scores_of(self.steps["classifier"], vectors)
        except ValueError as error:
            if self.form != "features":
                raise
            raise InputError(f"{names[0] or 'the features'}: {error}") from error
        order, categories = np.argsort(-scores, axis=1, kind="stable")[:, :top], self.categories
        answers = []
        for name, item, vector, row, best in zip(names, items, vectors, scores, order, strict=True):
            ranked = [Prediction(categories[n], float(row[n])) for n in best]
            doubt = self.steps["doubt"].about(item, vector, ranked[0].label, ranked[0].score)
            answers.append(Recognition(name, ranked, doubt))
        return answers

    def transformed(self, vectors: Array) -> Array:
        """Encoded items as the classifier gets them."""
        transform = self.steps.get("transform")
        return vectors if transform is None else transform.transform(vectors)


def open_recognizer(model: Recognizer | str | os.PathLike[str] | None) -> Recognizer:
    return model if isinstance(model, Recognizer) else Recognizer.load(model)
