import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

import sketchseek
from sketchseek.cli import main
from sketchseek.components.discovery import catalog
from sketchseek.config.registry import Registry
from sketchseek.experiments.plan import plan
from tests.conftest import SMALL
from tests.testing.test_conformance import add_package

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def commands(text):
    lines = re.findall(r"(?:^|`)sketchseek ([a-z-]+ [^`\n]+)", text, re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_have_the_options_and_experiments_that_they_name(page):
    for name, *arguments in commands(page.read_text("utf-8")):
        if "--plugin" not in arguments:
            given = main.commands[name].make_context(name, arguments).params
            if (
                name == "run"
                and not given["registry"]
                and given["experiment"] not in ("my-hash", "colours")
            ):
                assert plan(given["experiment"], Registry(None), given["settings"]).parts


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks("python.md", "python"):
        exec(code, {})
    assert "envelope\nstar [" in capsys.readouterr().out


def test_the_tutorial_works(cli, tmp_path, request):
    request.addfinalizer(catalog.cache_clear)
    plugin, test, *_ = blocks("plugins.md", "python")
    (tmp_path / "centroid.py").write_text(plugin)
    (tmp_path / "centroid.yaml").write_text(blocks("plugins.md", "yaml")[0])
    exec(test, {})
    assert cli(*commands(blocks("plugins.md", "sh")[1])[0]).exit_code == 0
    assert sketchseek.Results.load("results/centroid").value("mine", "accuracy") > 0.4


def test_the_tutorials_representation_takes_text(tmp_path, install, monkeypatch, capsys):
    *_, excerpt, subclass = blocks("plugins.md", "python")
    example = ROOT / "examples/sketchseek-colours"
    assert excerpt in (example / "sketchseek_colours/__init__.py").read_text()
    add_package(example, install, monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("Pictures").mkdir()
    for colour in ("blue", "red", "white"):
        Image.new("RGB", (40, 40), colour).save(f"Pictures/{len(colour)}.png")
    exec(subclass, {})
    assert capsys.readouterr().out.endswith("3.png\n")


def test_the_workbench_example_runs(cli):
    small = [f"--set={key}={value}" for key, value in (SMALL | {"dataset.per_class": 6}).items()]
    for command in commands(blocks("workbench.md", "sh")[0]):
        assert cli(*command, *(small if command[0] == "run" else [])).exit_code == 0


def test_the_example_registry_runs(cli):
    registry = ROOT / "examples/registry.yaml"
    small = [
        "quantizer=hard",
        "quantizer.words=20",
        "quantizer.samples=5000",
        "dataset.per_class=6",
    ]
    result = cli("run", "mine", "--registry", registry, *(f"--set={one}" for one in small))
    assert "accuracy by classifier.C" in result.stdout
    assert blocks("registry.md", "yaml")[0] in registry.read_text("utf-8")
