"""Rankings and judgements as the text files that trec_eval and ir_measures read."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from urllib.parse import quote

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.errors import InputError
from sketchseek.experiments.attempts import Attempt
from sketchseek.experiments.cells import Judged
from sketchseek.experiments.plan import Part
from sketchseek.results.folder import file_name
from sketchseek.results.measurements import TEST_KEYS
from sketchseek.stages.executor import Executor
from sketchseek.stages.stage import Stage

MAX_LINES = 10_000_000


def trec_exports(
    part: Part, attempts: Sequence[Attempt], executor: Executor, failures: list[str]
) -> dict[str, Array]:
    """The first seed's files by name. Pipelines that took the same test share its judgements."""
    if part.trec is None:
        return {}
    wanted = []
    for attempt in (one for one in attempts if one.seed == part.seeds[0]):
        cell, trial = (
            attempt.cell,
            attempt.cell.task.trial(attempt.tried, attempt.data, attempt.split),
        )
        assert trial is not None
        arguments = part.trec, cell.pipeline.name
        write = partial(_files, *arguments)
        wanted.append((cell, Stage.of("trec", str(cell), write, [trial.judged], arguments)))
    files: dict[str, Array] = {}
    outcomes = executor.run([stage for _, stage in wanted], "Writing rankings")
    for (cell, _), outcome in zip(wanted, outcomes, strict=True):
        if outcome.error:
            failures.append(f"{cell}: {outcome.error}")
        elif outcome.value:
            settings = {axis: f"{axis.split('.')[-1]} {v}" for axis, v in cell.axes.items()}
            own = file_name(" ".join([part.name, cell.pipeline.name, *settings.values()]))
            while f"trec/{own}.run" in files:  # names can differ in punctuation alone
                own += "+"
            test = [text for axis, text in settings.items() if axis.split(".")[0] in TEST_KEYS]
            shared, qrels = (
                f"trec/{file_name(' '.join([part.name, *test]))}.qrels",
                outcome.value["qrels"],
            )
            if not np.array_equal(files.setdefault(shared, qrels), qrels):
                files[f"trec/{own}.qrels"] = qrels
            files[f"trec/{own}.run"] = outcome.value["run"]
    return files


def _files(depth: int, tag: str, judged: Judged | None) -> dict[str, Array]:
    """The deflated text of the "run" and of the "qrels". Ignored items are in neither.

    A result's score is minus its rank, since those tools would reorder ties by name.
    """
    if judged is None:
        return {}
    if judged.names is None:
        raise InputError("`trec` needs queries, and this protocol has none")
    queries, items = map(_identifiers, judged.names)
    refused = np.zeros(len(queries), np.bool_) if judged.refused is None else judged.refused
    ends = [f" {rank} {-rank} {_word(tag)}\n" for rank in range(1, min(depth, len(items)) + 1)]
    run, qrels = _Lines("ranking; lower `trec`"), _Lines("judgements; use fewer queries")
    for query, is_refused, (scores, relevant, kept) in zip(
        queries, refused, _rows(judged), strict=True
    ):
        if not is_refused:
            best = kept[np.argsort(-scores[kept], kind="stable")[:depth]].tolist()
            run.add([f"{query} Q0 {items[n]}{end}" for n, end in zip(best, ends, strict=False)])
        qrels.add([f"{query} 0 {items[n]} 1\n" for n in np.flatnonzero(relevant).tolist()])
    return {"run": run.deflated(), "qrels": qrels.deflated()}


def _rows(judged: Judged) -> Iterator[tuple[Array, Array, Array]]:
    for batch in judged.batches():
        everything = np.arange(batch.scores.shape[1])
        for row, scores in enumerate(batch.scores):
            kept = everything if batch.ignored is None else everything[~batch.ignored[row]]
            yield scores, batch.relevant[row], kept


def _identifiers(names: Iterable[object]) -> list[str]:
    """Unique words: a name that comes again gets ``#2``, and so on."""
    words, seen = [], Counter[str]()
    for word in map(_word, names):
        seen[word] += 1
        words.append(word if seen[word] == 1 else f"{word}#{seen[word]}")
    return words


def _word(name: object) -> str:
    """Whitespace separates the fields, so it is escaped as in a URL."""
    return re.sub(r"[\s%#]", lambda found: quote(found[0]), str(name)) or "-"


class _Lines:
    def __init__(self, what: str) -> None:
        self._what, self._count = what, 0
        self._deflater, self._bytes = zlib.compressobj(1), bytearray()

    def add(self, lines: list[str]) -> None:
        self._count += len(lines)
        if self._count > MAX_LINES:
            raise InputError(f"a TREC file would have over {MAX_LINES:,} lines of {self._what}")
        self._bytes += self._deflater.compress("".join(lines).encode(errors="backslashreplace"))

    def deflated(self) -> Array:
        return np.frombuffer(self._bytes + self._deflater.flush(), np.uint8)
