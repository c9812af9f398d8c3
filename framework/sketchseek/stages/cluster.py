"""Send calls to the workers of a Dask cluster."""

import asyncio
import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import attrs

from sketchseek.components.discovery import catalog
from sketchseek.components.local import load_plugin
from sketchseek.errors import ClusterError, ConfigError
from sketchseek.runtime.threads import thread_count, threads
from sketchseek.stages.fingerprints import core_digest

_WAIT_SECONDS = 30
_ADVICE = "Put your classes in a plugin file, or run with no scheduler."


@attrs.frozen
class Cluster:
    """A connection whose workers have this sketchseek. Each call there gets ``jobs`` threads."""

    client: Any
    jobs: int

    @property
    def size(self) -> int:
        return max(int(sum(self.client.nthreads().values())), 1)

    def submit(self, call: Callable[..., Any], after: Sequence[Any] = (), name: str = "") -> Any:
        """The future of ``call``, which gets the results of the futures that it comes ``after``."""
        # Pickled here, since a worker must load local plugins before it can unpickle their classes.
        import cloudpickle  # it sends whole the classes that no module holds

        try:
            pickled = cloudpickle.dumps(call)
        except Exception as error:
            raise ClusterError(f"the work cannot be sent: {error}. {_ADVICE}") from error
        packed = _Call(tuple(catalog().files), pickled, self.jobs)
        return self.client.submit(_run, packed, *after, pure=False, key=name or None)

    def require_shared(self, *paths: Path) -> None:
        for worker, missing in self.client.run(_missing, paths).items():
            if missing:
                raise ClusterError(
                    f"the worker {worker} cannot see {missing[0]}, which must be on shared storage"
                )

    def require_writable(self, folder: Path) -> None:
        """A folder of the same name on each machine would not do."""
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".shared-") as probe:
            self.require_shared(Path(probe.name))


@attrs.frozen
class _Call:
    plugins: Sequence[Path]
    pickled: bytes
    jobs: int


def _run(call: _Call, *earlier: Any) -> Any:
    for path in call.plugins:
        load_plugin(path)
    try:
        work = pickle.loads(call.pickled)
    except (ImportError, AttributeError) as error:
        raise ClusterError(f"a worker lacks some of your code: {error}. {_ADVICE}") from error
    with threads(call.jobs):
        return work(*earlier)


def _missing(paths: Sequence[Path]) -> list[Path]:
    return [path for path in paths if not path.exists()]


async def _greet(address: str) -> None:
    """A client waits for ever on a port that listens and is no scheduler, such as a dashboard's."""
    import distributed

    security = distributed.Security().get_connection_args("client")
    greeting = distributed.comm.connect(address, _WAIT_SECONDS / 4, **security)
    (await asyncio.wait_for(greeting, _WAIT_SECONDS / 3)).abort()


@contextmanager
def connect(scheduler: str | None, jobs: int | None) -> Iterator[Cluster | None]:
    """``scheduler`` is an address, ``"local"`` for processes on this machine, or None."""
    if scheduler is None:
        yield None
        return
    try:
        import distributed
    except ImportError as error:
        advice = "In a clone, run: pip install '.[cluster]'"
        raise ConfigError(f"--scheduler needs the extra 'cluster'. {advice}") from error

    with ExitStack() as stack:
        try:
            if scheduler == "local":
                options = {"threads_per_worker": 1, "dashboard_address": None, "memory_limit": 0}
                client = distributed.Client(n_workers=jobs or thread_count(), **options)
            else:
                with ThreadPoolExecutor(1) as apart:  # a notebook's thread has a loop running
                    apart.submit(asyncio.run, _greet(scheduler)).result()
                client = distributed.Client(scheduler, timeout=_WAIT_SECONDS / 3)
            stack.enter_context(client)
            client.wait_for_workers(1, _WAIT_SECONDS)
            versions = client.run(core_digest)
        except (OSError, ValueError, ImportError) as error:
            raise ClusterError(
                f"{scheduler}: found no Dask scheduler with a worker that has sketchseek: "
                f"{str(error) or 'no answer'}"
            ) from error
        for worker, theirs in versions.items():
            if theirs != core_digest():
                raise ClusterError(
                    f"the worker {worker} has other versions of sketchseek or its libraries"
                )
        yield Cluster(client, 1 if scheduler == "local" else jobs or 1)
