import json

import pytest

import sketchseek
from sketchseek import ConfigError, PluginError, create
from sketchseek.components.discovery import catalog
from sketchseek.components.parameters import REQUIRED, defaults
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


def test_the_listing_read_from_source_is_that_of_the_loaded_classes():
    for info in sketchseek.plugins():
        cls = catalog().resolve(info.kind, info.name)
        loaded = {k: "(required)" if v is REQUIRED else v for k, v in defaults(cls).items()}
        assert info.parameters == loaded, info.name
        assert cls.__doc__.replace("``", "").startswith(info.summary)


def test_a_local_file_is_a_plugin_for_one_command(install, cli, tmp_path):
    (tmp_path / "json.py").write_text(CENTROID)
    (tmp_path / "extra.yaml").write_text("")
    swap = ("--set=pipelines=sketch-pixels", "--set=classifier=nearest-centroid")
    assert "unknown classifier" in cli("run", "quickstart-sketches", *swap).stderr
    assert cli("run", "quickstart-sketches", *swap, "--plugin", "json.py").exit_code == 0
    assert "[json.py]" in cli("plugins", "--plugin", "json.py").stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [("1 / 0", "ZeroDivisionError"), ("x = 1", "has no hook"), (CARELESS, "name is taken")],
)
def test_a_broken_local_file_is_an_error(install, cli, tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    result = cli("plugins", "--plugin", "mine.py")
    assert result.exit_code == 1
    assert message in result.stderr
