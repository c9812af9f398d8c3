"""Ctrl-C, kill -9 and a full disk leave nothing that is later trusted, and spoil nothing."""

import io
import os
import shutil
import signal
import subprocess
import sys
import tarfile

import pytest

from sketchseek import InputError, Recognizer, download
from tests.drawings import HOUSE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")

# Does one job under each fault in turn, each in a child and in that fault's own folder. A limit on
# the size of files is what stops the job, in the middle of a write.
FAULTY = """
import os, resource, signal, sys
from pathlib import Path
import platformdirs, pooch, sketchseek
from sketchseek.cli import main
sketchseek.train
platformdirs.user_cache_path = lambda _: Path("cache").absolute()
job, limit, *faults = sys.argv[1:]
for fault in faults:
    if os.fork() == 0:
        os.chdir(fault)
        os.dup2(os.open("../" + fault + ".log", os.O_WRONLY | os.O_CREAT), 2)
        def strike(*_):
            resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
            os.kill(os.getpid(), getattr(signal, fault))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN if fault == "full" else strike)
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), -1))
        exec(job)
        sys.exit()
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
FAULTS = ("SIGINT", "SIGKILL", "full")


def suffer(job, folder, limit):
    """The exit status and the messages under each fault."""
    for fault in FAULTS:
        (folder / fault).mkdir(exist_ok=True)
    command = [sys.executable, "-c", FAULTY, job, str(limit), *FAULTS]
    statuses = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return {
        fault: (int(status), (folder / f"{fault}.log").read_text())
        for fault, status in zip(FAULTS, statuses.split(), strict=True)
    }


def test_an_interrupted_train_leaves_the_earlier_model(model_path, tmp_path):
    for fault in FAULTS:
        (tmp_path / fault).mkdir()
        shutil.copy(model_path, tmp_path / fault / "my.model")
    job = "main('train sketch-pixels --dataset generated-sketches --out my.model'.split())"
    ends = suffer(job, tmp_path, 100_000)
    assert [status for status, _ in ends.values()] == [1, -signal.SIGKILL, 1]
    assert "Aborted" in ends["SIGINT"][1]
    assert "my.model: cannot be written: File too large" in ends["full"][1]
    for fault, (_, messages) in ends.items():
        assert "Traceback" not in messages
        assert (tmp_path / fault / "my.model").read_bytes() == model_path.read_bytes()
        left = [path.name for path in (tmp_path / fault).iterdir() if path.name != "my.model"]
        assert [name[0] for name in left] == ["."] * (fault == "SIGKILL")
    assert Recognizer.load(tmp_path / "SIGKILL/my.model").recognize(HOUSE)[0].label == "house"


@pytest.fixture
def tar(server):
    with tarfile.open(server.folder / "set.tar", "w") as archive:
        for name, size in (("small", 9), ("large", 300_000)):
            member = tarfile.TarInfo(name)
            member.size = size
            archive.addfile(member, io.BytesIO(bytes(size)))
    return server.folder / "set.tar"


@pytest.mark.parametrize("stage", ["download", "unpack"])
def test_an_interrupted_download_is_done_again(server, tar, stage, tmp_path, monkeypatch):
    url = f"{server.url}/set.tar"
    for fault in FAULTS if stage == "unpack" else ():
        (tmp_path / fault / "cache/set").mkdir(parents=True)
        shutil.copy(tar, tmp_path / fault / "cache/set")
    ends = suffer(f"sketchseek.download('set', {url!r}, None)", tmp_path, 100_000)
    assert all(status != 0 for status, _ in ends.values())
    assert "InputError" in ends["full"][1]
    assert "File too large" in ends["full"][1]
    for fault in FAULTS:
        cache = tmp_path / fault / "cache"
        monkeypatch.setattr("platformdirs.user_cache_path", lambda _, cache=cache: cache)
        for leftover in cache.glob("set/tmp*"):
            os.utime(leftover, (0, 0))
        assert (download("set", url, None) / "large").stat().st_size == 300_000
        assert sorted(path.name for path in cache.glob("set/*")) == ["set", "set.tar"]


def test_a_dropped_connection_keeps_nothing(server, tar, tmp_path, monkeypatch):
    def send_half(_, source, target):
        target.write(source.read(150_000))

    monkeypatch.setattr("http.server.SimpleHTTPRequestHandler.copyfile", send_half)
    with pytest.raises(InputError, match="could not download 'set'"):
        download("set", f"{server.url}/set.tar", None)
    assert not list((tmp_path / "cache").glob("set/*"))


def test_an_unpacked_set_needs_its_archive_no_more(server, tar, tmp_path):
    first = download("set", f"{server.url}/set.tar", None)
    (tmp_path / "cache/set/set.tar").unlink()
    assert download("set", f"{server.url}/set.tar", None) == first
    assert len(server.requests) == 1
