"""Room for arrays that may not fit in memory."""

import tempfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sketchseek.runtime.threads import batches

_MOST_IN_MEMORY = 2**31


def room_for(count: int, like: NDArray[Any]) -> NDArray[Any]:
    """``count`` unset rows like these; in a temporary file, which can be paged out, if large."""
    shape, row_bytes = (count, *like.shape[1:]), like[0].nbytes
    if count * row_bytes <= _MOST_IN_MEMORY:
        return np.empty(shape, like.dtype)
    try:
        with tempfile.TemporaryFile() as file:
            # Written out, since a full disk under a sparse map kills the process with no message.
            for rows in batches(count, 1024):
                file.write(bytes((rows.stop - rows.start) * row_bytes))
            return np.asarray(np.memmap(file, like.dtype, "r+", shape=shape))
    except OSError as error:
        raise OSError(
            f"{tempfile.gettempdir()}: cannot hold {count * row_bytes / 1e9:.1f} GB of features: "
            f"{error.strerror}. Set TMPDIR to a folder with room."
        ) from error
