"""The stages that evaluate one retrieval pipeline on one split, and what each depends on."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import methodcaller
from typing import Any

import numpy as np

from sketchseek.components.relevance import RetrievalTest
from sketchseek.config.specs import ComponentSpec
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.errors import InputError
from sketchseek.experiments import retrieval_stages as stages
from sketchseek.experiments.cells import Cell, Data, Split, cut_into_runs
from sketchseek.experiments.retrieval_protocol import RetrievalProtocol
from sketchseek.retrieval.retriever import HASHER, VIEWS, Retriever
from sketchseek.stages.stage import Stage


class RetrievalGraph:
    """Equal stages of other cells have the same keys, and so run once."""

    def __init__(self, cell: Cell, data: Data, split: Split, asked: str, searched: str) -> None:
        self.cell, self.spec, self.data, self.survey = cell, cell.pipeline, data, data.survey
        self.roles, self.asked, self.searched = split.roles, asked, searched
        self.protocol: RetrievalProtocol = cell.protocol.create()
        self.model = Retriever(self.spec)
        self.own = self.model.representation
        self.phases = {phase.name: phase for phase in self.own.phases()}
        self._fits: dict[str, Stage] = {}
        self._trainer = self
        if (other := data.training) is not None:
            is_train = other.survey["splits"] == "train"
            whole = Split({"train": np.flatnonzero(is_train | (not is_train.any()))}, "")
            self._trainer = RetrievalGraph(cell, other, whole, asked, searched)

    def _stage(
        self,
        kind: str,
        compute: Callable[..., Any],
        inputs: Sequence[Stage],
        uses: Sequence[str],
        *arguments: Any,
        **options: bool,
    ) -> Stage:
        """``compute`` may read only those steps of the pipeline that it ``uses`` or inherits."""
        steps, identity = self.spec.steps, []
        for key in uses:
            step, _, parameter = key.partition(".")
            identity.append(steps[step].params[parameter] if parameter else steps.get(step))
        call = partial(compute, self.spec, *arguments)
        return Stage.of(kind, str(self.cell), call, inputs, identity, arguments, **options)

    def _items(self, positions: Array, annotated: bool = True) -> Stage:
        """Without their annotations, items are known by their content alone."""
        survey = self.survey
        columns = ["digests", *["names", "pairs", "labels", "answers"] * annotated]
        content = [survey[name][positions] for name in columns if survey[name] is not None]
        return self.data.stage.part(methodcaller("subset", positions), survey["classes"], content)

    def fit(self, name: str) -> Stage:
        if name not in self._fits:
            trainer = self._trainer
            self._fits[name] = trainer._hasher() if name == HASHER else trainer._phase(name)
        return self._fits[name]

    def _phase(self, name: str) -> Stage:
        phase, uses = self.phases[name], ["representation", *self.phases[name].steps]
        kept = [step for step in uses if phase.cached and "." not in step]
        inputs = [self._items(self.roles["train"]), *map(self.fit, phase.after)]
        return self._stage(name, stages.run_phase, inputs, uses, name, kept, stored=phase.cached)

    @cached_property
    def _hashed(self) -> tuple[Array, list[str]]:
        """The training items that the hasher sees, and the views that they all have."""
        having, train = self.survey["having"], self.roles["train"]
        train = train[having[self.searched][train]] if self.searched in having else train[:0]
        views = self.model.encodable(list(having), self.survey["features"])
        shared = [view for view in views if having[view][train].all()]
        return train, list(dict.fromkeys([self.searched, *shared]))

    def check(self) -> None:
        (train, views), survey = self._trainer._hashed, self._trainer.survey
        if self.model.order_of_phases() and not len(train):
            raise InputError(f"{survey['description']}: leaves no items to train on")
        self.model.check_training(views, survey["labels"] is not None)

    def _hasher(self) -> Stage:
        train, names = self._hashed
        if VIEWS in self.phases:
            views = self.fit(VIEWS)
        else:
            each = [self._gathered("vectors", train, view) for view in names]
            views = Stage.of(
                VIEWS, "", partial(stages.named_views, names), each, names, stored=False
            )
        labels = self.survey["labels"][train] if self.model.hasher.supervised else None
        return self._stage(HASHER, stages.fit_hasher, [views], [HASHER], labels)

    def _states(self, names: Sequence[str]) -> Stage:
        """The fitted steps of these phases, and of the cached phases before them."""
        wanted = set(names)
        for phase in reversed(self.phases.values()):
            wanted |= set(phase.after) if phase.name in wanted else set()
        order = [name for name in self.model.order_of_phases() if name in wanted]
        fits = [self.fit(name) for name in order if name == HASHER or self.phases[name].cached]
        return Stage.of("states", "", stages.states_of, fits, stored=False)

    @cached_property
    def _unhashed(self) -> Stage:
        """All that is fitted before the hasher, which a sweep of hashers shares."""
        order = [*self.model.order_of_phases(), HASHER]
        return self._states(order[: order.index(HASHER)])

    def _gathered(self, what: str, positions: Array, view: str) -> Stage:
        needs = ["representation", *self.own.encoding_needs()]
        fitted, digests = self._states(needs[1:]), self.survey["digests"]
        encoded, everything = positions, np.flatnonzero(self.survey["having"][view])
        if is_given := view in self.survey["features"]:
            runs = [encoded]
        else:
            tested = np.concatenate(list(self.roles.values()))
            if not fitted.inputs and 2 * np.isin(everything, tested).sum() >= len(everything):
                encoded = everything  # then all splits and seeds share the features
            runs = cut_into_runs(encoded, digests)
            runs = [run for run in runs if np.isin(run, positions).any()]
        rows = np.empty(len(digests), np.int64)
        rows[np.concatenate(runs)] = np.arange(sum(map(len, runs)))
        uses = [step for step in needs if step.partition(".")[0] in self.spec.steps]
        features = [
            self._stage(
                "features", stages.encode, [self._items(run, False), fitted], uses, view,
                stored=not is_given,
            )
            for run in runs
        ]  # fmt: skip
        inputs = [fitted if what == "layouts" else self._unhashed, *features]
        uses = uses if what == "layouts" else self.own.own_steps()
        arguments = what, view, rows[positions]
        return self._stage(
            what, stages.gather, inputs, uses, *arguments, stored=what == "records", streamed=True
        )

    @cached_property
    def relevance(self) -> ComponentSpec:
        assert self.cell.relevance is not None
        return self.cell.relevance

    @cached_property
    def _query_settings(self) -> Any:
        return self.relevance.create().query_settings(self.asked)

    @cached_property
    def _given_test(self) -> Stage:
        parts = [self._items(self.roles[role]) for role in ("queries", "database", "train")]
        settings = self.asked, self.searched, self.protocol.seed
        return Stage.of("truth", "", partial(_test, settings), parts, settings, stored=False)

    @cached_property
    def test(self) -> Stage:
        if self._query_settings is None:
            return self._given_test
        choose = partial(stages.choose_queries, self.relevance)
        identity = self._query_settings, ComponentSpec(self.relevance.cls, None, {})
        return Stage.of("truth", "", choose, [self._given_test], *identity, stored=False)

    def queries(self) -> Stage:
        is_item = self.asked in self.model.encodable([self.asked], self.survey["features"])
        # A layout may be painted regions, which only a query can be.
        if is_item and self.asked != "layout" and self._query_settings is None:
            return self._gathered("queries", self.roles["queries"], self.asked)
        inputs, may_refuse = [self.test, self._unhashed], self.protocol.refused == "zero"
        uses = ["representation", *self.own.own_steps()]
        return self._stage("queries", stages.encode_queries, inputs, uses, may_refuse, stored=False)

    def segmentations(self, role: str) -> Stage:
        return self._gathered("layouts", self.roles[role], self.searched)

    @cached_property
    def fitted(self) -> Stage:
        return self._states(self.model.order_of_phases())

    @cached_property
    def judged(self) -> Stage:
        database, queries = self.roles["database"], self.roles["queries"]
        inputs = [self.queries(), self._gathered("vectors", database, self.searched), self.fitted]
        if self.protocol.search == "default":
            inputs.append(self._gathered("records", database, self.searched))
        is_small = len(database) * max(len(queries), 100) <= stages.SCORES_AT_ONCE
        arguments = self.searched, is_small
        found = self._stage(
            "search", stages.search, inputs, ["search"], *arguments, stored=is_small
        )
        items = self.survey["digests"][queries] if self._query_settings is None else None
        fit = partial(stages.fit_relevance, self.relevance)
        rule = Stage.of("truth", "", fit, [self.test], self.relevance, stored=False)
        inputs = [self.test, rule, found]
        return Stage.of("truth", str(self.cell), partial(stages.judge, items), inputs, stored=False)

    @property
    def pixels(self) -> Stage:
        inputs = [self._given_test, *map(self.segmentations, ("queries", "database"))]
        counts = Stage.of("truth", str(self.cell), stages.count_pixels, inputs, "pixels")
        return Stage.of("truth", str(self.cell), stages.judge_pixels, [counts], stored=False)


def _test(settings: tuple[str, str, int], *parts: ItemSet) -> RetrievalTest:
    queries, database, train = parts
    return RetrievalTest(queries, database, train, *settings)
