"""Give back the space of deleted and changed photos."""

from contextlib import closing

import attrs
import numpy as np

from sketchseek.codes.planes import BLOCK, block_count
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger
from sketchseek.runtime.progress import progress


def compact_if_wasteful(folder: IndexFolder) -> None:
    """Copy the live entries into a new generation, once the dead ones outnumber them."""
    with closing(Ledger(folder.data)) as old:
        slots, live = old.state()[0], int(np.bitwise_count(old.live()).sum())
        if slots - live <= max(live, BLOCK):
            return
        fresh = attrs.evolve(folder, generation=folder.generation + 1)
        try:
            with closing(fresh.start_data()) as new, new.transaction():
                _copy(folder, old, fresh, new)
        except BaseException:
            folder.remove_other_generations()
            raise
    fresh.publish()
    fresh.remove_other_generations()


def _copy(folder: IndexFolder, old: Ledger, fresh: IndexFolder, new: Ledger) -> None:
    slots = old.state()[0]
    with progress("Compacting the index", block_count(slots)) as advance:
        for block in range(block_count(slots)):
            if photos := old.photos_in(block):
                ids = np.array([slot for slot, _ in photos])
                fresh.files.append(new.state()[0], folder.files.read(slots, ids))
                new.add([photo for _, photo in photos])
            advance()
    old.copy_notes_to(new)
