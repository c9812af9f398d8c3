"""A table of paths with labels, splits or captions."""

import os
import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Literal

import attrs

from sketchseek import File, InputError, ItemSet, Source, component, naming

from .class_folders import short_names
from .locations import AtPath
from .pictures import PICTURE_SUFFIXES, Picture, described, view_of
from .splits import by_folder, part_in, require_names
from .table_files import TABLE_SUFFIXES, Row, is_table, read_rows


@component
class Table(AtPath):
    """A CSV or JSON Lines file of pictures, or a folder or zip that holds such files.

    A row has a ``path``, and any of ``label``, ``split`` and ``caption``. Rows about one picture
    add up, so that it can have several labels or captions. With no ``split``, the names of the
    tables give it, as in ``train.csv``, or else the pictures' folders do.

    Parameters
    ----------
    columns : mapping or None
        Columns that have unusual names, as in ``{path: id, label: breed}``.
    label_separator : str or None
        What stands between several labels in one cell. With "", a cell is one label.
    view : "image", "sketch" or None
        Whether the pictures are photos or sketches. By default, a sample of them tells.
    """

    columns: Mapping[str, str] | None = None
    label_separator: str | None = None
    view: Literal["image", "sketch"] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        is_one = source.is_single_file and source.files[0].suffix in TABLE_SUFFIXES
        return 2 * (is_one or any(map(is_table, islice(_candidates(source), 20))))

    @classmethod
    def suits(cls, source: Source, view: str | None) -> int:
        return 0  # a table beside a layout that has telltale files only describes it

    def sources(self) -> list[Path]:
        """The pictures too, since they may lie anywhere."""
        [path] = super().sources()
        if path.suffix.lower() == ".zip" or not path.exists():
            return [path]
        source = Source(path)
        files = {Path(file.path): None for _, file, _ in self._rows(source)}
        return [*(Path(table.path) for table in self._tables(source)), *files]

    def load(self) -> ItemSet:
        source = Source(self.path)
        rows = self._rows(source)
        files = list(dict.fromkeys(file for _, file, _ in rows))
        pictures = list(map(Picture, short_names(files), files, strict=True))
        positions = {file: position for position, file in enumerate(files)}
        separator = self._separator([row for *_, row in rows])
        parts: dict[str, dict[int, None]] = defaultdict(dict)
        for table, file, (_, values) in rows:
            picture = pictures[positions[file]]
            cells = values.get("label", ())
            labels = [
                one.strip() for c in cells for one in (c.split(separator) if separator else [c])
            ]
            picture.labels = list(dict.fromkeys([*picture.labels, *filter(None, labels)]))
            picture.captions += values.get("caption", ())
            if "split" in values or part_in(table.name.stem):
                stated = values.get("split", [part_in(table.name.stem)])
                parts["".join(stated).lower()][positions[file]] = None
        found = {part: list(own) for part, own in parts.items()}
        require_names(source.path, found, self.splits)
        found = found or by_folder(enumerate(picture.name for picture in pictures))
        has_captions = any(picture.captions for picture in pictures)
        stated_view = self.view or ("image" if has_captions else None)
        view = stated_view or view_of(source.path, files, "set `dataset.view` to image or sketch")
        data = described(
            source.path, pictures, found, self.splits, source.path.resolve().name, view
        )
        if data.labels is not None and not self.label_separator:
            used = set(data.identifiers().tolist())
            for _, file, (place, _) in rows:
                if (picture := pictures[positions[file]]).name in used and not picture.labels:
                    raise InputError(
                        f"{place}: {picture.name} has no label. Give it one, or leave its part "
                        "out with the key `splits`."
                    )
        return data

    def _tables(self, source: Source) -> list[File]:
        if source.is_single_file:
            return source.files
        files = _candidates(source)
        tables = [f for f in files if (f.suffix != ".txt" if self.columns else is_table(f))]
        if not tables:
            raise InputError(f"{source.path}: holds no table with a column `path` and another")
        return tables

    def _rows(self, source: Source) -> list[tuple[File, File, Row]]:
        """Each row, after its table and its picture."""
        finder, rows = _Finder(source), []
        for table in self._tables(source):
            for place, values in read_rows(table, self.columns or {}):
                with naming(place):
                    if len(values["path"]) != 1:
                        raise InputError("needs the path of one picture")
                    rows.append((table, finder.find(table, values["path"][0]), (place, values)))
        if not rows:
            raise InputError(f"{source.path}: has no rows below its header")
        return rows

    def _separator(self, rows: Sequence[Row]) -> str:
        if self.label_separator is not None:
            return self.label_separator
        cells = {cell: place for place, values in rows for cell in values.get("label", ())}
        for mark in ";|,":
            pieces = {cell: {piece.strip() for piece in cell.split(mark)} for cell in cells}
            counts = Counter(piece for own in pieces.values() for piece in own)
            for cell, own in pieces.items():
                if len(own) > 1 and any(counts[piece] > 1 for piece in own):
                    raise InputError(
                        f"{cells[cell]}: {cell!r} could be one label or several. Set "
                        f'`dataset.label_separator` to "{mark}" for several, or to "" for one.'
                    )
        return ""


def _candidates(source: Source) -> list[File]:
    # A competition's sample of answers looks like a table of labels.
    files = (file for file in source.files if file.suffix in TABLE_SUFFIXES)
    return [file for file in files if "submission" not in file.name.stem.lower()]


@attrs.define
class _Finder:
    """Takes a path from the table's folder, or else as the end of a path below the data set's."""

    source: Source

    def find(self, table: File, written: str) -> File:
        path = posixpath.normpath(written.replace("\\", "/"))
        if self.source.path.suffix.lower() != ".zip":
            direct = os.path.abspath(Path(table.path).parent / path)  # noqa: PTH100
            if Path(direct).is_file():
                return _on_disk(direct)
        parts = path.lower().split("/")
        found = self._by_name.get(parts[-1], [])
        beside = (*str(table.name.parent).lower().split("/"), *parts)
        for length in range(2, len(beside) + 1):
            ending = "/".join(["", *beside[-length:-1], ""])
            closer = [f for f in found if f"/{f.name.parent}/".lower().endswith(ending)]
            if not closer:
                break
            found = closer
        # "cat/1.png" is not "dog/1.png", though a path from another machine may end in any folder.
        is_elsewhere = path.startswith("/") or ":" in parts[0]
        if len(parts) > 1 and not is_elsewhere:
            found = [file for file in found if file.name.parent.name.lower() == parts[-2]]
        if not found:
            raise InputError(f"there is no picture {written!r}")
        if len(found) > 1:
            raise InputError(f"{written!r} could be {found[0].path} or {found[1].path}")
        return found[0]

    @cached_property
    def _by_name(self) -> Mapping[str, list[File]]:
        source, files = self.source, defaultdict(list)
        for file in (Source(source.path.parent) if source.is_single_file else source).files:
            if file.suffix in PICTURE_SUFFIXES:
                is_zipped = source.path.suffix.lower() == ".zip"
                own = file if is_zipped else _on_disk(os.path.abspath(file.path))  # noqa: PTH100
                for name in (file.name.name, file.name.stem):
                    files[unicodedata.normalize("NFC", name).lower()].append(own)
        return files


def _on_disk(path: str) -> File:
    """Under one name, however it was reached."""
    return File(PurePosixPath(path.replace(os.sep, "/")), path)
