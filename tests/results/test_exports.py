import csv
import re
import shutil
import subprocess

import attrs
import numpy as np
import pytest

from sketchseek import Measurement, PartResults, Results
from sketchseek.results.exports import as_markdown
from sketchseek.results.latex import as_latex
from sketchseek.results.output import write_results
from sketchseek.results.table import Table
from sketchseek.results.tables import titled_tables

ARTICLE = (
    r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
)


def pdflatex(folder, source=ARTICLE):
    """LaTeX's log, once it has compiled."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    (folder / "paper.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    return done.stdout


def made_up(means, lengths=(16, 32, 64)):
    """Each pipeline's mean at 16 bits; it gains 0.01 with each length. "exact" has no bits."""
    noise = np.linspace(-0.1, 0.1, 50)
    measurements = []
    for number, (name, mean) in enumerate(means.items()):
        for step, bits in enumerate([None] if name == "exact" else lengths):
            values = mean + step / 100 + np.random.default_rng(number).permutation(noise)
            axes = {"hasher.bits": bits} if bits else {}
            curve = {"recall": np.linspace(0, 1, 5), "precision": mean * np.linspace(1.5, 0.5, 5)}
            results = [float(values.mean())], [0], [], np.arange(50), values
            measurements.append(Measurement(name, axes, "mAP", *results, 1.0, bits, curve))
    steps = {name: {} for name in means}
    part = PartResults("toy", "", ["hasher.bits"], False, "itq", steps, measurements, ["Toys"], {})
    part = attrs.evolve(part, conventions={"mAP": "ties are shuffled"})
    origin = {"config": "{}", "seeds": [0], "versions": {}, "data": {}, "code": {}}
    return Results("toy", "", [part], [], [], [], origin, 1.0, "@misc{toy}\n")


MEANS = {"exact": 0.9, "itq": 0.5, "lsh": 0.3, "rr": 0.501, "mine": 0.7}


def test_the_best_is_bold_and_significant_differences_are_marked():
    table = titled_tables(made_up(MEANS))[0]
    latex = as_latex([table])
    rows = {line.split(" &")[0]: line for line in latex.splitlines() if " & " in line}
    assert re.findall(r"textbf\{(.*?)\}", latex) == ["0.700", "0.710", "0.720"]
    arrows = {name: re.findall(r"(up|down)arrow", rows[name]) for name in MEANS}
    assert arrows == {"exact": ["up"], "itq": [], "lsh": ["down"] * 3, "rr": [], "mine": ["up"] * 3}
    assert r"\multicolumn{3}{c}{0.900" in rows["exact"]
    assert r"\caption{toy: mAP by hasher.bits. Toys. mAP: ties are shuffled." in latex
    assert r"\label{tab:toy-map-by-hasher-bits}" in latex
    assert "| mine | **0.700 ± 0.017** ↑ |" in as_markdown(table)


def test_without_a_baseline_nothing_speaks_of_significance():
    results = made_up(MEANS)
    parts = [attrs.evolve(part, baseline=None) for part in results.parts]
    assert not re.search(
        "arrow|signif", as_latex(titled_tables(attrs.evolve(results, parts=parts)))
    )


def test_the_best_is_found_within_each_setting():
    [part] = made_up({"itq": 0.5, "lsh": 0.3}, [16]).parts
    itq, lsh = part.measurements
    swapped = [attrs.evolve(itq, pipeline="lsh"), attrs.evolve(lsh, pipeline="itq")]
    both = [
        attrs.evolve(found, axes={"query": query, **found.axes})
        for query, some in (("image", part.measurements), ("text", swapped))
        for found in some
    ]
    part = attrs.evolve(part, axes=["query", "hasher.bits"], measurements=both)
    table = titled_tables(attrs.evolve(made_up(MEANS), parts=[part]))[0]
    assert [row[:2] for row in table.rows if row[2].best] == [["itq", "image"], ["lsh", "text"]]


def test_wide_and_long_tables_with_odd_names_compile_within_the_page(tmp_path):
    names = ["[a]_b & 50% #1", "*$x^2$ {~}\\", "σ ≥ é <|>", "b", "c"]
    results = made_up({"itq": 0.5} | dict.fromkeys(names, 0.4), range(8, 104, 8))
    (tmp_path / "tables.tex").write_text(as_latex(titled_tables(results)), "utf-8")
    assert not re.search("Overfull|too large|multiply", pdflatex(tmp_path))


def test_names_are_escaped():
    table = Table("50% off", ["a_b", "x"], [["[p|q] \\", "0.5 ± 0.1"]], 1)
    assert as_markdown(table).splitlines()[2:] == [
        r"| a\_b | x |",
        "| --- | ---: |",
        r"| \[p\|q\] \\ | 0.5 ± 0.1 |",
    ]
    assert r"\caption{50\% off." in as_latex([table])
    assert r"{[}p\textbar{}q{]} \textbackslash{} & 0.5" in as_latex([table])


def test_a_run_writes_what_a_paper_needs(tmp_path):
    results = made_up(MEANS)
    write_results(results, tmp_path)
    for name in ("map-by-hasher-bits", "precision-against-recall"):
        pdf = (tmp_path / f"figures/{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf
        assert "mine" in (tmp_path / f"figures/{name}.svg").read_text()
    first = next(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    half = results.parts[0].measurements[0].margin
    assert (float(first["low"]), float(first["high"])) == pytest.approx((0.9 - half, 0.9 + half))
    points = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert (len(points), float(points[2]["precision"])) == (13 * 5, 0.9)
    assert (tmp_path / "references.bib").read_text() == "@misc{toy}\n"
    assert "mAP: ties are shuffled." in (tmp_path / "report.html").read_text()
    loaded = Results.load(tmp_path)
    assert (loaded.curve_rows(), loaded.references) == (results.curve_rows(), results.references)
    assert loaded._repr_html_().count("<img") == 2
