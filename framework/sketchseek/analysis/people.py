"""People's answers beside the machine's (Eitz 2012, section 4 and Fig. 11)."""

import csv
import io
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import attrs
import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import InputError, unknown
from sketchseek.readers.sketches import SKETCH_SUFFIXES
from sketchseek.readers.source import File
from sketchseek.results.statistics import confusion_shares

_COLUMNS = ("sketch", "answer")


@attrs.frozen(eq=False)
class PeopleStudy:
    """Both are judged on the same sketches, once for each answer.

    Attributes
    ----------
    human, machine : float arrays, (categories, categories)
        Confusion matrices. A row is a true category, and sums to 1 if it has any answer.
    """

    categories: Sequence[str]
    answers: int
    human_accuracy: float
    machine_accuracy: float
    human: Array
    machine: Array


def read_answers(file: File, data: SketchSet) -> tuple[Array, Array]:
    """The position of each row's sketch, and the category that was answered."""
    endings: defaultdict[str, list[int]] = defaultdict(list)
    for position, sketch in enumerate(data.sketches):
        parts = _parts(sketch.name)
        for start in range(len(parts)):
            endings["/".join(parts[start:])].append(position)
    categories = {_composed(name).casefold(): name for name in np.unique(data.labels).tolist()}
    found = []
    for place, name, answer in _rows(file):
        matches = endings.get("/".join(_parts(name)), [])
        if len(matches) != 1:
            problem = "names several sketches; add its folder" if matches else "is not in the data"
            raise InputError(f"{place}: {name!r} {problem}")
        category = answer if answer in categories.values() else categories.get(answer.casefold())
        if category is None:
            raise InputError(f"{place}: {unknown('category', answer, categories.values())}")
        found.append((matches[0], category))
    if not found:
        raise InputError(f"{file.path}: has no answers")
    positions, answers = zip(*found, strict=True)
    return np.array(positions), np.array(answers)


def _composed(text: str) -> str:
    """macOS splits accents off their letters in file names, and keyboards do not."""
    return unicodedata.normalize("NFC", text)


def _parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(_composed(name).replace("\\", "/"))
    return (path.with_suffix("") if path.suffix.lower() in SKETCH_SUFFIXES else path).parts


def _rows(file: File) -> list[tuple[str, str, str]]:
    """Spreadsheets differ in their separator, and people put titles above the header."""
    text = _composed(file.read_text())
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InputError(f"{file.path}:{reader.line_num}: is not CSV: {error}") from error
        for start, (_, cells) in enumerate(rows, 1):
            header = [cell.casefold() for cell in cells]
            if all(header.count(column) == 1 for column in _COLUMNS):
                name, answer = map(header.index, _COLUMNS)
                filled = [(n, row + [""] * len(header)) for n, row in rows[start:] if any(row)]
                return [
                    (f"{file.path}:{n}", row[name], row[answer])
                    for n, row in filled
                    if row[: len(cells)] != cells
                ]
    raise InputError(f"{file.path}: needs a header with one column `sketch` and one `answer`")


def study_people(categories: Array, truths: Array, human: Array, machine: Array) -> PeopleStudy:
    rates = [float(np.mean(answers == truths)) for answers in (human, machine)]
    matrices = [confusion_shares(categories, truths, answers) for answers in (human, machine)]
    return PeopleStudy(categories.tolist(), len(truths), rates[0], rates[1], *matrices)
