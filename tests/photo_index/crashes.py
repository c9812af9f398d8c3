"""Interrupt indexing, and check what is left.

``python -m tests.photo_index.crashes --help`` runs many.
"""

import argparse
import itertools
import multiprocessing
import random
import resource
import shutil
import signal
import tempfile
import time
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
    ]
)


def _write(library, index, model, file_size_limit, ready):
    sketchseek.load_plugin(PALETTE)
    sketchseek.Retriever.load(model).entries([np.zeros((4, 4, 3), np.uint8)])
    ready.set()
    # So that more of the kills land inside a commit.
    updating._PHOTOS_A_THREAD = updating._COPIES_A_PHOTO = 2
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, resource.RLIM_INFINITY))
    try:
        sketchseek.index(library, index=index, model=model, jobs=1)
    except sketchseek.PhotoIndexError as error:
        raise SystemExit(3 if "What was indexed so far is kept" in str(error) else 1) from error


def start_writer(library, index, model, file_size_limit=None):
    """Forked from a server that has done the imports, so that few kills land in start-up."""
    arguments = library, index, model, file_size_limit, (ready := _SERVER.Event())
    writer = _SERVER.Process(target=_write, args=arguments)
    writer.start()
    assert ready.wait(120)
    return writer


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
    sketchseek.index(library, index=scratch / "warm", model=model)
    started = time.perf_counter()
    sketchseek.index(library, index=scratch / "whole", model=model, jobs=1)
    seconds, whole = time.perf_counter() - started, committed(scratch / "whole")

    def index_despite_kills(folder):
        for attempt in itertools.count():
            had, writer = committed(index), start_writer(folder, index, model)
            writer.join(rng.uniform(0, seconds / 2) if attempt < 4 and len(left) < kills else 120)
            writer.kill()
            writer.join()
            has = committed(index)
            assert has == {digest: whole[digest] for digest in has}
            assert len(had.keys() - has.keys()) <= (folder == moved)
            if writer.exitcode == 0:
                return
            assert writer.exitcode == -signal.SIGKILL
            left.append((folder.name, len(has)))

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
    parser = argparse.ArgumentParser(description="kill -9 indexing at random moments")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--photos", type=int, default=200, help="up to 4,000")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = palette_model(Path(folder, "palette.model"))
        counts = survive_kills(Path(folder), model, options.kills, options.photos)
    print(f"Survived {len(counts)} kills, which left these photos in each phase: {counts}")
