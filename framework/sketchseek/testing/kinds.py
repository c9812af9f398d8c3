"""How each kind of component is fitted and used, and what its answers must be like."""

from typing import Any

import numpy as np

from sketchseek.components.doubt import Learned
from sketchseek.components.hashing import distance_of
from sketchseek.components.layouts import MAX_RECORD_BYTES
from sketchseek.components.recognition import StrokeFeaturizer
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet, as_flags
from sketchseek.data.layout import Layout
from sketchseek.data.rankings import Rankings
from sketchseek.data.scenes import SceneSet
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.data.text_query import TextQuery, Thing
from sketchseek.errors import InputError
from sketchseek.runtime.threads import blas_limits
from sketchseek.testing import samples
from sketchseek.testing.exercise import Exercise, is_share, require
from sketchseek.testing.retrieval import RelevanceExercise, RepresentationExercise


class _Augmenter(Exercise):
    def use(self, component: Any) -> Any:
        data = samples.sketches()
        extra = component.augment(data)
        require(isinstance(extra, SketchSet), "`augment` must give a SketchSet")
        require(set(extra.labels) <= set(data.labels), "it must keep to the data's categories")
        is_new = not set(map(id, extra.sketches)) & set(map(id, data.sketches))
        require(is_new, "it must give only the sketches to add")
        return extra


class _Transform(Exercise):
    dimensions: tuple[int, ...] = (2,)

    def data(self, component: Any) -> tuple[Any, Array | None]:
        return samples.vectors()

    def fit(self, component: Any) -> Any:
        return component.fit(*self.data(component))

    def use(self, component: Any) -> Any:
        inputs = self.data(component)[0]
        out = np.asarray(component.transform(inputs))
        require(len(out) == len(inputs), "`transform` must give one output for each input")
        require(out.ndim in self.dimensions, f"its output must have {self.dimensions} dimensions")
        require(np.isfinite(out).all(), "its output must be finite")
        require(np.ptp(out, axis=0).any(), "its output must depend on the input")
        alone = np.asarray(component.transform(inputs[2:3]))[0]
        # Loose enough for half precision.
        require(
            np.linalg.norm((alone - out[2]).astype(float))
            <= 0.03 * np.linalg.norm(out[2].astype(float)),
            "an output must not depend on the rest of its batch",
        )
        return out


class _Featurizer(_Transform):
    dimensions = (2, 4)

    def data(self, component: Any) -> tuple[Any, Array | None]:
        return samples.strokes() if isinstance(component, StrokeFeaturizer) else samples.pictures()


class _Quantizer(_Transform):
    def data(self, component: Any) -> tuple[Any, Array | None]:
        return samples.descriptors(), None


class _Classifier(_Transform):
    def use(self, component: Any) -> Any:
        points, labels = samples.vectors()
        require(
            list(component.classes_) == sorted(set(labels)), "`classes_` must be the sorted labels"
        )
        answers = component.predict(points)
        require(np.mean(answers == labels) > 0.9, "it must tell groups that lie well apart")
        methods = [m for m in ("predict_proba", "decision_function") if hasattr(component, m)]
        scores = [getattr(component, method)(points) for method in methods]
        for own in scores:
            require(own.shape == (len(points), 3), "it must score each class of each vector")
            require((component.classes_[own.argmax(1)] == answers).all(), "its top score must win")
        return answers, scores


class _Hasher(Exercise):
    def fit(self, component: Any) -> Any:
        points, labels = samples.vectors()
        given = [as_flags(labels)] * component.supervised
        return component.fit({"image": points, "layout": points.round(1)}, *given)

    def use(self, component: Any) -> Any:
        (points, labels), distance = samples.vectors(), distance_of(component)
        codes = component.encode(points, "image")
        shape = len(points), -(-component.bits // 8)
        require((codes.dtype, codes.shape) == (np.uint8, shape), f"codes must be uint8 {shape}")
        alone = component.encode(points[2:3], "image")
        require(np.mean(alone == codes[2]) > 0.7, "a code must not depend on the rest of its batch")
        with blas_limits.at_most(1):
            probes = distance.probes(component, points.round(1), "layout")
        distances = distance.of(codes).distances(probes)[:, : len(codes)]
        alike = labels[:, None] == labels
        require(
            distances[alike].mean() < distances[~alike].mean(),
            "like scenes must get nearer codes than unlike ones, across views",
        )
        return codes, distances


class _Converter(Exercise):
    def fit(self, component: Any) -> Any:
        reads = getattr(component, "reads", None)
        require(reads in ("image", "layout", "text"), '`reads` must be "image", "layout" or "text"')
        self.examples = samples.examples(tuple(component.own_objects() if reads == "image" else ()))
        return component.fit(self.examples)

    def use(self, component: Any) -> Any:
        vocabulary = self.examples.vocabulary
        query: Any = self.examples.layouts[1]
        if component.reads == "image":
            query = self.examples.scenes[1].photo()[:, :50]
        elif component.reads == "text":
            query = component.parse("car", vocabulary)
            require(query.things == (Thing("car"),), "`parse` must find the object that is named")
            try:
                component.parse("car qwzx", vocabulary)
            except InputError:
                pass
            else:
                require(False, "`parse` must raise InputError for a word that it does not know")
        layouts = component.convert(query)
        is_list = isinstance(layouts, list) and all(isinstance(one, Layout) for one in layouts)
        require(is_list and layouts, "`convert` must give a list of one or more layouts")
        for one in layouts:
            require(
                one.vocabulary.objects == vocabulary.objects, "it must keep the objects in order"
            )
            shape = len(one.vocabulary), one.masks.shape[-1], one.masks.shape[-1]
            require(one.masks.shape == shape, "a layout must have a square mask for each name")
            require(is_share(one.masks), "masks must be from 0 to 1")
        return layouts


class _Reranker(Exercise):
    def fit(self, component: Any) -> Any:
        self.examples = samples.examples()
        return component.fit(self.examples, self.examples.layouts)

    def use(self, component: Any) -> Any:
        layouts = self.examples.layouts
        records, presences = zip(*map(component.describe, layouts), strict=True)
        sizes = {(record.dtype, record.shape) for record in records}
        require(
            sizes == {(np.dtype(np.uint8), (min(records[0].size, MAX_RECORD_BYTES),))},
            "records must be uint8 of one length, at most 1,024",
        )
        held = np.array(presences)
        require(
            held.shape == (len(layouts), 3) and is_share(held),
            "presences must be a chance for each object",
        )
        answers = []
        for query in (layouts[1], TextQuery((Thing("car"),))):
            scores = np.asarray(component.score(query, np.array(records)))
            require(
                scores.shape == (len(layouts),) and is_share(scores), "scores must be from 0 to 1"
            )
            require(
                scores[1] > scores[0], "a photo that answers a query must beat one that does not"
            )
            answers.append(scores)
        return records, presences, answers


class _Doubt(Exercise):
    def fit(self, component: Any) -> Any:
        vectors, labels = samples.vectors()
        scores = np.tile([0.8, 0.1, 0.1], (len(labels), 1))

        def encode(others: Any) -> Array:
            return np.random.default_rng(0).random((len(others), vectors.shape[1]), np.float32)

        learned = Learned(vectors, labels, samples.sketches().sketches, lambda: scores, encode)
        component.fit(learned).teach(learned)
        return component

    def use(self, component: Any) -> Any:
        sketch = samples.sketches().sketches[0]
        pairs = zip(*samples.vectors(), strict=True)
        said = [component.about(sketch, vector, label, 0.9) for vector, label in pairs]
        require(all(isinstance(one, str | None) for one in said), "`about` must give text or None")
        require(said.count(None) > len(said) / 2, "it must trust most of what it was fitted on")
        return said


class _Metric(Exercise):
    def use(self, component: Any) -> Any:
        require(isinstance(component.label, str) and component.label, "`label` must be text")
        relevant = np.eye(6, 200, dtype=bool)
        best, worst = (
            np.asarray(component.per_query(Rankings(scores, relevant, None, 1.0 * relevant, True)))
            for scores in (np.int16(-8) * ~relevant, np.int16(-8) * relevant)
        )
        require(best.shape == (6,), "`per_query` must give one number for each query")
        require(np.nanmean(best) > np.nanmean(worst), "a better ranking must get a higher value")
        return best, worst


class _Dataset(Exercise):
    def use(self, component: Any) -> Any:
        data = component.load()
        is_set = isinstance(data, SketchSet | SceneSet | ItemSet)
        require(is_set, "`load` must give a SketchSet, a SceneSet or an ItemSet")
        sources = getattr(component, "sources", lambda: None)()
        require(all(path.exists() for path in sources or ()), "`sources` must be paths that exist")
        if isinstance(data, ItemSet):
            having = {view: np.flatnonzero(data.having(view)) for view in data.views}
            require(len(np.unique(np.hstack([*having.values()]))) == len(data), "each needs a view")
            return data.names, data.labels, data.splits, list(having.values())
        if isinstance(data, SketchSet):
            require(all(isinstance(s, Sketch) for s in data.sketches), "each item must be a Sketch")
            require(len(data), "it must hold sketches")
            return data
        scenes = [*data.train, *data.database, *data.queries]
        require(len({s.name for s in scenes}) == len(scenes) > 0, "each scene needs its own name")
        photo, labels = scenes[0].photo(), scenes[0].labels()
        require((photo.dtype, photo.shape[2:]) == (np.uint8, (3,)), "a photo must be uint8 RGB")
        require(labels.ndim == 2 and labels.dtype.kind in "iu", "labels must be a map of integers")
        return [scene.name for scene in scenes], photo, labels


EXERCISES: dict[str, type[Exercise]] = {
    "augmenter": _Augmenter,
    "featurizer": _Featurizer,
    "quantizer": _Quantizer,
    "transform": _Transform,
    "classifier": _Classifier,
    "doubt": _Doubt,
    "converter": _Converter,
    "representation": RepresentationExercise,
    "hasher": _Hasher,
    "relevance": RelevanceExercise,
    "reranker": _Reranker,
    "metric": _Metric,
    "dataset": _Dataset,
}
