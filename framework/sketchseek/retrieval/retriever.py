"""The model that turns photos into entries, and queries into rankings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from sketchseek.codes.collection import CODES, Collection, Records
from sketchseek.codes.columns import Column
from sketchseek.codes.distance import Distance
from sketchseek.components.hashing import Hasher, Unhashed, distance_of
from sketchseek.components.representation import Representation
from sketchseek.config.nodes import Node
from sketchseek.config.specs import PipelineSpec, Slot, pipeline_spec
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet, as_flags
from sketchseek.data.queries import Query, Request
from sketchseek.data.scenes import SceneSet
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import ConfigError, InputError, PluginError
from sketchseek.retrieval import wiring
from sketchseek.retrieval.ranking import Ranker
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import batches, blas_limits, parallel_map
from sketchseek.store.model import Model

HASHER, VIEWS = "hasher", "views"


class Retriever(Model):
    """A retrieval pipeline. Get one from ``sketchseek.train`` or ``Retriever.load``.

    Attributes
    ----------
    representation : Representation
    hasher : Hasher
        Where the pipeline has none, one that keeps whole vectors.
    """

    task = "retrieval"

    def __init__(self, spec: PipelineSpec) -> None:
        super().__init__(spec)
        others = {key: step for key, step in self.steps.items() if key != "representation"}
        self.representation: Representation = self.steps["representation"].with_steps(**others)
        self.hasher: Hasher = self.steps.get(HASHER, Unhashed())

    @classmethod
    def slots_for(cls, pipeline: Node) -> Mapping[str, Slot]:
        return wiring.slots(pipeline)

    @classmethod
    def keys(cls) -> set[str]:
        return wiring.every_key()

    @classmethod
    def checked_spec(cls, name: str, node: Node) -> PipelineSpec:
        node = wiring.resolved(node)
        model = cls(pipeline_spec(name, node, wiring.slots(node)))
        try:
            distance_of(model.hasher)
        except ConfigError as error:
            raise node.mapping()[HASHER].error(error) from error
        if conflict := model.representation.conflict():
            raise node.mapping().get(conflict[0], node).error(conflict[1])
        return model.spec

    @property
    def distance(self) -> type[Distance]:
        return distance_of(self.hasher)

    @property
    def vocabulary(self) -> Vocabulary | None:
        """What a query can name, if that is a fixed list."""
        return self.representation.vocabulary

    # Fitting. ``fit`` runs the phases in turn, and experiments cache each.

    def order_of_phases(self) -> list[str]:
        """The representation's phases, with the hasher's before the first that needs it."""
        phases = self.representation.phases()
        first = next((n for n, phase in enumerate(phases) if HASHER in phase.after), len(phases))
        names = [phase.name for phase in phases]
        return [*names[:first], *[HASHER] * (HASHER in self.steps), *names[first:]]

    def encodable(self, views: Sequence[str], features: Sequence[str]) -> list[str]:
        """Those views of a data set that it can encode. ``features`` are the given ones."""
        forms = self.representation.item_forms
        return [view for view in views if ("vector" if view in features else view) in forms]

    def check_training(self, views: Sequence[str], is_labelled: bool) -> None:
        """Refuse, before any work, data that the hasher could not learn from."""
        if HASHER not in self.steps:
            return
        hashed, name = self.representation.hashed_views(views), self.spec.steps[HASHER].name
        if len(hashed) < self.hasher.min_views:
            raise ConfigError(
                f"{self.spec.name}: the hasher {name!r} needs {self.hasher.min_views} views of "
                f"each training item, and would get only {', '.join(hashed) or 'none'}"
            )
        if self.hasher.supervised and not is_labelled:
            raise ConfigError(
                f"{self.spec.name}: the hasher {name!r} needs class labels, and the data has none"
            )

    def fit(self, data: ItemSet | SceneSet | None = None) -> Self:
        """Fit on the data's training split. A pipeline that learns nothing needs no data."""
        phases = {phase.name: phase for phase in self.representation.phases()}
        results: dict[str, Any] = {}
        if data is None:
            if self.order_of_phases():
                raise ConfigError(f"{self.spec.name}: needs a data set to be fitted on")
            self.trained_on = "no data"
            return self
        training = (ItemSet.of_scenes(data) if isinstance(data, SceneSet) else data).training()
        given = [view for view in training.views if training.is_features(view)]
        views = self.encodable([v for v in training.views if training.having(v).any()], given)
        if not views:
            raise InputError(
                f"{data.description}: has no training items that {self.spec.name} can encode; it "
                f"takes {' or '.join(self.representation.item_forms)}"
            )
        hashed = training.subset(training.having(views[0]))
        views = [view for view in views if hashed.having(view).all()]
        self.check_training(views, training.labels is not None)
        for name in self.order_of_phases():
            if name != HASHER:
                earlier = [results.get(other) for other in phases[name].after]
                results[name] = self.run_phase(name, training, *earlier)
            elif VIEWS in results:
                self.fit_hasher(results[VIEWS], hashed.labels)
            else:
                vectors = {view: self.vectors(self.encode(hashed, view)) for view in views}
                self.fit_hasher(vectors, hashed.labels)
        self.trained_on = data.description
        return self

    def run_phase(self, name: str, training: ItemSet, *earlier: Any) -> Any:
        [phase] = [phase for phase in self.representation.phases() if phase.name == name]
        with blas_limits.at_most(1):
            result = getattr(self.representation, phase.method)(training, *earlier)
        return None if result is self.representation else result

    def fit_hasher(self, views: Mapping[str, Array], labels: Array | None) -> None:
        given = [as_flags(labels)] if self.hasher.supervised and labels is not None else []
        # On one thread, since ITQ would grow a difference in rounding into other codes.
        with progress(f"Fitting the hasher of {self.spec.name}"), blas_limits.at_most(1):
            self.hasher.fit(views, *given)

    # Photos.

    def encode(self, items: ItemSet, view: str) -> Any:
        with progress(f"Encoding for {self.spec.name}", len(items)) as advance:
            return self.representation.encode(items.read(view, advance), view)

    def vectors(self, features: Any) -> Array:
        vectors = np.asarray(self.representation.vectors(features))
        if vectors.ndim != 2 or not np.isfinite(vectors).all():
            raise PluginError(f"{self.spec.name} must give each item a vector of finite numbers")
        return vectors

    def codes(self, vectors: Array, view: str = "image") -> Array:
        parts = batches(len(vectors), 256)
        codes = np.concatenate(parallel_map(lambda n: self.hasher.encode(vectors[n], view), parts))
        if codes.dtype != np.uint8 or codes.ndim != 2 or len(codes) != len(vectors):
            raise PluginError(f"{self.hasher!r} must give each vector a row of uint8")
        return codes

    def records(self, features: Any) -> dict[str, Array]:
        records = dict(self.representation.records(features))
        found = {name: (rows.dtype, rows.shape[1:]) for name, rows in records.items()}
        wanted = {n: (np.dtype("u1"), (c.width,)) for n, c in self.representation.columns.items()}
        if found != wanted or CODES in found:
            raise PluginError(
                f"{self.representation!r} must give uint8 rows for just the columns that it "
                f"declares, none of them called {CODES!r}; it gave {found}"
            )
        return records

    def entries(self, photos: Sequence[Array]) -> dict[str, Array]:
        """All that an index keeps of uint8 RGB photos: rows by column."""
        if "image" not in self.representation.item_forms:
            raise ConfigError(f"the pipeline {self.spec.name!r} has no step that encodes photos")
        features = self.representation.encode(photos, "image")
        return {CODES: self.codes(self.vectors(features)), **self.records(features)}

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Those of an index. It encodes a blank photo, to see how wide a code is."""
        width = self.entries([np.zeros((64, 64, 3), np.uint8)])[CODES].shape[1]
        return {CODES: Column(width, self.distance.order), **self.representation.columns}

    def collection(self, entries: Records) -> Collection:
        return Collection.of(entries, self.representation.columns, self.distance)

    # Queries.

    def require(self, form: str) -> None:
        if form not in (forms := self.representation.forms):
            raise InputError(
                f"the pipeline {self.spec.name!r} takes {' and '.join(forms) or 'no'} queries, "
                f"and not {form}"
            )

    def query(self, request: Request) -> Query:
        self.require(request.form)
        own, name = self.representation, f"the pipeline {self.spec.name!r}"
        if request.text is not None and request.form not in ("text", *own.forms_with_text):
            raise InputError(f"{name} cannot combine text and {request.form}; give one of them")
        regions = request.layout if isinstance(request.layout, Sequence) else ()
        if any(region.sketch is not None for region in regions) and not own.takes_sketch_regions:
            raise InputError(f'{name} takes no sketches in a layout; give each region an "object"')
        return own.encode_query(request)

    def ranker(self, photos: Collection, codes_only: bool = False) -> Ranker:
        shortlist = self.steps["search"].shortlist
        return Ranker(self.representation, self.hasher, photos, shortlist, codes_only)
