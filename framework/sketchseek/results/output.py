"""The files of a run."""

from pathlib import Path

import attrs

from sketchseek.results.exports import as_csv, as_latex, as_markdown
from sketchseek.results.folder import OutputFolder, file_name
from sketchseek.results.measurements import Run
from sketchseek.results.report import render_report
from sketchseek.results.run_file import RUN_FILE, run_bytes
from sketchseek.results.tables import titled_tables

_FILES = ("config.yaml", "results.csv", "folds.csv", "stages.csv", "tables.md", "tables.tex",
          "report.html", RUN_FILE)  # fmt: skip


def run_folder(path: Path) -> OutputFolder:
    return OutputFolder(path, "run", _FILES)


def default_folder(experiment: str, config: str) -> OutputFolder:
    return run_folder(Path("results", file_name(experiment))).for_settings(config)


def write_results(results: Run, path: Path) -> None:
    tables = titled_tables(results)
    contents = (
        results.provenance["config"],
        as_csv(results.rows()),
        as_csv(results.rows(by_fold=True)),
        as_csv([attrs.asdict(stage) for stage in results.stages]),
        "\n".join(map(as_markdown, tables)),
        "\n".join(map(as_latex, tables)),
        render_report(results),
        run_bytes(results),
    )
    run_folder(path).write(dict(zip(_FILES, contents, strict=True)), results.provenance["config"])
