import json
import os
import subprocess
import sys
import time
import tracemalloc
from collections import Counter
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageOps

import sketchseek
from sketchseek import CacheError, ExperimentError, Results, StageCache
from sketchseek.components.discovery import catalog
from sketchseek.stages.executor import Executor
from sketchseek.stages.stage import Stage
from tests.conftest import SMALL_FORESTS
from tests.drawings import write_folder

SMALL = {
    "dataset.per_class": 6,
    "pipelines": ["sketch-paper", "sketch-pixels"],
    "quantizer.words": 8,
    "quantizer.samples": 999,
    "pictures": [],
}
PLUGIN = """
import sketchseek
from gain import GAIN

@sketchseek.component
class Scale(sketchseek.Transform):
    fail: bool = False

    def transform(self, X):
        assert not self.fail, "boom"
        return GAIN * X

@sketchseek.hookimpl
def sketchseek_components(register):
    register("transform", "scale", Scale)
"""


def run(settings=(), **options):
    return sketchseek.run("quickstart-sketches", settings=SMALL | dict(settings), **options)


def ran(results):
    """How many stages of each costly kind were computed."""
    cheap = ("data", "survey", "truth", "metrics", "examples", "views", "queries")
    return Counter(s.kind for s in results.stages if not s.cached and s.kind not in cheap)


def test_an_unchanged_rerun_computes_nothing_and_reads_no_data(monkeypatch):
    first = run()
    assert ran(first) == {"encoder": 3, "vectors": 4, "classifier": 6}
    monkeypatch.setattr(
        type(sketchseek.create("dataset", "generated-sketches")), "load", pytest.fail
    )
    again = run({"classifier.C": 10.0})  # the same as the registry's 10
    assert all(stage.cached for stage in again.stages)
    assert again.rows() == first.rows()


def test_changing_the_classifier_recomputes_no_features():
    run()
    changed = run({"classifier": "knn"})
    assert ran(changed) == {"classifier": 6}
    assert changed.rows() == run({"classifier": "knn"}, cache=False).rows()
    assert not ran(run({"metrics": "class-accuracy"}))


def test_editing_one_sketch_recomputes_only_what_rests_on_it(doodles, tmp_path):
    write_folder(tmp_path / "drawings", doodles.subset(np.arange(36)))
    settings = {"dataset": tmp_path / "drawings", "pipelines": ["sketch-paper"]}
    settings |= {key: value for key, value in SMALL.items() if key.startswith(("quant", "pict"))}

    def rerun():
        return sketchseek.run("quickstart-sketches", settings=settings)

    rerun()
    file = min((tmp_path / "drawings").rglob("*.png"))
    file.touch()
    assert all(stage.cached for stage in rerun().stages)
    ImageOps.flip(Image.open(file)).save(file)
    assert ran(rerun())["encoder"] == 2  # the fold that tests it never trained on it


def test_editing_a_database_photo_does_not_train_again(tmp_path):
    data = sketchseek.create("dataset", "generated-scenes", train=20, database=20, queries=5).load()
    (tmp_path / "classes.txt").write_text("\n".join(data.classes))
    for role in ("train", "database", "queries"):
        (tmp_path / f"{role}.txt").write_text("\n".join(s.name for s in getattr(data, role)))
        for scene in getattr(data, role):
            for folder, pixels in (("images", scene.photo()), ("labels", scene.labels())):
                (tmp_path / folder).mkdir(exist_ok=True)
                Image.fromarray(pixels.astype(np.uint8)).save(
                    tmp_path / folder / f"{scene.name}.png"
                )
    settings = {
        "dataset": tmp_path,
        "pipelines": {"mine": {"extends": "scene-paper", **SMALL_FORESTS}},
        "sweep": {},
        "pictures": [],
    }
    assert ran(sketchseek.run("quickstart-scenes", settings=settings))["image"] == 1
    Image.fromarray(data.database[0].photo()[::-1]).save(tmp_path / "images" / "database-0.png")
    edited = sketchseek.run("quickstart-scenes", settings=settings)
    assert ran(edited) == {"features": 1, "vectors": 1, "records": 1, "search": 1}


def test_editing_a_plugin_or_what_it_imports_recomputes_only_its_stages(install):
    def run_with(plugin, gain):
        file.write_text(plugin)
        file.with_name("gain.py").write_text(f"GAIN = {gain}")
        for module in ("scaling", "gain"):
            sys.modules.pop(module, None)
        catalog.cache_clear()
        return run({"pipelines.sketch-pixels.transform": "scale"})

    file = install("scaling", "")
    run_with(PLUGIN, 1)
    assert not ran(run_with(PLUGIN, 1))
    assert ran(run_with(PLUGIN, 20)) == {"classifier": 3}
    assert ran(run_with(PLUGIN.replace("GAIN * X", "GAIN + X * X"), 20)) == {"classifier": 3}


def test_one_failed_cell_is_reported_and_the_rest_finish(install, cli, tmp_path):
    install("failing", PLUGIN.replace("from gain import GAIN", "GAIN = 1"))
    settings = {"transform": "scale", "sweep.transform.fail": [True, False]}
    with pytest.raises(
        ExperimentError, match=r"fail = True.*AssertionError: boom.*failing.py"
    ) as caught:
        run(settings)
    assert {row["transform.fail"] for row in caught.value.results.rows()} == {False}
    flags = [f"--set={key}={json.dumps(value)}" for key, value in (SMALL | settings).items()]
    result = cli("run", "quickstart-sketches", *flags, "--out", "out")
    assert (result.exit_code, result.stderr.count("Failed: ")) == (1, 2)
    assert len(Results.load(tmp_path / "out").rows()) == 4
    assert "boom" in (tmp_path / "out" / "report.html").read_text()


def test_a_dry_run_lists_what_a_run_then_computes():
    def listed(settings):
        work = sketchseek.dry_run("quickstart-sketches", settings=SMALL | settings)
        return sum((Counter({w.kind: w.to_run}) for w in work if w.kind != "metrics"), Counter())

    for settings in ({}, {"quantizer.words": 9}, {}):
        assert listed(settings) == ran(run(settings))


def test_a_killed_run_resumes(stage_cache, tmp_path):
    settings = {"sweep.classifier.C": list(range(1, 25))}
    flags = [f"--set={key}={json.dumps(value)}" for key, value in (SMALL | settings).items()]
    command = [sys.executable, "-m", "sketchseek", "run", "quickstart-sketches", *flags]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not any(stage_cache.glob("classifier-*")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "results").exists()
    resumed = run(settings)
    assert 0 < ran(resumed)["classifier"] < 144
    assert resumed.rows() == run(settings, cache=False).rows()


def test_a_damaged_entry_is_named_and_made_again(stage_cache):
    expected = run({"classifier": "knn"}, cache=False).rows()
    run()
    entry = max(stage_cache.glob("vectors-*"), key=lambda path: path.stat().st_size)
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)
    results = run({"classifier": "knn"})
    assert results.rows() == expected
    assert f"{entry}: is damaged" in results.notes[0]


def test_a_streamed_stage_holds_one_input_at_a_time(stage_cache):
    inputs = [Stage.of("run", "", partial(np.full, 500_000, n), [], n) for n in range(10)]

    def total(*runs):
        StageCache().prune(keep=[stage.key for stage in inputs[1:]])  # as another run might
        return sum(int(fetch()[0]) + 1 for fetch in runs)

    wanted = [Stage.of("sum", "", total, inputs, n, streamed=True) for n in range(2)]
    tracemalloc.start()
    outcomes = Executor(StageCache()).run(wanted)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [outcome.value for outcome in outcomes] == [55, 55]
    assert peak < 4 * 4e6


def test_a_run_is_the_same_with_its_vectors_in_temporary_files(monkeypatch):
    in_memory = run(cache=False).rows()
    monkeypatch.setattr("sketchseek.runtime.scratch._MOST_IN_MEMORY", 0)
    assert run().rows() == in_memory


def test_a_full_disk_leaves_the_cache_and_an_earlier_run_whole(stage_cache, tmp_path, monkeypatch):
    def files(folder):
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def full(_):
        raise OSError(28, "No space left on device")

    run({"classifier": "knn"})
    run(out=tmp_path)
    before = files(stage_cache), files(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CacheError, match="No space left"):
        run({"classifier.C": 3}, out=tmp_path)
    with pytest.raises(OSError, match="No space left"):
        run({"classifier": "knn"}, out=tmp_path)
    assert (files(stage_cache), files(tmp_path)) == before


def test_the_cache_is_listed_and_pruned_oldest_first(cli, stage_cache):
    run()
    (stage_cache / "notes.txt").write_text("mine")
    entries = StageCache().entries()
    assert "sketch-paper, fold 1" in cli("cache", "list").stdout
    assert len(cli("cache", "list", "--json").stdout.splitlines()) == len(entries)
    os.utime(entries[0].path, (0, time.time() - 3 * 86_400))
    os.utime(entries[1].path, (0, time.time() - 86_400))
    assert "Removed 1 " in cli("cache", "prune", "--keep-days", 2).stderr
    StageCache().prune(gigabytes=(sum(entry.bytes for entry in entries[1:]) - 1) / 1e9)
    assert {entry.path for entry in StageCache().entries()} == {e.path for e in entries[2:]}
    cli("cache", "prune")
    assert [path.name for path in stage_cache.iterdir()] == ["notes.txt"]


def test_pruning_leaves_what_only_looks_like_an_entry(stage_cache):
    run()
    entry = StageCache().entries()[0].path
    mine = [stage_cache / f"{name}-{entry.stem[-32:]}.stage" for name in ("notes", "backup", "dir")]
    mine[0].write_text("mine")
    entry.copy(mine[1])
    mine[2].mkdir()
    StageCache().prune()
    assert set(stage_cache.iterdir()) == set(mine)
