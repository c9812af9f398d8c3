"""Run the benchmarks, and write their tables into docs/benchmarks.md.

A line ``<!-- MODULE.FUNCTION -->`` there asks for the rows that this function reports, and they
replace what stands between it and ``<!-- end -->``. Each function runs in a process of its own, and
its rows are kept, so that a run that was stopped goes on where it was. A table whose function fails
stays as it is: each says which commit and CPU it is from.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib import import_module, metadata
from itertools import groupby
from pathlib import Path

from benchmarks import harness
from sketchseek.runtime.atomic import atomic_write

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "benchmarks.md"
PEERS = "numpy", "scikit-learn", "scikit-image", "faiss-cpu", "opencv-python-headless"
_PLACE = re.compile(r"^<!-- (\w+\.\w+|peers) -->\n.*?^<!-- end -->$", re.MULTILINE | re.DOTALL)

type Rows = list[dict[str, str]]


def tables(rows: Rows) -> Iterator[str]:
    """Markdown for each run of rows with the same headings, without its empty columns."""
    for headings, run in groupby(rows, key=list):
        own = list(run)
        used = [heading for heading in headings if any(cells[heading] for cells in own)]
        lines = [used, *([cells[heading] for heading in used] for cells in own)]
        head, *body = ("| " + " | ".join(c.replace("|", r"\|") for c in n) + " |" for n in lines)
        yield "\n".join([head, "|---" * len(used) + "|", *body])


def filled(page: str, texts: dict[str, str]) -> str:
    def place(found: re.Match[str]) -> str:
        name = found[1]
        return f"<!-- {name} -->\n\n{texts[name]}\n\n<!-- end -->" if name in texts else found[0]

    return _PLACE.sub(place, page)


def commit() -> str:
    """It ends in "+" if any file but the docs differs from it."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

    changes = git("status", "--porcelain", "--", ".", ":!docs", ":!README.md")
    return git("rev-parse", "--short", "HEAD") + "+" * bool(changes)


def machine() -> str:
    from llvmlite import binding

    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text() if about.exists() else "")
    features = binding.get_host_cpu_features()
    vectors = "AVX-512" if features.get("avx512f") else "AVX2" if features.get("avx2") else None
    details = binding.get_host_cpu_name(), vectors, f"{os.process_cpu_count()} cores"
    return f"{named[1] if named else platform.processor()} ({', '.join(filter(None, details))})"


def measure(name: str, kept: Path, limit: float) -> str | None:
    """Run one function and keep its rows, or say how it failed."""
    # These two would hold OpenBLAS, which the peers lean on, to slower kernels.
    hidden = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
    environment = {key: value for key, value in os.environ.items() if key not in hidden}
    command = [sys.executable, "-m", "benchmarks", name, "--child", str(kept)]
    try:
        status = subprocess.run(command, env=environment, cwd=ROOT, timeout=limit).returncode
    except subprocess.TimeoutExpired:
        return f"it took over {limit:.0f} s"
    return f"it ended with status {status}" if status else None


def child(name: str, kept: Path) -> None:
    module, _, function = name.partition(".")
    started = time.perf_counter()
    benchmark = getattr(import_module(f"benchmarks.{module}"), function)
    with harness.equal_threads(harness.THREADS):
        benchmark()
    with atomic_write(kept) as file:
        found = {"rows": harness.ROWS, "seconds": time.perf_counter() - started}
        file.write(json.dumps(found).encode())


def write(name: str, text: str) -> None:
    peers = ", ".join(f"{peer} {metadata.version(peer)}" for peer in PEERS)
    texts = {name: text, "peers": f"The last run had Python {platform.python_version()}, {peers}."}
    page = filled(PAGE.read_text("utf-8"), texts)
    with atomic_write(PAGE) as file:
        file.write(page.encode())


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="only these, each a MODULE or a MODULE.FUNCTION")
    add("--write", action="store_true", help="write named tables too, which are else only printed")
    add("--again", action="store_true", help="do not use the rows that are kept for this commit")
    add("--cpu-time", action="store_true", help="for a busy machine; on one thread")
    add("--limit", type=float, default=900, help="seconds after which a function is stopped")
    add("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        child(options.names[0], options.child)
        return 0
    if options.cpu_time:
        os.environ["BENCHMARK_CPU_TIME"] = "1"
    listed = [name for name in _PLACE.findall(PAGE.read_text("utf-8")) if name != "peers"]
    names = [
        name
        for asked in options.names
        for name in [n for n in listed if n.partition(".")[0] == asked] or [asked]
    ]
    version, cpu, clock = commit(), machine(), "CPU" if options.cpu_time else "Wall-clock"
    folder = harness.CACHE / "rows" / re.sub(r"[^\w+]+", "-", f"{version} {clock} {cpu}")
    stamp, failures = f"{clock} times at commit `{version}` on {cpu}.", {}
    for name in names or listed:
        kept = folder / f"{name}.json"
        if options.again or names or version.endswith("+"):
            kept.unlink(missing_ok=True)
        print(name, flush=True)
        if not kept.exists() and (cause := measure(name, kept, options.limit)):
            failures[name] = f"Not measured: {cause}."
            continue
        found = json.loads(kept.read_bytes())
        print(f"  took {found['seconds']:.0f} s", flush=True)
        if options.write or not names:
            write(name, "\n\n".join([*tables(found["rows"]), stamp]))
    for name, cause in failures.items():
        print(f"{name}: {cause}", file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
