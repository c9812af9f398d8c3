"""The interface of representations: what photos and queries become, so as to be compared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from sklearn.base import clone

from sketchseek.codes.collection import CODES, Collection, Records
from sketchseek.codes.columns import Column
from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.data.layout import Layout, Region
from sketchseek.data.queries import Explanation, Hit, Query, Request
from sketchseek.data.vocabulary import Vocabulary


@component
class Search(Component):
    """The settings under a pipeline's key ``search``. A representation may extend them.

    Parameters
    ----------
    shortlist : int
        How many photos the codes put forward to be scored more closely.
    """

    shortlist: Count = 2000


@attrs.frozen
class Phase:
    """A part of fitting that experiments cache apart, and share between pipelines.

    Attributes
    ----------
    name : str
        Lower-case words with hyphens. A phase called "views" gives the hasher's training vectors.
    method : str
        The representation's method. It gets the training items and the results of ``after``.
    steps : sequence of str
        The steps that it reads or fits, or single parameters as ``"step.parameter"``.
    after : sequence of str
        The earlier phases whose results and fitted steps it needs. One may be "hasher".
    cached : bool
        If not, its result can be any object, and it must fit nothing.
    """

    name: str
    method: str
    steps: Sequence[str] = ()
    after: Sequence[str] = ()
    cached: bool = True


class Representation(Component, ABC):
    """Turns photos and queries into vectors, and may judge a shortlist from records of its own.

    Only ``encode`` is required. Several threads may call a fitted one at once.

    Attributes
    ----------
    steps : mapping
        The other components of its pipeline, by key. A step that is not used is missing.
    """

    #: Its own YAML keys. Each holds a component of the named kind, or the settings of a class.
    slots: ClassVar[Mapping[str, str | type]] = frozendict()
    steps: Mapping[str, Any] = frozendict()

    def with_steps(self, **steps: Any) -> Self:
        """Hand it the components of its slots, as a pipeline does."""
        self.steps = steps
        return self

    def __sklearn_clone__(self) -> Self:
        fresh: Self = super().__sklearn_clone__()
        return fresh.with_steps(**{key: clone(step) for key, step in self.steps.items()})

    # What it can do.

    @property
    def forms(self) -> Sequence[str]:
        """The forms of query that it takes: any of "text", "image", "layout" and "sketch"."""
        return ("image",)

    @property
    def forms_with_text(self) -> Sequence[str]:
        """The other forms that may come with a text, which a photo should then meet too."""
        return ()

    @property
    def takes_sketch_regions(self) -> bool:
        """Whether a region of a layout may hold a sketch."""
        return False

    @property
    def item_forms(self) -> Sequence[str]:
        """What ``encode`` takes: those forms, or "vector" for features that a data set gives."""
        return ("image",)

    @property
    def columns(self) -> Mapping[str, Column]:
        """What ``records`` gives, by name."""
        return {}

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The objects and attributes that a query can name, if those are a fixed list."""
        return None

    @property
    def classes(self) -> Sequence[str]:
        """The name of each value of a label PNG, if it takes those as layouts."""
        return ()

    def conflict(self) -> tuple[str, str] | None:
        """The key of a step that cannot work with the others, and why."""
        return None

    # Fitting.

    def fit(self, training: ItemSet) -> Self:
        """Learn from training items. One with neither this nor ``phases`` needs no data.

        By default it runs the phases, but for those that wait for a pipeline's hasher.
        """
        self.check_params()
        results: dict[str, Any] = {}
        for phase in self.phases():
            if phase.method != "fit" and "hasher" not in phase.after:
                earlier = [results[name] for name in phase.after]
                results[phase.name] = getattr(self, phase.method)(training, *earlier)
        return self

    def phases(self) -> Sequence[Phase]:
        """How it is fitted, in order. By default, by ``fit`` in one go."""
        is_learned = type(self).fit is not Representation.fit
        return [Phase("representation", "fit", self.own_steps())] * is_learned

    def own_steps(self) -> list[str]:
        return [key for key in self.slots if key != "search"]

    def encoding_needs(self) -> Sequence[str]:
        """The phases and steps that ``encode`` depends on. Its output is cached under those."""
        return [*self.own_steps(), *(phase.name for phase in self.phases())]

    def hashed_views(self, offered: Sequence[str]) -> Sequence[str]:
        """The views that the hasher will get, given those of the data that it can encode."""
        return offered

    # Photos.

    @abstractmethod
    def encode(self, items: Sequence[Any], view: str = "image") -> Any:
        """The slow part: the features of some photos, as arrays and JSON values.

        A photo is uint8 ``(height, width, 3)``, and is read when it is taken from the sequence.
        """

    def vectors(self, features: Any) -> Array:
        """``(n, d)`` vectors for the hasher. By default, the features are those."""
        return np.asarray(features)

    def records(self, features: Any) -> Records:
        """uint8 rows for each of its ``columns``."""
        return {}

    # Queries.

    def example_queries(self, features: Any, view: str = "image") -> list[Query]:
        """A query for each encoded item. By default its ``meaning`` is its own record."""
        records = self.records(features)
        return [
            Query(view, vector[None], {name: rows[n] for name, rows in records.items()})
            for n, vector in enumerate(self.vectors(features))
        ]

    def encode_query(self, request: Request) -> Query:
        """Encode a request of one of its ``forms``, or raise ``InputError`` to refuse it."""
        item = getattr(request, request.form)
        return self.example_queries(self.encode([item], request.form), request.form)[0]

    # Ranking.

    def refine(self, query: Query, nearest: Callable[[int], Records]) -> Query:
        """The query as the collection improves it. ``nearest`` gives so many photos' records."""
        return query

    def probes(self, query: Query, hashed: Callable[[Array], Array]) -> Array:
        """What the codes are searched with. ``hashed`` turns vectors into that."""
        return hashed(query.vectors)

    def candidates(self, query: Query, photos: Collection, count: int) -> Array:
        """The ids of photos that belong on the shortlist, besides the nearest codes."""
        return np.zeros(0, np.int64)

    def score(self, query: Query, records: Records) -> Array:
        """A score from 0 to 1 for each photo of the shortlist. It replaces that of the codes."""
        raise NotImplementedError

    def scorer(self, query: Query, codes_only: bool) -> Callable[[Records], Array] | None:
        """What orders the shortlist, or None to leave that to the distance between codes."""
        is_scored = type(self).score is not Representation.score and not codes_only
        return partial(self.score, query) if is_scored else None

    def explain(self, query: Query, records: Records) -> list[Explanation]:
        """For each photo, what matched and what is missing. That makes a hit partial."""
        return [Explanation()] * len(records[CODES])

    def notes(self, query: Query, codes_only: bool) -> Sequence[str]:
        """What the user should know about an answer."""
        return query.notes

    def shape_scores(self, request: Request, hits: Sequence[Hit]) -> Sequence[float]:
        """New scores for the best hits of a sketch, by how much they are shaped like it."""
        return [hit.score for hit in hits]

    # Showing its work.

    def regions(self, query: Query, count: int) -> list[list[Region]]:
        """Up to ``count`` layouts that a text or a photo was searched as, the likeliest first."""
        return []

    def segmentations(self, features: Any) -> Sequence[Layout] | None:
        """The layout of each encoded photo, if it segments them."""
        return None

    def object_for(self, category: str) -> str | None:
        """What a category of sketches is searched as, if it can be."""
        return None
