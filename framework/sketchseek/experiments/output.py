"""Write an experiment's files into a folder, leaving everything else in it alone."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sketchseek.config.yaml_reader import write_yaml
from sketchseek.errors import ConfigError
from sketchseek.experiments.report import render_report
from sketchseek.experiments.results import Results
from sketchseek.runtime.atomic import atomic_write, unwritable_reason

_FILES = ("config.yaml", "results.csv", "folds.csv", "report.html")
_MARK = "# Written by `sketchseek run`, with every default filled in.\n"


def check_output_folder(folder: Path) -> None:
    """Refuse a folder in which a run would overwrite anything but an earlier run."""
    config = folder / "config.yaml"
    if reason := unwritable_reason(config):
        raise ConfigError(f"{folder}: {reason}")
    if config.is_file() and config.read_bytes().startswith(_MARK.encode()):
        return
    for name in _FILES:
        if (folder / name).exists():
            raise ConfigError(f"{folder / name}: is not from an earlier run; choose another folder")


def write_results(results: Results, folder: Path) -> None:
    config = write_yaml(results.plan.config())
    contents = (
        _MARK + config,
        _as_csv(results.rows()),
        _as_csv(results.rows(by_fold=True)),
        render_report(results, config),
    )
    for name, content in zip(_FILES, contents, strict=True):
        with atomic_write(folder / name) as file:
            file.write(content.encode(errors="replace"))


def _as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([map(_field, rows[0])] if rows else [])
    writer.writerows(map(_field, row.values()) for row in rows)
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run these as formulas.
        return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return json.dumps(value) if isinstance(value, dict | list | bool) else value
