"""Expand an experiment's YAML into checked cells, before any work starts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node, is_estimator, portable
from sketchseek.config.objects import setting_node, steps_of
from sketchseek.config.registry import Registry
from sketchseek.config.specs import ComponentSpec, Slot, component_spec
from sketchseek.errors import unknown
from sketchseek.experiments.cells import Cell, Task
from sketchseek.experiments.setups import TEST_KEYS, Settings, Setup, applies_nowhere, read_settings
from sketchseek.experiments.tasks import task_of, view_wanted

MAX_CELLS = 10_000
MAX_SEEDS = 100

_GRIDS = ("sweep", "tune")
_OWN_KEYS = (
    "description",
    "pipelines",
    *_GRIDS,
    "metrics",
    "seeds",
    "baseline",
    "show",
    "pictures",
    "trec",
)
_KEYS = (*_OWN_KEYS, "dataset", "protocol", "relevance", "extends", "parts")
_SHOW = ("all", "best")


@attrs.frozen(eq=False)
class Part:
    """One table's worth of cells. ``config`` is its YAML with every default filled in."""

    name: str
    description: str
    cells: Sequence[Cell]
    metrics: Sequence[ComponentSpec]
    axes: Sequence[str]
    seeds: Sequence[int]
    baseline: str | None
    best_only: bool
    pictures: Sequence[str]
    trec: int | None
    config: Mapping[str, Any]


@attrs.frozen
class Plan:
    name: str
    description: str
    parts: Sequence[Part]

    def components(self) -> list[ComponentSpec]:
        """Each data set, step and metric, once."""
        cells = [c for part in self.parts for cell in part.cells for c in (cell, *cell.candidates)]
        steps = [spec for cell in cells for spec in (cell.dataset, *cell.pipeline.steps.values())]
        steps += [spec for cell in cells for spec in (cell.relevance, cell.training) if spec]
        return list(
            dict.fromkeys([*steps, *(spec for part in self.parts for spec in part.metrics)])
        )

    def config(self) -> dict[str, Any]:
        """A registry that repeats this experiment and depends on no other entry."""
        whole = {"description": self.description, "parts": [part.name for part in self.parts]}
        return {"experiments": {self.name: whole} | {part.name: part.config for part in self.parts}}


def plan(experiment: str | Mapping[str, Any], registry: Registry, settings: Settings = ()) -> Plan:
    """``experiment`` is a name in the registry, or an entry with an optional "name"."""
    root = Node(experiment, "")
    if isinstance(experiment, Mapping):
        given = {key: setting_node(key, value, "experiment") for key, value in experiment.items()}
        root = given.pop("name", root.holding("experiment"))
        registry.define("experiments", root.text(), Node(given, "experiment"))
    changes = read_settings(settings)
    drafts = [_Draft(part, entry, registry) for part, entry in _leaves(root, registry, ())]
    # Lists of pipelines are settled first, so that other settings reach the final ones.
    for key, value in sorted(changes, key=lambda change: change[0] != "pipelines"):
        applied = [draft.change(key, value) for draft in drafts]
        if key == "baseline" and not any(applied):
            raise value.error(
                unknown("pipeline", value.value, {s.name for d in drafts for s in d.setups})
            )
        if not any(applied):
            raise applies_nowhere(key, value, [s for d in drafts for s in d.setups], _OWN_KEYS)
    description = _description(registry.entry("experiments", root).mapping())
    return Plan(root.text(), description, [draft.finish() for draft in drafts])


def _leaves(name: Node, registry: Registry, above: tuple[str, ...]) -> Iterator[tuple[str, Node]]:
    if name.text() in above:
        raise name.error(f"{name.value!r} is a part of itself")
    entry = registry.entry("experiments", name)
    if "parts" not in entry.mapping(_KEYS):
        yield name.text(), entry
        return
    for key, node in entry.mapping().items():
        if key not in ("parts", "description"):
            raise node.error("an experiment with `parts` has no settings of its own; change a part")
    for part in entry.mapping()["parts"].sequence():
        yield from _leaves(part, registry, (*above, name.text()))


def _description(entries: Mapping[str, Node]) -> str:
    return str(entries["description"].plain()).strip() if "description" in entries else ""


class _Draft:
    """One part while settings are applied to it."""

    def __init__(self, name: str, entry: Node, registry: Registry) -> None:
        self.name, self.entry, self.registry = name, entry, registry
        self.own = entry.mapping()
        for key in ("dataset", "pipelines", "metrics"):
            if key not in self.own:
                raise entry.error(f"needs `{key}`")
        self.grids = {key: self._value(key).mapping() for key in _GRIDS}
        self.setups = self._setups()

    def _value(self, key: str, default: Any = None) -> Node:
        return self.own.get(key, self.entry.holding(default))

    def _setups(self) -> list[Setup]:
        listed = self.own["pipelines"]
        if isinstance(listed.value, dict) and listed.value:
            named = listed.mapping()
        else:
            named = {}
            for node in listed.sequence():
                name = type(node.value).__name__ if is_estimator(node.value) else node.text()
                if named.setdefault(name, node).value is not node.value and is_estimator(
                    node.value
                ):
                    raise node.error(f"has two of {name}; name them in a dict")
        entries = {name: self._pipeline(node) for name, node in named.items()}
        test: dict[str, Node] = {
            key: self.own[key] for key in ("protocol", "relevance") if key in self.own
        }
        view = view_wanted(*(entry.mapping() | test for entry in entries.values()))
        test["dataset"] = named_dataset(self.own["dataset"], view)
        return [Setup.of(name, task_of(entry), entry, test) for name, entry in entries.items()]

    def _pipeline(self, node: Node) -> Node:
        if is_estimator(node.value):
            return Node.of(steps_of(node.value), node.place, node.key)
        if isinstance(node.value, str):
            return self.registry.entry("pipelines", node)
        return self.registry.extended("pipelines", node)

    def change(self, key: str, value: Node) -> bool:
        """Apply a setting wherever it means something, and say whether it did anywhere."""
        grid, _, axis = key.partition(".")
        if grid in _GRIDS:
            self.grids[grid] = self.grids[grid] | {axis: value} if axis else value.mapping()
        elif key == "baseline" and value.value not in [None, *(s.name for s in self.setups)]:
            return False  # it may be a pipeline of another part
        elif key in _OWN_KEYS:
            self.own[key] = value
            if key == "pipelines":
                self.setups = self._setups()
                if self._value("baseline").value not in [setup.name for setup in self.setups]:
                    self.own.pop("baseline", None)
        else:
            if key == "dataset":  # once, so that all pipelines get the same reader
                value = named_dataset(value, view_wanted(*(s.node.mapping() for s in self.setups)))
            changed = [setup.changed(key, value) for setup in self.setups]
            self.setups = [new or old for new, old in zip(changed, self.setups, strict=True)]
            for axes in self.grids.values():
                axes.pop(key, None)
            return any(changed)
        return True

    def finish(self) -> Part:
        show, baseline = self._value("show", "all"), self._value("baseline")
        if show.text() not in _SHOW:
            raise show.error(unknown("value", show.value, _SHOW))
        metrics = [component_spec(Slot("metric"), node) for node in self.own["metrics"].sequence()]
        bases = {setup.name: setup.cell() for setup in self.setups}
        if len({cell.task for cell in bases.values()}) > 1:
            raise self.own["pipelines"].error("mixes pipelines for sketches and for photos")
        if baseline.value is not None and baseline.text() not in bases:
            raise baseline.error(unknown("pipeline", baseline.value, bases))
        first, seeds = next(iter(bases.values())), self._seeds()
        pictures = self._pictures(first.task)
        trec = self._value("trec")
        is_depth = type(trec.value) is int and trec.value > 0
        if trec.value is not None and not (is_depth and first.task.has_relevance):
            raise trec.error("must be how many results of each retrieval query to write")
        config = {
            "description": _description(self.own),
            "dataset": first.dataset.plain(),
            "protocol": first.protocol.plain(),
            **({"relevance": first.relevance.plain()} if first.relevance else {}),
            "pipelines": {name: cell.pipeline.plain() for name, cell in bases.items()},
            **{key: {a: v.plain() for a, v in axes.items()} for key, axes in self.grids.items()},
            "metrics": [metric.plain() for metric in metrics],
            "seeds": seeds,
            "baseline": baseline.value,
            "show": show.text(),
            "pictures": pictures,
            "trec": trec.value,
        }
        return Part(
            self.name,
            _description(self.own),
            self._cells(),
            metrics,
            list(self.grids["sweep"]),
            seeds,
            baseline.value,
            show.text() == "best",
            pictures,
            trec.value,
            config,
        )

    def _seeds(self) -> list[int]:
        """A list of seeds, or how many."""
        node = self._value("seeds", 1)
        seeds = node.plain()
        if type(seeds) is int and 1 <= seeds <= MAX_SEEDS:
            return list(range(seeds))
        is_list = isinstance(seeds, list) and all(type(s) is int and 0 <= s < 2**32 for s in seeds)
        if not (is_list and 1 <= len(seeds) == len(set(seeds)) <= MAX_SEEDS):
            raise node.error(f"must be a count or a list of 1 to {MAX_SEEDS} different seeds")
        return list(seeds)

    def _pictures(self, task: Task) -> list[str]:
        if "pictures" not in self.own:
            return list(task.default_pictures)
        listed = self.own["pictures"].sequence() if self.own["pictures"].value else []
        for picture in listed:
            if picture.text() not in task.pictures:
                raise picture.error(unknown("picture", picture.value, task.pictures))
        return [picture.text() for picture in listed]

    def _cells(self) -> list[Cell]:
        swept, tuned = _crossed(self.setups, self.grids["sweep"]), self.grids["tune"]
        for axis, values in tuned.items():
            if axis in self.grids["sweep"] or axis.split(".")[0] in TEST_KEYS:
                raise values.error("only a pipeline's settings can be tuned, and not swept ones")
        _crossed(swept, tuned)  # checks the size, and that each axis applies somewhere
        cells = []
        for setup in swept:
            options = _crossed([attrs.evolve(setup, axes={})], tuned, must_apply=False)
            candidates = [option.cell() for option in options if option.axes]
            cells.append(attrs.evolve(setup.cell(), candidates=candidates))
        return cells


def _crossed(setups: list[Setup], grid: Mapping[str, Node], must_apply: bool = True) -> list[Setup]:
    for axis, values in grid.items():
        choices = values.sequence()
        if len(setups) * len(choices) > MAX_CELLS:
            raise values.error(f"the sweep has more than the limit of {MAX_CELLS:,} cells")
        varied = [list(_vary(setup, axis, choices)) for setup in setups]
        if must_apply and not any(varied):
            raise applies_nowhere(axis, values, setups)
        setups = [s for some, old in zip(varied, setups, strict=True) for s in some or [old]]
    return setups


def _vary(setup: Setup, axis: str, choices: Sequence[Node]) -> Iterator[Setup]:
    for choice in choices:
        if changed := setup.changed(axis, choice):
            yield attrs.evolve(changed, axes={**setup.axes, axis: portable(choice.plain())})
