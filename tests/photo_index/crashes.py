"""Interrupt indexing, and check what is left.

``python -m tests.photo_index.crashes --help`` runs many.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

import sketchseek
from sketchseek.photo_index import updating
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.folder import IndexFolder
from tests.photo_index.libraries import (
    PALETTE,
    contents_of,
    palette_model,
    photos_of,
    untidy_library,
)

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        "tests.photo_index.libraries",
        "sketchseek.workflows.indexing",
        "sketchseek.retrieval.retriever",
        "sketchseek.readers.metadata",
    ]
)


def _write(library, index, model, file_size_limit, fatal_step):
    sketchseek.load_plugin(PALETTE)
    updating._PHOTOS_A_THREAD = updating._COPIES_A_PHOTO = 2  # so that there are many commits
    steps, connect, fsync = itertools.count(), sqlite3.connect, os.fsync

    def step(statement="fsync"):
        # Both sides of each commit, and a sample of what lies between.
        is_step = statement.startswith(
            ("fsync", "BEGIN", "COMMIT", "UPDATE state", "DELETE FROM m")
        )
        if is_step and next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        (connection := connect(*arguments, **options)).set_trace_callback(step)
        return connection

    sqlite3.connect, os.fsync = traced, lambda handle: step() or fsync(handle)
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, resource.RLIM_INFINITY))
    try:
        sketchseek.index(library, index=index, model=model, jobs=1)
    except sketchseek.PhotoIndexError as error:
        raise SystemExit(3 if "What was indexed so far is kept" in str(error) else 1) from error


def write(library, index, model, file_size_limit=None, fatal_step=None):
    """Index in another process, and give its exit status."""
    writer = _SERVER.Process(
        target=_write, args=(library, index, model, file_size_limit, fatal_step)
    )
    writer.start()
    writer.join(300)
    writer.kill()
    return writer.exitcode


def committed(index):
    """Each photo's entry, by its content's digest."""
    if not index.exists():
        return {}
    assert sketchseek.info(index, check=True).problems == []
    folder = IndexFolder.open(index)
    with closing(folder.ledger()) as ledger:
        stored, photos = MappedColumns(folder.columns, ledger.state()[0], None), ledger.photos_in(0)
    return {
        photo.digest: [bytes(stored.rows(name, np.array([slot]))) for name in stored]
        for slot, photo in photos.items()
    }


def survive_kills(scratch, model, kills, count):
    """Index a library, delete a photo, move it and index it again. Gives what each kill left."""
    library, moved, index = scratch / "library", scratch / "moved", scratch / "index"
    expected, rng, left = untidy_library(library, count), random.Random(0), []
    before = contents_of(library)
    sketchseek.index(library, index=scratch / "whole", model=model)
    whole = committed(scratch / "whole")

    def index_despite_kills(folder):
        for attempt in itertools.count():
            steps = count * (3 if folder == library else 5)
            fatal = rng.randrange(steps) if attempt < 4 and len(left) < kills else None
            had, status = committed(index), write(folder, index, model, fatal_step=fatal)
            has = committed(index)
            assert has == {digest: whole[digest] for digest in has}
            assert len(had.keys() - has.keys()) <= (folder == moved)
            if status == 0:
                return
            assert status == -signal.SIGKILL
            left.append(sketchseek.info(index).files if index.exists() else 0)

    while len(left) < kills:
        index_despite_kills(library)
        assert (photos_of(index), committed(index)) == (expected, whole)
        assert contents_of(library).items() >= {(p, v) for p, v in before.items() if v[1]}
        (library / "wide.jpg").rename(scratch / "wide.jpg")
        library.rename(moved)
        index_despite_kills(moved)
        assert photos_of(index) == {
            path.replace(str(library), str(moved)): {
                c.replace(str(library), str(moved)) for c in copies
            }
            for path, copies in expected.items()
            if not path.endswith("wide.jpg")
        }
        moved.rename(library)
        (scratch / "wide.jpg").rename(library / "wide.jpg")
        shutil.rmtree(index)
    return left


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="kill -9 indexing at random steps")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--photos", type=int, default=200, help="up to 4,000")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = palette_model(Path(folder, "palette.model"))
        counts = survive_kills(Path(folder), model, options.kills, options.photos)
    print(f"Survived {len(counts)} kills, which left these numbers of files: {counts}")
