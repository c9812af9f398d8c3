import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image

import sketchseek
from sketchseek import ClusterError, ExperimentError
from sketchseek.components.discovery import catalog
from sketchseek.stages import cluster as connections
from tests.conftest import SMALL_FORESTS
from tests.stages.test_cache import PLUGIN

distributed = pytest.importorskip("distributed")

SETTINGS = {
    "dataset.per_class": 9,
    "dataset.train": 30,
    "dataset.database": 60,
    "dataset.queries": 10,
    "quantizer.words": 12,
    "quantizer.samples": 3000,
    "pictures": [],
    **{f"image.{key}": value for key, value in SMALL_FORESTS["image"].items()},
}


class Loopback:
    """`dask scheduler` and `dask worker`, as the docs start them."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, []
        file = folder / "scheduler.json"
        self.start(
            "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"
        )
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address))

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def fill(self):
        while len(self.workers) < 2:
            options = ("--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0")
            self.workers.append(self.start("worker", self.address, *options))
        self.client.wait_for_workers(2, 120)

    @contextmanager
    def losing_a_worker(self, is_underway):
        """Kill one while both are at work."""
        self.fill()
        done = threading.Event()

        def watch():
            while not done.wait(0.005):
                if is_underway() and all(self.client.processing().values()):
                    return self.workers.pop().kill()
            return None

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
        assert len(self.workers) == 1


@pytest.fixture(scope="module")
def loopback(tmp_path_factory):
    with ExitStack() as stack:
        yield Loopback(tmp_path_factory.mktemp("dask"), stack)


def per_item(results):
    return [found.values.tolist() for part in results.parts for found in part.measurements]


def test_results_are_the_same_on_threads_and_on_a_cluster_that_loses_a_worker(
    loopback, stage_cache
):
    one, two = (
        sketchseek.run("quickstart", settings=SETTINGS, jobs=n, cache=False) for n in (1, 2)
    )
    with loopback.losing_a_worker(lambda: any(stage_cache.glob("encoder-*"))):
        remote = sketchseek.run("quickstart", settings=SETTINGS, scheduler=loopback.address)
    assert per_item(one) == per_item(two) == per_item(remote)
    assert one.rows() == two.rows() == remote.rows()


def test_an_index_is_the_same_on_threads_and_on_a_cluster_that_loses_a_worker(
    loopback, scenes, scene_model, tmp_path
):
    (photos := tmp_path / "photos").mkdir()
    for scene in scenes.database[:200]:
        Image.fromarray(scene.photo()).save(photos / f"{scene.name}.jpg")
    (photos / "broken.jpg").write_text("oops")

    def build(name, **options):
        summary = sketchseek.index(photos, index=tmp_path / name, model=scene_model, **options)
        return summary, {f.stem: f.read_bytes() for f in (tmp_path / name).glob("data-*/*.column")}

    with loopback.losing_a_worker(lambda: True):
        remote = build("remote", scheduler=loopback.address)
    assert remote == build("one", jobs=1) == build("two", jobs=2)
    assert (remote[0].added, len(remote[0].skipped)) == (200, 1)
    assert remote[1].keys() == {"codes", "surprisals", "records"}


def test_a_local_plugin_runs_there_as_edited_and_other_code_is_refused(loopback, install, tmp_path):
    def run(gain):
        (tmp_path / "remote.py").write_text(
            PLUGIN.replace("from gain import GAIN", f"import remote_gain\nGAIN = {gain}")
        )
        catalog.cache_clear()
        sketchseek.load_plugin(tmp_path / "remote.py")
        settings = {"pipelines": "sketch-pixels", "dataset.per_class": 6, "transform": "scale"}
        settings |= {"sweep.transform.fail": [False, True], "pictures": []}
        sketchseek.run("quickstart-sketches", settings=settings, scheduler=loopback.address)

    def accuracy(gain):
        with pytest.raises(ExperimentError, match="boom") as caught:
            run(gain)
        return np.mean([row["value"] for row in caught.value.results.rows()])

    loopback.fill()
    (tmp_path / "remote_gain.py").write_text("GAIN = 1")
    assert accuracy("0") < 0.2 < 0.3 < accuracy("remote_gain.GAIN")
    (tmp_path / "remote_gain.py").write_text("GAIN = 22")
    del sys.modules["remote_gain"]  # this process loads it again, and the workers do not
    with pytest.raises(ClusterError, match="other code or files for 'scale'"):
        run("remote_gain.GAIN")


def test_a_missing_scheduler_is_named(server, monkeypatch):
    monkeypatch.setattr(connections, "_WAIT_SECONDS", 1)
    with pytest.raises(ClusterError, match="found no Dask scheduler"):
        sketchseek.run("quickstart", scheduler=f"tcp://127.0.0.1:{server.server_port}")
