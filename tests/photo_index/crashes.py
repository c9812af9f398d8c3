"""Interrupt indexing, and check what is left.

``python -m tests.photo_index.crashes --help`` runs many.
"""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import sketchseek
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger

# Says when its imports are done, so that no kill is wasted on start-up. Small commits make more
# of the kills land inside one.
WRITER = """
import resource, sys, numpy, sketchseek
from sketchseek.photo_index import updating
updating._PHOTOS_A_THREAD = 4
photos, index, model, limit = sys.argv[1:]
sketchseek.Retriever.load(model).entries([numpy.zeros((9, 9, 3), "u1")])
resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), -1))
print(flush=True)
sketchseek.index(photos, index=index, model=model)
"""


def start_writer(photos, index, model, file_size_limit=-1):
    command = [sys.executable, "-c", WRITER, *map(str, (photos, index, model, file_size_limit))]
    writer = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    writer.stdout.readline()
    return writer


def committed(index):
    """Each photo's path, code, record and doubts, in slot order."""
    if not index.exists():
        return []
    folder = IndexFolder.open(index)
    ledger = Ledger(folder.data)
    with ledger.transaction():
        slots, photos = ledger.state()[0], ledger.photos_in(0)
    ledger.close()
    entries = folder.files.read(slots, np.arange(slots))
    return [(photo, *(bytes(rows[slot]) for rows in entries.values())) for slot, photo in photos]


def survive_kills(photos, model, scratch, kills, longest):
    """Gives the number of photos that each kill left."""
    sketchseek.index(photos, index=scratch / "whole", model=model)
    expected, index, left = committed(scratch / "whole"), scratch / "killed", []
    rng = random.Random(0)

    def finish():
        sketchseek.index(photos, index=index, model=model)
        assert committed(index) == expected
        shutil.rmtree(index)

    while len(left) < kills:
        with start_writer(photos, index, model) as writer:
            time.sleep(rng.uniform(0, longest))
            before = committed(index)
            time.sleep(rng.uniform(0, 0.02))
            writer.kill()
        after = committed(index)
        assert after == expected[: len(after)]
        assert len(after) >= len(before)
        if index.exists():
            hits = sketchseek.search("a car", index=index, top=len(expected)).results
            assert len(hits) == len(after)
        if writer.returncode == -signal.SIGKILL:
            left.append(len(after))
        else:
            assert writer.returncode == 0
            finish()
    finish()
    return left


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="kill -9 indexing at random moments")
    parser.add_argument("photos", type=Path, help="a folder of up to 4,000 photos")
    parser.add_argument("model", type=Path)
    parser.add_argument("--kills", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        counts = survive_kills(options.photos, options.model, Path(scratch), options.kills, 1.0)
    print(f"Survived {len(counts)} kills, which left these numbers of photos: {counts}")
