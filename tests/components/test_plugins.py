import json

import pytest

import sketchseek
from sketchseek import ConfigError, PluginError, create
from sketchseek.testing import check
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
KIND = """
import sketchseek

@sketchseek.hookimpl
def sketchseek_kinds(register):
    register("painter", ["paint"])

@sketchseek.hookimpl
def sketchseek_extras(register):
    register("oils", ["not_installed"], "Run: pip install 'z[oils]'")

@sketchseek.hookimpl
def sketchseek_models(register):
    register("recognition", "oily.model", extra="oils")
"""
FILLER = """
import sketchseek

class Plain(sketchseek.Component):
    "Paints nothing."
    def paint(self): ...

@sketchseek.hookimpl
def sketchseek_components(register):
    register("painter", "plain", Plain)
    register("painter", "lazy", sketchseek.Component)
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


def test_a_plugin_declares_a_kind_that_others_fill_in_any_order(install, cli):
    install("z_kind", KIND)
    install("a_filler", FILLER)
    check("painter", create("painter", "plain"))
    assert "painter\n  lazy" in cli("plugins").stdout
    with pytest.raises(PluginError, match="with the methods paint"):
        create("painter", "lazy")
    with pytest.raises(AssertionError, match="a painter must have `paint`"):
        check("painter", create("classifier", "svm"))
    assert "has no template" in cli("new-plugin", "painter", "mine").stderr


def test_a_kind_cannot_be_declared_again_with_other_methods(install):
    install("clash", KIND.replace('"painter"', '"hasher"'))
    [problem] = sketchseek.plugin_problems()
    assert "the kind 'hasher' exists" in problem


def test_a_strangers_model_waits_for_the_strangers_own_extra(install):
    install("z_kind", KIND)
    with pytest.raises(ConfigError, match=r"needs the extra 'oils'. Run: pip install 'z\[oils"):
        sketchseek.Recognizer.load("oily")


def test_two_entry_points_of_one_name_are_reported_and_stop_nothing(install, cli):
    install("first", CENTROID)
    site = install("second", CENTROID).parent
    (site / "extra.yaml").write_text("")
    (site / "first-1.0.dist-info/entry_points.txt").write_text("")
    (site / "second-1.0.dist-info/METADATA").write_text("Name: second")
    (site / "first-1.0.dist-info/METADATA").write_text("Name: first")
    (site / "second-1.0.dist-info/entry_points.txt").write_text(
        "[sketchseek]\nx = first\nx = second"
    )
    result = cli("plugins")
    assert (result.exit_code, "[builtin]" in result.stdout) == (0, True)
    assert "second-1.0.dist-info" in result.stderr
    assert "plugin 'x (second)': left out, as its name is taken" in result.stderr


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
