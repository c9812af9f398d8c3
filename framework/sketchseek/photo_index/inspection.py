"""Say what an index holds, and check that it is sound."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import attrs
import numpy as np

from sketchseek.errors import PhotoIndexError, SketchseekError
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.folder import IndexFolder, storage_errors
from sketchseek.photo_index.format_1 import Ledger1
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.moves import is_empty
from sketchseek.runtime.progress import progress
lazy from sketchseek.retrieval.retriever import Retriever


@attrs.frozen
class IndexInfo:
    """What an index holds.

    Attributes
    ----------
    photos, files : int
        A photo with copies has several files.
    folders : dict
        The number of files under each folder that was indexed.
    out_of_reach : list of str
        Those folders that are now missing or empty.
    columns : dict
        The bytes that each keeps of a photo.
    size : int
        Of the whole index, in bytes.
    skipped : list of (path, reason)
    problems : list of str, or None if it was not checked
    """

    path: str
    format_version: int
    model: str
    fingerprint: str
    photos: int
    files: int
    folders: Mapping[str, int]
    out_of_reach: Sequence[str]
    excludes: Sequence[str]
    columns: Mapping[str, int]
    size: int
    skipped: Sequence[tuple[str, str]]
    problems: Sequence[str] | None = None


def info(index: str | os.PathLike[str], *, check: bool = False) -> IndexInfo:
    """Describe an index. ``check`` also reads every byte of it. Nothing is written."""
    path = Path(index).expanduser()
    with storage_errors(path):
        folder = IndexFolder.open(path)
        model = _model_name(folder)
        with closing(folder.ledger()) as ledger:
            with ledger.transaction():
                folders = _libraries(ledger.roots(), ledger.file_counts())
                found = IndexInfo(
                    path=str(path.absolute()),
                    format_version=folder.manifest.version,
                    model=model,
                    fingerprint=folder.manifest.fingerprint,
                    photos=int(np.bitwise_count(ledger.live()).sum()),
                    files=folders.total(),
                    folders={_text(each): count for each, count in sorted(folders.items())},
                    out_of_reach=[_text(each) for each in sorted(folders) if _is_away(each)],
                    excludes=ledger.excludes(),
                    columns={name: own.width for name, own in folder.manifest.columns.items()},
                    size=sum(file.stat().st_size for file in folder.own_files()),
                    skipped=[(os.fsdecode(file), reason) for file, reason in ledger.skipped()],
                )
            return attrs.evolve(found, problems=list(_problems(folder, ledger))) if check else found


def describe_model(model: Retriever) -> str:
    if (vocabulary := model.vocabulary) is None:
        return f"The model is {model.spec.name}."
    known = {"objects": vocabulary.objects, "attributes": vocabulary.attributes}
    lists = [f"{len(names)} {kind}: {', '.join(names)}." for kind, names in known.items() if names]
    return "\n".join([f"The model is {model.spec.name}. It knows", *lists])


def _model_name(folder: IndexFolder) -> str:
    try:
        return folder.load_model().spec.name
    except (SketchseekError, OSError) as error:
        return f"cannot be opened: {error}"


def _libraries(roots: Sequence[bytes], counts: Mapping[bytes, int]) -> Counter[bytes]:
    """Format 1 did not record its roots, so there the outermost folders with photos stand in."""
    totals, outer = Counter[bytes](), b"\0"
    for folder in sorted(counts):
        root = next((root for root in reversed(roots) if folder.startswith(root)), None)
        if root is None:
            root = outer = outer if folder.startswith(outer) else folder
        totals[root] += counts[folder]
    return totals


def _text(folder: bytes) -> str:
    return str(Path(os.fsdecode(folder)))


def _is_away(folder: bytes) -> bool:
    try:
        return is_empty(folder)
    except OSError:
        return True


def _problems(folder: IndexFolder, ledger: Ledger | Ledger1) -> Iterator[str]:
    def check_column(name: str) -> None:
        with ledger.transaction():
            stored = MappedColumns(folder.columns, ledger.state()[0], ledger.checksums())
        stored.check_all(name)

    checks: list[Callable[[], object]] = [folder.check_model, ledger.check]
    checks += [partial(check_column, name) for name in folder.manifest.columns]
    found: set[str] = set()
    with progress("Checking the index", len(checks)) as advance:
        for check in checks:
            try:
                with storage_errors(folder.path):
                    check()
            except PhotoIndexError as error:
                yield from {str(error)} - found
                found.add(str(error))
            advance()
