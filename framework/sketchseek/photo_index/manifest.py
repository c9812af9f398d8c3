"""The schema of ``index.json``, in each format. docs/search.md describes the current one."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from sketchseek.codes.columns import Column
from sketchseek.errors import PhotoIndexError

FORMAT = "sketchseek-index"
FORMAT_VERSION = 2


@attrs.frozen
class Manifest:
    """What an index holds. Compaction and migration each make a new generation of its data.

    Attributes
    ----------
    fingerprint : str
        The SHA-256 of the model.
    migrated : int or None
        A generation of format 1 that has been copied, and is still to be deleted.
    """

    fingerprint: str
    generation: int
    columns: Mapping[str, Column]
    version: int = FORMAT_VERSION
    migrated: int | None = None

    def __attrs_post_init__(self) -> None:
        # These become parts of paths.
        if not re.fullmatch("[0-9a-f]{64}", self.fingerprint):
            raise ValueError("the model's fingerprint is no SHA-256")
        numbers = [self.generation, self.migrated or 0, *(c.width for c in self.columns.values())]
        if not all(type(number) is int and number >= 0 for number in numbers):
            raise ValueError("a generation or a width is no whole number")
        for name in self.columns:
            if not re.fullmatch(r"[\w-]+", name):
                raise ValueError(f"a column's name takes letters, digits, _ and -, unlike {name!r}")

    def to_json(self) -> bytes:
        columns = [
            {"name": name, "width": column.width, "order": column.order}
            for name, column in self.columns.items()
        ]
        fields = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "fingerprint": self.fingerprint,
            "generation": self.generation,
            "columns": columns,
            "migrated": self.migrated,
        }
        return json.dumps(fields, indent=1).encode()


def read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] != FORMAT:
            raise ValueError("it is of another format")
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise PhotoIndexError(
                f"{path.parent}: has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade sketchseek, or index the photos into a new folder."
            )
        columns = {1: _columns_1, 2: _columns_2}[version](fields)
        return Manifest(
            fields["fingerprint"], fields["generation"], columns, version, fields.get("migrated")
        )
    except (ValueError, LookupError, TypeError) as error:
        raise PhotoIndexError(f"{path}: is damaged or is not ours: {error}") from error


def _columns_2(fields: Any) -> dict[str, Column]:
    return {each["name"]: Column(each["width"], each["order"]) for each in fields["columns"]}


def _columns_1(fields: Any) -> dict[str, Column]:
    codes = Column(fields["bits"] // 8, "bytes" if fields["distance"] == "lookup" else "bits")
    if not fields["record_bytes"]:
        return {"codes": codes}
    surprisals, records = Column(fields["objects"], "bytes"), Column(fields["record_bytes"])
    return {"codes": codes, "surprisals": surprisals, "records": records}
