"""Run stages on a cluster. Values pass between its workers through the shared cache."""

import threading
import uuid
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from sketchseek.config.specs import ComponentSpec, as_json
from sketchseek.errors import ClusterError
from sketchseek.runtime.progress import progress
from sketchseek.stages.cache import StageCache
from sketchseek.stages.cluster import Cluster
from sketchseek.stages.code import is_importable, look_again
from sketchseek.stages.executor import Executor
from sketchseek.stages.fingerprints import digest
from sketchseek.stages.stage import Outcome, Stage, walk

# Values that have no cache entry, such as decoded layouts, which a worker keeps between stages.
_KEPT = 12
_worker = threading.local()


@attrs.frozen
class _Report:
    error: str | None = None
    computed: frozenset[str] = frozenset()
    notes: Sequence[str] = ()


class RemoteExecutor(Executor):
    """Fills the cache from a cluster, which itself runs again whatever a lost worker had."""

    def __init__(self, cache: StageCache, cluster: Cluster, used: Sequence[ComponentSpec]) -> None:
        super().__init__(cache)
        cluster.require_writable(cache.folder)
        self.cluster, self._run = cluster, uuid.uuid4().hex
        # What exists only in this process is sent whole, so a worker cannot have another version.
        own = [s for s in dict.fromkeys(used) if is_importable(s.cls) and as_json(s.params)]
        self._expected = [(spec, digest(spec)) for spec in own]

    def run(self, wanted: Sequence[Stage], label: str | None = None) -> list[Outcome]:
        from distributed import KilledWorker, as_completed

        futures: dict[str, Any] = {}
        for stage in self.pending(wanted):
            # Data is read here, so that its errors and downloads happen once and in sight.
            if stage.stored and stage.kind not in ("data", "survey"):
                before = walk(stage.inputs, self.cache.holds)
                after = [futures[earlier.key] for earlier in before if earlier.key in futures]
                call = partial(_work, self._run, self.cache.folder, self._expected, stage)
                name = f"{stage.kind}-{stage.key}{self._run}"
                futures[stage.key] = self.cluster.submit(call, after, name)
        keys = {future.key: key for key, future in futures.items()}
        with progress(label, len(futures)) as advance:
            for future in as_completed(futures.values()) if futures else ():
                try:
                    report: _Report = future.result()
                except KilledWorker as error:
                    report = _Report(
                        f"it killed several workers, as a lack of memory does: {error}"
                    )
                self.computed |= report.computed
                self.notes += report.notes
                if report.error:
                    self.held[keys[future.key]] = Outcome(error=report.error)
                advance()
        return super().run(wanted)


class _WorkerExecutor(Executor):
    def keeps(self, stage: Stage, outcome: Outcome) -> bool:
        return super().keeps(stage, outcome) or not (stage.stored or stage.kind == "part")


def _work(
    run: str,
    folder: Path,
    expected: Sequence[tuple[ComponentSpec, str]],
    stage: Stage,
    *earlier: _Report,
) -> _Report:
    if failed := next((report for report in earlier if report.error), None):
        return _Report(failed.error)
    if getattr(_worker, "run", None) != run:
        look_again()
        for spec, wanted in expected:
            if digest(spec) != wanted:  # its results would be cached under the wrong key
                raise ClusterError(
                    f"a worker has other code or files for {spec.name!r} than this machine. "
                    "After editing a plugin, restart the workers and this program. "
                    "Give the workers the same data paths."
                )
        _worker.run, _worker.executor = run, _WorkerExecutor(StageCache(folder))
    executor = _worker.executor
    executor.computed, executor.notes = set(), []
    [outcome] = executor.run([stage])
    executor.held = dict(list(executor.held.items())[-_KEPT:])
    return _Report(outcome.error, frozenset(executor.computed), executor.notes)
