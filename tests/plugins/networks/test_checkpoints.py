"""Getting a checkpoint, from a hub on the loopback address."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sketchseek import ModelError
from sketchseek_plugins.hub import client
from sketchseek_plugins.networks.built import built
from sketchseek_plugins.networks.checkpoint import Release

REVISION, CONTENT = "a" * 40, b"weights" * 1000
SIZES = {"model.safetensors": len(CONTENT)}
FETCH = f"""
import sketchseek
from sketchseek_plugins.networks.checkpoint import Release
with sketchseek.show_progress():
    print(Release("maker/net", "{REVISION}", {SIZES}).folder())
"""


@pytest.fixture
def hub(tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            is_there = server.is_up and self.path.startswith(f"/maker/net/resolve/{REVISION}/")
            self.send_response(200 if is_there else 404)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT)

        def log_message(self, *_):
            pass

    def fetch():
        env = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "SKETCHSEEK_DATA"))}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        env |= {"HF_HOME": str(tmp_path)}
        command = [sys.executable, "-c", FETCH]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_up, server.fetch = [], True, fetch
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_says_its_size_and_happens_once(hub):
    first = hub.fetch()
    assert "Downloading maker/net (0.0 GB)" in first.stderr
    hub.requests.clear()
    second = hub.fetch()
    assert (second.stdout, second.stderr, hub.requests) == (first.stdout, "", [])
    assert first.stdout.strip().endswith(REVISION)


def test_a_failed_download_says_how_to_supply_a_folder(hub):
    hub.is_up = False
    assert "in a folder named net, and set SKETCHSEEK_DATA" in hub.fetch().stderr


def test_a_supplied_folder_must_be_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSEEK_DATA", str(tmp_path))
    release, file = Release("maker/net", REVISION, SIZES), tmp_path / "net" / "model.safetensors"
    file.parent.mkdir()
    file.write_bytes(CONTENT)
    assert release.folder() == file.parent
    file.write_bytes(CONTENT[:100])
    with pytest.raises(ModelError, match="is not a whole copy"):
        release.folder()


def test_what_is_built_is_kept_where_that_is_possible(tmp_path):
    assert bytes(built(tmp_path / "graph", lambda: b"first")) == b"first"
    assert bytes(built(tmp_path / "graph", lambda: b"second")) == b"first"
    assert bytes(built(tmp_path / "graph" / "under a file", lambda: b"third")) == b"third"


def test_a_huge_timeout_is_cut_to_what_a_socket_can_wait(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    assert 1000 * client().constants.HF_HUB_ETAG_TIMEOUT < 2**31
