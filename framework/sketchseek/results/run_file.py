"""``run.zip``: what is stored of a run, spelled out apart from the classes that hold it."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from sketchseek.errors import InputError
from sketchseek.results.measurements import Measurement, PartResults, Run, StageRecord
from sketchseek.store.archive import ArchiveFormat

RUN_FILE = "run.zip"
_FORMAT = ArchiveFormat("run", 1, InputError)


@attrs.frozen
class _Schema:
    """The keys of one kind of record. Others are neither written nor read.

    Attributes
    ----------
    optional : keys
        Those that older files lack. The class's default then applies.
    lists : dict
        The keys that hold records of their own, with their class and schema.
    """

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    lists: Mapping[str, tuple[type, _Schema]] = attrs.Factory(dict)

    def dump(self, record: object) -> dict[str, Any]:
        return {key: _plain(getattr(record, key)) for key in (*self.required, *self.optional)} | {
            key: [schema.dump(one) for one in getattr(record, key)]
            for key, (_, schema) in self.lists.items()
        }

    def load[Record](self, cls: type[Record], stored: Mapping[str, Any]) -> Record:
        keys = (*self.required, *(key for key in self.optional if key in stored))
        lists: dict[str, list[Any]] = {
            key: [schema.load(inner, one) for one in stored[key]]
            for key, (inner, schema) in self.lists.items()
        }
        return cls(**{key: stored[key] for key in keys}, **lists)


_MEASUREMENT = _Schema(
    (
        "pipeline",
        "axes",
        "metric",
        "folds",
        "seeds",
        "chosen",
        "items",
        "values",
        "seconds",
        "bits",
    ),
    ("curve",),
)
_PART = _Schema(
    ("name", "description", "axes", "best_only", "baseline", "steps", "notes", "pictures"),
    ("vector_pictures", "conventions"),
    lists={"measurements": (Measurement, _MEASUREMENT)},
)
_STAGE = _Schema(("kind", "label", "seconds", "memory", "cached"))
_RUN = _Schema(
    ("name", "description", "failures", "notes", "provenance", "seconds"),
    ("references",),
    lists={"parts": (PartResults, _PART), "stages": (StageRecord, _STAGE)},
)


def run_bytes(run: Run) -> bytes:
    file = io.BytesIO()
    _FORMAT.write(file, {}, _RUN.dump(run))
    return file.getvalue()


def read_run[Record: Run](path: Path, cls: type[Record]) -> Record:
    try:
        return _RUN.load(cls, _FORMAT.read(path)["state"])
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: is damaged: {error!r}") from error


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
