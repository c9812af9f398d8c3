import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchseek import ConfigError, registry_names
from sketchseek.config.registry import Registry
from sketchseek.config.yaml_reader import read_setting, read_yaml, write_yaml
from sketchseek.experiments.plan import plan

MINE = """\
pipelines:
  mine:
    extends: sketch-paper
    classifier:
      C: 3
experiments:
  trial:
    dataset: generated-sketches
    pipelines: [mine, sketch-knn]
    metrics: [accuracy]
"""


@pytest.fixture
def cells(tmp_path):
    def cells(text=MINE, *settings):
        (tmp_path / "my.yaml").write_bytes(text.encode())
        return plan("trial", Registry(tmp_path / "my.yaml"), settings).parts[0].cells

    return cells


def classifier(cell):
    return cell.pipeline.steps["classifier"].plain()


@pytest.mark.parametrize("name", registry_names()["experiments"])
def test_every_built_in_experiment_is_valid(name):
    assert all(part.cells for part in plan(name, Registry()).parts)


def test_extending_merges_parameters_and_fills_defaults(cells):
    filled = {"name": "svm", "gamma": 2, "C": 3, "tol": 0.001, "memory_mb": 2000}
    assert classifier(cells()[0]) == filled


def test_one_line_swaps_a_component_and_drops_the_old_parameters(cells):
    swapped = cells(MINE.replace("C: 3", "name: knn"))[0]
    assert classifier(swapped) == {"name": "knn", "k": 4, "metric": "l1"}


def test_an_entry_can_replace_and_extend_the_built_in_of_its_name(cells):
    found = classifier(cells(MINE.replace("mine", "sketch-paper"))[0])
    assert (found["gamma"], found["C"]) == (2, 3)


def test_a_setting_reaches_the_pipelines_that_have_it(cells):
    svm, knn = cells(MINE, "classifier.C=1e-3", "pipelines.sketch-knn.quantizer.words=7")
    assert classifier(svm)["C"] == 0.001
    assert "C" not in classifier(knn)
    assert [c.pipeline.steps["quantizer"].params["words"] for c in (svm, knn)] == [500, 7]


def test_a_sweep_multiplies_only_what_it_applies_to(cells):
    text = MINE + "    sweep: {quantizer: [hard, soft], classifier.k: [1, 2]}\n"
    assert [(cell.pipeline.name, *cell.axes.values()) for cell in cells(text)] == [
        ("mine", "hard"),
        ("mine", "soft"),
        *(("sketch-knn", quantizer, k) for quantizer in ("hard", "soft") for k in (1, 2)),
    ]
    assert len(cells(text, "classifier.k=3")) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("C: 3", "gama: 3", r"5: pipelines.mine.classifier.gama: unknown .* mean 'gamma'"),
        ("C: 3", "C: high", r"5: pipelines.mine.classifier.C: must be a number above 0"),
        ("C: 3", "C: true", r"5: .*not True"),
        ("C: 3", "gamma: scael", r"5: .*mean 'scale'"),
        ("C: 3", "name: smv", r"5: pipelines.mine.classifier.name: unknown .* mean 'svm'"),
        ("C: 3", "name: sklearn.svm.LinearSCV", r"5: .*mean 'sklearn.svm.LinearSVC'"),
        ("C: 3", "name: os.system", r"5: .*unknown classifier"),
        ("C: 3", "name: sklearn.svm.SVC\n      kernel: x", r"6: .*kernel: The 'kernel' parameter"),
        ("C: 3", "C: 3\n      C: 4", r"6: .*already set at .*my.yaml:5"),
        ("C: 3", "C: !!python/name:os.system ''", r"5: .*tags"),
        ("C: 3", "C: &a [*a]", r"5: .*limit"),
        ("      C: 3", "\tC: 3", r"5: not valid YAML"),
        ("      C: 3", "", r"4: pipelines.mine.classifier: needs a `classifier`"),
        ("classifier:", "clasifier:", r"4: pipelines.mine.clasifier: .*mean 'classifier'"),
        ("sketch-paper", "sketch-papr", r"3: pipelines.mine.extends: .*mean 'sketch-paper'"),
        ("sketch-paper", "mine", r"3: .*extends itself"),
        ("experiments:", "experiment:", r"6: .*mean 'experiments'"),
        ("generated-sketches", "tu-berlim", r"8: experiments.trial.dataset: .*mean 'tu-berlin'"),
        ("[accuracy]", "[]", r"10: .*at least one"),
        ("metrics: [accuracy]", "", r"7: experiments.trial: needs `metrics`"),
        ("[accuracy]", "[accuracy]\n    protocol: {fold: 2}", r"11: .*mean 'folds'"),
        ("[accuracy]", "[accuracy]\n    sweep: {classifier.c: [1]}", r"11: .*mean 'classifier.C'"),
        (
            "[accuracy]",
            "[accuracy]\n    sweep:\n      classifier.C: [1,\n       0]",
            r"13: .*above",
        ),
    ],
)
def test_an_error_names_the_file_line_key_and_nearest_name(cells, old, new, message):
    with pytest.raises(ConfigError, match=f"my.yaml:{message}"):
        cells(MINE.replace(old, new))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("classifier.gama=1", "--set: classifier.gama: .*mean 'classifier.gamma'"),
        ("classifier.C=x", "--set: classifier.C: must be a number"),
        ("classifier", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(cells, setting, message):
    with pytest.raises(ConfigError, match=message):
        cells(MINE, setting)


def test_how_a_file_was_saved_does_not_matter(cells):
    untidy = "\ufeff" + MINE.replace("\n", "  \r\n\r\n")
    assert [cell.pipeline for cell in cells(untidy)] == [cell.pipeline for cell in cells()]


def test_relative_paths_start_from_the_file(cells, tmp_path):
    (tmp_path / "drawings" / "cat").mkdir(parents=True)
    (tmp_path / "drawings" / "cat" / "1.png").touch()
    dataset = cells(MINE.replace("generated-sketches", "drawings"))[0].dataset
    assert (dataset.name, dataset.params["path"]) == ("sketch-folder", str(tmp_path / "drawings"))


@pytest.mark.parametrize(
    ("text", "value"),
    [("1e-3", 0.001), ("no", "no"), ("010", 10), ("1_000", 1000), ("'3'", "3"), ("NULL", None)],
)
def test_scalars_mean_what_people_expect(text, value):
    assert read_setting(f"key={text}")[1].plain() == value


SCALARS = st.none() | st.booleans() | st.integers(-9999, 9999) | st.floats(-1e30, 1e30)
WORDS = st.sampled_from(["1e3", "no", "null", "", "1", "svm", "name", "C", "é: #"])
VALUES = st.recursive(
    SCALARS | WORDS, lambda v: st.lists(v) | st.dictionaries(WORDS, v), max_leaves=5
)


@given(VALUES)
def test_written_yaml_reads_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "round.yaml"
    path.write_text(write_yaml({"key": value}), "utf-8")
    assert read_yaml(path).plain() == {"key": value}


KEYS = "classifier classifier.C classifier.C.x canvas dataset protocol pipelines sweep metrics show"


@given(st.sampled_from(KEYS.split()), VALUES)
def test_any_setting_gives_a_plan_or_our_own_error(key, value):
    try:
        assert plan("eitz2012", Registry(), {key: value}).parts[0].cells
    except ConfigError as error:
        assert key.split(".")[0] in str(error)
