from pathlib import Path

from sketchseek.components.discovery import catalog
from tests.results.test_exports import pdflatex
from tests.test_docs import blocks


def test_the_tutorial_goes_from_a_cell_to_a_paper(tmp_path, monkeypatch, request):
    request.addfinalizer(catalog.cache_clear)
    monkeypatch.chdir(tmp_path)
    notebook = {"__name__": "__main__"}
    for cell in blocks("publishing.md", "python"):
        exec(cell, notebook)
    results, paper = notebook["results"], Path("paper")
    mine, lsh = (results.value(n, "mAP", {"hasher.bits": 12}) for n in ("centre-pairs", "lsh"))
    assert mine > lsh > 0.2
    tables = (paper / "tables.tex").read_text("utf-8")
    for expected in (f"{mine:.3f}", r"\textbf", r"\downarrow", "query's class", "Chance is 0.100"):
        assert expected in tables
    assert "gong2011iterative" in (paper / "references.bib").read_text()
    assert "centre-pairs" in (paper / "figures/precision-against-recall.svg").read_text()
    [draft] = blocks("publishing.md", "latex")
    log = pdflatex(paper, draft)
    assert "precision-against-recall.pdf" in log.replace("\n", "")
    assert "Overfull" not in log
