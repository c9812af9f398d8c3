"""The files of a run."""

import zlib
from functools import partial
from pathlib import Path

import attrs

from sketchseek.data.arrays import Array
from sketchseek.results.exports import as_csv, as_markdown
from sketchseek.results.figures import as_files
from sketchseek.results.folder import Content, OutputFolder, file_name
from sketchseek.results.latex import as_latex
from sketchseek.results.measurements import PartResults, Run
from sketchseek.results.plots import plots
from sketchseek.results.report import render_report
from sketchseek.results.run_file import RUN_FILE, run_bytes
from sketchseek.results.tables import titled_tables

_FILES = ("config.yaml", "results.csv", "folds.csv", "stages.csv", "curves.csv", "tables.md",
          "tables.tex", "references.bib", "report.html", RUN_FILE)  # fmt: skip
_OPTIONAL = ("curves.csv", "references.bib")


def run_folder(path: Path) -> OutputFolder:
    return OutputFolder(path, "run", _FILES)


def default_folder(experiment: str, config: str) -> OutputFolder:
    return run_folder(Path("results", file_name(experiment))).for_settings(config)


def write_results(results: Run, path: Path) -> None:
    tables, drawn = titled_tables(results), [_drawn(part.for_display()) for part in results.parts]
    pngs = [{title: formats["png"] for title, formats in own.items()} for own in drawn]
    contents: tuple[str | bytes, ...] = (
        results.provenance["config"],
        as_csv(results.rows()),
        as_csv(results.rows(by_fold=True)),
        as_csv([attrs.asdict(stage) for stage in results.stages]),
        as_csv(results.curve_rows()),
        "\n".join(map(as_markdown, tables)),
        as_latex(tables),
        results.references,
        render_report(results, pngs),
        run_bytes(results),
    )
    named = zip(_FILES, contents, strict=True)
    files: dict[str, Content] = {
        name: content for name, content in named if content or name not in _OPTIONAL
    }
    files |= {name: partial(zlib.decompress, data.data) for name, data in results.exports.items()}
    for part, own in zip(results.parts, drawn, strict=True):
        for title, formats in own.items():
            name = f"{part.name} {title}" if len(results.parts) > 1 else title
            stem = file_name(name.replace(".", "-")).lower()
            while f"figures/{stem}.png" in files:  # titles can differ in punctuation alone
                stem += "+"
            files |= {f"figures/{stem}.{suffix}": bytes(data) for suffix, data in formats.items()}
    run_folder(path).write(files, results.provenance["config"])


def _drawn(part: PartResults) -> dict[str, dict[str, Array]]:
    """Each picture's files, by title and suffix."""
    plotted = {title: as_files(figure) for title, figure in plots(part).items()}
    return plotted | {
        title: {"png": png, **part.vector_pictures.get(title, {})}
        for title, png in part.pictures.items()
    }
