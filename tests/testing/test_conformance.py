import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import sketchseek
from sketchseek import create
from sketchseek.components.discovery import KINDS, catalog
from sketchseek.config.registry import Registry
from sketchseek.experiments.setups import standalone
from sketchseek.testing import check
from tests.conftest import SMALL_FORESTS

SMALL = {
    "hard": {"words": 20},
    "soft": {"words": 20},
    "pyramid": {"words": 20},
    "fisher": {"gaussians": 8, "components": 6},
    "stf": SMALL_FORESTS["image"] | {"size": 48, "points": 2000},
    "pq": {"bits": 32},
    "nearest": {"k": 3},
    "layout": {"neighbours": 3},
    "generated-sketches": {"per_class": 2},
    "generated-scenes": {"train": 2, "database": 2, "queries": 2},
}
# Checked where their checkpoints and files are made: test_deep.py and test_*_datasets.py.
ELSEWHERE = {"backbone", "backbone-edges", "patch-head", "everyday", "checkpoint", "embedding"}
BUILT_INS = [
    (info.kind, info.name)
    for info in sketchseek.plugins()
    if info.plugin == "builtin"
    and info.name not in ELSEWHERE
    and (info.kind, info.name) != ("featurizer", "siglip")  # in test_networks.py
    and (info.kind != "dataset" or info.name in SMALL)
]


@pytest.mark.parametrize(("kind", "name"), BUILT_INS)
def test_built_ins_conform(kind, name):
    component = create(kind, name, **SMALL.get(name, {}))
    if kind == "representation":
        pipeline = {"features": "scene-gist", "semantic": "scene-paper"}[name]
        settings = ["image.size=48", "image.trees=4"] * (name == "semantic")
        spec = standalone(Registry(), pipeline, None, settings).pipeline()
        component = sketchseek.Retriever(spec).representation
    check(kind, component)


def test_a_scikit_learn_estimator_conforms_with_no_wrapper():
    check("classifier", create("classifier", "sklearn.linear_model.LogisticRegression"))
    check("transform", create("transform", "sklearn.decomposition.PCA", n_components=5))


@sketchseek.component
class Faulty(sketchseek.Hasher):
    """A hasher with one fault."""

    fault: str = ""

    def fit(self, views):
        seed = None if self.fault == "unseeded" else 0
        planes = np.random.default_rng(seed).normal(size=(views["image"].shape[1], self.bits))
        setattr(self, "planes" if self.fault == "unsaved" else "planes_", planes)
        self.mean_ = views["image"].mean(axis=0)
        return None if self.fault == "no self" else self

    def encode(self, vectors, view="image"):
        mean = vectors.mean(axis=0) if self.fault == "batch" else self.mean_
        bits = (vectors - mean) @ (self.planes if self.fault == "unsaved" else self.planes_) > 0
        bits ^= self.fault == "views" and view == "layout"
        return bits if self.fault == "unpacked" else np.packbits(bits, axis=1)


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("unseeded", "random_state"),
        ("unsaved", "model file"),
        ("no self", "must return the component"),
        ("batch", "rest of its batch"),
        ("views", "across views"),
        ("unpacked", "must be uint8"),
    ],
)
def test_each_fault_is_caught_and_named(fault, rule):
    check("hasher", Faulty())
    with pytest.raises(AssertionError, match=rule):
        check("hasher", Faulty(fault=fault))


def add_package(folder, install, monkeypatch):
    """As pip would, going by the package's own entry point."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    [module] = project["entry-points"]["sketchseek"].values()
    monkeypatch.syspath_prepend(folder)
    install(f"uses_{module}", f"from {module} import *")


@pytest.mark.parametrize("kind", KINDS)
def test_a_scaffolded_plugin_conforms_and_runs(kind, cli, install, monkeypatch, tmp_path):
    name = f"my-{kind}"
    assert cli("new-plugin", kind, name).exit_code == 0
    folder = tmp_path / f"sketchseek-{name}"
    add_package(folder, install, monkeypatch)
    test = {}
    exec((folder / "tests" / f"test_{kind}.py").read_text(), test)
    test["test_it_conforms"]()
    is_scenes = kind in ("converter", "hasher", "reranker", "representation", "relevance")
    small = "--set=dataset.database=40" if is_scenes else "--set=dataset.per_class=3"
    result = cli("run", name, small, "--set=pictures=[]")
    assert (result.exit_code, catalog().problems) == (0, [])
    assert name in (tmp_path / "results" / name / "results.csv").read_text() or kind in (
        "dataset",
        "relevance",
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hashr", "a"], "Did you mean 'hasher'"),
        (["hasher", "../a"], "lower-case"),
        (["hasher", "itq"], "already the name"),
        (["hasher", "a", "--out", Path(__file__).parent], "left alone"),
    ],
)
def test_scaffolding_refuses_bad_names_and_used_folders(cli, arguments, message):
    assert message in cli("new-plugin", *arguments).stderr


def test_the_example_package_passes_its_own_tests(install, monkeypatch, tmp_path):
    folder = Path(__file__).parents[2] / "examples" / "sketchseek-hog"
    add_package(folder, install, monkeypatch)
    monkeypatch.setenv("PYTHONPATH", f"{folder}{os.pathsep}{tmp_path / 'site'}")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", folder / "tests"]
    subprocess.run(command, check=True, cwd=tmp_path)
