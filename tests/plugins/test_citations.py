import re
import shutil
import subprocess

import pytest

import sketchseek
from sketchseek_plugins import citations

ENTRIES = [entry for name, entry in vars(citations).items() if re.fullmatch(r"[A-Z]\w+", name)]


def test_a_data_set_and_a_method_of_one_paper_name_the_same_entry():
    data = sketchseek.create("dataset", "tu-berlin")
    assert data.citation == sketchseek.create("featurizer", "orientation").citation
    assert "How Do Humans Sketch Objects?" in data.citation


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs bibtex")
def test_bibtex_takes_every_entry(tmp_path):
    (tmp_path / "all.bib").write_text("\n".join(ENTRIES))
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{all}\n")
    done = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Warning" in done.stdout) == (0, False), done.stdout
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(ENTRIES) > 10
