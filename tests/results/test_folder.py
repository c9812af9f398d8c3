import os
import shutil
from pathlib import Path

import pytest

from sketchseek import ConfigError, Results, create
from sketchseek.results.folder import OutputFolder

QUICK = ["dataset.per_class=6", "pipelines=[sketch-pixels]", "classifier=knn", "pictures=[]"]


@pytest.fixture
def run(cli):
    return lambda *more: cli("run", "quickstart-sketches", *(f"--set={s}" for s in QUICK), *more)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def forbid_work(monkeypatch):
    monkeypatch.setattr(type(create("dataset", "generated-sketches")), "load", pytest.fail)


@pytest.mark.parametrize("name", ["config.yaml", "results.csv", "tables.tex"])
@pytest.mark.parametrize("out", [[], ["--out", "results/quickstart-sketches"]])
def test_an_edited_file_is_refused_before_any_work(run, monkeypatch, name, out):
    run(*out)
    with Path("results/quickstart-sketches", name).open("a") as file:
        file.write("# mine\n")
    before = contents("results")
    forbid_work(monkeypatch)
    refused = run("--no-cache", *out)
    assert (refused.exit_code, contents("results")) == (1, before)
    assert f"{name}: was changed" in refused.stderr


def test_other_settings_get_their_own_folder_and_the_same_reuse_theirs(run):
    run()
    first = contents("results")
    said = run("--set=classifier.k=1").stderr
    assert contents("results/quickstart-sketches") == first
    [other] = Path("results").glob("quickstart-sketches-*")
    assert str(other / "report.html") in said
    assert run().exit_code == run("--set=classifier.k=1").exit_code == 0
    assert len(list(Path("results").iterdir())) == 2
    shutil.rmtree("results/quickstart-sketches")
    run("--set=classifier.k=1")
    assert list(Path("results").iterdir()) == [other]


def test_analyze_keeps_the_same_rules(cli):
    small = ["--pipeline=sketch-pixels", "--set=classifier=knn", "--set=dataset.per_class=3"]
    for more in ([], ["--neighbours=1"], ["--jobs=1"]):
        assert cli("analyze", "generated-sketches", *small, *more).exit_code == 0
    assert len(list(Path("results").iterdir())) == 2
    Path("results/analysis/clusters.csv").write_text("mine")
    assert "clusters.csv: was changed" in cli("analyze", "generated-sketches", *small).stderr


def test_a_folder_without_checksums_is_left_alone(run):
    folder = Path("results/quickstart-sketches")
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text("# Written by `sketchseek run`.\nexperiments: {}\n")
    before = contents(folder)
    assert "kept no checksums" in run("--out", folder).stderr
    assert run().exit_code == 0
    assert contents(folder) == before


def test_a_run_of_the_first_release_loads():
    results = Results.load(Path(__file__).with_name("run-0.1.0.zip"))
    found = results.measurement("sketch-pixels", "accuracy")
    assert found.value == pytest.approx(found.values.mean())
    assert (len(found.items), found.seeds) == (72, [0, 0, 0])
    assert f"{found.value:.3f} ±" in results._repr_html_()


@pytest.fixture
def folder(tmp_path):
    folder = OutputFolder(tmp_path / "out", "analyze", ["a", "b"])
    folder.write({"a": "1", "b": "2"})
    return folder


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("../mine")])
def test_what_took_a_files_place_is_not_replaced(folder, make):
    (folder.path / "b").rename(folder.path / "../mine")
    make(folder.path / "b")
    with pytest.raises(ConfigError, match="b: was changed"):
        folder.write({"a": "3", "b": "4"})


def test_stale_files_go_and_strangers_stay(folder):
    folder.write({"a": "1", "b": "2", "figures/old": "3"})
    (folder.path / "figures/mine").write_text("4")
    folder.write({"a": "1", "b": "2"})
    assert [path.name for path in (folder.path / "figures").iterdir()] == ["mine"]
    with pytest.raises(ConfigError, match="mine: is not from"):
        folder.write({"a": "1", "b": "2", "figures/mine": "5"})


@pytest.mark.parametrize("survived", range(4))
def test_a_crash_while_replacing_does_not_look_like_an_edit(folder, monkeypatch, survived):
    replace, calls = Path.replace, iter(range(survived))

    def crash(self, target):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return replace(self, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "replace", crash)
        folder.write({"a": "3", "b": "4"})
    folder.write({"a": "5", "b": "6"})
    assert (folder.path / "b").read_text() == "6"


def test_a_manifest_cannot_reach_outside_its_folder(folder):
    [manifest] = folder.path.glob(".*")
    manifest.write_text(manifest.read_text().replace('"b"', '"../b"'))
    (folder.path / "b").rename(folder.path / "../b")
    with pytest.raises(ConfigError, match="damaged"):
        folder.write({"a": "3"})
