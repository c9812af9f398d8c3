"""What the cache holds is never given for other code, weights or libraries."""

import importlib
import sys

import numpy as np
import pytest

import sketchseek
from sketchseek.components.discovery import catalog

SETTINGS = {"dataset.per_class": 3, "pipelines": ["sketch-pixels"], "pictures": []}
PLUGIN = """
import numpy as np
import sketchseek
{imports}

@sketchseek.component
class Gain(sketchseek.Transform):
    weights: str = ""

    def transform(self, X):
        return X * {gain}

@sketchseek.hookimpl
def sketchseek_components(register):
    register("transform", "gain", Gain)
"""


@pytest.fixture(autouse=True)
def forget(tmp_path, monkeypatch):
    """Makes this process as good as new, as far as plugins go."""

    def forget():
        for name, module in list(sys.modules.items()):
            if str(tmp_path) in str(getattr(module, "__dict__", {}).get("__file__")):
                del sys.modules[name]
        catalog.cache_clear()

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield forget
    forget()


def outcome(transform="gain"):
    """Whether the transform kept the sketches apart, and whether that came from the cache."""
    results = sketchseek.run("quickstart-sketches", settings=SETTINGS | {"transform": transform})
    cached = all(stage.cached for stage in results.stages if stage.kind == "classifier")
    return results.value("sketch-pixels", "accuracy") > 0.2, cached


@pytest.mark.parametrize("edited", ["plugin", "neighbour"])
def test_an_edit_after_loading_leaves_no_old_result_under_the_new_key(edited, tmp_path, forget):
    def write(gain):
        own = gain if edited == "plugin" else "GAIN"
        (tmp_path / "mine.py").write_text(PLUGIN.format(imports="from near import GAIN", gain=own))
        (tmp_path / "near.py").write_text(f"GAIN = {gain if edited == 'neighbour' else 1}")

    sys.path.append(str(tmp_path))
    write(0)
    sketchseek.load_plugin(tmp_path / "mine.py")
    write(1)
    assert outcome() == (False, False)
    forget()
    sketchseek.load_plugin(tmp_path / "mine.py")
    assert outcome() == (True, False)
    assert outcome() == (True, True)


def test_an_edited_file_can_be_loaded_again_and_a_neighbour_reloaded(tmp_path):
    (tmp_path / "near.py").write_text("GAIN = 0")
    for gain, works in (("1", True), ("near.GAIN", False)):
        (tmp_path / "mine.py").write_text(PLUGIN.format(imports="import near", gain=gain))
        sketchseek.load_plugin(tmp_path / "mine.py")
        assert outcome() == (works, False)
    (tmp_path / "near.py").write_text("GAIN = 1")
    importlib.reload(sys.modules["near"])
    assert outcome() == (True, False)


def test_one_plugins_neighbour_never_stands_in_for_anothers(tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "tools.py").write_text("")
        (tmp_path / name / f"{name}.py").write_text("import tools\nsketchseek_nothing = None")
    sketchseek.load_plugin(tmp_path / "first" / "first.py")
    with pytest.raises(sketchseek.PluginError, match=r"tools\.py would stand in"):
        sketchseek.load_plugin(tmp_path / "second" / "second.py")


def test_a_file_that_a_parameter_names_is_followed(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.format(imports="", gain="np.load(self.weights)"))
    sketchseek.load_plugin(tmp_path / "mine.py")
    for gain, expected in ((0, (False, False)), (1, (True, False)), (1, (True, True))):
        np.save(tmp_path / "w.npy", gain)
        assert outcome({"name": "gain", "weights": str(tmp_path / "w.npy")}) == expected


def test_a_library_in_any_environment_counts_by_its_version_not_its_source(tmp_path, forget):
    site = tmp_path / "outer"
    (site / "speedy").mkdir(parents=True)
    (site / "speedy" / "__init__.py").write_text("def unused(): from . import vast")
    (site / "speedy_cpu.dist-info").mkdir()
    (site / "speedy_cpu.dist-info" / "RECORD").write_text("speedy/__init__.py,,")
    sys.path.append(str(site))
    (tmp_path / "mine.py").write_text(PLUGIN.format(imports="import speedy", gain=1))
    for step, (version, cached) in enumerate([(1, False), (1, True), (2, False)]):
        (site / "speedy_cpu.dist-info/METADATA").write_text(f"Name: speedy-cpu\nVersion: {version}")
        (site / "speedy" / "vast.py").write_text(f"# never read {step}")
        forget()
        sketchseek.load_plugin(tmp_path / "mine.py")
        assert outcome() == (True, cached)
    (site / "speedy_cpu.dist-info/METADATA").write_text("Name: speedy-cpu\nVersion: 3")
    assert outcome() == (True, True)  # version 2 is still the one that runs


CELL = """
import numpy as np
import sketchseek

def scaled(X):
    return X * TABLE[0]

@sketchseek.component
class Gain(sketchseek.Transform):
    def transform(self, X):
        return scaled(X) * {gain}

sketchseek.register("transform", "gain", Gain)
"""


def test_a_class_of_a_notebook_is_cached_by_its_code_and_all_that_it_uses():
    notebook = {"__name__": "__main__", "TABLE": np.ones(5000)}
    for gain, expected in ((1, (True, False)), (1, (True, True)), (0, (False, False))):
        exec(CELL.format(gain=gain), notebook)
        assert outcome() == expected
    exec(CELL.format(gain=1), notebook)
    assert outcome() == (True, True)
    notebook["TABLE"][0] = 0
    assert outcome() == (False, False)
    exec("def scaled(X): return X", notebook)
    assert outcome() == (True, False)


def test_register_refuses_a_plugins_name_and_a_class_that_does_not_fit():
    with pytest.raises(sketchseek.PluginError, match="taken by the classifier 'svm'"):
        sketchseek.register("classifier", "svm", sketchseek.Classifier)
    with pytest.raises(sketchseek.PluginError, match="methods fit, encode"):
        sketchseek.register("hasher", "mine", sketchseek.Component)
