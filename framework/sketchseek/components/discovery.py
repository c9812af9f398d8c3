"""Find plugins through entry points. One that fails never stops the others."""

import configparser
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
lazy from importlib import metadata

import attrs
import pluggy

from sketchseek import hooks
from sketchseek.errors import ConfigError, PluginError, unknown
from sketchseek.runtime.loaded import note_loaded

# The core's own kinds, with the methods that their components must have. Plugins can add more.
KINDS = {
    "augmenter": ("augment",),
    "featurizer": ("fit", "transform"),
    "quantizer": ("fit", "transform"),
    "transform": ("fit", "transform"),
    "classifier": ("fit", "predict"),
    "doubt": ("fit", "teach", "about"),
    "converter": ("fit", "convert"),
    "representation": ("encode", "encode_query"),
    "hasher": ("fit", "encode"),
    "reranker": ("fit", "score"),
    "relevance": ("fit", "judge"),
    "metric": ("per_query",),
    "dataset": ("load",),
}
_SKLEARN_TYPES = {"transform": "transformer", "classifier": "classifier"}


@attrs.frozen
class Registration:
    """A component as its plugin registered it."""

    kind: str
    name: str
    target: type | str
    plugin: str
    methods: Sequence[str]

    def load(self) -> type:
        try:
            cls = pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target
        except (Exception, SystemExit) as error:
            raise PluginError(f"{self} failed to load: {_describe(error)}") from error
        missing = [m for m in ("get_params", *self.methods) if not hasattr(cls, m)]
        if missing or not isinstance(cls, type):
            raise PluginError(f"{self} must be a class with the methods {', '.join(missing)}")
        return cls

    def __str__(self) -> str:
        origin = f" of the plugin {self.plugin!r}" if self.plugin else ""
        return f"{self.kind} {self.name!r}{origin}"


@attrs.frozen
class ShippedModel:
    task: str
    path: Path = attrs.field(converter=Path)
    extra: str | None = None


@attrs.define(slots=False)
class Catalog:
    """What the installed plugins offer, and what went wrong while asking them."""

    kinds: dict[str, Sequence[str]] = attrs.Factory(lambda: dict(KINDS))
    components: dict[tuple[str, str], Registration] = attrs.Factory(dict)
    extras: dict[str, tuple[Sequence[str], str]] = attrs.Factory(dict)
    registries: list[Path] = attrs.Factory(list)
    models: list[ShippedModel] = attrs.Factory(list)
    plugins: dict[str, Callable[[], object]] = attrs.Factory(dict)
    files: dict[Path, bytes] = attrs.Factory(dict)
    problems: list[str] = attrs.Factory(list)

    def add_plugins(self, plugins: Mapping[str, Callable[[], object]]) -> None:
        """All declare their kinds first, so that the order of plugins does not matter."""
        note_loaded()
        self.plugins |= plugins
        loaded = {}
        for plugin, load in plugins.items():
            with self._reporting(plugin):
                manager = pluggy.PluginManager(hooks.PROJECT)  # so that a failure stays its own
                manager.add_hookspecs(hooks)
                manager.register(load(), plugin)
                manager.check_pending()
                manager.hook.sketchseek_kinds(register=self._add_kind)
                loaded[plugin] = manager.hook
        for plugin, hook in loaded.items():
            with self._reporting(plugin):
                hook.sketchseek_extras(register=self._add_extra)
                hook.sketchseek_components(register=partial(self._add_component, plugin))
                hook.sketchseek_registries(register=lambda p: self.registries.append(Path(p)))
                hook.sketchseek_models(register=self._add_model)

    @contextmanager
    def _reporting(self, plugin: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self.problems.append(f"plugin {plugin!r} failed to load: {_describe(error)}")

    def _add_kind(self, kind: str, methods: Sequence[str]) -> None:
        if set(known := self.kinds.setdefault(kind, tuple(methods))) != set(methods):
            raise PluginError(f"the kind {kind!r} exists, with the methods {', '.join(known)}")

    def _add_extra(self, extra: str, modules: Sequence[str], advice: str) -> None:
        if set(self.extras.setdefault(extra, (modules, advice))[0]) != set(modules):
            raise PluginError(f"the extra {extra!r} exists, with other modules")

    def _add_component(self, plugin: str, kind: str, name: str, cls: type | str) -> None:
        if kind not in self.kinds:
            self.problems.append(f"plugin {plugin!r}: {unknown('kind', kind, self.kinds)}")
        elif first := self.components.get((kind, name)):
            self.problems.append(f"plugin {plugin!r}: left out, as its name is taken: {first}")
        else:
            self.components[kind, name] = Registration(kind, name, cls, plugin, self.kinds[kind])

    def _add_model(self, task: str, path: Path, extra: str | None = None) -> None:
        self.models.append(ShippedModel(task, path, extra))

    def methods(self, kind: str) -> Sequence[str]:
        """What a component of this kind must have."""
        if kind not in self.kinds:
            raise ConfigError(unknown("kind", kind, self.kinds))
        return self.kinds[kind]

    def names(self, kind: str) -> list[str]:
        return [name for registered_kind, name in self.components if registered_kind == kind]

    def name_of(self, kind: str, cls: type) -> str:
        """The name that ``resolve`` takes for a class, or else the class's own."""
        path = f"{cls.__module__}:{cls.__name__}"
        for (its_kind, name), registration in self.components.items():
            if its_kind == kind and registration.target in (cls, path):
                return name
        return _sklearn_name(cls) if cls.__module__.startswith("sklearn.") else cls.__name__

    def resolve(self, kind: str, name: str) -> type:
        """The class of a registered component, or of a public scikit-learn estimator."""
        self.methods(kind)
        if registration := self.components.get((kind, name)):
            return registration.load()
        if name.startswith("sklearn.") and kind in _SKLEARN_TYPES:
            estimators = _sklearn_estimators(kind)
            if name not in estimators:
                raise ConfigError(unknown(f"scikit-learn {kind}", name, estimators))
            return estimators[name]
        raise ConfigError("\n".join([unknown(kind, name, self.names(kind)), *self.problems]))


@cache
def catalog() -> Catalog:
    """The catalog of this environment, built on first use."""
    found = Catalog()
    found.add_plugins(_entry_points(found.problems))
    return found


def _entry_points(problems: list[str]) -> dict[str, Callable[[], object]]:
    import entrypoints

    try:
        found = entrypoints.get_group_all(hooks.PROJECT)
        points = [(p.distro.name, p.name, p.module_name, p.object_name) for p in found]
    except configparser.Error as error:  # such as a name given twice; it then stops looking
        problems.append(f"a package has faulty entry points: {error}")
        lenient = metadata.entry_points(group=hooks.PROJECT)
        points = [(p.dist and p.dist.name, p.name, p.module, p.attr) for p in lenient]
    targets: dict[str, str] = {}
    # Our own distribution goes first, so that no stranger takes over a built-in name.
    for _, name, module, member in sorted(points, key=lambda p: (p[0] != hooks.PROJECT, p[1:3])):
        if (target := f"{module}:{member or ''}") not in targets.values():
            targets[f"{name} ({module})" if name in targets else name] = target
    return {name: partial(pkgutil.resolve_name, target) for name, target in targets.items()}


@cache
def _sklearn_estimators(kind: str) -> dict[str, type]:
    """A fixed list, so that a name in a file can never pick what gets imported."""
    from sklearn.utils import all_estimators

    return {
        _sklearn_name(cls): cls
        for _, cls in all_estimators(_SKLEARN_TYPES[kind])
        if all(hasattr(cls, method) for method in KINDS[kind])
    }


def _sklearn_name(cls: type) -> str:
    return f"sklearn.{cls.__module__.split('.')[1]}.{cls.__name__}"


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
