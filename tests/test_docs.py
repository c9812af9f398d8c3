import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks("python.md", "python")[:-1]:
        exec(code, {})
    assert "star [" in capsys.readouterr().out


def test_the_example_plugin_works(install, cli):
    install("my_plugin", blocks("python.md", "python")[-1])
    result = cli(
        "run", "quickstart-sketches", "--set=pipelines=sketch-pixels", "--set=classifier=centroid"
    )
    assert float(result.stdout.splitlines()[-1].split()[1]) > 0.4


def test_the_example_registry_runs(cli):
    result = cli(
        "run",
        "mine",
        "--registry",
        ROOT / "examples/registry.yaml",
        "--set=quantizer=hard",
        "--set=quantizer.words=20",
        "--set=quantizer.samples=5000",
        "--set=dataset.per_class=6",
    )
    assert "accuracy by classifier.C" in result.stdout
