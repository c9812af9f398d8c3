import json

import pytest

import sketchseek
from sketchseek import ConfigError, PluginError, create
from tests.drawings import HOUSE

CENTROID = """
import pathlib
import sketchseek
from sklearn.neighbors import NearestCentroid

@sketchseek.hookimpl
def sketchseek_components(register):
    register("classifier", "nearest-centroid", NearestCentroid)

@sketchseek.hookimpl
def sketchseek_registries(register):
    register(pathlib.Path(__file__).with_name("extra.yaml"))
"""
CARELESS = """
import numpy, sketchseek

class Nonsense(sketchseek.Featurizer):
    def transform(self, X):
        return numpy.full((len(X), 3), numpy.nan)

@sketchseek.hookimpl
def sketchseek_components(register):
    register("classifier", "svm", dict)
    register("clasifier", "typo", dict)
    register("classifier", "late", "not_installed:Thing")
    register("classifier", "incomplete", Nonsense)
    register("featurizer", "nonsense", Nonsense)
"""


def test_a_strangers_plugin_adds_a_component_and_a_pipeline(install, doodles, tmp_path):
    install("centroid", CENTROID)
    (tmp_path / "site" / "extra.yaml").write_text(
        "pipelines: {theirs: {extends: sketch-pixels, classifier: nearest-centroid}}"
    )
    sketchseek.train("theirs", doodles, out=tmp_path / "m")
    assert sketchseek.recognize(HOUSE, model=tmp_path / "m")[0].label == "house"
    assert not sketchseek.plugin_problems()


def test_broken_plugins_are_reported_and_stop_nothing(install, cli):
    install("a_careless", CARELESS)
    install("a_crashing", "raise RuntimeError('boom')")
    install(
        "a_misspelt", "import sketchseek\n@sketchseek.hookimpl\ndef sketchseek_component(): ..."
    )
    result = cli("plugins", "--json")
    listed = {entry["name"]: entry for entry in map(json.loads, result.stdout.splitlines())}
    assert result.exit_code == 0
    assert (listed["svm"]["plugin"], listed["svm"]["parameters"]["C"]) == ("builtin", 10)
    assert "not_installed" in listed["late"]["error"]
    assert "predict" in listed["incomplete"]["error"]
    for problem in ("boom", "name is taken", "Did you mean 'classifier'", "sketchseek_component'"):
        assert problem in result.stderr
    with pytest.raises(ConfigError, match="boom"):
        create("classifier", "from-the-crashing-plugin")


def test_nan_from_a_plugin_is_caught_and_named(install, doodles):
    install("careless", CARELESS)
    with pytest.raises(PluginError, match=r"Nonsense\(\) must give one vector of finite"):
        sketchseek.train("sketch-pixels", doodles, settings={"featurizer": "nonsense"})


def test_every_built_in_loads_and_describes_itself():
    assert all(info.summary and not info.error for info in sketchseek.plugins())
