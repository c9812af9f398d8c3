"""Read YAML into nodes, typed as YAML 1.2 types it: ``1e-3`` is a number and ``no`` is text."""

import re
from pathlib import Path
from typing import Any

import yaml

from sketchseek.config.nodes import Node, portable
from sketchseek.errors import ConfigError, InputError
from sketchseek.readers.source import File

MAX_YAML_BYTES = 1_000_000
MAX_YAML_VALUES = 20_000
MAX_YAML_DEPTH = 32

_PAST_LIMIT = f"past the limit of {MAX_YAML_VALUES:,} values or {MAX_YAML_DEPTH} levels"
_INTEGER = re.compile(r"[-+]?\d[\d_]{0,30}(?<!_)", re.ASCII)
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_PLAIN_TAGS = (yaml.BaseLoader.DEFAULT_SCALAR_TAG, yaml.BaseLoader.DEFAULT_SEQUENCE_TAG,
               yaml.BaseLoader.DEFAULT_MAPPING_TAG)  # fmt: skip


def read_yaml(path: Path) -> Node:
    try:
        content = File.at(path).read_bytes(MAX_YAML_BYTES)
    except InputError as error:
        raise ConfigError(str(error)) from error
    return _Reader(str(path), path.parent, numbered=True).read(content, "")


def read_setting(setting: str) -> tuple[str, Node]:
    """Split a command line's ``KEY=VALUE``, where the value is YAML."""
    key, equals, value = (part.strip() for part in setting.partition("="))
    if not (key and equals):
        raise ConfigError(f"--set {setting}: must have the form KEY=VALUE, as in classifier.C=10")
    if key.count(".") > MAX_YAML_DEPTH:
        raise ConfigError(f"--set: {_PAST_LIMIT}")
    return key, _Reader("--set", Path(), numbered=False).read(value, key)


def write_yaml(value: Any) -> str:
    """YAML that :func:`read_yaml` reads back as ``value``. Other objects are only described."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def represent_text(self, text: str) -> yaml.Node:
            style = None if _scalar(text) is text else "'"
            return self.represent_scalar(self.DEFAULT_SCALAR_TAG, text, style)

        def represent_object(self, value: Any) -> yaml.Node:
            return self.represent_data(portable(value))

    Dumper.add_representer(str, Dumper.represent_text)
    Dumper.add_multi_representer(object, Dumper.represent_object)
    return yaml.dump(
        value, Dumper=Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )


def _scalar(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _FLOAT.fullmatch(text) else _CONSTANTS.get(text.lower(), text)


class _LimitedLoader(yaml.BaseLoader):
    """Stops at the limits, and not after a whole tree has been built."""

    values = depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.values += 1
        if self.values > MAX_YAML_VALUES or self.depth > MAX_YAML_DEPTH:
            raise yaml.MarkedYAMLError(problem=_PAST_LIMIT, problem_mark=self.get_mark())
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _Reader:
    def __init__(self, source: str, folder: Path, numbered: bool) -> None:
        self.source, self.folder, self.numbered = source, folder, numbered
        self.values = 0

    def read(self, content: bytes | str, key: str) -> Node:
        try:
            root = yaml.compose(content, _LimitedLoader)
        except yaml.MarkedYAMLError as error:
            problem = ", ".join(filter(None, (error.context, error.problem)))
            cause = problem if problem == _PAST_LIMIT else f"not valid YAML: {problem}"
            raise self._at(error.problem_mark, key).error(cause) from error
        except (yaml.YAMLError, ValueError, OverflowError) as error:  # also bad escapes
            raise self._at(None, key).error(f"not valid YAML: {error}") from error
        if root is None:
            return self._at(None, key)
        return self._convert(root, self._at(root.start_mark, key), 0)

    def _at(self, mark: Any, key: str) -> Node:
        place = f"{self.source}:{mark.line + 1}" if mark and self.numbered else self.source
        return Node(None, place, key, self.folder)

    def _convert(self, raw: yaml.Node, here: Node, depth: int) -> Node:
        self.values += 1
        if self.values > MAX_YAML_VALUES or depth > MAX_YAML_DEPTH:  # through aliases
            raise here.error(_PAST_LIMIT)
        if raw.tag not in _PLAIN_TAGS:
            raise here.error(f"YAML tags such as {raw.tag} are not supported")
        if isinstance(raw, yaml.ScalarNode):
            return here.holding(raw.value if raw.style else _scalar(raw.value))
        if isinstance(raw, yaml.SequenceNode):
            return here.holding(
                [self._convert(v, self._at(v.start_mark, here.key), depth + 1) for v in raw.value]
            )
        entries: dict[str, Node] = {}
        for key, value in raw.value:
            if not isinstance(key, yaml.ScalarNode):
                raise here.error("keys must be plain text")
            child = self._at(key.start_mark, f"{here.key}.{key.value}".lstrip("."))
            if key.value in entries:
                raise child.error(f"this key is already set at {entries[key.value].place}")
            entries[key.value] = self._convert(value, child, depth + 1)
        return here.holding(entries)
