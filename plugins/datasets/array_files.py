"""The arrays in .npy, .npz and MATLAB files, by key."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sketchseek import Array, File, InputError, Source

ARRAY_SUFFIXES = frozenset({".npy", ".npz", ".mat"})


def read_arrays(source: Source) -> dict[str, Array]:
    """A struct's field is ``struct.field``. Among several files, a key begins with its file's."""
    files = [file for file in source.files if file.suffix in ARRAY_SUFFIXES]
    if not files:
        raise InputError(f"{source.path}: holds no .npy, .npz or .mat file")
    arrays: dict[str, Array] = {}
    for file in files:
        found = _read(file)
        if len(files) > 1 or not isinstance(found, Mapping):
            has_namesake = sum(other.name.stem == file.name.stem for other in files) > 1
            found = {str(file.name.with_suffix("")) if has_namesake else file.name.stem: found}
        arrays.update(_flattened(found))
    return arrays


def _read(file: File) -> Any:
    content = io.BytesIO(file.read_bytes())
    try:
        if file.suffix == ".mat":
            from scipy.io import loadmat

            return loadmat(content, simplify_cells=True, spmatrix=False)
        found = np.load(content, allow_pickle=False)
        return found if isinstance(found, np.ndarray) else dict(found)
    except NotImplementedError as error:
        raise InputError(
            f"{file.path}: is a MATLAB 7.3 file, which is not read; save it again with -v7"
        ) from error
    except Exception as error:  # neither library has one error for a damaged file
        raise InputError(f"{file.path}: cannot be read as plain arrays: {error}") from error


def _flattened(record: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", array) for inner, array in _flattened(value))
        elif not key.startswith("__"):
            yield key, _dense(value)


def _dense(value: Any) -> Array:
    from scipy.sparse import issparse

    if isinstance(value, list):  # cells of structs, or of several sizes
        return np.fromiter(value, object)
    array = np.asarray(value.toarray() if issparse(value) else value)
    return array.ravel() if array.ndim == 2 and 1 in array.shape else array


def listed(arrays: Mapping[str, Array]) -> str:
    return ", ".join(f"{k} ({' × '.join(map(str, a.shape or [1]))})" for k, a in arrays.items())
