import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import sketchseek
from sketchseek.cli import main
from sketchseek.components.discovery import catalog

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("SKETCHSEEK_DATA", "no-such-folder")).resolve()
SMALL = {"quantizer.words": 40, "quantizer.samples": 8000}


@pytest.fixture(autouse=True)
def stage_cache(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache, and leaves the user's alone."""
    folder = tmp_path_factory.mktemp("stages")
    monkeypatch.setenv("SKETCHSEEK_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    if not (DATA / "formats").is_dir():
        pytest.skip("needs the real data: set SKETCHSEEK_DATA to its folder")
    os.environ["SKETCHSEEK_DATA"] = str(DATA)
    return DATA


@pytest.fixture(scope="session")
def doodles():
    return sketchseek.create("dataset", "generated-sketches", per_class=12, sloppiness=0.3).load()


@pytest.fixture(scope="session")
def recognizer(doodles):
    return sketchseek.train("sketch-paper", doodles, settings=SMALL)


@pytest.fixture(scope="session")
def model_path(recognizer, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "doodles.model"
    recognizer.save(path)
    return path


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a module on the path as an installed distribution with a sketchseek entry point."""

    def install(name, source):
        info = tmp_path / "site" / f"{name}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "entry_points.txt").write_text(f"[sketchseek]\n{name} = {name}\n")
        (info.parent / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(info.parent)
        catalog.cache_clear()
        return info.parent / f"{name}.py"

    yield install
    catalog.cache_clear()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server for a folder, with an empty download cache and no data folder."""
    folder, requests = tmp_path / "served", []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    monkeypatch.delenv("SKETCHSEEK_DATA", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=folder)
    ) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        http.folder, http.requests = folder, requests
        http.url = f"http://127.0.0.1:{http.server_port}"
        yield http
        http.shutdown()


SMALL_FORESTS = {
    "image": {
        "size": 100,
        "texton_trees": 3,
        "tests": 100,
        "trees": 8,
        "depth": 10,
        "points": 20000,
    }
}


@pytest.fixture(scope="session")
def scenes():
    return sketchseek.create("dataset", "generated-scenes", train=100).load()


@pytest.fixture(scope="session")
def retriever(scenes):
    return sketchseek.train("scene-paper", scenes, settings=SMALL_FORESTS)


@pytest.fixture(scope="session")
def scene_model(retriever, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "scenes.model"
    retriever.save(path)
    return path
